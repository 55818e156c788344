package learn

import (
	"context"
	"errors"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// TopicSample is as many pages as FromPages has use for.
const TopicSample = 2000

// FromPages learns a goal's words from a sample of unlabelled pages, as a crawl does. The model labels them, and any
// others, with Predict.
func FromPages(ctx context.Context, goal Goal, docs []*extract.Doc) (*Model, error) {
	m, err := Initial(goal)
	if err != nil {
		return nil, err
	}
	l := NewLearner(nil, goal)
	for i, doc := range docs {
		r := store.Record{Features: m.Read(doc, &store.Link{}).Features}
		r.Page = store.Page{ID: pageID(doc), Seq: uint64(i + 1), URL: doc.URL, Title: doc.Title, Language: doc.Language}
		l.sample.Add(sample.PageOf(&r))
	}
	m.Templates = m.Templates.Next(l.sample.Pages)
	for _, p := range l.sample.Pages {
		p.SetFeatures(m.features(docs[p.Seq-1]))
		p.Opening = m.opening(docs[p.Seq-1])
	}
	l.sample.CountWords(m.analyzer, goal.Vectors)
	m.Languages = l.sample.Languages()
	if err := l.learnPages(ctx, m, len(docs)); err != nil {
		return nil, err
	}
	if m.classifier == nil || !slices.Contains(m.classifier.Labels(), Other) {
		return nil, errors.New("the topic has no words to learn from: name the subject itself")
	}
	return m, nil
}

// Predict gives the probability of each of Classifier().Labels() for a page that belongs to no crawl.
func (m *Model) Predict(doc *extract.Doc) []float64 {
	f := m.features(doc)
	return m.unlisted(f.Listing, m.weighed(pageID(doc), m.classifier.Predict(f.Terms)))
}

// pageID identifies a page by its URL, or by its text if it has none.
func pageID(doc *extract.Doc) store.ID {
	if doc.URL == "" {
		return store.IDOf("text:" + doc.Title + "\n" + doc.Text)
	}
	return store.IDOf(doc.URL)
}
