// Package linkmodel scores links. It holds two logistic regressions, on whether a link's page is wanted and on whether
// it leads to wanted ones. They start from fitted weights, and learn from how the sample's own links turned out.
package linkmodel

import (
	"slices"
	"sync"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Way is how the user said what they want. Each has its own fitted weights: pages on a subject link to each other,
// while pages of one kind hang from lists.
type Way string

// The ways.
const (
	FromWords  Way = "words"
	FromSeeds  Way = "seeds"
	FromLabels Way = "labels"
)

// Setting is what a Model needs to read links, and does not store.
type Setting struct {
	Analyzer  *extract.Analyzer
	Templates *template.Set
	Vectors   *vectors.Table // may be nil
	Ignored   []string       // Groups to do without
}

// Model is the regressions, with the tables that turn a link into their features. Every table is bounded by the sample.
// It never changes once it is made.
type Model struct {
	Way      Way
	Language string // of most pages
	Cues     []Cue

	// While nothing wanted has been found, links are judged by the best that has: a page's yield is its relevance over Scale.
	Scale float32
	Base  float32 // the mean yield
	Found float32 // the sum of the yields
	Prose float32 // the share of the links to the sample's pages that stand in running text

	HintShare    float32 // over all sites
	Harvest, Age float32 // the measures that all links share

	Hosts      table.Index
	Sites      []site
	Pages      table.Index // the sample, by the low halves of the ids
	Sources    []source
	Outcomes   table.Tallies // by linking page, list, paragraph, folder, and the shape and words of the URL
	Listings   table.Tallies // by the shape of a host's addresses: how many are listings
	News       table.Tallies // by the same: the mean News of their pages
	Beside     table.Tallies // by the low half of a link's id: the links that stand near it
	Lexicon    lexicon
	Directions directions

	Wanted, Leads logistic.Weights
}

// Cue is a term by which the user has named what is wanted, with a weight up to 1, or what is not, with one down to -1.
type Cue struct {
	Term   extract.Term
	Weight float32
}

// source is a page as a source of links.
type source struct {
	Yield    float32
	Lists    float32 // the chance that it is a listing on the subject
	Class    uint32  // the hash of its label
	Links    float32 // how many it has
	Cue      float32 // the weight of the best in its title
	Mentions float32 // how much it uses the topic's words
	News     float32 // the logarithm of 1 + its links that no earlier page had
}

// Prior is the model before it has seen a page.
func Prior(way Way, language string, cues []Cue) Model {
	m := Model{Way: way, Language: language, Cues: cues, HintShare: usualShare, Scale: 1, Base: 0.3, Prose: 0.5}
	m.Wanted.Dense, m.Leads.Dense = m.fitted(aimWanted)[:numMeasures], m.fitted(aimLeads)[:numMeasures]
	return m
}

// What each regression predicts.
const (
	aimWanted = "wanted"
	aimLeads  = "leads"
)

// After the measures, a regression has a fitted weight for how far to trust each part of what a crawl learns.
const (
	trustMeasures = numMeasures + iota
	trustTraits
)

func (m *Model) regression(aim string) params.Regression {
	r := params.Regression{Name: "links." + string(m.Way) + "." + aim}
	for _, d := range measures {
		r.Features = append(r.Features, d.key)
	}
	r.Features = append(r.Features, "learned-measures", "learned-traits")
	for i, key := range r.Features {
		r.Features[i] = key + ".lists"
		r.Features = append(r.Features, key+".prose")
	}
	return r
}

// ruledOutWeight is not fitted: an exclusion is the user's order, and no sign to be weighed.
const ruledOutWeight = -5

// fitted gives the weights for this crawl. In an encyclopedia a link's words tell most, and in a manual its place does,
// so each has a weight for links in lists and one for links in prose, which are mixed as this crawl's links are.
func (m *Model) fitted(aim string) []float32 {
	both := m.regression(aim).Weights()
	weights := both[:len(both)/2]
	both[len(weights)+int(anyLink)] += weights[anyLink]
	for i, inProse := range both[len(weights):] {
		weights[i] += m.Prose * (inProse - weights[i])
	}
	weights[nameRuledOut] = ruledOutWeight
	return weights
}

// Rebuild makes a decoded model ready for use.
func (m *Model) Rebuild() {
	for _, x := range []*table.Index{&m.Hosts, &m.Pages, &m.Outcomes.Index, &m.Listings.Index, &m.News.Index, &m.Beside.Index, &m.Lexicon.Index, &m.Wanted.Keys, &m.Leads.Keys} {
		x.Rebuild()
	}
}

func (m *Model) cue(word extract.Term) float32 {
	for _, c := range m.Cues {
		if c.Term == word {
			return c.Weight
		}
	}
	return 0
}

var examiners = sync.Pool{New: func() any { return new(examiner) }} // for the memory of their slices

// examined gives an examiner that holds a link's features. It goes back to examiners after use.
func (m *Model) examined(link *store.Link, setting Setting) *examiner {
	e := examiners.Get().(*examiner)
	e.model, e.Setting = m, setting
	e.examine(link)
	return e
}

// Score is about the chance that a link is, or leads to, a wanted page.
func (m *Model) Score(link *store.Link, setting Setting) float32 {
	e := m.examined(link, setting)
	defer examiners.Put(e)
	_, either := e.promise()
	return m.Scale * either
}

// Chance is about the chance that a link's own page is wanted.
func (m *Model) Chance(link *store.Link, setting Setting) float32 {
	e := m.examined(link, setting)
	defer examiners.Put(e)
	return m.Scale * num.Chance(m.Wanted.Odds(e.measures[:], e.traits))
}

// promise is the chance that the link's page is wanted, and that with the worth of its leading to wanted ones.
func (e *examiner) promise() (wanted, either float32) {
	wanted = num.Chance(e.model.Wanted.Odds(e.measures[:], e.traits))
	if slices.Contains(e.Ignored, groupTunnel) {
		return wanted, wanted
	}
	leads := num.Chance(e.model.Leads.Odds(e.measures[:], e.traits))
	return wanted, 1 - (1-wanted)*(1-leads)
}

// Lessons gives the fitter the features of some links: for their being wanted, and for their leading on.
func (m *Model) Lessons(links []*store.Link, setting Setting) (wanted, leads params.Lesson) {
	lesson := func(aim string, learned *logistic.Weights) params.Lesson {
		l := params.Lesson{Regression: m.regression(aim)}
		fitted := m.fitted(aim)
		for _, link := range links {
			e := m.examined(link, setting)
			ofMeasures := learned.Odds(e.measures[:], nil) - (&logistic.Weights{Dense: fitted}).Odds(e.measures[:], nil)
			row := append(slices.Clone(e.measures[:]), ofMeasures/trust(fitted[trustMeasures]), learned.Odds(nil, e.traits)/trust(fitted[trustTraits]))
			for i, value := range row {
				row[i] = (1 - m.Prose) * value
				row = append(row, m.Prose*value)
			}
			row[anyLink] = 1 // so its weight in prose is a difference
			l.Rows = append(l.Rows, row)
			examiners.Put(e)
		}
		return l
	}
	return lesson(aimWanted, &m.Wanted), lesson(aimLeads, &m.Leads)
}

// trust keeps a fitted trust above 0, so that a crawl never stops learning.
func trust(fitted float32) float32 { return max(fitted, 0.2) }
