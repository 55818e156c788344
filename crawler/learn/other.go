package learn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// This file decides which pages stand for Other, where the user has shown few or none.

const (
	// clearlyOther is the trust above which a guess of Other counts toward there being such pages at all.
	clearlyOther = 0.85
	// A crawl's own pages of a label are less like its examples than those are like each other, by about this much.
	strangerAbroad = 1.5
	// unlikeDoubt is how many more examples are taken to be alike, so that a few say little.
	unlikeDoubt = 10
)

// strangers keeps the guesses of Other, the surest first, that chance does not account for. Pages of one type need share
// no subject, so some of the user's own examples are like none. As large a share of a crawl is no sign of other pages.
func strangers(guesses []guess, pages int, unlike table.Tally) []guess {
	others := slices.DeleteFunc(guesses, func(g guess) bool { return g.label != Other || g.trust <= clearlyOther })
	chance := strangerAbroad * unlike.Rate(0, unlikeDoubt)
	expected := chance * float32(pages)
	excess := float32(len(others)) - expected
	if excess <= 3*num.Sqrt(expected) { // within three standard deviations
		return nil
	}
	slices.SortStableFunc(others, func(a, b guess) int { return cmp.Compare(b.trust, a.trust) })
	return others[:min(int(excess/(1-chance)), len(others))]
}

// A stranger is Other if its chance of being on no label's subject is above likelyOther, and above sureOther even if
// self-training, which must choose among the labels, is sure of one.
const (
	likelyOther = 0.6
	sureOther   = 0.9
)

// merge joins the strangers to the guesses of self-training, which tells the labels apart better than subjects do.
func merge(strangers, learned []guess) []guess {
	byPage := map[*sample.Page]guess{}
	for _, g := range strangers {
		if g.trust > likelyOther {
			byPage[g.page] = g
		}
	}
	for _, g := range learned {
		if g.label != Other && byPage[g.page].trust < sureOther {
			byPage[g.page] = g
		}
	}
	return slices.Collect(maps.Values(byPage)) // someOf puts them in order
}
