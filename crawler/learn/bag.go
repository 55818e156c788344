package learn

import (
	"math"

	"github.com/forage/forage/extract"
)

const (
	// maxBagWords bounds what a long page costs. Its words come in the order of the text, so the opening stays whole.
	maxBagWords = 1000
	// maxVocabulary is where the sample's vocabulary starts afresh, without the words of pages that have left.
	maxVocabulary = 400_000
)

// bag is a page's words, by their numbers in the sample's vocabulary, each with 1 + log of its count.
type bag struct {
	words   []int32
	weights []float32
}

// countWords makes the bags that the sample's pages lack.
func (s *sample) countWords() {
	afresh := len(s.vocabulary.Keys) > maxVocabulary
	if afresh {
		s.vocabulary = index{}
	}
	for _, p := range s.pages {
		if afresh || p.words.words == nil {
			p.words = bagOf(p.features.Terms, &s.vocabulary)
		}
	}
}

func bagOf(terms extract.Terms, vocabulary *index) bag {
	room := min(len(terms.IDs)/3, maxBagWords)
	b := bag{make([]int32, 0, room), make([]float32, 0, room)}
	for i, term := range terms.IDs {
		if term.Block() != extract.BlockText || len(b.words) == maxBagWords {
			break
		}
		if term.IsWord() {
			weight := float32(1)
			if n := terms.Counts[i]; n > 1 {
				weight += log(float32(n))
			}
			b.words, b.weights = append(b.words, vocabulary.add(uint32(term))), append(b.weights, weight)
		}
	}
	return b
}

func (b bag) dot(dense []float32) (sum float32) {
	for i, word := range b.words {
		sum += b.weights[i] * dense[word]
	}
	return sum
}

func (b bag) addTo(dense []float32, scale float32) {
	for i, word := range b.words {
		dense[word] += scale * b.weights[i]
	}
}

func log(x float32) float32     { return float32(math.Log(float64(x))) }
func sqrt(x float32) float32    { return float32(math.Sqrt(float64(x))) }
func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }
func logit(p float32) float32   { return log(p / (1 - p)) }
