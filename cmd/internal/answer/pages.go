package answer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// The parameters of BM25F (Robertson, Zaragoza and Taylor, 2004). Other values in their usual ranges do about as well.
const (
	pageSaturation = 2.0 // k1
	lengthEffect   = 0.5 // b
)

// blockWeights count a word outside the text. The title is in two of the blocks.
var blockWeights = [...]float32{extract.BlockLead: 1, extract.BlockTitle: 1, extract.BlockName: 2}

// candidate is a page that may have some of the question's words.
type candidate struct {
	id       store.ID
	seq      uint64
	size     int
	title    string
	language string
	query    *query
	words    int     // in its text, stop words apart
	keys     []tally // as in query.keys; nil if it has none
	worth    float64 // 1, or less as far as it is a listing
	score    float64
}

// tally is how often a page has a key: in its text, and weighted in its other blocks.
type tally struct{ text, other float32 }

// skimmedWords is the length from which a page's stored terms may be of only a sample of its text.
const skimmedWords = 800

// scan reads every page's stored terms. It gives the pages that have a key, and those that may.
func scan(ctx context.Context, f *inspect.Selector, q *question) ([]*candidate, error) {
	const pagesPerRead = 128
	starts := func(yield func(uint64, error) bool) {
		for after := 0; after < f.Counts.LastPage; after += pagesPerRead {
			if !yield(uint64(after), nil) {
				return
			}
		}
	}
	read := func(after uint64) (found []*candidate, err error) {
		records, err := f.Records.ScanPages(ctx, after, pagesPerRead, store.WithFeatures)
		for i := range records {
			if p := &records[i].Page; p.Seq <= after+pagesPerRead && f.MayChoose(p) {
				found = append(found, newCandidate(&records[i], q.in(p.Language)))
			}
		}
		return found, err
	}
	var candidates []*candidate
	for found, err := range corpus.Map(ctx, starts, read) {
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			c.query.pages++
			c.query.words += c.words
			c.countPage(1)
			if c.keys != nil || c.words >= skimmedWords || len(q.phrases) > 0 {
				candidates = append(candidates, c)
			}
		}
	}
	return candidates, nil
}

func newCandidate(r *store.Record, q *query) *candidate {
	c := &candidate{id: r.Page.ID, seq: r.Page.Seq, size: r.Page.Size, title: r.Page.Title, language: r.Page.Language, query: q}
	c.worth = 1 - listingLoss*float64(r.Features.Listing)
	var maybe [256]bool // by a term's last byte, which spares nearly all of them the search
	for _, term := range q.terms {
		maybe[uint8(term)] = true
	}
	var text, other []float32
	for i, term := range r.Features.Terms.IDs {
		block, count := term.Block(), r.Features.Terms.Counts[i]
		if int(block) >= len(blockWeights) {
			break
		}
		if block == extract.BlockText && term.IsWord() {
			c.words += int(count)
		}
		if !maybe[uint8(term)] {
			continue
		}
		place := slices.Index(q.terms, term.In(extract.BlockText))
		if place < 0 {
			continue
		}
		if text == nil {
			text, other = make([]float32, len(q.terms)), make([]float32, len(q.terms))
		}
		if block == extract.BlockText {
			text[place] = float32(count)
		}
		other[place] += blockWeights[block] * float32(count)
	}
	if text != nil {
		c.keys = make([]tally, len(q.keys))
		for i := range q.keys { // by index, since the keys' counts of pages change meanwhile
			c.keys[i] = tally{q.keys[i].countOf(text), q.keys[i].countOf(other)}
		}
	}
	return c
}

func (c *candidate) has(key int) bool { return c.keys != nil && c.keys[key] != tally{} }

// countPage adds the page to the counts of the pages that have each key, or takes it out.
func (c *candidate) countPage(n int) {
	for i := range c.keys {
		if c.has(i) {
			c.query.keys[i].pages += n
		}
	}
}

