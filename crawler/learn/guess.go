package learn

import (
	"maps"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/sample"
)

// guess is a label that a page probably has.
type guess struct {
	page  *sample.Page
	label string
	trust float32 // above 0, and at most 1
}

// fewOthers is how many pages the user must label Other before the learner stops looking for such pages itself.
const fewOthers = 10

// labelCounts counts the user's labels in the sample.
type labelCounts struct {
	all, crawled, others int
	kinds                []string // the labels but Other, sorted
	ofKind               map[string]int
}

func countLabels(pages []*sample.Page) labelCounts {
	var c labelCounts
	kinds := map[string]int{}
	for _, p := range pages {
		if p.Label.Label == "" {
			continue
		}
		if c.all++; p.Seq != 0 {
			c.crawled++
		}
		if p.Label.Label == Other {
			c.others++
		} else {
			kinds[p.Label.Label]++
		}
	}
	c.kinds, c.ofKind = slices.Sorted(maps.Keys(kinds)), kinds
	return c
}

// maxSubjects is the most labels that are followed as subjects. Each costs some passes over the sample.
const maxSubjects = 24

// subjects lists the labels whose pages must be told from a rest that the user has not shown, if there are any.
// The stated ones come first.
func (m *Model) subjects(c *labelCounts) []string {
	switch stated := m.stated(); {
	case len(stated) > 0:
		kinds := slices.DeleteFunc(slices.Clone(c.kinds), func(kind string) bool { return slices.Contains(stated, kind) })
		return append(stated, kinds[:min(len(kinds), maxSubjects)]...)
	case m.goal.Fixed == nil && c.others < fewOthers && len(c.kinds) <= maxSubjects:
		return c.kinds
	}
	return nil
}
