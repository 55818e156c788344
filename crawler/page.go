package crawler

import (
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Page is a stored page, with the label that the model of the moment gave it. It may be kept after OnPage returns,
// and must not be changed.
type Page struct {
	store.Page
	Doc      *extract.Doc   // its title, text and links
	Response store.Response // its status, header and body, as they were served

	link     store.Link
	features store.Features
	model    *learn.Model
}

// MainText is the page's text without its menus and footers. Each call works it out, at several times the cost of
// reading the page.
func (p Page) MainText() string { return p.Corpus().Main(content.Plain).String() }

// Markdown is MainText with its headings, lists, tables, code and links.
func (p Page) Markdown() string { return p.Corpus().Main(content.Markdown).String() }

// Corpus is the page as package corpus has it, with the in-links that were known when it was fetched.
func (p Page) Corpus() *corpus.Page {
	page := corpus.StoredPage(&p.Page, p.Response)
	page.Doc, page.InLinks = p.Doc, p.link.Sources()
	return &page
}

// Model is the one that gave the page its label.
func (p Page) Model() *learn.Model { return p.model }

// Scores gives the probability of each label.
func (p Page) Scores() map[string]float64 {
	scores := map[string]float64{}
	if classifier := p.model.Classifier(); classifier != nil {
		_, probabilities := p.model.Label(p.Record())
		for i, label := range classifier.Labels() {
			scores[label] = probabilities[i]
		}
	}
	if p.Verdict.Label != "" {
		scores[p.Verdict.Label] = float64(p.Verdict.Score)
	}
	return scores
}

// Record is the page as the store has it.
func (p Page) Record() *store.Record {
	return &store.Record{Page: p.Page, Link: p.link, Features: p.features, Response: p.Response}
}

// labelledBy is for a page that was stored before there was a model.
func (p Page) labelledBy(model *learn.Model) Page {
	p.model = model
	p.Verdict, _ = model.Label(p.Record())
	return p
}
