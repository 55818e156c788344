package learn

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/sense"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Hurry says how much time a crawl has for the sentence encoder, which takes as long for a page as all else does for 30.
type Hurry int

// The kinds of hurry.
const (
	Unhurried Hurry = iota // every page of the sample is encoded
	Budgeted               // as many pages as a sample holds are, and then as if Hurried
	Hurried                // pages are encoded for at most hurriedShare of the time, on one core
)

const hurriedShare = 0.02

// SetHurry limits the time that the learner spends on encoding pages. It starts Unhurried.
func (l *Learner) SetHurry(h Hurry) { l.encoding.hurry = h }

// encoding is the account of a learner's use of the encoder.
type encoding struct {
	hurry Hurry
	began time.Time
	pages atomic.Int64
	spent atomic.Int64 // nanoseconds, on the pages that were not free

	phrases map[string]vectors.Vector // the goal's, each encoded once
}

// firstCost is about what the first page takes, for which the encoder is loaded.
const firstCost = 200 * time.Millisecond

// take reports whether there is time to encode one more page. If so, call done when it has been.
func (e *encoding) take() (done func(), ok bool) {
	if e.hurry == Unhurried || e.hurry == Budgeted && e.pages.Add(1) <= sample.Size {
		return func() {}, true
	}
	began := time.Now()
	spent := time.Duration(e.spent.Load()) + firstCost
	return func() { e.spent.Add(int64(time.Since(began))) }, spent.Seconds() < hurriedShare*began.Sub(e.began).Seconds()
}

// encoder is nil if the goal has no model, or one that is only a table.
func (g *Goal) encoder() *vectors.Encoder {
	if g.Vectors == nil {
		return nil
	}
	return g.Vectors.Encoder()
}

// encode gives the sample's pages their Sense, as far as there is time: first those that the user gave, and then the
// newest. A page that had no vector is stored with its new one.
func (l *Learner) encode(ctx context.Context, m *Model) error {
	encoder := l.goal.encoder()
	var lacking []*sample.Page
	for _, p := range slices.Backward(l.sample.Pages) {
		switch {
		case encoder == nil || p.Sense != nil:
		case sense.MadeBy(encoder, p.Features.Sense):
			p.Sense = sense.Decode(encoder, p.Features.Sense)
		case m.worthEncoding(p):
			lacking = append(lacking, p)
		}
	}
	given := func(p *sample.Page) float32 { return num.One(m.goal.given(p.Label.Label, &p.Link) != "") }
	slices.SortStableFunc(lacking, func(a, b *sample.Page) int { return cmp.Compare(given(b), given(a)) })

	revisions := make([]store.Revision, len(lacking))
	err := rereadEach(ctx, lacking, func(i int, p *sample.Page) (err error) {
		revisions[i], err = l.encodePage(ctx, m, p)
		return err
	})
	if err != nil {
		return err
	}
	revisions = slices.DeleteFunc(revisions, func(r store.Revision) bool { return r.Features == nil })
	if len(revisions) == 0 {
		return nil
	}
	return l.records.Revise(ctx, revisions)
}

// senseOf encodes one of the goal's phrases. It is nil while no page has a vector to compare it with, and if the topic
// is in a language that the encoder does not know.
func (l *Learner) senseOf(phrase string) vectors.Vector {
	known := l.encoding.phrases
	hasSense := func(p *sample.Page) bool { return p.Sense != nil }
	if known[phrase] == nil && phrase != "" && slices.ContainsFunc(l.sample.Pages, hasSense) && l.goal.Vectors.Knows(extract.LanguageOfPhrase(l.goal.Topic)) {
		known[phrase] = l.goal.encoder().Query(phrase, sense.Tokens)
	}
	return known[phrase]
}

// unrelated is the cosine of two texts with nothing in common: about 0 in some models, and over 0.7 in others.
func (l *Learner) unrelated() float32 {
	return max(l.senseOf("The lease ends in March.").Dot(l.senseOf("Moss grows on wet stones.")), 0)
}

// centrality is how near each word is in meaning to the whole phrase, beside the nearest. In "photographers' own
// techniques and gear", it tells the subject from the rest. Without an encoder all are 1.
func (l *Learner) centrality(words []string, phrase string) []float32 {
	const least = 0.2
	whole, central := l.senseOf(phrase), slices.Repeat([]float32{1}, len(words))
	if whole == nil || len(words) == 0 {
		return central
	}
	for i, word := range words {
		central[i] = max(whole.Dot(l.senseOf(word)), least)
	}
	vectors.Vector(central).Scale(1 / slices.Max(central))
	return central
}

func (m *Model) worthEncoding(p *sample.Page) bool {
	shunned := p.Features.Listing > 0.5 && len(m.Shunning) > 0
	return !shunned && m.goal.Vectors.Knows(p.Language)
}

// encodePage gives a page its Sense if there is time, and returns what the store should learn of that.
func (l *Learner) encodePage(ctx context.Context, m *Model, p *sample.Page) (store.Revision, error) {
	done, ok := l.encoding.take()
	if !ok || ctx.Err() != nil {
		return store.Revision{}, ctx.Err()
	}
	defer done()
	encode := func(text string) {
		p.Features.Sense = sense.Encode(l.goal.encoder(), text)
		p.Sense = sense.Decode(l.goal.encoder(), p.Features.Sense)
	}
	if p.Seq == 0 || l.records == nil {
		encode(p.Opening)
		return store.Revision{}, nil
	}
	records, err := l.records.Pages(ctx, []store.ID{p.ID}, store.WithFeatures|store.WithResponse)
	if err != nil || records[0].Response.Status == 0 {
		return store.Revision{}, err
	}
	r := &records[0]
	encode(m.opening(r.Response.Doc(p.URL)))
	r.Features.Sense = p.Features.Sense
	return store.Revision{ID: p.ID, Verdict: r.Page.Verdict, Features: &r.Features}, nil
}

// opening is what the encoder reads of a page.
func (m *Model) opening(doc *extract.Doc) string {
	return sense.Text(m.Templates.Strip(doc, template.Segments(doc)))
}
