package control

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/store"
)

// A question costs the same on a crawl of any size: the stored verdicts of a pool of pages give a shortlist, and the
// newest model scores only that.
const (
	poolSize      = 5000
	shortlistSize = 400
)

// sitePenalty is added to a page's margin for each of the last recentSites questions that was on its site.
const (
	sitePenalty = 0.05
	recentSites = 4
)

// Pool gives the pages from which questions are chosen, without their parts: a sample, exact duplicates apart.
func (v *View) Pool(ctx context.Context, dice *rand.Rand) ([]store.Record, error) {
	pool, err := v.Sample(ctx, poolSize, dice.IntN(1<<20))
	return slices.DeleteFunc(pool, func(r store.Record) bool { return !r.Page.Counted() }), err
}

// Doubt is a page with the model's guess for it.
type Doubt struct {
	Page  store.ID
	Guess string
	Score float64 // its probability

	site   string
	margin float64 // between the two likeliest labels
}

// LeastSure gives up to n pages of a pool whose labels would teach the most: those whose two likeliest labels are
// closest, on other sites than the last in recent if that costs little. It reorders the pool.
func (v *View) LeastSure(ctx context.Context, pool []store.Record, recent []string, n int) ([]Doubt, error) {
	if v.Classifier == nil {
		return nil, nil
	}
	slices.SortStableFunc(pool, func(a, b store.Record) int { return cmp.Compare(a.Page.Verdict.Score, b.Page.Verdict.Score) })
	doubts, err := Each(ctx, v, PageIDs(pool[:min(len(pool), max(shortlistSize, n))]), func(r *store.Record) Doubt {
		if v.Model.Implied(&r.Link) != "" {
			return Doubt{}
		}
		guess := v.Guess(r)
		p := slices.Sorted(maps.Values(guess.Scores))
		return Doubt{Page: r.Page.ID, Guess: guess.Label, Score: guess.Scores[guess.Label], site: SiteOf(r.Page.URL), margin: p[len(p)-1] - p[len(p)-2]}
	})
	doubts = slices.DeleteFunc(doubts, func(d Doubt) bool { return d.Guess == "" })
	cost := func(d Doubt) float64 {
		margin := d.margin
		for _, site := range recent[max(len(recent)-recentSites, 0):] {
			if site == d.site {
				margin += sitePenalty
			}
		}
		return margin
	}
	var chosen []Doubt
	for len(chosen) < n && len(doubts) > 0 {
		best := slices.MinFunc(doubts, func(a, b Doubt) int { return cmp.Compare(cost(a), cost(b)) })
		chosen = append(chosen, best)
		doubts = slices.DeleteFunc(doubts, func(d Doubt) bool { return d.Page == best.Page })
		recent = slices.Concat(recent, []string{best.site})
	}
	return chosen, err
}
