package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/linkgraph"
)

// graph is the ways in which the pages of a sample are neighbours.
type graph struct {
	out    [][]int32        // the sampled pages that each links to
	linked linkgraph.Ties   // either way
	lists  linkgraph.Groups // linked from one list or paragraph
	hubs   linkgraph.Groups // linked from one page
	tags   linkgraph.Groups // that link to one URL, fetched or not
	names  linkgraph.Groups // whose URLs share a folder or a word
}

const (
	// A linked page counts for 1 / (its links + fewLinks), so that menus count for little, and more if it links back.
	fewLinks = 3
	mutual   = 5
)

func newGraph(pages []*sample.Page) *graph {
	var ids table.Index
	var places []int32
	for i, p := range pages {
		if int(ids.Add(uint32(p.ID))) == len(places) {
			places = append(places, int32(i))
		}
	}
	g := &graph{out: make([][]int32, len(pages))}
	in := make([][]int32, len(pages))
	for i, p := range pages {
		for _, id := range p.Out {
			if n := ids.Find(id); n >= 0 {
				g.out[i] = append(g.out[i], places[n])
				in[places[n]] = append(in[places[n]], int32(i))
			}
		}
		g.hubs = append(g.hubs, linkgraph.Group{Members: g.out[i], Size: len(p.Out)})
	}
	g.tieLinked(pages, in)
	g.group(pages)
	return g
}

func (g *graph) tieLinked(pages []*sample.Page, in [][]int32) {
	g.linked = make(linkgraph.Ties, len(pages))
	for i := range pages {
		ties := make([]linkgraph.Tie, 0, len(in[i])+len(g.out[i]))
		for _, j := range slices.Concat(in[i], g.out[i]) {
			ties = append(ties, linkgraph.Tie{To: j, Weight: 1 / float32(len(pages[j].Out)+len(in[j])+fewLinks)})
		}
		for k := len(in[i]); k < len(ties); k++ {
			if _, back := slices.BinarySearch(in[i], ties[k].To); back {
				ties[k].Weight *= mutual - 1 // it is listed twice
			}
		}
		g.linked[i] = ties
	}
}

func (g *graph) group(pages []*sample.Page) {
	var lists, tags, names grouper
	for i, p := range pages {
		for j := range p.Link.Referrals {
			if r := &p.Link.Referrals[j]; r.From != 0 {
				lists.add(table.Mix(uint32(r.From), r.Path), i, int(r.Siblings))
				lists.add(table.Mix(r.Segment, uint32(r.From)), i, 0)
			}
		}
		for _, id := range p.Out {
			tags.add(id, i, 0)
		}
		if p.URL == "" {
			continue
		}
		for _, word := range p.Words.Path {
			names.add(uint32(word), i, 0)
		}
		names.add(sample.FolderKey(p.URL), i, 0)
	}
	g.lists, g.tags, g.names = lists.groups(), tags.groups(), names.groups()
}

// grouper sorts pages into groups by key.
type grouper struct {
	keys    table.Index
	sizes   []int
	counts  []int32
	entries []struct{ group, page int32 }
}

func (g *grouper) add(key uint32, page, size int) {
	group := g.keys.Add(key)
	if int(group) == len(g.sizes) {
		g.sizes, g.counts = append(g.sizes, size), append(g.counts, 0)
	}
	g.counts[group]++
	g.entries = append(g.entries, struct{ group, page int32 }{group, int32(page)})
}

// groups are those with more than one page.
func (g *grouper) groups() linkgraph.Groups {
	groups, free := make(linkgraph.Groups, len(g.sizes)), make([]int32, len(g.entries))
	for i, n := range g.counts {
		groups[i], free = linkgraph.Group{Members: free[:0:n], Size: g.sizes[i]}, free[n:]
	}
	for _, e := range g.entries {
		groups[e.group].Members = append(groups[e.group].Members, e.page)
	}
	return slices.DeleteFunc(groups, func(group linkgraph.Group) bool { return len(group.Members) < 2 })
}
