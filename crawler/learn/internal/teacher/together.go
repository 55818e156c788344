package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/extract"
)

// addTogether tells the pages that have all of the user's words from those that dwell on one. "Blur filters" are not all
// filters, nor "mail servers" all servers.
func (t *Teacher) addTogether(g *grounds, q *query, subject *Subject) {
	strengths := q.strengths(t.sample.Pages)
	logMeans := q.overWords(strengths, 1, func(x float32) float32 { return num.Log(x + faintUse) })
	best := num.MeanOfBest(logMeans, 3)
	shortfall := mapped(logMeans, func(_ int, x float32) float32 { return min(x-best, 0) })
	g.add("all the words", shortfall)
	g.add("all the words, in prose", scaled(shortfall, t.prose))

	means := mapped(logMeans, func(i int, x float32) float32 { return subject.allowed(i, max(num.Exp(x)-faintUse, 0)) })
	g.add("all the words, spread", ofBest(t.graph.spread(means)))
	ofTop := scaled(means, 1/(slices.Max(means)+0.05))
	g.add("all the words, of the top", ofTop)
	unlinked := num.Fade(4*t.graph.links, float32(len(t.sample.Pages)))
	g.addToAll("few links are known", unlinked)
	g.add("all the words, where few links are known", scaled(ofTop, unlinked))
	// A subject may have one page, whose neighbours then all speak against it.
	near := mapped(ofTop, func(_ int, x float32) float32 { return x * x * x * x })
	g.add("the best of few", scaled(near, 1/num.Sqrt(num.Sum(near)+0.1)))
	g.least = scaled(leastChances(ofTop, near), g.found)

	headed := q.byWord(func(_ int, u *use) float32 { return num.One(u.title || u.heading) })
	inHeadings := q.overWords(headed, 2, func(x float32) float32 { return x })
	g.add("all the words, in its headings", mapped(inHeadings, func(_ int, x float32) float32 { return x * x }))

	phrases := t.each(func(p *sample.Page) float32 { return phraseUse(p, subject.Pairs) })
	held := num.MeanOfBest(phrases, 3)
	g.add("the words side by side", phrases)
	g.add("not side by side, as on other pages", mapped(phrases, func(_ int, x float32) float32 { return min(x-held, 0) }))
	g.add("side by side, spread", t.graph.spread(phrases))
}

// leastChances cover the two cases in which the weights, which compare a page with its neighbours, would find nothing:
// few pages make nearly as much of the words as the best one, or most of them do.
func leastChances(ofTop, near []float32) []float32 {
	const (
		likely       = 0.9
		few          = 4
		mixed, alike = 0.55, 0.7 // how much of the best page's use the median page has
	)
	lone := num.Fade(int(10*num.Sum(near)), 10*few)
	usual := slices.Sorted(slices.Values(ofTop))[len(ofTop)/2]
	most := num.Clamp((usual-mixed)/(alike-mixed), 0, 1)
	return mapped(ofTop, func(i int, x float32) float32 {
		ofUsual := min(x/max(usual, mixed), 1)
		return likely * max(lone*near[i], most*ofUsual*ofUsual)
	})
}

// faintUse stands for a word that a page lacks.
const faintUse = 0.1

// byWord gives some measure of each use, by page and then by word.
func (q *query) byWord(measure func(page int, u *use) float32) [][]float32 {
	values := make([][]float32, len(q.uses))
	for i, uses := range q.uses {
		values[i] = make([]float32, len(uses))
		for w := range uses {
			values[i][w] = measure(i, &uses[w])
		}
	}
	return values
}

// strengths are how much each page uses each word, from 0 to 1.
func (q *query) strengths(pages []*sample.Page) [][]float32 {
	const saturation, byLength, titleTimes, pathTimes = 3, 0.5, 4, 3
	mean := meanLength(pages)
	return q.byWord(func(i int, u *use) float32 {
		count := u.count/(1-byLength+byLength*pages[i].Words.Length/mean) + titleTimes*num.One(u.title) + pathTimes*num.One(u.path)
		return count / (count + saturation)
	})
}

// overWords is each page's mean of some measure of its strengths. A word counts by a power of its weight, and less if no
// page makes much of it, as with a word that only frames a wish.
func (q *query) overWords(strengths [][]float32, power float32, measure func(float32) float32) []float32 {
	weights := mapped(q.weights, func(w int, x float32) float32 {
		var strongest float32
		for _, s := range strengths {
			strongest = max(strongest, s[w])
		}
		return num.Exp(power*num.Log(x+0.01)) * strongest * strongest
	})
	total := num.Sum(weights) + 1e-6
	means := make([]float32, len(strengths))
	for i, s := range strengths {
		for w, weight := range weights {
			means[i] += weight / total * measure(s[w])
		}
	}
	return means
}

// phraseUse is 1 for a page whose title or headings have two of the words side by side, and half for one whose text does.
func phraseUse(p *sample.Page, pairs []extract.Term) (use float32) {
	if len(pairs) == 0 {
		return 0
	}
	for _, term := range p.Features.Terms.IDs {
		if b := term.Block(); !term.IsWord() && (b == extract.BlockText || b == extract.BlockTitle) && slices.Contains(pairs, term.In(extract.BlockText)) {
			use = max(use, 0.5+0.5*num.One(b == extract.BlockTitle))
		}
	}
	return use
}

func meanLength(pages []*sample.Page) (mean float32) {
	for _, p := range pages {
		mean += (p.Words.Length + 1) / float32(len(pages))
	}
	return mean
}
