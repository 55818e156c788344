package learn

import "slices"

// How far a weight is expected to stray from its prior, as a standard deviation.
const (
	biasSpread       = 0.7
	traitSpread      = 0.4
	leadsTraitSpread = 1
	// A signal's is signalSpread, and priorSpread of its prior besides.
	signalSpread = 0.3
	priorSpread  = 0.1
)

// regression is a logistic regression with soft targets, and a Gaussian prior on each weight.
type regression struct {
	targets, weights []float32 // by row
	signals          [numSignals]column
	keys             index
	traits           []column
}

// column is one feature's values, where they are not zero.
type column []entry

type entry struct {
	row   int32
	value float32
}

func (r *regression) add(e *evidence, target, weight float32) {
	row := int32(len(r.targets))
	r.targets, r.weights = append(r.targets, target), append(r.weights, weight)
	for i, value := range e.signals {
		if value != 0 {
			r.signals[i] = append(r.signals[i], entry{row, value})
		}
	}
	for _, t := range e.traits {
		i := r.keys.add(t.key)
		if int(i) == len(r.traits) {
			r.traits = append(r.traits, nil)
		}
		if c := r.traits[i]; len(c) > 0 && c[len(c)-1].row == row {
			c[len(c)-1].value += t.value
		} else {
			r.traits[i] = append(c, entry{row, t.value})
		}
	}
}

// solve moves the signals' weights from their priors, and gives the traits theirs. Each round replaces the loss by its
// quadratic at the present weights, and minimises that by coordinate descent.
func (r *regression) solve(w *weights, traitSpread float32) {
	const rounds, sweeps = 4, 4
	priors := w.Signals
	w.Traits, w.OfTraits = r.keys, make([]float32, len(r.traits))
	sums := make([]float32, len(r.targets))
	for i, c := range r.signals {
		for _, e := range c {
			sums[e.row] += priors[i] * e.value
		}
	}
	slopes, curves := slices.Clone(sums), slices.Clone(sums)
	descend := func(c column, weight *float32, prior, spread float32) {
		curve := 1 / (spread * spread)
		slope := (*weight - prior) * curve
		for _, e := range c {
			slope += slopes[e.row] * e.value
			curve += curves[e.row] * e.value * e.value
		}
		step := -slope / curve
		*weight += step
		for _, e := range c {
			sums[e.row] += step * e.value
			slopes[e.row] += step * e.value * curves[e.row]
		}
	}
	for range rounds {
		for row, sum := range sums {
			p := sigmoid(sum)
			slopes[row], curves[row] = r.weights[row]*(p-r.targets[row]), r.weights[row]*max(p*(1-p), 0.1)
		}
		for range sweeps {
			descend(r.signals[sigBias], &w.Signals[sigBias], priors[sigBias], biasSpread)
			for i := sigBias + 1; i < numSignals; i++ {
				descend(r.signals[i], &w.Signals[i], priors[i], signalSpread+priorSpread*max(priors[i], -priors[i]))
			}
			for i, c := range r.traits {
				descend(c, &w.OfTraits[i], 0, traitSpread)
			}
		}
	}
}
