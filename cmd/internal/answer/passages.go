package answer

import (
	"context"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store/corpus"
)

const (
	passageSize       = 500 // characters, which is about a paragraph
	passageWords      = 45  // in a usual one, stop words apart
	passageSaturation = 1.0 // BM25's k1: a short text seldom repeats a word
	passageTokens     = 96  // most of a passage of that size, with its headings
	openingTokens     = 48  // a title and a sentence or two
)

// A bar is met by a passage that has a share of the question's words, by their weights, or that is so near to it by the encoder.
type bar struct{ covered, sense float64 }

// Pages are listed if they meet the low bar, but only while some page of their group meets the high one. On the
// questions that the weights were chosen on, 19 in 20 have a passage of the higher sense, and nearly every right page
// has the lower. With no encoder, fewer words must do, since a right page often has others for the rest.
var (
	highBar, lowBar = bar{0.75, 0.38}, bar{0.75, 0.28}
	barByWords      = bar{1.0 / 3, 1}
)

func (b bar) isMet(r *reading) bool { return r.covered >= b.covered || r.sense >= b.sense }

// reading is a page that has been cut into passages, with the best of them.
type reading struct {
	page    inspect.Page
	passage content.Chunk
	opening string // the first passage
	score   float64
	covered float64 // the share of the question's words that the passage or its headings have
	sense   float64 // its cosine with the question, if the encoder has read it
}

// read gives nil for a page that lacks a phrase, or that a filter on its content leaves out.
func (s *search) read(c *candidate, m *inspect.Match) *reading {
	page := corpus.StoredPage(&m.Page, m.Response)
	page.Doc = m.Response.Doc(m.Page.URL)
	if !s.question.hasPhrases(page.Doc.Title + "\n" + page.Doc.Text) {
		return nil
	}
	table := corpus.Table{Filter: s.Filter, Fields: corpus.Fields{Content: corpus.ContentMain, Chunk: passageSize}}
	row := table.Row(&page, nil, func(*corpus.Page) corpus.Verdict { return m.Verdict })
	if row == nil || len(row.Chunks) == 0 {
		return nil
	}
	r := &reading{page: s.Describe(m.Record, m.Verdict), opening: row.Chunks[0].Text, score: -1}
	for _, passage := range row.Chunks {
		score, covered := s.match(c, passage)
		if len(s.question.phrases) > 0 && s.question.hasPhrases(c.title+"\n"+passage.Text) {
			score, covered = score+1, 1
		}
		if covered > 0 || r.score < 0 {
			score += s.nearness(passage.Text)
		}
		if score > r.score {
			r.passage, r.score, r.covered = passage, score, covered
		}
	}
	r.score = c.score + passageWeight*min(r.score, 2)
	return r
}

// match gives a passage's BM25 from 0 to 1, in which a word of the title or the headings counts once, and the share of
// the question that it covers.
func (s *search) match(c *candidate, passage content.Chunk) (score, covered float64) {
	text, above := passage.Text, c.title+"\n"+strings.Join(passage.Headings, "\n")
	inText, words := s.count(c, text)
	inHeadings, _ := s.count(c, above)
	for i := range c.query.keys {
		k := &c.query.keys[i]
		count, headed := float64(k.countOf(inText)), k.countOf(inHeadings) > 0
		if k.literal {
			count = float64(occurrences(strings.ToLower(text), k.spelling))
			headed = occurrences(strings.ToLower(above), k.spelling) > 0
		}
		count /= lengthNorm(float64(words), passageWords)
		if headed {
			count++
		}
		score += k.weight * saturate(count, passageSaturation)
		if count > 0 {
			covered += k.weight
		}
	}
	return score, covered
}

// count gives how often a text has each of the query's terms, and how many words it has.
func (s *search) count(c *candidate, text string) (counts []float32, words int) {
	var buffer [2 * passageWords]extract.Term
	terms := s.question.analyzer.Words(buffer[:0], text, c.language)
	counts = make([]float32, len(c.query.terms))
	for _, term := range terms {
		if place := slices.Index(c.query.terms, term); place >= 0 {
			counts[place]++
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
	for sense, err := range corpus.Map(ctx, corpus.Chunks(list.First(group, first), 1), func(one []*reading) (float64, error) { return cosine(one[0]), nil }) {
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
