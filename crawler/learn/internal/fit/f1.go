package main

import (
	"math"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// raiseF1 moves weights from the likeliest ones toward those that give the crawls the best mean F1, by Adam on a smooth
// F1. Likelihood alone draws the line too tight around a subject whose extent is in doubt. A part of its loss stays,
// so that the chances still mean what they say.
func (r *rows) raiseF1(w []float64) {
	const ridge, firstStep = 3, 0.1
	descend(w, ridge, firstStep, r.f1Gradient)
}

// descend is Adam, on a loss with a ridge.
func descend(w []float64, ridge, firstStep float64, gradient func([]float64) []float64) {
	const steps = 100
	mean, square := make([]float64, len(w)), make([]float64, len(w))
	for step := range steps {
		for i, g := range gradient(w) {
			g += ridge * w[i]
			mean[i], square[i] = 0.9*mean[i]+0.1*g, 0.99*square[i]+0.01*g*g
			spread := math.Sqrt(square[i] / (1 - math.Pow(0.99, float64(step+1))))
			w[i] -= firstStep * (1 - float64(step)/steps) * mean[i] / (spread + 1e-6)
		}
	}
}

func (r *rows) f1Gradient(w []float64) []float64 {
	const sharpness, likelihood = 1.5, 0.1
	type sums struct{ right, said, wanted, least float32 }
	crawls := make([]sums, r.Crawls[len(r.Crawls)-1]+1)
	odds := r.odds(w)
	for k := range odds {
		c, says := &crawls[r.Crawls[k]], r.Weights[k]*num.Chance(sharpness*odds[k])
		if c.least == 0 || r.Weights[k] < c.least {
			c.least = r.Weights[k]
		}
		c.right, c.said, c.wanted = c.right+says*r.Targets[k], c.said+says, c.wanted+r.Weights[k]*r.Targets[k]
	}
	gradient := make([]float64, len(w))
	for k, values := range r.Values {
		c, says := &crawls[r.Crawls[k]], num.Chance(sharpness*odds[k])
		both := c.said + c.wanted + 2*c.least // one page is taken as right, for a crawl that has no wanted ones
		f1 := 2 * (c.right + c.least) / both
		worth := max(c.wanted, 5*c.least) / both
		slope := r.Weights[k] * (likelihood*(num.Chance(odds[k])-r.Targets[k]) - worth*(2*r.Targets[k]-f1)*sharpness*says*(1-says))
		for i, value := range values {
			gradient[i] += float64(slope * value)
		}
	}
	return gradient
}

// temper scales weights, which moves no page across the line, so that the pages with a score near 0.9 are wanted about
// nine times in ten.
func (r *rows) temper(w []float64) {
	const aim, least, most = 0.9, 0.2, 2
	odds, scale := r.odds(w), float32(most)
	for ; scale > least; scale *= 0.97 {
		var near table.Tally
		for k, x := range odds {
			if p := num.Chance(scale * x); p > aim-0.05 && p < aim+0.05 {
				near.Add(r.Targets[k], r.Weights[k])
			}
		}
		if near.Rate(aim, 1) >= aim-0.02 {
			break
		}
	}
	for i := range w {
		w[i] *= float64(scale)
	}
}
