// Package answer finds the stored pages that best answer a question.
//
// It keeps no index, so it costs a crawl nothing and is never behind one. Each step reads fewer pages, more closely:
//
//  1. BM25F on the terms that are stored with every page. The sources are read for what those cannot tell.
//  2. The best thousand gain by how near their titles are to the question, in the table of word vectors.
//  3. The best few dozen are read whole. Each gains by the BM25 of its main text, and by how much of the question one
//     passage covers, where a word that is near in meaning counts in part.
//  4. The sentence encoder reads the best of those passages, and how the best pages open.
//
// Without vectors, the words alone decide.
package answer

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store/corpus"
)

// How many pages each step takes. Together they need about a second of one core.
const (
	languagesCompared = 8
	titlesCompared    = 1000
	pagesRead         = 32
	passagesEncoded   = 20
	openingsEncoded   = 8

	// mostParsed bounds the search for a phrase whose words stand apart on very many pages.
	mostParsed = 2000
)

// What each kind of evidence, from 0 to 1, adds to a page's score. The weights are those of a conditional logit, rounded,
// on 96 model-written questions about manuals and blogs.
const (
	titleWeight = 0.3 // in step 2, beside 1 for the stored terms

	shortlistWeight = 0.5 // of the score from steps 1 and 2
	mainTextWeight  = 1.0
	coverWeight     = 1.0
	encodedWeight   = 2.0
	openingWeight   = 1.2
)

// listingLoss is the share of its score that a listing loses: it has the words of many pages, and only leads to the answer.
const listingLoss = 0.2

// MaxLimit is the most answers that a caller should ask for. Each costs a few milliseconds.
const MaxLimit = 1000

// Request is a question, and the pages that it is asked of.
type Request struct {
	Question string // words in quotation marks must stand together on a page
	inspect.Selection
	Limit   int
	Vectors *vectors.Table // may be nil
}

// Answer is a page, with the passage that answers best.
type Answer struct {
	URL        string   `json:"url"`
	Title      string   `json:"title"`
	Score      float64  `json:"score"` // up to 1; it compares only with those for the same question
	Passage    string   `json:"passage"`
	Headings   []string `json:"headings"`
	SectionURL string   `json:"section_url"`

	Page inspect.Page `json:"-"`
}

// Result lists the answers, best first. A higher Limit adds to the end of the list, and changes nothing before that.
type Result struct {
	Answers []Answer
	Partial bool // a phrase, a number or a rare word could be looked for on only the likeliest pages
}

// Vectors gives the crawl's, or else the default ones if this machine has them, or else nil.
func Vectors(ctx context.Context, v *inspect.View) *vectors.Table {
	if table := v.Vectors(); table != nil {
		return table
	}
	table, _ := embedding.Open(ctx, "", embedding.Options{})
	return table
}

// Find answers a question from the crawl as the view has it.
func Find(ctx context.Context, v *inspect.View, r Request) (Result, error) {
	f, err := v.Select(r.Selection)
	if err != nil {
		return Result{}, err
	}
	q, err := parse(r.Question, v.Model.Analyzer())
	if err != nil {
		return Result{}, err
	}
	s := search{Selector: f, question: q}
	candidates, err := s.shortlist(ctx)
	if err != nil {
		return Result{}, err
	}
	if r.Vectors != nil && knowsMost(r.Vectors, list.First(candidates, languagesCompared)) {
		s.understand(r.Vectors, r.Question)
		s.compareTitles(list.First(candidates, titlesCompared))
	}
	answers, err := s.answers(ctx, candidates, r.Limit)
	return Result{answers, s.partial}, err
}

// knowsMost says whether a model knows the language of at least half of the pages. The best pages tell a question's
// language better than its own few words do.
func knowsMost(table *vectors.Table, pages []*candidate) bool {
	known := 0
	for _, c := range pages {
		if table.Knows(c.language) {
			known++
		}
	}
	return known > 0 && 2*known >= len(pages)
}

// search is the work on one question.
type search struct {
	*inspect.Selector
	question *question
	partial  bool
	parsed   int // pages that were read and did not do

	// These are nil where there are no vectors, or no encoder.
	table        *vectors.Table
	words, sense vectors.Vector // the question, by the table and by the encoder
}

