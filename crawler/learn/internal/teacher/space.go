package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/linkgraph"
)

// space holds each page as a vector of unit length, less the entries that no other page has.
type space struct {
	vectors []sample.Bag
	columns int
	nearest linkgraph.Ties // nil until findNearest
}

// newSpace weighs the entries that each gives for a page by their rarity in the sample.
func newSpace(s *sample.Sample, each func(p *sample.Page, entry func(word int32, weight float32))) *space {
	holders := make([]int32, len(s.Vocabulary.Keys))
	var entries int
	for _, p := range s.Pages {
		each(p, func(word int32, _ float32) { holders[word]++; entries++ })
	}
	for _, word := range s.Numerals {
		holders[word] = 0 // how long a number is tells no subject
	}
	rarity := make([]float32, len(s.Pages)+1)
	for n := 1; n < len(rarity); n++ {
		rarity[n] = 0.5 + num.Log(float32(len(rarity))/float32(n))
	}
	sp := &space{vectors: make([]sample.Bag, len(s.Pages))}
	columns := make([]int32, len(holders)) // from 1
	all := sample.Bag{Words: make([]int32, 0, entries), Weights: make([]float32, 0, entries)}
	for i, p := range s.Pages {
		var squares float32
		start := len(all.Words)
		each(p, func(word int32, weight float32) {
			weight *= rarity[holders[word]]
			if squares += weight * weight; holders[word] < 2 {
				return
			}
			if columns[word] == 0 {
				sp.columns++
				columns[word] = int32(sp.columns)
			}
			all.Add(columns[word]-1, weight)
		})
		v, length := sample.Bag{Words: all.Words[start:], Weights: all.Weights[start:]}, num.Sqrt(squares)
		for j := range v.Weights {
			v.Weights[j] /= length
		}
		sp.vectors[i] = v
	}
	return sp
}

// A page says what it is about as it opens. Its first word counts 1 + openingBoost times, and the boost has halved
// after openingWords different ones. Much later, only the words that it repeats count.
const (
	openingWords = 80
	openingBoost = 10
)

func textOf(p *sample.Page, entry func(word int32, weight float32)) {
	text := &p.Words.Text
	for i, word := range text.Words {
		if i < 3*openingWords || text.Weights[i] > 1 {
			entry(word, num.Sqrt(text.Weights[i])*(1+openingBoost*num.Fade(i, openingWords)))
		}
	}
}

func formOf(p *sample.Page, entry func(word int32, weight float32)) {
	for _, term := range p.Words.Form {
		entry(term, 1)
	}
}

func nameOf(p *sample.Page, entry func(word int32, weight float32)) {
	for _, word := range p.Words.Title {
		entry(word, 1)
	}
	for _, word := range p.Words.Path {
		if _, titled := slices.BinarySearch(p.Words.Title, word); !titled {
			entry(word, 1)
		}
	}
}

// findNearest goes by the entries that few pages have, which say the most and cost the least. Listings take no part.
func (s *space) findNearest(pages []*sample.Page) {
	const mostHolders = 40
	holders := make([]int32, s.columns)
	for _, v := range s.vectors {
		for _, word := range v.Words {
			holders[word]++
		}
	}
	s.nearest = make(linkgraph.Ties, len(s.vectors))
	earlier, cosines := make(linkgraph.Ties, s.columns), make([]float32, len(s.vectors))
	for i, v := range s.vectors {
		if pages[i].Features.Listing > 0.5 {
			continue
		}
		for k, word := range v.Words {
			if holders[word] > mostHolders {
				continue
			}
			for _, holder := range earlier[word] {
				cosines[holder.To] += v.Weights[k] * holder.Weight
			}
			if earlier[word] == nil {
				earlier[word] = make([]linkgraph.Tie, 0, holders[word])
			}
			earlier[word] = append(earlier[word], linkgraph.Tie{To: int32(i), Weight: v.Weights[k]})
		}
		for k, cosine := range cosines[:i] {
			meet(s.nearest, i, k, cosine)
		}
		clear(cosines[:i])
	}
}

// nearestPages is how many neighbours a page has by likeness.
const nearestPages = 10

// meet offers two pages to each other as neighbours. Each keeps its nearest, the nearest first.
func meet(ties linkgraph.Ties, a, b int, cosine float32) {
	offer := func(to, page int) {
		kept := ties[to]
		at := len(kept)
		for at > 0 && kept[at-1].Weight < cosine {
			at--
		}
		if at < nearestPages {
			ties[to] = slices.Insert(kept[:min(len(kept), nearestPages-1)], at, linkgraph.Tie{To: int32(page), Weight: cosine})
		}
	}
	if cosine > 0 {
		offer(a, b)
		offer(b, a)
	}
}

// likeness is each page's weighted mean cosine with the other pages.
func (s *space) likeness(weights []float32) []float32 {
	const faint = 1e-3 // a page of less weight is not worth its pass
	centroid, pulls := make([]float32, s.columns), make([]float32, len(weights))
	for i, v := range s.vectors {
		if weights[i] < faint {
			continue
		}
		pulls[i] = weights[i]
		for j, word := range v.Words {
			centroid[word] += pulls[i] * v.Weights[j]
		}
	}
	total, likeness := num.Sum(pulls), make([]float32, len(weights))
	for i, v := range s.vectors {
		var sum float32
		for j, word := range v.Words {
			sum += v.Weights[j] * (centroid[word] - pulls[i]*v.Weights[j])
		}
		likeness[i] = max(sum, 0) / (max(total-pulls[i], 0) + 0.1)
	}
	return likeness
}

// logs turns cosines into their logarithms, so that each difference is a ratio.
func logs(cosines []float32) []float32 {
	return mapped(cosines, func(_ int, x float32) float32 { return num.Log(x + 0.003) })
}
