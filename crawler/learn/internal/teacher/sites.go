package teacher

import (
	"cmp"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// sites numbers the hosts of a sample's pages, so that each host can be measured apart.
type sites struct {
	of    []int32 // by page
	count int
}

func hostOf(p *sample.Page) uint32     { return p.Host }
func languageOf(p *sample.Page) uint32 { return table.Hash(cmp.Or(p.Language, "en")) }

func newSites(pages []*sample.Page, key func(*sample.Page) uint32) sites {
	var hosts table.Index
	s := sites{of: make([]int32, len(pages))}
	for i, p := range pages {
		s.of[i] = hosts.Add(key(p))
	}
	s.count = len(hosts.Keys)
	return s
}

// totals gives each page the sum of some values over its site.
func (s sites) totals(values []float32) []float32 {
	sums := make([]float32, s.count)
	for i, x := range values {
		sums[s.of[i]] += x
	}
	return mapped(values, func(i int, _ float32) float32 { return sums[s.of[i]] })
}

// highest gives each page the greatest of some values on its site, or 0 if that is more.
func (s sites) highest(values []float32) []float32 {
	best := make([]float32, s.count)
	for i, x := range values {
		best[s.of[i]] = max(best[s.of[i]], x)
	}
	return mapped(values, func(i int, _ float32) float32 { return best[s.of[i]] })
}

// means gives each page the weighted mean of its site's other pages, drawn toward the sample's by doubt more pages.
func (s sites) means(values, weights []float32, doubt float32) []float32 {
	all, weighted := mean(values, weights), times(values, weights)
	sums, totals := s.totals(weighted), s.totals(weights)
	return mapped(sums, func(i int, sum float32) float32 {
		return (sum - weighted[i] + doubt*all) / (max(totals[i]-weights[i], 0) + doubt)
	})
}

// evened lowers the weights of the pages of large sites, so that no site as a whole weighs more than most. One site
// must not decide for the others what is rare, or what the subject's pages are like.
func (s sites) evened(weights []float32, most float32) []float32 {
	totals := s.totals(weights)
	return mapped(weights, func(i int, w float32) float32 { return w * most / (most + totals[i]) })
}

// Until a site has more than a few pages on each side of the line, its agreement is taken to be untried.
const (
	untriedAgreement = 0.15
	agreementDoubt   = 3
)

// agreement gives each page the correlation, on its site, between pages' chances and what their neighbours suggest.
// It is never under 0.
func (s sites) agreement(chances, suggested, weights []float32) []float32 {
	pages := plus(s.totals(weights), 1e-6)
	centred := func(values []float32) []float32 {
		sums := s.totals(times(values, weights))
		return mapped(values, func(i int, x float32) float32 { return x - sums[i]/pages[i] })
	}
	x, y := centred(chances), centred(suggested)
	xx, yy, xy := s.totals(times(times(x, x), weights)), s.totals(times(times(y, y), weights)), s.totals(times(times(x, y), weights))
	return mapped(xy, func(i int, covariance float32) float32 {
		correlation := covariance / (num.Sqrt(xx[i]*yy[i]) + 1e-6)
		shown := 4 * xx[i] // a sure page on the rarer side adds about 1 to xx, and the chances are seldom sure
		return max((shown*correlation+agreementDoubt*untriedAgreement)/(shown+agreementDoubt), 0)
	})
}
