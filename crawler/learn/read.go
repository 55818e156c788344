package learn

import (
	"context"
	"slices"

	"github.com/forage/forage/extract"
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
	r.Verdict, _ = m.verdict(store.IDOf(doc.URL), link, m.withInLinks(r.Features.Terms, link, doc.Language))
	r.Found = m.found(doc, r.Verdict.Relevance)
	r.Features.Out = make([]store.ID, len(r.Found))
	for i := range r.Found {
		r.Features.Out[i] = r.Found[i].ID
	}
	return r
}

// Label gives a stored page's verdict, and its probabilities in the order of Classifier().Labels().
// The record holds the page's link and features, and also its response if it is Stale.
func (m *Model) Label(r *store.Record) (store.Verdict, []float64) {
	return m.verdict(r.Page.ID, &r.Link, m.Terms(r))
}

// Guess is the probability of each of Classifier().Labels() for a record that is fit for Label, whatever label the page
// was given. It is nil before the first classifier.
func (m *Model) Guess(r *store.Record) []float64 {
	if m.classifier == nil {
		return nil
	}
	return m.classifier.Predict(m.Terms(r))
}

// Terms are what the classifier reads of a record that is fit for Label.
func (m *Model) Terms(r *store.Record) extract.Terms {
	m.refresh(r)
	return m.withInLinks(r.Features.Terms, &r.Link, r.Page.Language)
}

// Stale reports whether a page's features were made under other rules, or without knowing its site's template.
func (m *Model) Stale(r *store.Record) bool {
	return r.Features.Stamp != m.stamp(r.Page.URL, r.Features.Segments)
}

// refresh extracts a stale record's features again, if it has its response.
func (m *Model) refresh(r *store.Record) {
	if r.Response.Status != 0 && m.Stale(r) {
		out := r.Features.Out
		r.Features = m.features(r.Response.Doc(r.Page.URL))
		r.Features.Out = out
	}
}

// features leave out what a site repeats, unless the classifier is fixed: that one was trained on whole pages.
func (m *Model) features(doc *extract.Doc) store.Features {
	f := store.Features{Segments: segmentsOf(doc)}
	f.Stamp = m.stamp(doc.URL, f.Segments)
	if m.goal.Fixed == nil {
		doc = m.Templates.strip(doc, f.Segments)
	}
	f.Terms = m.analyzer.Terms(doc)
	return f
}

func (m *Model) stamp(url string, segments []uint32) uint64 {
	stamp := m.analyzer.Rules().Stamp()
	if m.goal.Fixed == nil {
		stamp += m.Templates.stamp(url, segments)
	}
	return stamp
}

func (m *Model) withInLinks(terms extract.Terms, link *store.Link, language string) extract.Terms {
	if m.WordsOnly {
		return terms
	}
	return terms.Join(m.analyzer.InLinkTerms(link.URL, link.Sources(), language))
}

func (m *Model) verdict(id store.ID, link *store.Link, terms extract.Terms) (store.Verdict, []float64) {
	var labels []string
	if m.classifier != nil {
		labels = m.classifier.Labels()
	}
	label := m.userLabel(id)
	v := store.Verdict{Model: m.Version(), Label: m.goal.given(label, link), ByUser: label != ""}
	if v.Label != "" {
		probabilities := make([]float64, len(labels))
		if i := slices.Index(labels, v.Label); i >= 0 {
			probabilities[i] = 1
		}
		v.Score, v.Wanted = 1, m.targets.has(v.Label)
		v.Relevance = one(v.Wanted)
		return v, probabilities
	}
	if m.classifier == nil {
		return v, nil
	}
	probabilities := m.classifier.Predict(terms)
	for i, p := range probabilities {
		if float32(p) > v.Score {
			v.Label, v.Score = labels[i], float32(p)
		}
		if m.targets.has(labels[i]) {
			v.Relevance = min(v.Relevance+float32(p), 1)
		}
	}
	v.Wanted = m.targets.has(v.Label)
	return v, probabilities
}

// Relabel brings up to limit pages after a Seq up to date with m. It returns where to go on, or 0 at the end.
func Relabel(ctx context.Context, records store.Records, m *Model, after uint64, limit int) (next uint64, err error) {
	heads, err := records.ScanPages(ctx, after, limit, 0)
	if err != nil || len(heads) == 0 {
		return 0, err
	}
	if len(heads) == limit {
		next = heads[len(heads)-1].Page.Seq
	}
	var ids []store.ID
	for i := range heads {
		if heads[i].Page.Verdict.Model < m.Version() {
			ids = append(ids, heads[i].Page.ID)
		}
	}
	if len(ids) == 0 {
		return next, nil
	}
	pages, err := records.Pages(ctx, ids, store.WithLink|store.WithFeatures)
	if err != nil {
		return 0, err
	}
	revisions := make([]store.Revision, len(pages))
	for i := range pages {
		r := &pages[i]
		if m.Stale(r) {
			if err := m.reread(ctx, records, r); err != nil {
				return 0, err
			}
			revisions[i].Features = &r.Features
		}
		revisions[i].ID = r.Page.ID
		revisions[i].Verdict, _ = m.Label(r)
	}
	return next, records.Revise(ctx, revisions)
}

// reread extracts a record's features again from its stored response.
func (m *Model) reread(ctx context.Context, records store.Records, r *store.Record) error {
	whole, err := records.Pages(ctx, []store.ID{r.Page.ID}, store.WithResponse)
	if err != nil {
		return err
	}
	r.Response = whole[0].Response
	m.refresh(r)
	r.Response = store.Response{}
	return nil
}

func one(yes bool) float32 {
	if yes {
		return 1
	}
	return 0
}
