package learn

import (
	"cmp"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// linkModel is a logistic regression from the evidence on a link to the worth of its page, with the tables that turn
// a link into evidence. Every table is bounded by the sample.
type linkModel struct {
	Cues     []extract.Term
	Base     float32 // the share of the sample that is wanted
	Pages    index   // the sample, by the low half of the ids
	Sources  []source
	Outcomes tallies // by linking page, list, folder and host
	Lexicon  lexicon

	Weights      [numSignals]float32
	Traits       index
	TraitWeights []float32
}

// source is the newest opinion of a page. Its referrals hold the opinion at the time of its fetch.
type source struct {
	Relevance float32
	Class     uint32 // the hash of its label
}

func newLinkModel(cues []extract.Term) linkModel {
	lm := linkModel{Cues: cues, Base: 0.3}
	for i, s := range signals {
		lm.Weights[i] = s.prior
	}
	return lm
}

// rebuild makes a decoded model ready for use.
func (lm *linkModel) rebuild() {
	for _, x := range []*index{&lm.Pages, &lm.Outcomes.Index, &lm.Lexicon.Words.Index, &lm.Traits} {
		x.rebuild()
	}
}

func (lm *linkModel) traitWeight(t trait) float32 {
	if i := lm.Traits.find(t.key); i >= 0 {
		return t.value * lm.TraitWeights[i]
	}
	return 0
}

func (m *Model) witness() *witness {
	return &witness{linkModel: &m.Links, model: m, evidence: evidence{traits: make([]trait, 0, 32)}, words: make([]extract.Term, 0, 8)}
}

// ScoreLink is about the chance that a link is, or leads to, a wanted page. It is never below the link's Given.
func (m *Model) ScoreLink(link *store.Link) float32 {
	w := m.witness()
	w.examine(link)
	var sum float32
	for i, value := range w.signals {
		sum += value * m.Links.Weights[i]
	}
	for _, t := range w.traits {
		sum += m.Links.traitWeight(t)
	}
	return max(sigmoid(sum), min(link.Given, 1))
}

// Evidence is one reason for a link's score.
type Evidence struct {
	Group  string  `json:"group"`  // such as anchor, URL or linking pages
	Name   string  `json:"name"`   // what was looked at, as a phrase
	Weight float64 `json:"weight"` // what it adds to the log-odds of the score
}

// ExplainLink lists the evidence on a link, from the strongest for it to the strongest against.
// The weights sum to the log-odds of its score, unless its Given is higher.
func (m *Model) ExplainLink(link *store.Link) []Evidence {
	w := m.witness()
	w.examine(link)
	var all []Evidence
	for i, s := range signals {
		all = append(all, Evidence{s.group, s.name, float64(w.signals[i] * m.Links.Weights[i])})
	}
	for _, kind := range traitKinds {
		all = append(all, Evidence{Group: kind.group, Name: kind.name})
	}
	for _, t := range w.traits {
		all[len(signals)+int(t.kind)].Weight += float64(m.Links.traitWeight(t))
	}
	slices.SortStableFunc(all, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return slices.DeleteFunc(all, func(e Evidence) bool { return e.Weight == 0 })
}
