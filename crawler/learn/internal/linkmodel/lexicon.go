package linkmodel

import (
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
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
	dweltOn   // again and again
	opensWith
	titled
	numUses
)

// opinion is what the sample says of a word, in 127ths. First, for each use, how far the pages that make it are above
// the average in relevance; then the two below.
type opinion [numUses + 2]int8

const (
	common = numUses + iota // how large a share of the wanted pages mention it
	bursty                  // how much those that mention it dwell on it, as pages do on the names of their subjects
)

func (o opinion) of(aspect int) float32 { return float32(o[aspect]) / 127 }

func (x *lexicon) opinion(word uint32) (o opinion) {
	if at := int(x.Index.Find(word)) * len(o); at >= 0 {
		for i, b := range x.Opinions[at : at+len(o)] {
			o[i] = int8(b)
		}
	}
	return o
}

// usage is how the sample's pages use each word of its vocabulary.
type usage struct {
	words   [][numUses]table.Tally
	base    float32 // the average relevance
	wanted  float32 // the sum of the pages' relevance
	numbers *table.Index
}

func usageOf(s *sample.Sample, yields []float32, base float32) *usage {
	u := &usage{words: make([][numUses]table.Tally, len(s.Vocabulary.Keys)), base: base, numbers: &s.Vocabulary}
	for i, p := range s.Pages {
		u.count(p, yields[i], 1)
	}
	return u
}

// openingLength is how many different words a page opensWith.
const openingLength = 35

// count adds a page's words, or with a sign of -1 takes them out again. A long page counts less for each word.
func (u *usage) count(p *sample.Page, yield, sign float32) {
	const ordinary = 20 // the length of a bag
	add := func(t *table.Tally, weight float32) { t.Add(yield, sign*weight) }
	var squares float32
	for _, w := range p.Words.Text.Weights {
		squares += w * w
	}
	scale := ordinary / num.Sqrt(squares+ordinary*ordinary)
	for i, word := range p.Words.Text.Words {
		uses, w := &u.words[word], p.Words.Text.Weights[i]
		add(&uses[mentioned], scale*w)
		add(&uses[dweltOn], scale*scale*(w-1)*(w-1))
		if i < openingLength {
			add(&uses[opensWith], 1)
		}
	}
	for _, word := range p.Words.Title {
		add(&u.words[word][titled], 1)
	}
	u.wanted += sign * yield
}

func (u *usage) opinion(word uint32) opinion {
	if i := u.numbers.Find(word); i >= 0 {
		return u.opinionOf(&u.words[i])
	}
	return opinion{}
}

func (u *usage) opinionOf(uses *[numUses]table.Tally) (o opinion) {
	doubts := [numUses]float32{mentioned: 3, dweltOn: 2, opensWith: 2, titled: 1}
	for use, t := range uses {
		o[use] = in127ths(t.Rate(u.base, doubts[use]) - u.base)
	}
	mentions, dwelling := max(uses[mentioned].Wanted, 0), max(uses[dweltOn].Wanted, 0)
	burst := dwelling / (mentions + 1)
	o[common], o[bursty] = in127ths(num.Sqrt(mentions/(u.wanted+3))/2), in127ths(burst/(1+burst))
	return o
}

func in127ths(x float32) int8 { return int8(127 * num.Clamp(x, -1, 1)) }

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
