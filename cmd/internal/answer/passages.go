package answer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store/corpus"
)

const (
	passageSize       = 500 // characters, which is about a paragraph
	passageWords      = 45  // in a usual one, stop words apart
	passageSaturation = 1.0 // BM25's k1: a short text seldom repeats a word
	passageTokens     = 96  // most of a passage of that size, with its headings
	passagesCompared  = 12  // of a page, word by word with the question
	mainTextWords     = 500 // in a usual page, stop words apart
	openingTokens     = 48  // a title and a sentence or two
)

// A bar is met by a page that has a share of the question's words, by their weights, in its best passage or in all its
// main text, or whose best passage is so near to the question by the encoder.
type bar struct{ inPassage, inPage, sense float64 }

// unmet is more than any share or cosine.
const unmet = 2

// Pages are listed if they meet the low bar, but only while some page of their group meets the high one. On the
// questions that the weights were chosen on, 19 in 20 have a passage of the higher sense, and nearly every right page
// has the lower. With no encoder, fewer words must do, since a right page often has others for the rest.
var (
	highBar, lowBar = bar{0.75, unmet, 0.38}, bar{0.75, unmet, 0.28}
	barByWords      = bar{1, 0.25, unmet}
)

func (b bar) isMet(r *reading) bool {
	return r.covered >= b.inPassage || r.inPage >= b.inPage || r.sense >= b.sense
}

// reading is a page that has been cut into passages, with the best of them.
type reading struct {
	page    inspect.Page
	passage content.Chunk
	opening string // the first passage
	score   float64
	worth   float64 // as its candidate's
	covered float64 // the share of the question's words that the passage or its headings have
	inPage  float64 // the share that any passage has
	sense   float64 // the passage's cosine with the question, if the encoder has read it
}

func (r *reading) rank() float64 { return r.worth * r.score }

// read gives nil for a page that lacks a phrase, or that a filter on its content leaves out.
func (s *search) read(c *candidate, m *inspect.Match) *reading {
	page := m.Corpus()
	if !s.question.hasPhrases(page.Doc.Title + "\n" + page.Doc.Text) {
		return nil
	}
	table := tabular.Table{Filter: s.Filter, Fields: tabular.Fields{Content: tabular.ContentMain, Chunk: passageSize}}
	row := table.Row(page, nil, m.Verdict)
	if row == nil || len(row.Chunks) == 0 {
		return nil
	}
	passages := list.Map(row.Chunks, func(chunk content.Chunk) *passage { return s.match(c, chunk) })
	r := &reading{page: s.Describe(m.Record, m.Verdict), opening: row.Chunks[0].Text, worth: c.worth}
	r.score = shortlistWeight*c.score + mainTextWeight*c.query.scoreText(passages)
	r.inPage = c.query.coverText(passages)
	slices.SortStableFunc(passages, func(a, b *passage) int { return cmp.Compare(b.score, a.score) })
	r.passage, r.covered = passages[0].Chunk, passages[0].covered
	if passages[0].quotes {
		r.covered = 1
	}
	var cover float64
	for _, p := range list.First(passages, passagesCompared) {
		cover = max(cover, p.covered+s.nearlyCovered(p))
	}
	r.score += coverWeight * cover
	return r
}

// passage is a piece of a page's main text, beside the question.
type passage struct {
	content.Chunk
	above   string    // the page's title and the passage's headings
	words   int       // in its text, stop words apart
	counts  []float64 // of each key, in its text
	missing []*key    // those that neither it nor what is above it has
	covered float64   // the share of the question that is not missing
	quotes  bool      // it has all that the question quotes
	score   float64   // compares the passages of one page
}

// match scores a passage by BM25, in which a word of the title or the headings counts once, and by its meaning.
func (s *search) match(c *candidate, chunk content.Chunk) *passage {
	p := &passage{Chunk: chunk, above: c.title + "\n" + strings.Join(chunk.Headings, "\n")}
	p.counts, p.words = s.count(c, p.Text)
	headed, _ := s.count(c, p.above)
	for i := range c.query.keys {
		k := &c.query.keys[i]
		count := p.counts[i]/lengthNorm(float64(p.words), passageWords) + min(headed[i], 1)
		if count == 0 {
			p.missing = append(p.missing, k)
			continue
		}
		p.score += k.weight * saturate(count, passageSaturation)
		p.covered += k.weight
	}
	p.quotes = len(s.question.phrases) > 0 && s.question.hasPhrases(c.title+"\n"+p.Text)
	if p.quotes {
		p.score++
	}
	if p.covered > 0 {
		p.score += s.nearness(p.Text)
	}
	return p
}

