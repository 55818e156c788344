package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

// Cue is a term of the user's words, with how much it says: about 1 for their rarest, and their sum for an Alias.
type Cue struct {
	Term   extract.Term
	Weight float32
}

// use is how one page uses one of the user's words.
type use struct {
	count                float32 // in its text
	early                float32 // 1 if the text opens with it, and less the later it comes
	title, heading, path bool
	anchors              float32 // the share of the links to the page that have it
}

// query is how the sample's pages use the user's words.
type query struct {
	uses    [][]use   // by page, then by word
	weights []float32 // by word
	cues    []Cue
}

// occurs reports whether the page itself has the word.
func (u *use) occurs() bool { return u.count > 0 || u.title }

// join adds another use of the same word.
func (u *use) join(v use) {
	*u = use{u.count + v.count, max(u.early, v.early), u.title || v.title, u.heading || v.heading, u.path || v.path, u.anchors + v.anchors}
}

// newQuery takes, for each word, its terms in the sample's languages.
func newQuery(s *sample.Sample, words [][]extract.Term, aliases []Alias) *query {
	q := &query{uses: make([][]use, len(s.Pages)), weights: make([]float32, len(words))}
	sought := slices.Clone(words)
	for _, alias := range aliases {
		sought = append(sought, []extract.Term{alias.term})
	}
	byNumber, byTerm := make([]int16, len(s.Vocabulary.Keys)), map[uint32]int{} // the first is from 1
	for w, terms := range slices.Backward(sought) {
		for _, term := range terms {
			byTerm[uint32(term)|sample.InAnchor] = w
			if n := s.Vocabulary.Find(uint32(term)); n >= 0 {
				byNumber[n] = int16(w + 1)
			}
		}
	}
	for i, p := range s.Pages {
		q.uses[i] = usesOf(p, byNumber, byTerm, len(sought))
	}
	meant := q.joinAliases(words, aliases)
	holders := make([]float32, len(words))
	for _, uses := range q.uses {
		for w := range uses {
			holders[w] += num.One(uses[w].occurs())
		}
	}
	for w, terms := range words {
		var inLinks, links float32
		for _, term := range terms {
			some, all := s.Census.Holders(uint32(term))
			inLinks, links = max(inLinks, some), all
		}
		q.weights[w] = rarity(holders[w], float32(len(s.Pages)), inLinks, links)
	}
	q.normalize(holders)
	for w, terms := range words {
		for _, term := range terms {
			q.cues = append(q.cues, Cue{term, min(q.weights[w], 1)})
		}
	}
	for a, alias := range aliases {
		cue := Cue{Term: alias.term}
		for _, w := range meant[a] {
			cue.Weight += min(q.weights[w], 1)
		}
		if cue.Weight > 0 {
			q.cues = append(q.cues, cue)
		}
	}
	return q
}

func usesOf(p *sample.Page, byNumber []int16, byTerm map[uint32]int, words int) []use {
	uses := make([]use, words+1) // the first takes all other words
	text := &p.Words.Text
	opening := min(30, 2+float32(len(text.Words))/12)
	for i, word := range text.Words {
		if w := byNumber[word]; w > 0 {
			uses[w].count, uses[w].early = num.Exp(text.Weights[i]-1), num.Fade(i, opening)
		}
	}
	for _, word := range p.Words.Title {
		uses[byNumber[word]].title = true
	}
	for _, word := range p.Words.Headings {
		uses[byNumber[word]].heading = true
	}
	for _, word := range p.Words.Path {
		uses[byNumber[word]].path = true
	}
	for i := range p.Link.Referrals {
		anchor, _ := sample.SplitContext(p.Link.Referrals[i].Context)
		for _, word := range anchor {
			if w, ok := byTerm[word]; ok {
				uses[w+1].anchors += 1 / float32(len(p.Link.Referrals))
			}
		}
	}
	return uses[1:]
}

// rarity is the geometric mean of a word's inverse frequency among the pages and among the links.
func rarity(holders, pages, inLinks, links float32) float32 {
	const doubt = 10 // more pages or links that lack it: a few say little
	inverse := func(some, all float32) float32 { return num.Log((all + doubt) / (some + 1)) }
	return num.Sqrt(inverse(holders, pages) * inverse(inLinks, links))
}

// normalize brings the mean of the two rarest words that occur to 1.
func (q *query) normalize(holders []float32) {
	occurring := slices.DeleteFunc(mapped(q.weights, func(w int, x float32) float32 { return x * num.One(holders[w] > 0) }), func(x float32) bool { return x == 0 })
	if len(occurring) == 0 {
		occurring = q.weights
	}
	unit := num.MeanOfBest(occurring, 2)
	for w := range q.weights {
		q.weights[w] /= unit
	}
}

// sum gives each page the weighted sum of some measure of its uses.
func (q *query) sum(measure func(page int, u *use) float32) []float32 {
	sums := make([]float32, len(q.uses))
	for i, uses := range q.uses {
		for w := range uses {
			if uses[w] != (use{}) {
				sums[i] += q.weights[w] * measure(i, &uses[w])
			}
		}
	}
	return sums
}