// weigh gives each key its share of the question's inverse document frequency.
func (q *query) weigh() {
	var sum float64
	for i := range q.keys {
		k := &q.keys[i]
		k.weight = math.Log(1 + (float64(q.pages-k.pages)+0.5)/(float64(k.pages)+0.5))
		sum += k.weight
	}
	for i := range q.keys {
		q.keys[i].weight /= sum
	}
}

// saturate takes a count toward 1.
func saturate(count, half float64) float64 { return count / (count + half) }

// lengthNorm is what BM25 divides a count by.
func lengthNorm(words, usual float64) float64 {
	return 1 - lengthEffect + lengthEffect*words/max(usual, 1)
}

// rankByWords scores pages from 0 to 1, and sorts them.
func rankByWords(q *question, candidates []*candidate) {
	for _, query := range q.byTerms {
		query.weigh()
	}
	for _, c := range candidates {
		c.score = 0
		norm := lengthNorm(float64(c.words), float64(c.query.words)/float64(c.query.pages))
		for i, t := range c.keys {
			c.score += c.worth * c.query.keys[i].weight * saturate(float64(t.text)/norm+float64(t.other), pageSaturation)
		}
	}
	sortByScore(candidates)
}

func sortByScore(candidates []*candidate) {
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.seq, b.seq)) })
}

// rarePages is the number of pages under which a word is worth looking for in the unsampled parts of long ones.
const rarePages = 5

// doubts says whether a page's stored terms may be wrong about a key, where that matters.
func (c *candidate) doubts(i int) bool {
	k := &c.query.keys[i]
	if c.has(i) {
		return k.literal
	}
	return c.words >= skimmedWords && (k.literal || k.quoted || k.pages < rarePages)
}

// recount looks for the doubtful keys in the sources of the best pages that have any. It reports whether it read them all.
func recount(ctx context.Context, records store.Records, candidates []*candidate) (whole bool, err error) {
	const mostPages, pagesPerRead = 2000, 16 // which take about half a second
	type doubt struct {
		*candidate
		keys []int
	}
	var doubts []doubt
	for _, c := range candidates {
		d := doubt{candidate: c}
		for i := range c.query.keys {
			if c.doubts(i) {
				d.keys = append(d.keys, i)
			}
		}
		if d.keys != nil {
			doubts = append(doubts, d)
		}
	}
	read := func(batch []doubt) (struct{}, error) {
		pages := list.Map(batch, func(d doubt) *store.Record { return &store.Record{Page: store.Page{ID: d.id, Size: d.size}} })
		err := corpus.ReadTexts(ctx, records, pages)
		for i, page := range pages {
			batch[i].recount(sourceOf(page.Response), batch[i].keys)
		}
		return struct{}{}, err
	}
	checked := list.First(doubts, mostPages)
	for _, d := range checked {
		d.countPage(-1)
	}
	for _, err := range corpus.Map(ctx, corpus.Chunks(checked, pagesPerRead), read) {
		if err != nil {
			return false, err
		}
	}
	for _, d := range checked {
		d.countPage(1)
	}
	return len(checked) == len(doubts), nil
}

// sourceOf gives a page in lower case, markup and all, since to parse it would take ten times as long.
func sourceOf(r store.Response) string {
	if r.Rendered != nil {
		return strings.ToLower(string(r.Rendered))
	}
	return strings.ToLower(string(extract.UTF8(r.Header, r.Body)))
}

func (c *candidate) recount(source string, keys []int) {
	for _, i := range keys {
		spelling := c.query.keys[i].spelling
		t := tally{text: float32(occurrences(source, spelling))}
		t.other = blockWeights[extract.BlockName] * float32(occurrences(strings.ToLower(c.title), spelling))
		if c.keys == nil && t != (tally{}) {
			c.keys = make([]tally, len(c.query.keys))
		}
		if c.keys != nil {
			c.keys[i] = t
		}
	}
}

// mayAnswer says whether a page has a key, and all the quoted ones. A phrase of stop words has none.
func (c *candidate) mayAnswer(q *question) bool {
	found := len(q.phrases) > 0
	for i, k := range c.query.keys {
		if k.quoted && !c.has(i) {
			return false
		}
		found = found || c.has(i)
	}
	return found
}
