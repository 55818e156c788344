package inspect

import (
	"context"
	"math"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/learn"
)

// The most pages that a harvest curve reads, and the most points that it has.
const (
	harvestSample = 10_000
	harvestPoints = 100
)

// Harvest is how the wanted pages grew with all pages, by their present labels.
type Harvest struct {
	Points    []Point    `json:"points"` // from 0 pages to all
	Trainings []Training `json:"trainings"`
	Sampled   bool       `json:"sampled"` // the last point is exact, and the others are estimated
}

// Point is how many of the first pages are wanted.
type Point struct {
	Pages  int `json:"pages"`
	Wanted int `json:"wanted"`
}

// Training says how many pages were stored when a model was trained.
type Training struct {
	Version int `json:"version"`
	Pages   int `json:"pages"`
}

// Harvest draws the curve in a bounded time, from a sample if the crawl is large.
func (s *Service) Harvest(ctx context.Context) (Harvest, error) {
	v, err := s.View(ctx)
	if err != nil {
		return Harvest{}, err
	}
	sample, err := v.Sample(ctx, harvestSample, 0)
	if err != nil {
		return Harvest{}, err
	}
	h := Harvest{Points: []Point{{}}, Sampled: len(sample) < v.Counts.Pages}
	h.Trainings = list.Map(v.Model.History(), func(t learn.Training) Training { return Training{t.Version, t.Pages} })
	steps, wanted := min(len(sample), harvestPoints), 0
	for step := range steps {
		from, to := step*len(sample)/steps, (step+1)*len(sample)/steps
		for i := range sample[from:to] {
			if p := &sample[from+i].Page; p.Verdict.Wanted && p.Counted() {
				wanted++
			}
		}
		h.Points = append(h.Points, Point{(step + 1) * v.Counts.Pages / steps, wanted})
	}
	if h.Sampled {
		for i := range h.Points {
			p := &h.Points[i]
			share := float64(p.Pages) / float64(v.Counts.Pages)
			if wanted > 0 {
				share = float64(p.Wanted) / float64(wanted)
			}
			p.Wanted = int(math.Round(share * float64(v.Counts.Wanted)))
		}
	}
	return h, nil
}
