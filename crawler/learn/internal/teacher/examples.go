package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
)

// fromExamples gathers the evidence of the pages that the user gave as wanted.
func (j *judging) fromExamples() {
	f, anchors := &j.own, j.anchors()
	rest := times(complement(anchors), j.counts)
	like := logs(j.text.likeness(anchors))
	typical := typicalOf(like, anchors, j.counts)
	j.trustMeaning(anchors)

	f.add("text.like", plus(like, -typical))
	f.add("text.contrast", minus(like, logs(j.text.likeness(rest))))
	j.addUnread(f, "text.like-unread", plus(like, -typical))
	j.addLikeInMeaning(f, "meaning.like", anchors, rest)
	f.add("level.foreign-to-examples", j.foreign(anchors))

	names, best := j.sharedNames(anchors)
	f.add("address.shared", names)
	f.add("address.shared-or-like", mapped(like, func(i int, x float32) float32 { return (names[i] - best) * num.Chance(5*(typical-x)-2) }))
	f.addToAll("level.examples-few", 1/max(num.Sum(anchors), 1))
}

// siteDoubt is how many pages a site needs before its own mean counts as much as the sample's.
const siteDoubt = 5

// leastTypical is the logarithm of a cosine of 0.06. Pages that are less alike share no subject, even if none are nearer.
const leastTypical = -2.8

// typicalOf is how like the subject a page on it tends to be. The anchors tell, if there are several, and the nearest
// other pages count for a little more than one.
func typicalOf(like, anchors, counts []float32) float32 {
	const nearest, each = 3, 0.4
	var sum, weight float32
	var rest []float32
	all := num.Sum(anchors)
	for i, a := range anchors {
		if a > 0 {
			w := a * (1 - a/all) // a lone anchor has none to be compared with
			sum, weight = sum+w*like[i], weight+w
		}
		if a < 0.5 && counts[i] > 0.5 {
			rest = append(rest, like[i])
		}
	}
	n := float32(min(len(rest), nearest))
	sum, weight = sum+each*n*num.MeanOfBest(rest, nearest), weight+each*n
	if weight <= 0 {
		return leastTypical
	}
	return max(sum/weight, leastTypical)
}

// sharedNames finds the words that most anchors have in their URLs, and few of the crawl's links: they name a
// type of page. It gives each page the worth of its best such word, and the worth of the best of all.
func (t *Teacher) sharedNames(anchors []float32) (names []float32, best float32) {
	s := t.sample
	held := map[int32]float32{}
	for i, p := range s.Pages {
		if anchors[i] > 0 {
			for _, word := range p.Words.Path {
				held[word] += anchors[i]
			}
		}
	}
	all := num.Sum(anchors)
	worth := func(word int32, own float32) float32 {
		some, links := s.Census.Holders(s.Vocabulary.Keys[word])
		share := (held[word] - own - 1) / max(all-own, 1) // one anchor alone shares nothing
		if share <= 0 || slices.Contains(s.Numerals, word) {
			return 0
		}
		return share * num.Clamp(num.Log(share*(links+10)/(some+1)), 0, 3)
	}
	names = make([]float32, len(anchors))
	for i, p := range s.Pages {
		for _, word := range p.Words.Path {
			if held[word] > 1 {
				names[i], best = max(names[i], worth(word, anchors[i])), max(best, worth(word, 0))
			}
		}
	}
	return names, best
}
