package teacher

import (
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/store"
)

// filing is what a site itself files its pages under: the listings that list them, and the pages of their folders.
// The pages under "Memory Management" need never say so.
type filing struct {
	heads    [][]int32 // by page
	ownWords []float32 // by page, how many words of its title do not name its site
}

// Words that stand in over this share of a site's titles name the site.
const siteTitles = 0.3

func newFiling(pages []*sample.Page, templates *template.Set) filing {
	listings, folders := map[store.ID]int32{}, map[string]int32{}
	var titles table.Tallies
	for i, p := range pages {
		if p.Features.Listing > 0.5 {
			listings[p.ID] = int32(i)
		}
		if path := sample.Path(p.URL); path != "/" && strings.HasSuffix(path, "/") && !strings.Contains(path, "?") {
			folders[sample.Folder(p.URL)] = int32(i)
		}
		titles.Add(p.Host, 0, 1)
		for _, word := range p.Words.Title {
			titles.Add(table.Mix(p.Host, uint32(word)), 0, 1)
		}
	}
	f := filing{heads: make([][]int32, len(pages)), ownWords: make([]float32, len(pages))}
	for i, p := range pages {
		for k := range p.Link.Referrals {
			r := &p.Link.Referrals[k]
			if head, ok := listings[r.From]; ok && r.Region.IsContent() && !templates.Has(p.Host, r.Segment) {
				f.heads[i] = append(f.heads[i], head)
			}
		}
		for folder := sample.Folder(p.URL); folder != ""; folder = sample.Folder(strings.TrimRight(folder, "/")) {
			if head, ok := folders[folder]; ok && int(head) != i {
				f.heads[i] = append(f.heads[i], head)
			}
		}
		for _, word := range p.Words.Title {
			holders := titles.Get(table.Mix(p.Host, uint32(word))).Pages
			f.ownWords[i] += num.One(holders <= max(siteTitles*titles.Get(p.Host).Pages, 2))
		}
	}
	return f
}

// under gives each page the highest value among those that it is filed under.
func (f filing) under(values []float32) []float32 {
	return mapped(values, func(i int, _ float32) (best float32) {
		for _, head := range f.heads[i] {
			best = max(best, values[head])
		}
		return best
	})
}
