package learn

import (
	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/extract/listing"
	"github.com/forage/forage/store"
)

// Reading is what a model makes of a fetched page.
type Reading struct {
	Features store.Features
	Verdict  store.Verdict
	Found    []store.Found
}

// Read labels a page that was fetched for a link, and gathers the evidence for each link on it.
func (m *Model) Read(doc *extract.Doc, link *store.Link) Reading {
	r := Reading{Features: m.features(doc)}
	j := m.judge(store.IDOf(doc.URL), link, r.Features.Listing, func() []float64 {
		return m.classifier.Predict(m.withInLinks(r.Features.Terms, link, doc.Language))
	})
	r.Verdict = j.Verdict
	r.Found = linkmodel.Found(doc, m.analyzer, j.onSubject)
	r.Features.Out = make([]store.ID, len(r.Found))
	for i := range r.Found {
		r.Features.Out[i] = r.Found[i].ID
	}
	return r
}

// Entries gathers the evidence for each entry of a sitemap or a feed that was read at url.
func (m *Model) Entries(url string, list feed.List) []store.Found {
	return linkmodel.Entries(url, list, m.analyzer)
}

// Label gives a stored page's verdict, and its probabilities in the order of Classifier().Labels().
// The record holds the page's link and features, and also its response if it is Stale.
func (m *Model) Label(r *store.Record) (store.Verdict, []float64) {
	m.refresh(r)
	j := m.judge(r.Page.ID, &r.Link, r.Features.Listing, func() []float64 { return m.classifier.Predict(m.Terms(r)) })
	return j.Verdict, j.probabilities
}

// Guess is the probability of each of Classifier().Labels() for a record that is fit for Label, whatever label the page
// was given. It is nil before the first classifier.
func (m *Model) Guess(r *store.Record) []float64 {
	if m.classifier == nil {
		return nil
	}
	probabilities := m.weighed(r.Page.ID, m.classifier.Predict(m.Terms(r)))
	return m.unlisted(r.Features.Listing, probabilities)
}

// Terms are what the classifier reads of a record that is fit for Label.
func (m *Model) Terms(r *store.Record) extract.Terms {
	m.refresh(r)
	return m.withInLinks(r.Features.Terms, &r.Link, r.Page.Language)
}

// Stale reports whether a page must be read again before it is labelled: its features were made under other rules, or
// without knowing its site's template. A line such as "See also" may join or leave a template late, and is not worth
// reading half a site again for.
func (m *Model) Stale(r *store.Record) bool {
	return !template.Near(r.Features.Stamp, m.stamp(r.Page.URL, r.Features.Segments), r.Features.Segments)
}

// refresh extracts a stale record's features again, if it has its response.
func (m *Model) refresh(r *store.Record) {
	if r.Response.Status != 0 && m.Stale(r) {
		m.extractAgain(&r.Features, r.Response.Doc(r.Page.URL))
	}
}

func (m *Model) extractAgain(f *store.Features, doc *extract.Doc) {
	before := *f
	*f = m.features(doc)
	f.Out, f.Sense = before.Out, before.Sense
}

// features leave out what a site repeats, unless the classifier is fixed: that one was trained on whole pages.
func (m *Model) features(doc *extract.Doc) store.Features {
	f := store.Features{Segments: template.Segments(doc)}
	f.Stamp = m.stamp(doc.URL, f.Segments)
	if m.goal.Fixed == nil {
		doc = m.Templates.Strip(doc, f.Segments)
	}
	f.Terms = m.analyzer.Terms(doc)
	f.Listing = listing.Chance(doc)
	return f
}

func (m *Model) stamp(url string, segments []uint32) uint64 {
	stamp := m.analyzer.Rules().Stamp() + sample.FeaturesVersion
	if m.goal.Fixed == nil {
		stamp += m.Templates.Stamp(url, segments)
	}
	return stamp
}

func (m *Model) withInLinks(terms extract.Terms, link *store.Link, language string) extract.Terms {
	if m.WordsOnly {
		return terms
	}
	return terms.Join(m.analyzer.InLinkTerms(link.URL, link.Sources(), language))
}
