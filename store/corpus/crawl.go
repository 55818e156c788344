package corpus

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
)

// pagesPerRead bounds the bodies that one read of a store holds.
const pagesPerRead = 32

// addCrawl adds the pages of a crawl, with the user's labels.
func (in *Input) addCrawl(ctx context.Context, name string, records store.Records) error {
	labels, err := records.Labels(ctx)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	c := crawl{records: records, withExamples: in.options.LabelledOnly}
	in.sources = append(in.sources, source{name: name, labels: newestLabels(labels), items: func(ctx context.Context) iter.Seq2[item, error] {
		return func(yield func(item, error) bool) {
			if err := c.read(ctx, func(it item) bool { return yield(it, nil) }); err != nil {
				yield(item{}, fmt.Errorf("cannot read %s: %w", name, err))
			}
		}
	}})
	return nil
}

// newestLabels gives the user's last word on each URL, newest first.
func newestLabels(labels []store.Label) []Labelled {
	var newest []Labelled
	seen := map[store.ID]bool{}
	for _, label := range slices.Backward(labels) {
		id := store.IDOf(label.URL)
		if !seen[id] && label.Label != "" && label.Source == store.FromUser {
			newest = append(newest, Labelled{URL: label.URL, Label: label.Label})
		}
		seen[id] = true
	}
	return newest
}

type crawl struct {
	records      store.Records
	withExamples bool
}

func (c crawl) read(ctx context.Context, yield func(item) bool) error {
	more, err := c.redirects(ctx, yield)
	if more {
		more, err = c.pages(ctx, yield)
	}
	if more && c.withExamples {
		err = c.examples(ctx, yield)
	}
	return err
}

func (c crawl) redirects(ctx context.Context, yield func(item) bool) (more bool, err error) {
	scan := store.LinkScan{States: []store.State{store.Redirected}, Limit: 10_000}
	for {
		links, next, err := c.records.ScanLinks(ctx, scan)
		if err != nil {
			return false, err
		}
		for _, link := range links {
			if link.Target != "" && !yield(item{url: link.URL, redirect: link.Target}) {
				return false, nil
			}
		}
		if scan.After = next; next == 0 {
			return true, nil
		}
	}
}

func (c crawl) pages(ctx context.Context, yield func(item) bool) (more bool, err error) {
	for after := uint64(0); ; {
		records, err := c.records.ScanPages(ctx, after, pagesPerRead, store.WithResponse)
		if err != nil || len(records) == 0 {
			return err == nil, err
		}
		for _, record := range records {
			after = record.Page.Seq
			if !record.Page.IsGone() && !yield(storedItem(record)) {
				return false, nil
			}
		}
	}
}

func storedItem(record store.Record) item {
	p := record.Page
	return item{url: p.URL, Page: Page{
		Response: record.Response, FetchedAt: p.FetchedAt, ChangedAt: p.ChangedAt, Depth: new(p.Depth), DuplicateOf: p.DuplicateOf,
	}}
}

// ReadRedirects reads a crawl's redirects, and returns what gives Page.RedirectedFrom for a page's URL.
func ReadRedirects(ctx context.Context, records store.Records) (func(url string) []string, error) {
	g := newGraph()
	_, err := crawl{records: records}.redirects(ctx, func(it item) bool {
		g.addRedirect(it.url, it.redirect)
		return true
	})
	g.finish()
	return g.redirectedFrom, err
}

// LearnTemplates reads as many of a crawl's pages as it takes to know what each host repeats.
func LearnTemplates(ctx context.Context, records store.Records) (*content.Templates, error) {
	templates := new(content.Templates)
	wanted := func(yield func(store.Page, error) bool) {
		for after := uint64(0); ; {
			listed, err := records.ScanPages(ctx, after, 1000, 0)
			if err != nil {
				yield(store.Page{}, err)
			}
			if err != nil || len(listed) == 0 {
				return
			}
			for _, record := range listed {
				if after = record.Page.Seq; templates.Wants(record.Page.URL) && !yield(record.Page, nil) {
					return
				}
			}
		}
	}
	parse := func(page store.Page) (*extract.Doc, error) {
		found, err := records.Pages(ctx, []store.ID{page.ID}, store.WithResponse)
		if err != nil {
			return nil, err
		}
		return found[0].Response.Doc(page.URL), nil
	}
	for doc, err := range Map(ctx, wanted, parse) {
		if err != nil {
			return nil, err
		}
		templates.Learn(doc)
	}
	return templates, nil
}

// examples yields those that the crawl has not also stored as pages.
func (c crawl) examples(ctx context.Context, yield func(item) bool) error {
	for after := store.ID(0); ; {
		examples, err := c.records.Examples(ctx, after, pagesPerRead)
		if err != nil || len(examples) == 0 {
			return err
		}
		ids := make([]store.ID, len(examples))
		for i, example := range examples {
			ids[i] = store.IDOf(example.URL)
		}
		stored, err := c.records.Pages(ctx, ids, 0)
		if err != nil {
			return err
		}
		for i, example := range examples {
			it := item{url: example.URL, Page: Page{Response: example.Response, InLinks: example.InLinks}}
			if stored[i].Page.Seq == 0 && !yield(it) {
				return nil
			}
		}
		after = ids[len(ids)-1]
	}
}
