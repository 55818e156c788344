package teacher

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
)

const (
	// chapterChance is the least chance of a page in a folder that is named for the subject, until labels speak against
	// the folder. Its name counts for chapterDoubt of those.
	chapterChance = 0.8
	chapterDoubt  = 2
	// Words that stand in over this share of the titles name the site, and no chapter of it.
	siteTitles = 0.3
)

// inChapter gives the least chance that each page has for standing in a folder that is named for the subject. The pages
// under "Memory Management" need never say so. A title with only some of the words misleads more often than not, so
// this is a rule and no weight.
func (q *query) inChapter(pages []*sample.Page, given []Given) []float32 {
	chances := make([]float32, len(pages))
	for head, members := range chaptersOf(pages) {
		if !q.namesChapter(pages, head, members) {
			continue
		}
		var labels table.Tally
		for _, i := range members {
			labels.Add(num.One(given[i].Wanted), given[i].Trust)
		}
		for _, i := range members {
			chances[i] = max(chances[i], chapterChance*labels.Rate(1, chapterDoubt))
		}
	}
	return chances
}

// chaptersOf gives, for each page that stands for a folder, the pages below it. A home page heads no chapter.
func chaptersOf(pages []*sample.Page) map[int][]int {
	heads, members := map[string]int{}, map[int][]int{}
	for i, p := range pages {
		if path := sample.Path(p.URL); path != "/" && strings.HasSuffix(path, "/") && !strings.Contains(path, "?") {
			heads[sample.Folder(p.URL)] = i
		}
	}
	for i, p := range pages {
		for folder := sample.Folder(p.URL); folder != ""; folder = sample.Folder(strings.TrimRight(folder, "/")) {
			if head, ok := heads[folder]; ok && head != i {
				members[head] = append(members[head], i)
			}
		}
	}
	return members
}

// ownWords counts the words of a page's title that do not name its site.
func ownWords(pages []*sample.Page, page int) (own int) {
	for _, word := range pages[page].Words.Title {
		var titles table.Tally
		for _, p := range pages {
			titles.Add(num.One(slices.Contains(p.Words.Title, word)), 1)
		}
		if titles.Wanted <= siteTitles*titles.Pages {
			own++
		}
	}
	return own
}

// namesChapter reports whether a page's title has all the words, or has two and leaves out only such as most pages of
// its chapter use. They must be half of its own words: "Bees, cars and travel" heads no chapter on bees.
func (q *query) namesChapter(pages []*sample.Page, head int, members []int) bool {
	var inTitle []int
	for w, u := range q.uses[head] {
		if u.title {
			inTitle = append(inTitle, w)
			continue
		}
		var users table.Tally
		for _, i := range members {
			users.Add(num.One(q.uses[i][w].occurs()), 1)
		}
		if users.Rate(0, 3) < 0.5 {
			return false
		}
	}
	if len(inTitle) < min(len(q.weights), 2) || 2*len(inTitle) < ownWords(pages, head) {
		return false
	}
	var alike table.Tally
	for _, uses := range q.uses {
		alike.Add(num.One(!slices.ContainsFunc(inTitle, func(w int) bool { return !uses[w].title })), 1)
	}
	return alike.Wanted <= siteTitles*alike.Pages
}
