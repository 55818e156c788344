package answer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
)

// maxWords is the longest question, which is several paragraphs.
const maxWords = 300

// question is what the user typed. It is safe for concurrent use.
type question struct {
	words    []word
	phrases  []*regexp.Regexp // what stands in quotation marks
	analyzer *extract.Analyzer

	mu         sync.Mutex
	byLanguage map[string]*query
	byTerms    map[string]*query // the same ones: languages that read the question alike share one
}

type word struct {
	spelling string // in lower case
	quoted   bool
}

// query is a question as the pages of one language are searched for it.
type query struct {
	keys  []key
	terms []extract.Term // of all the keys, each once

	pages, words int // of the pages that were searched
}

// key is one thing to look for: a stem, or a word that must be spelled as typed.
type key struct {
	word
	terms   []int // in query.terms; a page has the key only if it has them all
	literal bool  // terms tell no digit from another, and have no signs, so they cannot tell 1997 or C++
	pages   int   // that have it
	weight  float64
}

var quotationMarks = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "「", `"`, "」", `"`)

func parse(typed string, analyzer *extract.Analyzer) (*question, error) {
	q := &question{analyzer: analyzer, byLanguage: map[string]*query{}, byTerms: map[string]*query{}}
	parts := strings.Split(quotationMarks.Replace(strings.ToLower(strings.ToValidUTF8(typed, " "))), `"`)
	for i, part := range parts {
		quoted := i%2 == 1 && i < len(parts)-1 // A mark that is never closed quotes nothing.
		var spellings []string
		for field := range strings.FieldsSeq(part) {
			spelling := strings.TrimRightFunc(field, func(r rune) bool { return !isWordRune(r) && r != '+' && r != '#' })
			if spelling = strings.TrimLeftFunc(spelling, func(r rune) bool { return !isWordRune(r) }); spelling != "" {
				q.words = append(q.words, word{spelling, quoted})
				spellings = append(spellings, spelling)
			}
		}
		if len(q.words) > maxWords {
			return nil, control.InputErrorf("the question is too long; give at most %d words", maxWords)
		}
		if quoted && len(spellings) > 0 {
			q.phrases = append(q.phrases, phrasePattern(spellings))
		}
	}
	if len(q.words) == 0 {
		return nil, control.InputErrorf("the question has no words")
	}
	return q, nil
}

func isWordRune(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }

// phrasePattern matches words in a row, whatever signs stand between them, in a text that is in lower case.
func phrasePattern(spellings []string) *regexp.Regexp {
	for i, spelling := range spellings {
		spellings[i] = apostrophes.Replace(regexp.QuoteMeta(spelling))
	}
	return regexp.MustCompile(strings.Join(spellings, `[^\pL\pN]+`))
}

var apostrophes = strings.NewReplacer("'", "['’]", "’", "['’]")

// hasPhrases says whether a text holds all that is quoted.
func (q *question) hasPhrases(text string) bool {
	if len(q.phrases) == 0 {
		return true
	}
	text = strings.ToLower(text)
	for _, phrase := range q.phrases {
		if !slices.ContainsFunc(phrase.FindAllStringIndex(text, -1), func(at []int) bool { return standsAlone(text, at[0], at[1]) }) {
			return false
		}
	}
	return true
}

// occurrences counts a word in a text that is in lower case.
func occurrences(text, spelling string) (n int) {
	for at := 0; ; at += len(spelling) {
		i := strings.Index(text[at:], spelling)
		if i < 0 {
			return n
		}
		if at += i; standsAlone(text, at, at+len(spelling)) {
			n++
		}
	}
}

// standsAlone says whether a stretch of a text is no part of a longer word. It goes by ASCII, which leaves alone the
// scripts that have no spaces.
func standsAlone(text string, start, end int) bool {
	joins := func(i int) bool { return i >= 0 && i < len(text) && (text[i]-'a' < 26 || text[i]-'0' < 10) }
	cutsWord := func(at int) bool { return joins(at-1) && joins(at) }
	return !cutsWord(start) && !cutsWord(end)
}

// in gives the query for the pages of a language.
func (q *question) in(language string) *query {
	q.mu.Lock()
	defer q.mu.Unlock()
	if known := q.byLanguage[language]; known != nil {
		return known
	}
	made := new(query)
	for _, w := range q.words {
		made.add(w, q.analyzer.Words(nil, w.spelling, language))
	}
	name := fmt.Sprint(made.terms)
	if q.byTerms[name] == nil {
		q.byTerms[name] = made
	}
	q.byLanguage[language] = q.byTerms[name]
	return q.byTerms[name]
}

func (q *query) add(w word, terms []extract.Term) {
	places := make([]int, len(terms))
	for i, term := range terms {
		if places[i] = slices.Index(q.terms, term); places[i] < 0 {
			places[i], q.terms = len(q.terms), append(q.terms, term)
		}
	}
	if len(terms) > 0 && strings.ContainsAny(w.spelling, "0123456789+#") {
		q.keys = append(q.keys, key{word: w, terms: places, literal: true})
		return
	}
	for _, place := range places {
		if !slices.ContainsFunc(q.keys, func(k key) bool { return !k.literal && k.terms[0] == place }) {
			q.keys = append(q.keys, key{word: w, terms: []int{place}})
		}
	}
}

// countOf gives how often a key occurs, from how often each of the query's terms does.
func (k *key) countOf(counts []float32) float32 {
	least := counts[k.terms[0]]
	for _, place := range k.terms[1:] {
		least = min(least, counts[place])
	}
	return least
}
