package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// maxWords is the most words that a selection may ask for.
const maxWords = 32

// search finds the pages that have some words. A page's stored terms settle most words. But terms tell no digit from
// another, and a query has none for signs and stop words, so 1997, C++ and "who" are looked for in the text itself.
// It is safe for concurrent use.
type search struct {
	words    []string
	analyzer *extract.Analyzer

	mu         sync.Mutex
	byLanguage map[string]*query
}

// query is the words as they are looked for on the pages of one language.
type query struct {
	stems     []extract.Term
	spellings []*regexp.Regexp
}

func newSearch(typed string, analyzer *extract.Analyzer) (*search, error) {
	words := strings.Fields(strings.ToValidUTF8(typed, " "))
	if len(words) > maxWords {
		return nil, control.InputErrorf("give at most %d words, not %d", maxWords, len(words))
	}
	words = list.Map(words, func(word string) string { return cmp.Or(strings.Trim(word, `,;:.!?"'()`), word) })
	return &search{words: words, analyzer: analyzer, byLanguage: map[string]*query{}}, nil
}

func (s *search) in(language string) *query {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q := s.byLanguage[language]; q != nil {
		return q
	}
	q := new(query)
	for _, word := range s.words {
		stems := s.analyzer.Words(nil, word, language)
		q.stems = append(q.stems, stems...)
		if len(stems) == 0 || strings.ContainsFunc(word, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark) }) {
			q.spellings = append(q.spellings, regexp.MustCompile(`(?i)(^|[^a-z\d])`+regexp.QuoteMeta(word)+`($|[^a-z\d])`))
		}
	}
	s.byLanguage[language] = q
	return q
}

func (s *search) hasStems(r *store.Record) bool {
	terms := r.Features.Terms.IDs
	return !slices.ContainsFunc(s.in(r.Page.Language).stems, func(t extract.Term) bool {
		return !slices.Contains(terms, t) && !slices.Contains(terms, t.In(extract.BlockTitle))
	})
}

func (s *search) needsText(r *store.Record) bool { return len(s.in(r.Page.Language).spellings) > 0 }

// hasSpellings needs the record's response where needsText says so.
func (s *search) hasSpellings(r *store.Record) bool {
	if !s.needsText(r) {
		return true
	}
	text := r.Page.Title + "\n" + r.Response.Doc(r.Page.URL).Text
	return !slices.ContainsFunc(s.in(r.Page.Language).spellings, func(word *regexp.Regexp) bool { return !word.MatchString(text) })
}
