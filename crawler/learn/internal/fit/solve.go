package main

import (
	"math"
	"slices"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
)

// loss gives the slope of a loss in each case's log-odds.
type loss func(odds []float32) []float32

// problem is a regression to solve. Its first feature is the constant 1.
type problem struct {
	*rows
	loss         loss
	ridge        float32
	steps        int
	lower, upper []float32 // bounds of the weights
}

// solve is projected Adam from zero, so the weights depend on the cases alone. It works on features that are centred
// and scaled, where one step size suits them all.
func (p *problem) solve() []float32 {
	const firstStep = 0.3
	n := len(p.Features)
	centre, spread := p.moments()
	w, mean, square := make(vectors.Vector, n), make([]float32, n), make([]float32, n)
	for step := range p.steps {
		gradient := make(vectors.Vector, n)
		for k, slope := range p.loss(p.odds(w)) {
			if slope != 0 {
				gradient.Add(p.Values[k], slope)
			}
		}
		rate, bias := firstStep*(1-float32(step)/float32(p.steps)), 1-float32(math.Pow(0.99, float64(step+1)))
		for i := range w {
			g := gradient[i]
			if i > 0 {
				g += p.ridge*w[i] - centre[i]*gradient[0]
			}
			mean[i], square[i] = 0.8*mean[i]+0.2*g, 0.99*square[i]+0.01*g*g
			moved := num.Clamp(w[i]-rate/spread[i]*mean[i]/(num.Sqrt(square[i]/bias)+1e-6), p.lower[i], p.upper[i])
			if i > 0 {
				w[0] -= (moved - w[i]) * centre[i]
			}
			w[i] = moved
		}
	}
	return w
}

// moments are each feature's mean, and its standard deviation or a floor under that.
func (r *rows) moments() (centre, spread []float32) {
	const leastSpread = 0.3
	n, total := len(r.Features), num.Sum(r.Weights)
	centre, spread = make([]float32, n), make([]float32, n)
	for k, values := range r.Values {
		vectors.Vector(centre).Add(values, r.Weights[k]/total)
	}
	for k, values := range r.Values {
		for i, x := range values {
			spread[i] += r.Weights[k] / total * (x - centre[i]) * (x - centre[i])
		}
	}
	for i := range spread {
		spread[i] = max(num.Sqrt(spread[i]), leastSpread)
	}
	return centre, spread
}

func (r *rows) odds(w vectors.Vector) []float32 {
	odds := make([]float32, len(r.Values))
	for k, values := range r.Values {
		odds[k] = w.Dot(values)
	}
	return odds
}

// likelihood is the logistic loss.
func (r *rows) likelihood(odds []float32) []float32 {
	for k := range odds {
		odds[k] = r.Weights[k] * (num.Chance(odds[k]) - r.Targets[k])
	}
	return odds
}

// f1 is the crawls' mean of a smooth F1. Likelihood alone draws the line too tight around a subject whose extent is in
// doubt. A part of it stays, so that the chances still mean what they say.
func (r *rows) f1(odds []float32, likelihood float32) []float32 {
	const sharpness = 1.5
	type sums struct{ right, said, wanted, least float32 }
	crawls, says := make([]sums, slices.Max(r.Crawls)+1), make([]float32, len(odds))
	for k := range odds {
		c, weight := &crawls[r.Crawls[k]], r.Weights[k]
		says[k] = num.Chance(sharpness * odds[k])
		if c.least == 0 || weight < c.least {
			c.least = weight
		}
		c.right += weight * says[k] * r.Targets[k]
		c.said += weight * says[k]
		c.wanted += weight * r.Targets[k]
	}
	for k := range odds {
		c := &crawls[r.Crawls[k]]
		both := c.said + c.wanted + 2*c.least // one page is taken as right, for a crawl that has no wanted ones
		f1, worth := 2*(c.right+c.least)/both, max(c.wanted, 5*c.least)/both
		gain := worth * (2*r.Targets[k] - f1) * sharpness * says[k] * (1 - says[k])
		odds[k] = r.Weights[k] * (likelihood*(num.Chance(odds[k])-r.Targets[k]) - gain)
	}
	return odds
}

// order is the logistic loss where each queue has much of its own level, so that it is mostly about the order of its links.
func (r *rows) order() loss {
	const free = 0.4 // the share of its level that a queue is given
	queues := slices.Max(r.Crawls) + 1
	wanted, levels := make([]float32, queues), make([]float32, queues)
	for k, target := range r.Targets {
		wanted[r.Crawls[k]] += r.Weights[k] * target
	}
	return func(odds []float32) []float32 {
		// Each queue's level moves toward that which makes its expected number of good links the true one.
		said := make([]float32, queues)
		for k := range odds {
			said[r.Crawls[k]] += r.Weights[k] * num.Chance(odds[k]+levels[r.Crawls[k]])
		}
		for q := range levels {
			levels[q] = num.Clamp(levels[q]+num.Log((wanted[q]+1e-6)/(said[q]+1e-6)), -8, 8)
		}
		for k := range odds {
			odds[k] += free * levels[r.Crawls[k]]
		}
		return r.likelihood(odds)
	}
}

// level moves the first weight, which moves all cases alike, so that the chances are right on average.
func (r *rows) level(w []float32) {
	for range 10 {
		var slope, curve float32
		for k, odds := range r.odds(w) {
			p := num.Chance(odds)
			slope += r.Weights[k] * (p - r.Targets[k])
			curve += r.Weights[k] * p * (1 - p)
		}
		w[0] -= num.Clamp(slope/(curve+1), -1, 1)
	}
}

// temper scales weights, which moves no page across the line, so that the pages with a score of 0.9 or more are wanted
// nearly nine times in ten.
func (r *rows) temper(w []float32) {
	const aim, least, most = 0.9, 0.2, 2
	odds, scale := r.odds(w), float32(most)
	for ; scale > least; scale *= 0.97 {
		var right, all float32
		for k, x := range odds {
			if num.Chance(scale*x) >= aim {
				right += r.Weights[k] * r.Targets[k]
				all += r.Weights[k]
			}
		}
		if right >= (aim-0.05)*all {
			break
		}
	}
	vectors.Vector(w).Scale(scale)
}
