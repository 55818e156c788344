package teacher

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/extract"
)

// siteVotes is the most pages that one site counts for in a word's rarity.
const siteVotes = 100

// From this prominence, a page starts to count as plainly on the words.
const plainProminence = 0.6

// fromWords gathers the evidence of the user's words.
func (j *judging) fromWords() {
	f, pages := &j.own, j.sample.Pages
	q := newQuery(j.sample, j.Subject, j.sites, j.sites.evened(j.counts, siteVotes))
	match, prominence := q.match(pages), q.prominence(pages)
	j.cues = q.cues
	j.mentions = capped(mapped(prominence, j.allowed), 1)
	j.trustMeaning(times(times(j.mentions, j.mentions), j.counts))

	const most = 1.5 // that several words together count for
	plainly := mapped(j.mentions, func(i int, x float32) float32 { return j.counts[i] * between(x, plainProminence, 1) })
	f.add("words.match-of-best", j.ofBest(match))
	f.add("words.match-of-site", j.ofSiteBest(match, plainly))
	j.addUnread(f, "words.match-unread", j.ofBest(match))
	f.add("words.prominence", mapped(prominence, func(_ int, x float32) float32 { return num.Log(min(x, most) + 0.2) }))
	f.add("words.any", capped(scaled(match, 10), 1))
	f.add("words.declared", j.each(func(p *sample.Page) float32 { return num.One(declares(p, j.Types)) / float32(len(j.Words)) }))
	f.add("address.words", capped(q.sum(func(_ int, u *use) float32 { return num.One(u.path) }), most))
	f.add("filing.named", j.filing.under(j.titleNames(q)))
	// "Blur filters" are not all filters, if the best pages, and some on its site, have the two words side by side.
	phrases := j.each(func(p *sample.Page) float32 { return phraseUse(p, j.Pairs) })
	for i, uses := range q.uses {
		if len(slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.title })) > 1 {
			phrases[i] = 1 // a title is short enough for that
		}
	}
	usual := capped(j.sites.highest(times(phrases, j.counts)), j.best(phrases))
	f.add("words.phrase", capped(minus(phrases, usual), 0))
	f.addToAll("level.words", num.Log(float32(max(j.Typed, 1))))

	toward := j.toward(j.Sense)
	j.addMeaning(f, "meaning.topic", toward)
	j.addMeaning(f, "meaning.topic-of-best", j.ofBest(toward))
	j.addMeaning(f, "meaning.topic-of-site", j.ofSiteBest(toward, plainly))
	// The crawl's poorer pages are no measure of what is far where nearly all are on the subject.
	outright := j.each(func(p *sample.Page) float32 { return max(j.Sense.Dot(p.Sense)-j.Unrelated, 0) / (1.01 - j.Unrelated) })
	j.addMeaning(f, "meaning.outright-of-best", j.ofBest(outright))
	j.addMeaning(f, "meaning.site-outright", j.ofBest(j.sites.means(outright, times(j.counts, j.meaning.known), 1)))

	p := &j.plain
	p.addToAll("level.bias", 1)
	p.addToAll("level.one-word", 1/float32(max(j.Typed, 1)))
	p.add("level.unread", complement(j.read))
	p.add("words.share", scaled(match, 1/(num.Sum(q.weights)+1e-6)))
	p.add("words.mentions", j.mentions)
	j.addMeaning(p, "meaning.topic", toward)
	j.addMeaning(p, "meaning.outright", outright)
	j.addUnread(p, "words.mentions-unread", j.mentions)
	for _, shared := range *f {
		if slices.Contains([]string{"words.phrase", "words.declared", "address.words"}, shared.key) {
			*p = append(*p, shared)
		}
	}
	j.found = max(q.found(j.mentions, j.Together || j.Typed >= manyWords), between(j.best(times(toward, j.read)), leastToward, fullToward))
}

// A topic counts as found once a page gives its words the full prominence, or the best pages are so near it in meaning,
// and not at all under the least.
const (
	leastProminence, fullProminence = 0.3, 0.8
	leastToward, fullToward         = 0.3, 0.4
)

// between rises from 0 at low to 1 at high.
func between(x, low, high float32) float32 { return num.Clamp((x-low)/(high-low), 0, 1) }

// manyWords is the length from which a topic is not found by one of its words alone, which may have another sense.
const manyWords = 4

// found is how sure it is that some page is on the topic, given the prominence of the words in each.
func (q *query) found(prominence []float32, together bool) (found float32) {
	for i, uses := range q.uses {
		alone := between(prominence[i], leastProminence, fullProminence)
		used := len(slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.occurs() }))
		if used < 2 && together {
			alone /= 3
		}
		found = max(found, alone)
	}
	return found
}

// strength is Okapi BM25's weight for one use of a word, with the title and the URL counted several times.
func (u *use) strength(relativeLength float32) float32 {
	const saturation, byLength, titleTimes, pathTimes = 2, 0.75, 3, 2
	count := u.count/(1-byLength+byLength*relativeLength) + titleTimes*num.One(u.title) + pathTimes*num.One(u.path)
	return count / (count + saturation)
}

// usualLength is that of an ordinary page, in words that are no stop words. It is fixed, so that a page's match does not
// depend on what else was crawled.
const usualLength = 400

// match is Okapi BM25.
func (q *query) match(pages []*sample.Page) []float32 {
	return q.sum(func(i int, u *use) float32 { return u.strength(pages[i].Words.Length / usualLength) })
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

// titleNames is how far each page's title names the topic and nothing else. "Bees, cars and travel" heads no chapter on bees.
func (j *judging) titleNames(q *query) []float32 {
	return mapped(j.filing.ownWords, func(i int, own float32) float32 {
		var words, weight float32
		for w, u := range q.uses[i] {
			words += num.One(u.title)
			weight += num.One(u.title) * q.weights[w]
		}
		purity := min(words/max(own, 1), 1)
		return min(weight, 1) * purity * purity * num.One(own > 0)
	})
}

// phraseUse is 1 for a page whose title or headings have two of the words side by side, and half for one whose text does.
func phraseUse(p *sample.Page, pairs []extract.Term) (use float32) {
	if len(pairs) == 0 {
		return 0
	}
	for _, term := range p.Features.Terms.IDs {
		block := term.Block()
		if block > max(extract.BlockText, extract.BlockTitle) { // blocks come in order
			break
		}
		if term.IsWord() || block != extract.BlockText && block != extract.BlockTitle {
			continue
		}
		if slices.Contains(pairs, term.In(extract.BlockText)) {
			use = max(use, 0.5+0.5*num.One(block == extract.BlockTitle))
		}
	}
	return use
}

// declares reports whether a page says, in schema.org or OpenGraph, that it is of one of some types.
func declares(p *sample.Page, types []extract.Term) bool {
	return slices.ContainsFunc(p.Words.Types, func(term extract.Term) bool { return slices.Contains(types, term) })
}

// TypesNamed are the terms of the types that some words would name, as "recipes" does Recipe.
func TypesNamed(words []string, analyzer *extract.Analyzer) []extract.Term {
	doc := &extract.Doc{Markup: extract.Markup{TagPairs: []string{"html>body"}}}
	for _, word := range words {
		for _, name := range []string{word, strings.TrimSuffix(word, "s")} {
			if name != "" {
				doc.Markup.Types = append(doc.Markup.Types, name, strings.ToUpper(name[:1])+name[1:])
			}
		}
	}
	return slices.DeleteFunc(analyzer.Terms(doc).IDs, func(term extract.Term) bool { return term.Block() != extract.BlockTypes })
}
