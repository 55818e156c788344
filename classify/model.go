// Package classify learns to label pages from their terms. It holds the tensor space model of Saha, Murthy and Pal,
// the HITS reduction of Meadi, Babahenini and Taleb Ahmed, and Forage's default, which builds on both: a linear SVM
// on weighted blocks, with automatic reduction and calibrated probabilities.
//
// It knows no network and no database. The same input gives the same model, and a model never changes.
package classify

import (
	"cmp"
	"slices"
	"sync"

	"github.com/forage/forage/extract"
)

// Model labels pages. It is immutable and safe for concurrent use; callers must not change the slices it returns
// from Labels and Targets.
type Model struct {
	options     Options
	labels      []string
	targets     []string
	stats       Stats
	analyzer    *extract.Analyzer
	weighting   *Weighting
	scorer      scorer
	calibration calibration
	correction  *correction // nil unless Correct made the model
}

// Stats are the sizes of a training set before and after reduction.
type Stats struct {
	PagesTotal     int `json:"pages_total"`
	PagesKept      int `json:"pages_kept"`
	FeaturesTotal  int `json:"features_total"`
	FeaturesKept   int `json:"features_kept"`
	SupportVectors int `json:"support_vectors,omitempty"`
}

// Contribution is how much one term of a page speaks for a label, or against it if negative.
type Contribution struct {
	Term   extract.Term
	Weight float64
}

var spareVectors = sync.Pool{New: func() any { return new(Vector) }}

// Labels are the labels that the model tells apart, sorted.
func (m *Model) Labels() []string { return m.labels }

// Targets are the labels that the model's maker wanted, if it said.
func (m *Model) Targets() []string { return m.targets }

// WithTargets is the same model with other targets.
func (m *Model) WithTargets(targets []string) *Model {
	other := *m
	other.targets = slices.Clone(targets)
	return &other
}

// Stats tell what the model was trained on.
func (m *Model) Stats() Stats { return m.stats }

// Options are the ones that the model was trained with, defaults filled in.
func (m *Model) Options() Options { return m.options }

// Analyzer makes the terms that the model reads.
func (m *Model) Analyzer() *extract.Analyzer { return m.analyzer }

// Predict gives the probability of each label, in the order of Labels. They sum to 1.
func (m *Model) Predict(page extract.Terms) []float64 {
	v := spareVectors.Get().(*Vector)
	defer spareVectors.Put(v)
	*v = m.weighting.vectorIn(*v, page)
	if m.correction == nil {
		return m.firstOpinion(*v, len(m.labels))
	}
	probabilities := make([]float64, len(m.labels))
	calibration{Slope: 1}.apply(m.logits(*v), probabilities)
	return probabilities
}

// firstOpinion is the learner's probability for each of its labels.
func (m *Model) firstOpinion(v Vector, labels int) []float64 {
	scores, probabilities := make([]float64, labels), make([]float64, labels)
	m.scorer.score(v, scores)
	m.calibration.apply(scores, probabilities)
	return probabilities
}

// Explain lists the page's terms that bear on label, from the strongest for it to the strongest against.
// It returns nil for a label that the model does not have.
func (m *Model) Explain(page extract.Terms, label string) []Contribution {
	class, known := slices.BinarySearch(m.labels, label)
	if !known {
		return nil
	}
	v := m.weighting.Vector(page)
	var all []Contribution
	for i, weight := range m.shares(v, class) {
		if weight != 0 {
			all = append(all, Contribution{m.weighting.termAt(v.Columns[i]), weight})
		}
	}
	sortContributions(all)
	return all
}

// shares tells how much each entry of v speaks for class, on the scale of the learner's scores.
func (m *Model) shares(v Vector, class int) []float64 {
	if m.correction == nil {
		return m.scorer.explain(v, class)
	}
	shares := m.correction.explain(v, class)
	for i := range shares {
		shares[i] /= m.calibration.Slope
	}
	if first, known := slices.BinarySearch(m.correction.first, m.labels[class]); known {
		for i, share := range m.scorer.explain(v, first) {
			shares[i] += share
		}
	}
	return shares
}

func sortContributions(all []Contribution) {
	slices.SortStableFunc(all, func(a, b Contribution) int { return cmp.Compare(b.Weight, a.Weight) })
}
