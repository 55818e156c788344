package linkmodel

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
)

const (
	// A page counts for besideFade less with each link that stands between it and another, and for nothing under leastBeside.
	besideFade  = 0.7
	leastBeside = 0.1
	besideDoubt = 0.7
	// maxBeside is the most links that a model knows the neighbours of. Those of the newest pages come first.
	maxBeside = 30_000
)

// besides tallies, for each link of some pages, how the links just before and after it turned out. A contents page
// lists a chapter's parts together, whatever its markup.
func besides(pages []*sample.Page, yields []float32) table.Tallies {
	var known, beside table.Tallies
	for i, p := range pages {
		known.Add(uint32(p.ID), yields[i], 1)
	}
	var outcomes, before []table.Tally
	for i := len(pages) - 1; i >= 0 && len(beside.Of) < maxBeside; i-- {
		out := pages[i].Out
		outcomes, before = outcomes[:0], before[:0]
		var near table.Tally
		for _, id := range out {
			outcome := known.Get(id)
			outcomes, before = append(outcomes, outcome), append(before, near)
			near = faded(near, outcome)
		}
		near = table.Tally{}
		for j, id := range slices.Backward(out) {
			if weight := near.Pages + before[j].Pages; weight > leastBeside {
				beside.Add(id, (near.Wanted+before[j].Wanted)/weight, weight)
			}
			near = faded(near, outcomes[j])
		}
	}
	return beside
}

func faded(near, next table.Tally) table.Tally {
	return table.Tally{Wanted: besideFade*near.Wanted + next.Wanted, Pages: besideFade*near.Pages + next.Pages}
}
