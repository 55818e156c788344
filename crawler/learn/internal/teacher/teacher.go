// Package teacher guesses which pages of a sample are on a subject, from the user's words or examples alone.
//
// It goes in rounds, each a logistic regression with fitted weights. Round 0 reads each page alone, and no later round
// gives a page less: one that is plainly on the user's words is wanted wherever it lies. Round 1 compares what a page says
// with the rest of the sample. The later ones also see what the last round made of the pages that are like it, and of its
// neighbours. Neighbours count as far as round 1 shows, site by site, that they share their subjects. Every round starts
// again from what the user gave, so the guesses cannot drift from it.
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
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/extract"
)

// Rounds is how many times each page is judged.
const Rounds = 4

// Teacher judges one state of a sample, whose pages have their Words.
type Teacher struct {
	sample     *sample.Sample
	graph      *graph
	filing     filing
	sites      sites
	languages  sites // the same numbering, by language
	text, form *space
	names      *space // titles and addresses
	meaning    meaning
	prose      float32 // the share of the links to its pages that stand in running text
}

// usualProse is for pages that nothing is known to link to.
const usualProse = 0.2

// New prepares what all subjects share.
func New(s *sample.Sample, templates *template.Set) *Teacher {
	t := &Teacher{sample: s, sites: newSites(s.Pages, hostOf), languages: newSites(s.Pages, languageOf), prose: sample.ProseShare(s.Pages, usualProse)}
	var parts sync.WaitGroup
	parts.Go(func() {
		t.text = newSpace(s, textOf)
		t.text.findNearest(s.Pages)
	})
	parts.Go(func() { t.form, t.names = newSpace(s, formOf), newSpace(s, nameOf) })
	t.graph = newGraph(s.Pages)
	t.filing = newFiling(s.Pages, templates)
	t.meaning = newMeaning(s.Pages)
	parts.Wait()
	return t
}

// Subject is all that the user has said of one label.
type Subject struct {
	Words     [][]extract.Term // each word's terms; nil if examples alone say what it is
	Central   []float32        // by word, how much of the subject it says, up to 1
	Typed     int              // how many words the user typed: one in a script without spaces is several here
	Together  bool             // no one of its words names it, however few they are
	Pairs     []extract.Term   // of each two words that stand side by side
	Types     []extract.Term   // that a page would declare if the words named its type
	Aliases   []Alias
	Sense     vectors.Vector // of the words, by the encoder; nil without one
	Unrelated float32        // the cosine that the encoder gives to texts with nothing in common

	OfAKind  bool      // its examples show a kind of page, and may come from other sites than the crawl's
	Listings bool      // listings may be wanted; if not, they show nothing of what its pages are like
	Given    []Given   // by page
	RuledOut []float32 // by page, the chance that an exclusion covers it; nil if there is none
}

// Given is what is known of a page before it is judged.
type Given struct {
	Trust  float32 // 1 for the user's word, less for the judge's, and 0 for none
	Wanted bool
	Aside  bool // its label is another, but does not say that it is off the subject
}

// Opinion is what a Teacher makes of a subject. The slices of numbers are by page.
type Opinion struct {
	Chances  []float32 // of being on it, listing or not; for a known page, as if it were not known
	Own      []float32 // the same by round 1, which sees no neighbours
	Counts   []float32 // how far each could be wanted: less for a listing, unless those are
	Mentions []float32 // how much each uses the user's words, from 0 to 1; nil if there are none
	Cues     []Cue
	Lessons  []params.Lesson // by round
}

// judging is one subject being judged.
type judging struct {
	*Teacher
	*Subject
	counts []float32 // how far each page counts as one that could be wanted
	read   []float32 // how far the encoder's view of each page can be used

	plain    features // a page's use of the user's words, with no regard to other pages; nil if there are none
	own      features // the evidence that comes straight from what the user gave
	cues     []Cue
	mentions []float32
	found    float32              // how sure it is that any page is on the subject
	trust    map[string][]float32 // by kind of neighbour and by page
}

