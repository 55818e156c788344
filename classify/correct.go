package classify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/extract"
)

// correction is what a finished model has learned since, without its training pages: a linear function of a page that
// is added to the logarithms of the learner's probabilities.
type correction struct {
	first []string // the labels that the learner knows, which are among the model's
	*linear
}

const (
	// leastChance keeps a label within reach, however sure the learner is that it does not fit.
	leastChance = 0.01
	// newChance is where a label starts that the learner does not know. The steady pages bring it down on their like.
	newChance = 0.1
	// correctionCost weighs the examples against the wish to change nothing.
	correctionCost = 4
	// All the steady pages together count for this many examples.
	steadyPages      = 7
	correctionRounds = 12
)

// lesson is a page with the probabilities that it should get.
type lesson struct {
	vector  Vector
	logits  []float64 // before the correction that is being learned
	wanted  []float64
	cost    float64
	weights []float64 // of its vector in the correction, by label
}

// Correct returns a model that starts from m's opinions and has also learned from some examples, which may bring new
// labels. It is held to m's opinions on the steady pages, lightly, so that examples of one label do not win it every
// page. Only the terms that m knows count.
func (m *Model) Correct(ctx context.Context, examples []Example, steady []extract.Terms) (*Model, error) {
	known := make([]Example, len(m.labels))
	for i, label := range m.labels {
		known[i].Label = label
	}
	labels, err := labelsOf(slices.Concat(known, examples))
	if err != nil {
		return nil, err
	}
	next := m.widened(labels)
	var lessons []lesson
	add := func(page extract.Terms, weight float64) *lesson {
		l := lesson{vector: m.weighting.Vector(page), cost: correctionCost * weight, weights: make([]float64, len(labels))}
		l.logits, l.wanted = next.logits(l.vector), make([]float64, len(labels))
		lessons = append(lessons, l)
		return &lessons[len(lessons)-1]
	}
	for _, e := range examples {
		class, _ := slices.BinarySearch(labels, e.Label)
		add(e.Terms, cmp.Or(e.Weight, 1)).wanted[class] = 1
	}
	for _, page := range steady {
		l := add(page, min(steadyPages/float64(len(steady)), 0.1))
		for i, p := range m.Predict(page) {
			class, _ := slices.BinarySearch(labels, m.labels[i])
			l.wanted[class] = p
		}
	}
	change, err := learnCorrection(ctx, lessons, len(labels), m.weighting.Len())
	for class, weights := range change.weights {
		for column, w := range weights {
			next.correction.weights[class][column] += w
		}
	}
	return next, err
}

// widened is a copy of m that has a correction of its own, and more labels.
func (m *Model) widened(labels []string) *Model {
	next := *m
	next.labels, next.correction = labels, &correction{m.labels, newLinear(len(labels), m.weighting.Len())}
	if m.correction != nil {
		next.correction.first = m.correction.first
		for i, label := range m.labels {
			class, _ := slices.BinarySearch(labels, label)
			copy(next.correction.weights[class], m.correction.weights[i])
		}
	}
	return &next
}

// logits are the inputs of a corrected model's softmax.
func (m *Model) logits(v Vector) []float64 {
	logits, first := make([]float64, len(m.labels)), m.firstOpinion(v, len(m.correction.first))
	m.correction.score(v, logits)
	for class, label := range m.labels {
		chance := newChance
		if i, known := slices.BinarySearch(m.correction.first, label); known {
			chance = leastChance + first[i]
		}
		logits[class] += math.Log(chance)
	}
	return logits
}

// learnCorrection minimises ½‖W‖² plus each lesson's cost times its cross-entropy, by dual-free stochastic dual
// coordinate ascent (Shalev-Shwartz, "SDCA without Duality", 2015). At the bottom, a lesson's weights in W are its
// cost times what its probabilities lack.
func learnCorrection(ctx context.Context, lessons []lesson, labels, columns int) (*linear, error) {
	w, dice := newLinear(labels, columns), rand.New(rand.NewPCG(1, 1))
	logits, p := make([]float64, labels), make([]float64, labels)
	for range correctionRounds {
		for _, i := range dice.Perm(len(lessons)) {
			l := &lessons[i]
			w.score(l.vector, logits)
			for class := range logits {
				logits[class] += l.logits[class]
			}
			calibration{Slope: 1}.apply(logits, p)
			step := 1 / (1 + l.cost*l.vector.squaredLength()/2)
			for class := range p {
				change := step * (l.cost*(l.wanted[class]-p[class]) - l.weights[class])
				l.weights[class] += change
				w.weights[class].Add(l.vector, change)
			}
		}
		if err := ctx.Err(); err != nil {
			return w, err
		}
	}
	return w, nil
}
