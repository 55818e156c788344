package sample

import (
	"cmp"
	"maps"
	"slices"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

const (
	// maxBagWords bounds what a long page costs.
	maxBagWords = 1000
	// maxVocabulary is where the vocabulary starts afresh, without the words of pages that have left.
	maxVocabulary = 400_000
)

// Words are a page's terms, by their numbers in the sample's Vocabulary.
type Words struct {
	Text        Bag            // in the order of their first use; each weighs 1 + the logarithm of its count
	Length      float32        // of the text, in words
	Title, Path []int32        // each once
	Form        []int32        // terms of its markup, its layout and its place
	Types       []extract.Term // that it declares
}

// Bag is a sparse vector.
type Bag struct {
	Words   []int32
	Weights []float32
}

// Add appends an entry.
func (b *Bag) Add(word int32, weight float32) {
	b.Words, b.Weights = append(b.Words, word), append(b.Weights, weight)
}

// CountWords gives Words to the pages that lack them, and their Meaning if meanings is not nil.
func (s *Sample) CountWords(analyzer *extract.Analyzer, meanings *vectors.Table) {
	afresh := len(s.Vocabulary.Keys) > maxVocabulary
	if afresh {
		s.Vocabulary = table.Index{}
	}
	for _, p := range s.Pages {
		if afresh || p.Words == nil {
			p.Words = s.wordsOf(p.Features.Terms)
			p.Words.Title = s.numbered(analyzer.Words(nil, p.Title, p.Language))
			p.Words.Path = s.numbered(analyzer.Words(nil, PathText(p.URL), p.Language))
			if meanings != nil && meanings.Knows(p.Language) {
				p.Meaning = meanings.Embed(p.Title)
			}
		}
	}
	s.Numerals = s.numbered(analyzer.Words(nil, "0 00 000 0000 00000 000000", "")) // digits are folded to 0
}

func (s *Sample) wordsOf(terms extract.Terms) *Words {
	room := min(len(terms.IDs)/3, maxBagWords)
	w := &Words{Text: Bag{make([]int32, 0, room), make([]float32, 0, room)}}
	for i, term := range terms.IDs {
		switch term.Block() {
		case extract.BlockText:
			if !term.IsWord() || len(w.Text.Words) == maxBagWords {
				continue
			}
			count, weight := float32(terms.Counts[i]), float32(1)
			if w.Length += count; count > 1 {
				weight += num.Log(count)
			}
			w.Text.Add(s.Vocabulary.Add(uint32(term)), weight)
		case extract.BlockTypes:
			w.Types = append(w.Types, term)
			fallthrough
		case extract.BlockShape, extract.BlockTagPairs, extract.BlockClasses, extract.BlockLayout, extract.BlockOutPlaces:
			w.Form = append(w.Form, s.Vocabulary.Add(uint32(term)))
		}
	}
	return w
}

func (s *Sample) numbered(words []extract.Term) []int32 {
	numbers := make([]int32, len(words))
	for i, word := range words {
		numbers[i] = s.Vocabulary.Add(uint32(word))
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// maxLanguages is how many languages a few words are read in.
const maxLanguages = 6

// Languages lists the sample's commonest languages, the commonest first. It is never empty.
func (s *Sample) Languages() []string {
	counts := map[string]int{}
	for _, p := range s.Pages {
		counts[cmp.Or(p.Language, "en")]++
	}
	languages := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	// A language of one page is more likely a mistake.
	languages = slices.DeleteFunc(languages, func(language string) bool { return counts[language] == 1 && len(s.Pages) > 100 })
	if len(languages) == 0 {
		return []string{""}
	}
	return languages[:min(len(languages), maxLanguages)]
}