// match is Okapi BM25, with the title and the URL counted several times.
func (q *query) match(pages []*sample.Page) []float32 {
	const saturation, byLength, titleTimes, pathTimes = 2, 0.75, 3, 2
	mean := meanLength(pages)
	return q.sum(func(i int, u *use) float32 {
		count := u.count/(1-byLength+byLength*pages[i].Words.Length/mean) + titleTimes*num.One(u.title) + pathTimes*num.One(u.path)
		return count / (count + saturation)
	})
}

// prominence is how much each page dwells on the words: about 1 if one of the rarest is its commonest. A page that opens
// with one may well be on the topic, even if it never uses the word again.
func (q *query) prominence(pages []*sample.Page) []float32 {
	return q.sum(func(i int, u *use) float32 {
		if u.count == 0 {
			return num.One(u.title)
		}
		top := max(slices.Max(pages[i].Words.Text.Weights), 2)
		often := num.Exp(0.4 * (1 + num.Log(u.count) - top))
		return max(often*(0.8+0.7*u.early)+0.2*u.early, num.One(u.title))
	})
}

// A topic counts as found once a page gives it this prominence, and not at all under the least.
const (
	leastProminence = 0.3
	fullProminence  = 0.8
)

// manyWords is the length from which a topic is not found by one of its words alone, which may have another sense.
const manyWords = 4

// found is how sure it is that some page is on the topic, given each one's chance by its own use of the words.
func (q *query) found(alone []float32) (found float32) {
	for i, uses := range q.uses {
		used := len(slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.occurs() }))
		if used < 2 && len(uses) >= manyWords {
			found = max(found, alone[i]/3)
		} else {
			found = max(found, alone[i])
		}
	}
	return found
}

// fromWords is the evidence of the user's words.
func (t *Teacher) fromWords(subject *Subject) grounds {
	pages := t.sample.Pages
	q := newQuery(t.sample, subject.Words, subject.Aliases)
	allowed := func(values []float32) []float32 { return mapped(values, subject.allowed) }
	capped := func(measure func(*use) float32) []float32 {
		return mapped(q.sum(func(_ int, u *use) float32 { return measure(u) }), func(_ int, x float32) float32 { return min(x, 1.5) })
	}
	raw, prominence := allowed(q.match(pages)), allowed(q.prominence(pages))
	match := ofBest(raw)
	g := grounds{cues: q.cues, mentions: mapped(prominence, func(_ int, x float32) float32 { return min(x, 1) })}
	g.alone = mapped(prominence, func(_ int, x float32) float32 {
		return num.Clamp((x-leastProminence)/(fullProminence-leastProminence), 0, 1)
	})
	g.found = q.found(g.alone)
	g.add("match", match)
	spread := ofBest(t.graph.spread(match))
	g.add("match, spread", spread)
	g.add("match, spread in prose", scaled(spread, t.prose))
	g.add("prominence", mapped(prominence, func(_ int, x float32) float32 { return num.Log(x + 0.2) }))
	g.add("prominence, of the best", ofBest(prominence))
	g.add("words in the title", capped(func(u *use) float32 { return num.One(u.title) }))
	g.add("words in the URL", capped(func(u *use) float32 { return num.One(u.path) }))
	g.add("words in links to it", capped(func(u *use) float32 { return min(u.anchors, 1) }))
	g.add("more text than links", t.each(func(p *sample.Page) float32 {
		return -float32(len(p.Out)) / (float32(len(p.Out)) + p.Words.Length + 20)
	}))
	t.addTogether(&g, q, subject)
	g.least = mapped(q.inChapter(pages, subject.Given), func(i int, x float32) float32 { return max(x, g.least[i]) })
	g.addToAll("the best prominence", num.Log(num.MeanOfBest(prominence, bestPages)+0.2))
	meaning := t.meaning.likeText(subject.Text)
	g.add("meaning", meaning)
	g.add("meaning, spread", t.graph.spread(meaning))
	return g
}

// bestPages is how many pages show what the best match looks like.
const bestPages = 7

// ofBest divides values by the mean of the best few.
func ofBest(values []float32) []float32 {
	best := num.MeanOfBest(values, min(bestPages, 1+len(values)/10))
	return mapped(values, func(_ int, x float32) float32 { return num.Clamp(x/max(best, 1e-6), -1.5, 1.5) })
}

// limitSilent lowers the chances of the pages that never use the user's words, if nearly all wanted pages do use them.
func limitSilent(chances, mentions []float32) {
	const slack = 12 // how many times their share of the wanted pages such a page's chance may be
	var silent table.Tally
	for i, x := range mentions {
		silent.Add(num.One(x == 0), chances[i])
	}
	for i, x := range mentions {
		if x == 0 {
			chances[i] = min(chances[i], slack*silent.Less(table.Tally{Wanted: chances[i], Pages: chances[i]}).Rate(0.3, 1))
		}
	}
}
