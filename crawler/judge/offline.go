package judge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Lesson is what a judge taught about pages at rest: its own labels, and a classifier for the other pages. It is safe
// for concurrent use.
type Lesson struct {
	*control.View
	Report *ledger.Report
}

// Teach spends the budget on a sample of pages, as it would on a crawl of them that has ended. Of crawl, only the
// callbacks are used.
func (j *Judge) Teach(ctx context.Context, goal learn.Goal, sample []*corpus.Page, crawl Crawl) (*Lesson, error) {
	pages := store.Memory()
	if err := fill(ctx, pages, goal, sample); err != nil {
		return nil, err
	}
	crawl.Records = pages
	if err := cmp.Or(j.Start(ctx, crawl).Finish(), ctx.Err()); err != nil {
		return nil, err
	}
	asked, err := ledger.Load(ctx, pages)
	if err != nil {
		return nil, err
	}
	v, err := control.New(pages).View(ctx)
	return &Lesson{v, asked.Report()}, err
}

func fill(ctx context.Context, pages store.Store, goal learn.Goal, sample []*corpus.Page) error {
	model, err := learn.Initial(goal)
	if err != nil {
		return err
	}
	var additions []store.Addition
	var visits []store.Visit
	for _, page := range sample {
		r := recordOf(model, page)
		if r.Response = page.Response; r.Response.Status == 0 { // it came as text alone
			r.Response = store.Response{
				Status: http.StatusOK,
				Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
				Body:   []byte(page.Doc.Title + "\n\n" + page.Doc.Text),
			}
		}
		r.Page.Print = page.Doc.Fingerprint()
		additions = append(additions, store.Addition{URL: r.Page.URL, Score: 1})
		visits = append(visits, store.Visit{ID: r.Page.ID, URL: r.Page.URL, State: store.Stored, Page: &r.Page, Features: r.Features, Response: r.Response})
	}
	if err := learn.SaveGoal(ctx, pages, goal); err != nil {
		return err
	}
	if _, err := pages.Add(ctx, additions); err != nil {
		return err
	}
	_, err = pages.Commit(ctx, store.Batch{Visits: visits}, func(*store.Link) {})
	return err
}

// recordOf reads a page as a crawl would store it. One that came with no URL is named by its text.
func recordOf(model *learn.Model, page *corpus.Page) *store.Record {
	doc := *page.Doc
	if !strings.Contains(doc.URL, "://") {
		doc.URL = fmt.Sprintf("http://page.invalid/%x", xxhash.Sum64String(doc.URL+doc.Title+doc.Text))
	}
	r := &store.Record{Link: store.Link{ID: store.IDOf(doc.URL), URL: doc.URL}}
	r.Page = store.Page{ID: r.Link.ID, URL: doc.URL, Title: doc.Title, Language: doc.Language}
	r.Features = model.Read(&doc, &r.Link).Features
	return r
}

// Label gives a page the judge's label if it read the page, and else the classifier's.
func (l *Lesson) Label(page *corpus.Page) corpus.Verdict { return l.Verdict(recordOf(l.Model, page)) }
