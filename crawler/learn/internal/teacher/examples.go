package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
)

// crawlShare is how much of a page's likeness to the whole sample is taken off its likeness to the examples.
const crawlShare = 0.7

// fromExamples is the evidence of the pages that the user gave as wanted.
func (t *Teacher) fromExamples(subject *Subject) grounds {
	anchors := subject.anchors()
	rest := mapped(anchors, func(_ int, x float32) float32 { return 1 - x })
	like, crawl := t.text.likeness(anchors), t.text.likeness(rest)
	contrast := ofBest(mapped(like, func(i int, x float32) float32 { return subject.allowed(i, max(x-crawlShare*crawl[i], 0)) }))
	like, crawl = logs(like), logs(crawl)
	typical := typicalOf(like, anchors)

	var g grounds
	g.add("like the examples", mapped(like, func(_ int, x float32) float32 { return x - typical }))
	g.add(nearExamples, notFar(like, typical))
	g.add("more than like the crawl", mapped(like, func(i int, x float32) float32 { return x - crawl[i] }))
	spread := ofBest(t.graph.spread(contrast))
	g.add("contrast, spread", spread)
	g.add("contrast, spread in prose", scaled(spread, t.prose))
	g.add("like the examples, in prose", mapped(like, func(_ int, x float32) float32 { return t.prose * (x - typical) }))
	names, best := t.sharedNames(anchors)
	g.add("named as the examples are", names)
	g.add("like them or named so", mapped(like, func(i int, x float32) float32 { return (names[i] - best) * num.Chance(5*(typical-x)-2) }))
	g.add("more than named so", mapped(like, func(i int, x float32) float32 {
		return -names[i] * num.Chance(5*(typical-x)-2) * num.Clamp(typical-leastTypical, 0, 1)
	}))
	g.addToAll("the examples are alike", typical-leastTypical)
	g.addToAll("the examples are few", 1/max(num.Sum(anchors), 1))
	g.add("meaning", t.meaning.likePages(anchors))
	form, usual := logs(t.form.likeness(anchors)), logs(t.form.likeness(rest))
	g.add("formed as the examples are", mapped(form, func(i int, x float32) float32 { return x - usual[i] }))
	if subject.OfAKind {
		g.add("more than like the other kinds", t.againstKinds(subject, like))
	}
	return g
}

// againstKinds is how much more each page is like the subject's examples than like those of the other labels, if any.
func (t *Teacher) againstKinds(subject *Subject, like []float32) []float32 {
	others := make([]float32, len(like))
	for i, given := range subject.Given {
		others[i] = given.Trust * num.One(!given.Wanted)
	}
	sure := num.Sum(others) / (num.Sum(others) + 3)
	return mapped(logs(t.text.likeness(others)), func(i int, x float32) float32 { return sure * (like[i] - x) })
}

// notFar is 0 for a page that is nearly as like the subject as a typical one, and falls from there. Where typical pages
// are hardly alike, as pages of one type may be, it stays 0.
func notFar(like []float32, typical float32) []float32 {
	const near = 0.6
	tight := num.Clamp(2*(typical-leastTypical), 0, 1)
	return mapped(like, func(_ int, x float32) float32 { return tight * num.Clamp(x-typical+near, -1.5, 0) })
}

// leastTypical is the logarithm of a cosine of 0.06. Pages that are less alike share no subject, even if none are nearer.
const leastTypical = -2.8

// typicalOf is how like the subject a page on it tends to be. The anchors tell, if there are several, and the nearest
// other pages count for a little more than one.
func typicalOf(like, anchors []float32) float32 {
	const nearest, each = 3, 0.4
	var sum, weight float32
	var rest []float32
	all := num.Sum(anchors)
	for i, a := range anchors {
		if a > 0 {
			w := a * (1 - a/all) // a lone anchor has none to be compared with
			sum, weight = sum+w*like[i], weight+w
		}
		if a < 0.5 {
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
