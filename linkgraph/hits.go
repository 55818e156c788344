package linkgraph

import (
	"context"
	"math"
)

// Tolerance is the movement under which the HITS paper takes the ranking to have settled.
const Tolerance = 1e-7

// maxRounds ends the search on a graph whose two largest singular values are all but equal.
const maxRounds = 1000

// Ranking is the outcome of HITS. Each vector sums to 1, or is all zeros if the graph has no link of any weight.
type Ranking struct {
	Hubs        []float64 // by source
	Authorities []float64 // by target
}

// HITS finds the leading singular vectors of the graph's matrix A. From all ones it repeats h = Aa and a = Aᵀh until
// both move by less than tolerance, summed over their nodes. A round is one pass over the links: AᵀA is never formed.
func (g Graph) HITS(ctx context.Context, tolerance float64) (Ranking, error) {
	r := Ranking{Hubs: make([]float64, len(g.Links)), Authorities: make([]float64, g.Targets)}
	for t := range r.Authorities {
		r.Authorities[t] = 1
	}
	hubs, authorities := make([]float64, len(g.Links)), make([]float64, g.Targets)
	for range maxRounds {
		if err := ctx.Err(); err != nil {
			return Ranking{}, err
		}
		g.pass(r.Authorities, hubs, authorities)
		moved := max(normalize(hubs, r.Hubs), normalize(authorities, r.Authorities))
		r.Hubs, hubs = hubs, r.Hubs
		r.Authorities, authorities = authorities, r.Authorities
		if moved < tolerance {
			break
		}
	}
	return r, nil
}

// pass gathers each source's hub value from its targets, and hands it back to them while its row is in the cache.
func (g Graph) pass(from, hubs, authorities []float64) {
	clear(authorities)
	for s, targets := range g.Links {
		weight, sum := 1.0, 0.0
		if g.SourceWeights != nil {
			weight = g.SourceWeights[s]
		}
		for _, t := range targets {
			sum += from[t]
		}
		hubs[s] = weight * sum
		share := weight * hubs[s]
		for _, t := range targets {
			authorities[t] += share
		}
	}
}

// normalize makes values sum to 1 and returns how far they then are from previous.
func normalize(values, previous []float64) (moved float64) {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	scale := 0.0
	if sum > 0 {
		scale = 1 / sum
	}
	for i := range values {
		values[i] *= scale
		moved += math.Abs(values[i] - previous[i])
	}
	return moved
}
