package learn

import (
	"maps"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
)

// This file decides which pages stand for Other, where the user has shown few or none.

// A crawl's own pages of a label fall under its poorest examples about this much more often than further examples would.
const abroad = 1.5

// leavesPagesOut reports whether a crawl has pages of no label. Pages of one type need share no subject, so some of the
// user's own examples are like none of the others. Only a larger share of such pages in the crawl is a sign of more types.
// Likeness is each page's to the examples of its nearest label.
func leavesPagesOut(pages []*sample.Page, likeness []float32) bool {
	var examples, rest []float32
	for i, p := range pages {
		switch p.Label.Label {
		case Other:
		case "":
			rest = append(rest, likeness[i])
		default:
			examples = append(examples, likeness[i])
		}
	}
	if len(examples) == 0 {
		return false
	}
	slices.Sort(examples)
	poorest := max(len(examples)/5, 1)
	expected := abroad * float32(len(rest)*poorest) / float32(len(examples)+1)
	unlike := slices.DeleteFunc(rest, func(x float32) bool { return x >= examples[poorest-1] })
	return float32(len(unlike)) > expected+num.Sqrt(expected)
}

// A page is Other if its chance of being on no label's subject is above likelyOther, and above sureOther even if
// self-training, which must choose among the labels, is sure of one.
const (
	likelyOther = 0.6
	sureOther   = 0.9
)

// merge joins the teacher's guesses of Other to those of self-training, which tells the labels apart better than subjects do.
func merge(taught, learned []guess) []guess {
	byPage := map[*sample.Page]guess{}
	for _, g := range taught {
		if g.label == Other && g.trust > likelyOther {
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