// nearlyCovered is the share of the question that a passage has in other words: each missing word counts by its cosine
// with the nearest that is there.
func (s *search) nearlyCovered(p *passage) (share float64) {
	if s.table == nil {
		return 0
	}
	for _, k := range p.missing {
		wanted := slices.Clone(s.table.Word(k.spelling)).Normalize()
		var nearest float32
		for word := range vectors.Words(p.above + "\n" + p.Text) {
			if found := s.table.Word(word); found != nil {
				nearest = max(nearest, wanted.Dot(found)/found.Norm())
			}
		}
		share += k.weight * float64(min(nearest, 1))
	}
	return share
}

// scoreText gives the BM25 of a page's whole main text, from 0 to 1. Its stored terms may be of only a sample, and
// include its menus.
func (q *query) scoreText(passages []*passage) (score float64) {
	var words int
	for _, p := range passages {
		words += p.words
	}
	for i, k := range q.keys {
		var count float64
		for _, p := range passages {
			count += p.counts[i]
		}
		score += k.weight * saturate(count/lengthNorm(float64(words), mainTextWords), pageSaturation)
	}
	return score
}

// coverText gives the share of the question that some passage of a page has.
func (q *query) coverText(passages []*passage) (share float64) {
	for i := range q.keys {
		has := func(p *passage) bool { return !slices.Contains(p.missing, &q.keys[i]) }
		if slices.ContainsFunc(passages, has) {
			share += q.keys[i].weight
		}
	}
	return share
}

// count gives how often a text has each of the query's keys, and how many words it has.
func (s *search) count(c *candidate, text string) (counts []float64, words int) {
	var buffer [2 * passageWords]extract.Term
	terms := s.question.analyzer.Words(buffer[:0], text, c.language)
	byTerm := make([]float32, len(c.query.terms))
	for _, term := range terms {
		if place := slices.Index(c.query.terms, term); place >= 0 {
			byTerm[place]++
		}
	}
	counts = make([]float64, len(c.query.keys))
	for i := range c.query.keys {
		k := &c.query.keys[i]
		counts[i] = float64(k.countOf(byTerm))
		if k.literal && counts[i] > 0 {
			counts[i] = float64(occurrences(strings.ToLower(text), k.spelling))
		}
	}
	return counts, len(terms)
}

// encode has the encoder read the best passages, and then the openings of the pages that lead after that: a page that
// is about the question beats one that mentions it.
func (s *search) encode(ctx context.Context, group []*reading) error {
	err := s.addSense(ctx, group, passagesEncoded, encodedWeight, func(r *reading) float64 {
		names := []string{r.page.Title}
		if headings := r.passage.Headings; len(headings) > 0 {
			names = slices.Compact([]string{headings[0], headings[len(headings)-1]})
		}
		r.sense = s.senseOf(strings.Join(append(names, r.passage.Text), ". "), passageTokens)
		return r.sense
	})
	if err != nil {
		return err
	}
	return s.addSense(ctx, group, openingsEncoded, openingWeight, func(r *reading) float64 { return s.senseOf(r.opening, openingTokens) })
}

func (s *search) senseOf(text string, tokens int) float64 {
	return float64(s.sense.Dot(s.table.Encoder().Passage(text, tokens)))
}

// addSense adds a cosine to the scores of the first readings of a group, and sorts it. The others get the lowest.
func (s *search) addSense(ctx context.Context, group []*reading, first int, weight float64, cosine func(*reading) float64) error {
	next, lowest := 0, 1.0
	for sense, err := range corpus.Map(ctx, corpus.Values(list.First(group, first)), func(r *reading) (float64, error) { return cosine(r), nil }) {
		if err != nil {
			return err
		}
		group[next].score += weight * sense
		lowest = min(lowest, sense)
		next++
	}
	for _, r := range group[next:] {
		r.score += weight * lowest
	}
	sortReadings(group)
	return nil
}