// Judge gives each page its chance of being on a subject.
func (t *Teacher) Judge(subject *Subject) Opinion {
	j := &judging{Teacher: t, Subject: subject, trust: map[string][]float32{}}
	j.counts = t.each(func(p *sample.Page) float32 { return 1 - p.Features.Listing*num.One(!subject.Listings) })
	way := j.gather()
	// With no page that is given as wanted or is plainly on the words, the best are only the least bad.
	found := slices.Max(append(j.anchors(), j.found))

	o := Opinion{Counts: j.counts, Mentions: j.mentions, Cues: j.cues}
	judge := func(round int, f features) []float32 {
		lesson := f.lesson(fmt.Sprintf("pages.%s.%d", way, round), len(j.counts))
		o.Lessons = append(o.Lessons, lesson)
		if f == nil {
			return make([]float32, len(j.counts))
		}
		weights := j.adapted(lesson)
		return mapped(j.counts, func(i int, _ float32) float32 {
			return j.allowed(i, found*num.Chance(weights.Odds(lesson.Rows[i], nil)))
		})
	}
	plain := judge(0, j.plain)
	for round := 1; round < Rounds; round++ {
		all := j.own
		if round > 1 {
			all = slices.Concat(all, j.fromOthers(o.Chances))
		}
		o.Chances = mapped(judge(round, all), func(i int, x float32) float32 { return max(x, plain[i]) })
		if round == 1 {
			o.Own = o.Chances
		}
	}
	return o
}

// gather collects the pages' own evidence, and names the way in which the subject was given.
func (j *judging) gather() (way string) {
	j.own.addToAll("level.bias", 1)
	j.own.addToAll("level.prose", j.prose)
	j.own.add("level.listings", j.sites.means(j.each(func(p *sample.Page) float32 { return p.Features.Listing }), j.each(func(*sample.Page) float32 { return 1 }), siteDoubt))
	j.own.addToAll("level.few-pages", j.few())
	switch {
	case j.OfAKind:
		j.fromExamples()
		return "labels"
	case j.Words == nil:
		j.fromExamples()
		return "seeds"
	default:
		j.fromWords()
		return "words"
	}
}

// few is near 1 for a sample that is too small for its pages to say much of each other.
func (j *judging) few() float32 {
	const half = 10
	return num.Fade(int(num.Sum(j.counts)), half)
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

// labelSpread is how far the user's labels may be expected to move a weight, as a standard deviation.
const labelSpread = 0.5

// adapted moves the fitted weights toward the labels. Wanted pages alone cannot say where the line is, and nor can
// the examples of a few kinds, among which the rest of a crawl does not appear.
func (j *judging) adapted(lesson params.Lesson) logistic.Weights {
	fitted := lesson.Weights()
	if j.OfAKind || !slices.ContainsFunc(j.Given, func(g Given) bool { return g.Trust > 0 && !g.Wanted }) {
		return logistic.Weights{Dense: fitted}
	}
	var cases logistic.Cases
	for i, g := range j.Given {
		if g.Trust > 0 {
			cases.Add(lesson.Rows[i], nil, 0.5+g.Trust*(num.One(g.Wanted)-0.5), g.Trust*j.counts[i])
		}
	}
	return cases.Solve(logistic.Prior{Means: fitted, Spreads: slices.Repeat([]float32{labelSpread}, len(fitted))})
}

// bestPages is how many pages show what the best match looks like.
const bestPages = 7

// best is the mean of the highest few values, among the pages that count.
func (j *judging) best(values []float32) float32 {
	counted := mapped(values, func(i int, x float32) float32 { return j.allowed(i, x*j.counts[i]) })
	return num.MeanOfBest(counted, min(bestPages, 1+int(num.Sum(j.counts))/10))
}

// ofBest divides values by the best few.
func (j *judging) ofBest(values []float32) []float32 {
	best := j.best(values)
	return mapped(values, func(_ int, x float32) float32 { return shareOf(x, best) })
}

// ofSiteBest divides values by what is usual for the pages of their own site that are plainly on the subject, as far as
// it has any. So a site is not held to the standard of another that has far more to say.
func (j *judging) ofSiteBest(values, plainly []float32) []float32 {
	const doubt = 2 // more plain pages, as good as the sample's best
	best, sums, pages := j.best(values), j.sites.totals(times(values, plainly)), j.sites.totals(plainly)
	return mapped(values, func(i int, x float32) float32 { return shareOf(x, min(best, (sums[i]+doubt*best)/(pages[i]+doubt))) })
}

// shareOf is a value over a standard. A poor standard is no reason to think well of it, and nor is far exceeding one.
func shareOf(x, standard float32) float32 {
	const leastStandard, most = 0.1, 1.25
	return num.Clamp(x/max(standard, leastStandard), -most, most)
}

func (t *Teacher) each(measure func(*sample.Page) float32) []float32 {
	values := make([]float32, len(t.sample.Pages))
	for i, p := range t.sample.Pages {
		values[i] = measure(p)
	}
	return values
}
