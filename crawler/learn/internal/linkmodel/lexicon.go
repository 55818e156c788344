package linkmodel

import (
	"math"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

// maxLexicon is the most words that a model has an opinion of.
const maxLexicon = 50_000

// lexicon tells how the pages that use each word turned out. It learns from the whole text of every page, so it has an
// opinion of an anchor long before a link with those words has been followed.
type lexicon struct {
	Index    table.Index
	Opinions []byte // one opinion for each word, end to end
}

// The ways in which a page can use a word.
const (
	mentioned = iota
	titled
	numUses
)

// opinion is, for each use of a word, how much likelier the pages that make it are to be wanted than the average, as
// log-odds in steps of 1/opinionSteps.
type opinion [numUses]int8

const opinionSteps = 16

func (o opinion) of(use int) float32 { return float32(o[use]) / opinionSteps }

func (x *lexicon) opinion(word extract.Term) (o opinion) {
	if at := int(x.Index.Find(uint32(word))) * len(o); at >= 0 {
		for i, b := range x.Opinions[at : at+len(o)] {
			o[i] = int8(b)
		}
	}
	return o
}

// usage is how the sample's pages use each word of its vocabulary.
type usage struct {
	words    [][numUses]table.Tally
	base     float32 // the average relevance
	baseOdds float32
	numbers  *table.Index
}

func usageOf(s *sample.Sample, yields []float32, base float32) *usage {
	u := &usage{words: make([][numUses]table.Tally, len(s.Vocabulary.Keys)), base: base, baseOdds: boundedOdds(base), numbers: &s.Vocabulary}
	for i, p := range s.Pages {
		u.count(p, yields[i], 1)
	}
	return u
}

// count adds a page's words, or with a sign of -1 takes them out again. A long page counts less for each word.
func (u *usage) count(p *sample.Page, yield, sign float32) {
	const ordinary = 20 // the length of a bag
	text := &p.Words.Text
	weights := vectors.Vector(text.Weights)
	scale := sign * ordinary / num.Sqrt(weights.Dot(weights)+ordinary*ordinary)
	for i, word := range text.Words {
		u.words[word][mentioned].Add(yield, scale*weights[i])
	}
	for _, word := range p.Words.Title {
		u.words[word][titled].Add(yield, sign)
	}
}

func (u *usage) opinion(word extract.Term) opinion {
	if i := u.numbers.Find(uint32(word)); i >= 0 {
		return u.opinionOf(&u.words[i])
	}
	return opinion{}
}

func (u *usage) opinionOf(uses *[numUses]table.Tally) (o opinion) {
	const leastRate = 0.03 // a word that only listings use is no worse than one of unwanted pages
	doubts := [numUses]float32{mentioned: 3, titled: 1}
	for use, t := range uses {
		if t.Pages > 0 {
			odds := boundedOdds(max(t.Rate(u.base, doubts[use]), min(leastRate, u.base))) - u.baseOdds
			o[use] = int8(num.Clamp(opinionSteps*odds, -math.MaxInt8, math.MaxInt8))
		}
	}
	return o
}

// lexicon keeps the opinions of the most used words.
func (u *usage) lexicon() lexicon {
	weight := func(uses *[numUses]table.Tally) float32 { return uses[mentioned].Pages + uses[titled].Pages }
	least, size := float32(0.05), maxLexicon+1
	for size > maxLexicon {
		least, size = 1.4*least, 0
		for i := range u.words {
			size += int(num.One(weight(&u.words[i]) > least))
		}
	}
	x := lexicon{Index: table.Index{Keys: make([]uint32, 0, size)}, Opinions: make([]byte, 0, size*len(opinion{}))}
	for i := range u.words {
		if weight(&u.words[i]) > least {
			x.Index.Keys = append(x.Index.Keys, u.numbers.Keys[i])
			for _, b := range u.opinionOf(&u.words[i]) {
				x.Opinions = append(x.Opinions, byte(b))
			}
		}
	}
	x.Index.Rebuild()
	return x
}
