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
	in.crawlLabels = append(in.crawlLabels, newestLabels(labels)...)
	parts := []source[item]{crawl{records}.redirects, crawl{records}.pages}
	if in.options.LabelledOnly {
		parts = append(parts, crawl{records}.examples)
	}
	in.addSource(name, func(ctx context.Context, emit func(item)) error {
		for _, read := range parts {
			if err := read(ctx, emit); err != nil {
				return fmt.Errorf("cannot read %s: %w", name, err)
			}
		}
		return nil
	})
	return nil
}

// newestLabels gives the user's labels, newest first.
func newestLabels(labels []store.Label) (newest []Labelled) {
	for _, label := range slices.Backward(labels) {
		if label.Source == store.FromUser {
			newest = append(newest, Labelled{URL: label.URL, Label: label.Label})
		}
	}
	return newest
}

type crawl struct{ records store.Records }

func (c crawl) redirects(ctx context.Context, emit func(item)) error {
	scan := store.LinkScan{States: []store.State{store.Redirected}, Limit: 10_000}
	for {
		links, next, err := c.records.ScanLinks(ctx, scan)
		for _, link := range links {
			emit(item{url: link.URL, redirect: link.Target})
		}
		if err != nil || next == 0 {
			return err
		}
		scan.After = next
	}
}

// batches gives the pages that keep accepts.
func (c crawl) batches(ctx context.Context, most int, keep func(*store.Page) bool) iter.Seq2[Batch, error] {
	counts, err := c.records.Counts(ctx)
	if err != nil {
		return func(yield func(Batch, error) bool) { yield(nil, err) }
	}
	return Batches(Heads(ctx, c.records, counts.LastPage, keep), most)
}

func (c crawl) pages(ctx context.Context, emit func(item)) error {
	for batch, err := range c.batches(ctx, pagesPerRead, func(p *store.Page) bool { return !p.IsGone() }) {
		if err != nil {
			return err
		}
		records, err := c.records.Pages(ctx, batch.IDs(), store.WithResponse)
		if err != nil {
			return err
		}
		for _, record := range records {
			emit(storedItem(record))
		}
	}
	return nil
}

func storedItem(record store.Record) item {
	return item{url: record.Page.URL, Page: StoredPage(&record.Page, record.Response)}
}

// ReadRedirects gives Page.RedirectedFrom for each page of a crawl that redirects lead to.
func ReadRedirects(ctx context.Context, records store.Records) (map[store.ID][]string, error) {
	var urls []string
	if err := (crawl{records}).redirects(ctx, func(it item) { urls = append(urls, it.url) }); err != nil {
		return nil, err
	}
	slices.Sort(urls)
	sources := map[store.ID][]string{}
	for batch := range slices.Chunk(urls, 1000) {
		ends, err := store.Follow(ctx, records, batch...)
		if err != nil {
			return nil, err
		}
		for i, end := range ends {
			sources[end.ID] = append(sources[end.ID], batch[i])
		}
	}
	return sources, nil
}

// LearnTemplates reads as many of a crawl's pages as it takes to know what each host repeats.
func LearnTemplates(ctx context.Context, records store.Records) (*content.Templates, error) {
	templates := new(content.Templates)
	wanted := crawl{records}.batches(ctx, 1, func(p *store.Page) bool { return templates.Wants(p.URL) })
	parse := func(one Batch) (*extract.Doc, error) {
		found, err := records.Pages(ctx, one.IDs(), store.WithResponse)
		if err != nil {
			return nil, err
		}
		return found[0].Response.Doc(one[0].URL), nil
	}
	for doc, err := range Map(ctx, wanted, parse) {
		if err != nil {
			return nil, err
		}
		templates.Learn(doc)
	}
	return templates, nil
}

// examples emits those that the crawl has not also stored as pages.
func (c crawl) examples(ctx context.Context, emit func(item)) error {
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
			if stored[i].Page.Seq == 0 {
				emit(item{url: example.URL, Page: Page{Response: example.Response, InLinks: example.InLinks}})
			}
		}
		after = ids[len(ids)-1]
	}
}
