// Package logistic is logistic regression with soft targets and a Gaussian prior on each weight, quick enough to run
// every few pages of a crawl.
package logistic

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// Sparse is a feature that few cases have, known by a key.
type Sparse struct {
	Key   uint32
	Value float32
}

// Weights are those of one regression.
type Weights struct {
	Dense  []float32
	Keys   table.Index
	Sparse []float32 // by the numbers of Keys
}

// Of is what a sparse feature adds to the log-odds.
func (w *Weights) Of(s Sparse) float32 {
	if i := w.Keys.Find(s.Key); i >= 0 {
		return s.Value * w.Sparse[i]
	}
	return 0
}

// Odds are the log-odds of a case.
func (w *Weights) Odds(dense []float32, sparse []Sparse) (odds float32) {
	for i, value := range dense {
		odds += value * w.Dense[i]
	}
	for _, s := range sparse {
		odds += w.Of(s)
	}
	return odds
}

// Prior is what is believed before any case is seen. A spread is a standard deviation; a sparse weight's mean is 0.
type Prior struct {
	Means, Spreads []float32 // of the dense weights
	SparseSpread   float32
}

// Cases are what a regression learns from. The zero value has none.
type Cases struct {
	targets, weights []float32 // by case
	dense            []column
	keys             table.Index
	sparse           []column
}

// column is one feature's values, where they are not zero.
type column []entry

type entry struct {
	row   int32
	value float32
}

// Add takes a case whose target is from 0 to 1. It keeps neither slice.
func (c *Cases) Add(dense []float32, sparse []Sparse, target, weight float32) {
	row := int32(len(c.targets))
	c.targets, c.weights = append(c.targets, target), append(c.weights, weight)
	if c.dense == nil {
		c.dense = make([]column, len(dense))
	}
	for i, value := range dense {
		if value != 0 {
			c.dense[i] = append(c.dense[i], entry{row, value})
		}
	}
	for _, s := range sparse {
		i := c.keys.Add(s.Key)
		if int(i) == len(c.sparse) {
			c.sparse = append(c.sparse, nil)
		}
		if col := c.sparse[i]; len(col) > 0 && col[len(col)-1].row == row {
			col[len(col)-1].value += s.Value
		} else {
			c.sparse[i] = append(col, entry{row, s.Value})
		}
	}
}

// leastCurve bounds a step where the loss is nearly flat.
const leastCurve = 0.1

// Solve moves the weights from their priors. Each round replaces the loss by its quadratic at the present weights, and
// lowers that by coordinate descent. It stops short of the bottom, nearer the priors.
func (c *Cases) Solve(prior Prior) Weights {
	const rounds, sweeps = 4, 4
	w := Weights{Dense: slices.Clone(prior.Means), Keys: c.keys, Sparse: make([]float32, len(c.sparse))}
	odds := make([]float32, len(c.targets))
	for i, col := range c.dense {
		for _, e := range col {
			odds[e.row] += prior.Means[i] * e.value
		}
	}
	slopes, curves := make([]float32, len(odds)), make([]float32, len(odds))
	descend := func(col column, weight *float32, mean, spread float32) {
		curve := 1 / (spread * spread)
		slope := (*weight - mean) * curve
		for _, e := range col {
			slope += slopes[e.row] * e.value
			curve += curves[e.row] * e.value * e.value
		}
		step := -slope / curve
		*weight += step
		for _, e := range col {
			odds[e.row] += step * e.value
			slopes[e.row] += step * e.value * curves[e.row]
		}
	}
	for range rounds {
		for row := range odds {
			p := num.Chance(odds[row])
			slopes[row], curves[row] = c.weights[row]*(p-c.targets[row]), c.weights[row]*max(p*(1-p), leastCurve)
		}
		for range sweeps {
			for i, col := range c.dense {
				descend(col, &w.Dense[i], prior.Means[i], prior.Spreads[i])
			}
			for i, col := range c.sparse {
				descend(col, &w.Sparse[i], 0, prior.SparseSpread)
			}
		}
	}
	return w
}
