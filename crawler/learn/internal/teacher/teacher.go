// Package teacher guesses which pages of a sample are on a subject, from the user's words or examples alone.
//
// It goes in rounds, each a logistic regression with fitted weights. The first sees a page's own evidence, and that
// evidence spread over the link graph. The later ones also see what the last round made of the page's neighbours and of
// the pages that are like it. Every round starts again from what the user gave, so the guesses cannot drift from it.
package teacher

import (
	"fmt"
	"slices"
	"sync"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/extract"
)

// Rounds is how many times each page is judged.
const Rounds = 3

// Teacher judges one state of a sample, whose pages have their Words.
type Teacher struct {
	sample     *sample.Sample
	graph      *graph
	text, form *space
	meaning    meaning
	prose      float32 // the share of the links to its pages that stand in running text
}

// usualProse is for pages that nothing is known to link to.
const usualProse = 0.2

// New prepares what all subjects share. The table may be nil.
func New(s *sample.Sample, table *vectors.Table) *Teacher {
	t := &Teacher{sample: s, meaning: meaning{table, s.Pages}, prose: sample.ProseShare(s.Pages, usualProse)}
	var parts sync.WaitGroup
	parts.Go(func() { t.text = newSpace(s, textOf) })
	parts.Go(func() { t.form = newSpace(s, formOf) })
	t.graph = newGraph(s.Pages)
	parts.Wait()
	return t
}

// Subject is all that the user has said of one label.
type Subject struct {
	Words    [][]extract.Term // each word's terms; nil if examples alone say what it is
	Pairs    []extract.Term   // of each two words that stand side by side
	Aliases  []Alias
	Text     string    // the words, as they were spelled
	OfAKind  bool      // its examples show a kind of page, and may come from other sites than the crawl's
	Given    []Given   // by page
	RuledOut []float32 // by page, the chance that an exclusion covers it; nil if there is none
}

// Given is what is known of a page before it is judged.
type Given struct {
	Trust  float32 // 1 for the user's word, less for the judge's, and 0 for none
	Wanted bool
	Aside  bool // its label is another, but does not say that it is off the subject
}

// allowed scales a page's value by the chance that it is not ruled out.
func (s *Subject) allowed(page int, value float32) float32 {
	if s.RuledOut == nil {
		return value
	}
	return value * (1 - s.RuledOut[page])
}

// told puts what is known of pages in the place of their chances.
func (s *Subject) told(chances []float32) []float32 {
	return mapped(chances, func(i int, x float32) float32 {
		return x + s.Given[i].Trust*(num.One(s.Given[i].Wanted)-x)
	})
}

// anchors are how far each page was given as wanted.
func (s *Subject) anchors() []float32 { return s.told(make([]float32, len(s.Given))) }

// Opinion is what a Teacher makes of a subject. The slices of numbers are by page.
type Opinion struct {
	Chances  []float32 // of being on it; for a known page, as if it were not known
	Mentions []float32 // how much each uses the user's words, from 0 to 1; nil if there are none
	Cues     []Cue
	Lessons  []params.Lesson // by round
}

// grounds are the evidence that comes straight from what the user gave.
type grounds struct {
	features
	cues     []Cue
	mentions []float32
	alone    []float32 // each page's chance by its own use of the words
	least    []float32 // and the least chance that this leaves it, whatever its neighbours
	found    float32   // how sure it is that any page is on them
}

// Judge gives each page its chance of being on a subject.
func (t *Teacher) Judge(subject *Subject) Opinion {
	pages, way, evidence := len(t.sample.Pages), "words", t.fromWords
	if subject.Words == nil {
		way, evidence = "seeds", t.fromExamples
	}
	if subject.OfAKind {
		way = "labels"
	}
	g := evidence(subject)
	g.addToAll("any page", 1)
	g.addToAll("the linking is in prose", t.prose)
	// With no page that is given as wanted or dwells on the words, the best are only the least bad.
	found := slices.Max(append(subject.anchors(), g.found))

	o := Opinion{Mentions: g.mentions, Cues: g.cues}
	for round := range Rounds {
		all := g.features
		if round > 0 {
			all = slices.Concat(all, t.fromOthers(subject, o.Chances))
		}
		lesson := all.lesson(fmt.Sprintf("pages from %s, round %d", way, round+1), pages)
		weights := adapted(lesson, subject)
		o.Lessons, o.Chances = append(o.Lessons, lesson), make([]float32, pages)
		limits := []int{slices.Index(lesson.Features, nearSubject), slices.Index(lesson.Features, nearExamples)}
		for i, row := range lesson.Rows {
			chance := found * num.Chance(weights.Odds(row, nil))
			for _, limit := range limits {
				if limit >= 0 && !subject.OfAKind {
					chance = min(chance, within(row[limit]))
				}
			}
			if g.least != nil && round == Rounds-1 {
				chance = max(chance, g.least[i])
			}
			if g.alone != nil { // a few pages say little of each other
				chance += num.Fade(pages, fewPages) * (g.alone[i] - chance)
			}
			o.Chances[i] = subject.allowed(i, chance)
		}
	}
	limitSilent(o.Chances, g.mentions)
	return o
}

// fewPages is the size of a sample in which a page's own words count as much as all else.
const fewPages = 6

// labelSpread is how far the user's labels may be expected to move a weight, as a standard deviation.
const labelSpread = 0.5

// adapted moves the fitted weights toward the labels. Wanted pages alone cannot say where the line is, and nor can
// the examples of a few kinds, among which the rest of a crawl does not appear.
func adapted(lesson params.Lesson, subject *Subject) logistic.Weights {
	fitted, given := lesson.Weights(), subject.Given
	if subject.OfAKind || !slices.ContainsFunc(given, func(g Given) bool { return g.Trust > 0 && !g.Wanted }) {
		return logistic.Weights{Dense: fitted}
	}
	var cases logistic.Cases
	for i, g := range given {
		if g.Trust > 0 {
			cases.Add(lesson.Rows[i], nil, 0.5+g.Trust*(num.One(g.Wanted)-0.5), g.Trust)
		}
	}
	return cases.Solve(logistic.Prior{Means: fitted, Spreads: slices.Repeat([]float32{labelSpread}, len(fitted))})
}

func (t *Teacher) each(measure func(*sample.Page) float32) []float32 {
	values := make([]float32, len(t.sample.Pages))
	for i, p := range t.sample.Pages {
		values[i] = measure(p)
	}
	return values
}