// shortlist gives the pages that have some of the question's words, best first.
func (s *search) shortlist(ctx context.Context) ([]*candidate, error) {
	q := s.question
	candidates, err := scan(ctx, s.Selector, q)
	if err != nil {
		return nil, err
	}
	q.in("en") // There may be no pages, to tell the language by.
	usual := slices.MaxFunc(slices.Collect(maps.Values(q.byTerms)), func(a, b *query) int { return a.pages - b.pages })
	if len(usual.keys) == 0 && len(q.phrases) == 0 {
		return nil, control.InputErrorf("the question has only words that are on nearly every page; add a telling one, or put them in quotation marks")
	}
	rankByWords(q, candidates)
	whole, err := recount(ctx, s.Records, candidates)
	s.partial = !whole
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !c.mayAnswer(q) })
	rankByWords(q, candidates)
	return candidates, err
}

func (s *search) understand(table *vectors.Table, typed string) {
	s.table, s.words = table, table.Embed(typed)
	if encoder := table.Encoder(); encoder != nil {
		s.sense = encoder.Query(typed, passageTokens)
	}
}

func (s *search) compareTitles(best []*candidate) {
	for _, c := range best {
		c.score += c.worth * titleWeight * s.nearness(c.title)
	}
	sortByScore(best)
}

// nearness is the cosine of a text with the question by the table, or 0 if that is more.
func (s *search) nearness(text string) float64 {
	if s.words == nil {
		return 0
	}
	return max(float64(s.words.Dot(s.table.Embed(text))), 0)
}

// answers reads the candidates in groups of one size, whatever the limit, and each group ranks below the one before.
func (s *search) answers(ctx context.Context, candidates []*candidate, limit int) ([]Answer, error) {
	answers := []Answer{}
	high, low := highBar, lowBar
	if s.sense == nil {
		high, low = barByWords, barByWords
	}
	for first := true; len(answers) < limit && len(candidates) > 0; first = false {
		group, rest, err := s.readGroup(ctx, candidates)
		if err != nil {
			return nil, err
		}
		candidates = rest
		sortReadings(group)
		if first && s.sense != nil {
			if err := s.encode(ctx, group); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(group, high.isMet) {
			break
		}
		for _, r := range group {
			if low.isMet(r) {
				answers = append(answers, r.answer(s.highestScore()))
			}
		}
	}
	for i := 1; i < len(answers); i++ {
		answers[i].Score = min(answers[i].Score, answers[i-1].Score)
	}
	return list.First(answers, limit), nil
}

// highestScore is that of a page that is as good as can be by every kind of evidence.
func (s *search) highestScore() float64 {
	score := shortlistWeight + mainTextWeight + coverWeight
	if s.words != nil {
		score += shortlistWeight * titleWeight
	}
	if s.sense != nil {
		score += encodedWeight + openingWeight
	}
	return score
}

// readGroup reads candidates until pagesRead of them have passed the filters and have the phrases.
func (s *search) readGroup(ctx context.Context, candidates []*candidate) (group []*reading, rest []*candidate, err error) {
	type outcome struct {
		*reading
		parsed bool
	}
	read := func(c *candidate) (outcome, error) {
		m, err := s.Choose(ctx, c.seq)
		if err != nil || m == nil {
			return outcome{}, err
		}
		return outcome{s.read(c, m), true}, nil
	}
	for len(group) < pagesRead && len(candidates) > 0 {
		if s.parsed >= mostParsed {
			s.partial = true
			return group, nil, nil
		}
		const leastBatch = 8
		batch := list.First(candidates, max(pagesRead-len(group), leastBatch))
		candidates = candidates[len(batch):]
		for o, err := range corpus.Map(ctx, corpus.Values(batch), read) {
			switch {
			case err != nil:
				return nil, nil, err
			case o.reading != nil:
				group = append(group, o.reading)
			case o.parsed:
				s.parsed++
			}
		}
	}
	return group, candidates, nil
}

func sortReadings(group []*reading) {
	slices.SortStableFunc(group, func(a, b *reading) int { return cmp.Compare(b.rank(), a.rank()) })
}

func (r *reading) answer(highest float64) Answer {
	return Answer{
		URL: r.page.URL, Title: r.page.Title, Score: math.Round(1e4*max(r.rank(), 0)/highest) / 1e4, Page: r.page,
		Passage: r.passage.Text, Headings: append([]string{}, r.passage.Headings...), SectionURL: content.SectionURL(r.page.URL, r.passage.Anchor),
	}
}
