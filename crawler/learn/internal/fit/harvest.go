package main

import (
	"github.com/forage/forage/crawler/learn/internal/num"
)

// raiseHarvest moves weights toward those that best order each queue, by letting each queue have much of its own level.
// The first weight, which moves all links alike, is then set so that scores are right on average.
func (r *rows) raiseHarvest(w []float64) {
	const ridge, firstStep = 5, 0.15
	descend(w, ridge, firstStep, r.harvestGradient)
	for range 10 {
		var slope, curve float32
		for k, odds := range r.odds(w) {
			p := num.Chance(odds)
			slope, curve = slope+r.Weights[k]*(p-r.Targets[k]), curve+r.Weights[k]*p*(1-p)
		}
		w[0] -= float64(num.Clamp(slope/(curve+1), -1, 1))
	}
}

func (r *rows) odds(w []float64) []float32 {
	weights, odds := make([]float32, len(w)), make([]float32, len(r.Values))
	for i := range w {
		weights[i] = float32(w[i])
	}
	for k, values := range r.Values {
		for i, value := range values {
			odds[k] += weights[i] * value
		}
	}
	return odds
}

func (r *rows) harvestGradient(w []float64) []float64 {
	type sums struct{ wanted float32 }
	queues := make([]sums, r.Crawls[len(r.Crawls)-1]+1)
	odds := r.odds(w)
	// Each queue's level is whatever makes its expected number of good links the true one.
	levels := make([]float32, len(queues))
	for k, target := range r.Targets {
		queues[r.Crawls[k]].wanted += r.Weights[k] * target
	}
	for range 4 {
		said, curves := make([]float32, len(queues)), make([]float32, len(queues))
		for k := range odds {
			p := num.Chance(odds[k] + levels[r.Crawls[k]])
			said[r.Crawls[k]] += r.Weights[k] * p
			curves[r.Crawls[k]] += r.Weights[k] * p * (1 - p)
		}
		for q := range levels {
			levels[q] += num.Clamp(num.Log((queues[q].wanted+1e-6)/(said[q]+1e-6))*said[q]/(curves[q]+0.2*said[q]+1e-9), -3, 3)
		}
	}
	const free = 0.4 // the share of its level that a queue is given
	gradient := make([]float64, len(w))
	for k, values := range r.Values {
		slope := r.Weights[k] * (num.Chance(odds[k]+free*levels[r.Crawls[k]]) - r.Targets[k])
		for i, value := range values[1:] {
			gradient[1+i] += float64(slope * value)
		}
	}
	return gradient
}
