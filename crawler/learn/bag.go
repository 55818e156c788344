package learn

import (
	"math"
	"slices"

	"github.com/forage/forage/extract"
)

const (
	// maxBagWords bounds what a long page costs.
	maxBagWords = 1000
	// maxVocabulary is where the sample's vocabulary starts afresh, without the words of pages that have left.
	maxVocabulary = 400_000
)

// bag is a page's words in the order of their first use, by their numbers in the sample's vocabulary.
// Each weighs 1 + the logarithm of its count.
type bag struct {
	words   []int32
	weights []float32
}

func newBag(room int) bag { return bag{make([]int32, 0, room), make([]float32, 0, room)} }

func (b *bag) add(word int32, weight float32) {
	b.words, b.weights = append(b.words, word), append(b.weights, weight)
}

func (b *bag) scale(by float32) {
	for i := range b.weights {
		b.weights[i] *= by
	}
}

// countWords makes the bags that the sample's pages lack.
func (s *sample) countWords(analyzer *extract.Analyzer) {
	afresh := len(s.vocabulary.Keys) > maxVocabulary
	if afresh {
		s.vocabulary = index{}
	}
	for _, p := range s.pages {
		if !afresh && p.words.words != nil {
			continue
		}
		p.words, p.titleWords = bagOf(p.features.Terms, &s.vocabulary), nil
		for _, word := range analyzer.Words(nil, p.title, p.language) {
			p.titleWords = append(p.titleWords, s.vocabulary.add(uint32(word)))
		}
		slices.Sort(p.titleWords)
		p.titleWords = slices.Compact(p.titleWords)
	}
	s.numerals = s.numbers(analyzer.Words(nil, "0 00 000 0000 00000 000000", "")) // digits are folded to 0
}

func bagOf(terms extract.Terms, vocabulary *index) bag {
	b := newBag(min(len(terms.IDs)/3, maxBagWords))
	for i, term := range terms.IDs {
		if term.Block() != extract.BlockText || len(b.words) == maxBagWords {
			break
		}
		if term.IsWord() {
			weight := float32(1)
			if n := terms.Counts[i]; n > 1 {
				weight += log(float32(n))
			}
			b.add(vocabulary.add(uint32(term)), weight)
		}
	}
	return b
}

// numbers gives the vocabulary's number for each word, or -1.
func (s *sample) numbers(words []extract.Term) []int32 {
	numbers := make([]int32, len(words))
	for i, word := range words {
		numbers[i] = s.vocabulary.find(uint32(word))
	}
	return numbers
}

func log(x float32) float32     { return float32(math.Log(float64(x))) }
func exp(x float32) float32     { return float32(math.Exp(float64(x))) }
func sqrt(x float32) float32    { return float32(math.Sqrt(float64(x))) }
func sigmoid(x float32) float32 { return 1 / (1 + exp(-x)) }
