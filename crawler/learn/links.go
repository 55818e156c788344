package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// linkModel holds two logistic regressions, on whether a link's page is wanted and on whether it leads to wanted
// ones, with the tables that turn a link into their evidence. Every table is bounded by the sample.
type linkModel struct {
	Cues     []extract.Term // the words by which the user has named what is wanted
	Language string         // of most pages

	// While nothing wanted has been found, links are judged by the best that has: a page's yield is its relevance over Scale.
	Scale float32
	Base  float32 // the mean yield

	Pages    index // the sample, by the low halves of the ids
	Sources  []source
	Outcomes tallies // by linking page, list, paragraph, folder and host
	Lexicon  lexicon

	Wanted, Leads weights
	Tunnel        float32 // what leading to wanted pages is worth, beside being one
}

// source is a page as a source of links.
type source struct {
	Yield float32
	Class uint32  // the hash of its label
	Cue   bool    // its title has a cue
	Title float32 // the lexicon's opinion of its title's best word
}

// weights are those of one regression.
type weights struct {
	Signals  [numSignals]float32
	Traits   index
	OfTraits []float32
}

// Pages on a subject mostly link to each other, so a detour is seldom the best way to more of them.
const subjectTunnel = 0.3

// priorLinks is the link model before it has seen a page.
func (m *Model) priorLinks() linkModel {
	lm := linkModel{Cues: m.cues(), Language: m.Languages[0], Scale: 1, Base: 0.3, Tunnel: 1}
	for i, s := range signals {
		lm.Wanted.Signals[i], lm.Leads.Signals[i] = s.kind, s.leads
		if m.goal.hasSubject() {
			lm.Wanted.Signals[i], lm.Tunnel = s.subject, subjectTunnel
		}
	}
	if slices.Contains(m.goal.Ignore, groupTunnel) {
		lm.Tunnel = 0
	}
	return lm
}

// rebuild makes a decoded model ready for use.
func (lm *linkModel) rebuild() {
	for _, x := range []*index{&lm.Pages, &lm.Outcomes.Index, &lm.Lexicon.Index, &lm.Wanted.Traits, &lm.Leads.Traits} {
		x.rebuild()
	}
}

func (w *weights) ofTrait(t trait) float32 {
	if i := w.Traits.find(t.key); i >= 0 {
		return t.value * w.OfTraits[i]
	}
	return 0
}

func (w *weights) chance(e *evidence) float32 {
	var odds float32
	for i, value := range e.signals {
		odds += value * w.Signals[i]
	}
	for _, t := range e.traits {
		odds += w.ofTrait(t)
	}
	return sigmoid(min(max(odds, -maxOdds), maxOdds))
}

// maxOdds keeps a score off 0 and 1, where float32 could no longer tell links apart.
const maxOdds = 14

// promise is the chance that a link's page is wanted, and that with the worth of its leading to wanted ones.
func (lm *linkModel) promise(e *evidence) (wanted, either float32) {
	wanted = lm.Wanted.chance(e)
	return wanted, wanted + (1-wanted)*lm.Tunnel*lm.Leads.chance(e)
}

func (m *Model) witness(lm *linkModel) *witness {
	return &witness{links: lm, templates: &m.Templates, analyzer: m.analyzer, ignored: m.goal.Ignore}
}

// ScoreLink is about the chance that a link is, or leads to, a wanted page. It is never below the link's Given.
func (m *Model) ScoreLink(link *store.Link) float32 {
	scratch, ok := m.witnesses.Get().(*witness)
	if !ok {
		scratch = new(witness)
	}
	defer m.witnesses.Put(scratch)
	w := m.witness(&m.Links)
	w.traits, w.words = scratch.traits, scratch.words
	w.examine(link)
	scratch.traits, scratch.words = w.traits, w.words
	_, either := m.Links.promise(&w.evidence)
	return max(m.Links.Scale*either, min(link.Given, 1))
}

// Evidence is one reason for a link's score.
type Evidence struct {
	Group  string  `json:"group"`  // such as anchor, URL or linking pages
	Name   string  `json:"name"`   // what was looked at, as a phrase
	Weight float64 `json:"weight"` // what it adds to the log-odds of the score
}

// ExplainLink lists the evidence on a link, from the strongest for it to the strongest against.
// The weights sum to the log-odds of its score.
func (m *Model) ExplainLink(link *store.Link) []Evidence {
	lm := &m.Links
	w := m.witness(lm)
	w.examine(link)
	var all []Evidence
	for i, s := range signals {
		all = append(all, Evidence{s.group, s.name, float64(w.signals[i] * lm.Wanted.Signals[i])})
	}
	for _, kind := range traitKinds {
		all = append(all, Evidence{Group: kind.group, Name: kind.name})
	}
	for _, t := range w.traits {
		all[len(signals)+int(t.kind)].Weight += float64(lm.Wanted.ofTrait(t))
	}
	wanted, either := lm.promise(&w.evidence)
	all = append(all,
		Evidence{groupTunnel, "it may lead to wanted pages", logOdds(either) - logOdds(wanted)},
		Evidence{"", "no wanted page has been found yet", logOdds(lm.Scale*either) - logOdds(either)},
		Evidence{"", "the priority that it was added with", logOdds(m.ScoreLink(link)) - logOdds(lm.Scale*either)},
	)
	slices.SortStableFunc(all, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return slices.DeleteFunc(all, func(e Evidence) bool { return math.Abs(e.Weight) < 0.005 })
}

func logOdds(p float32) float64 { return min(math.Log(float64(p)/float64(1-p)), maxOdds) }
