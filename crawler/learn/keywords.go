package learn

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

const maxKeywords = 20

// keywordsOf finds the words that many wanted pages have in their titles, and few others.
func keywordsOf(pages []*sample.Page) []string {
	tallies := map[string]table.Tally{}
	for _, p := range pages {
		if p.Keywords == nil {
			p.Keywords = slices.Compact(slices.Sorted(slices.Values(extract.Keywords(strings.ToLower(p.Title)))))
		}
		for _, word := range p.Keywords {
			t := tallies[word]
			t.Add(p.Relevance, 1)
			tallies[word] = t
		}
	}
	maps.DeleteFunc(tallies, func(word string, t table.Tally) bool {
		return t.Rate(0, 1) < 0.5 || !strings.ContainsFunc(word, unicode.IsLetter)
	})
	worth := func(word string) float32 { return tallies[word].Wanted * tallies[word].Rate(0, 1) }
	words := slices.SortedFunc(maps.Keys(tallies), func(a, b string) int { return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a, b)) })
	return words[:min(len(words), maxKeywords)]
}
