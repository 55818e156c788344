package control

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// What an export can hold.
const (
	WhatPages    = "pages"
	WhatLinks    = "links"    // every link on the chosen pages
	WhatQueue    = "queue"    // best first, as are files and failures
	WhatFiles    = "files"    // links to PDFs and the like, which were not downloaded
	WhatFailures = "failures" // links whose fetch failed for good
	WhatLabels   = "labels"   // the user's, as a file that --labels reads
	WhatModel    = "model"    // the newest classifier, as a file that --model reads
)

// pagesPerJob is how many pages a core takes at a time. It bounds the bodies that an export holds.
const pagesPerJob = 8

// Export says what to write. For rows of links, MinScore bounds their own relevance unless a label is given.
type Export struct {
	What string // empty means WhatPages
	Selection
	Format   corpus.Format
	Fields   corpus.Fields
	Progress func(rows int) // may be nil
}

// Exported is what an export wrote.
type Exported struct {
	Rows       int
	NoContent  int // pages whose main text was asked for and not found
	Unlabelled bool
}

// Export writes what the crawl held as it began, with the labels of the newest model. It works on every core, and its
// memory does not grow with the pages' text. If the request is wrong it writes nothing.
func (s *Service) Export(ctx context.Context, w io.Writer, e Export) (Exported, error) {
	if err := e.checkUsed(); err != nil {
		return Exported{}, err
	}
	v, err := s.now(ctx)
	if err != nil {
		return Exported{}, err
	}
	switch e.What {
	case "", WhatPages:
		return v.exportPages(ctx, w, e)
	case WhatLinks:
		return v.exportEdges(ctx, w, e)
	case WhatQueue:
		return v.exportLinks(ctx, w, e, store.Queued)
	case WhatFiles:
		return v.exportLinks(ctx, w, e, store.File)
	case WhatFailures:
		return v.exportLinks(ctx, w, e, store.Failed)
	case WhatLabels:
		return s.exportLabels(ctx, w, e.Format)
	case WhatModel:
		return v.exportModel(w)
	}
	return Exported{}, inputErrorf("cannot export %q; choose pages, links, queue, files, failures, labels or model", e.What)
}

// checkUsed refuses what would be ignored in silence.
func (e Export) checkUsed() error {
	pages := e.What == "" || e.What == WhatPages
	fields, chosen := pages && e.Format != corpus.WARC, pages || e.What == WhatLinks
	for _, option := range []struct {
		name        string
		given, used bool
	}{
		{"components", e.Fields.Components, fields},
		{"content", e.Fields.Content != "", fields},
		{"label", len(e.Labels) > 0, chosen},
		{"since", !e.Since.IsZero(), chosen},
		{"site", e.Site != "", chosen},
		{"words", e.Words != "", chosen},
		{"duplicates", e.Duplicates, chosen},
		{"max-score", e.MaxScore != nil, chosen},
		{"min-score", e.MinScore > 0, e.What != WhatLabels && e.What != WhatModel},
	} {
		switch {
		case !option.given || option.used:
		case pages:
			return inputErrorf("--%s does not apply to --format warc", option.name)
		default:
			return inputErrorf("--%s does not apply to --what %s", option.name, e.What)
		}
	}
	return nil
}

func (v *snapshot) exportPages(ctx context.Context, w io.Writer, e Export) (Exported, error) {
	f, err := v.sieve(e.Selection)
	if err != nil {
		return Exported{}, err
	}
	writer, err := corpus.NewWriter(e.Format, w, e.Fields)
	if err != nil {
		return Exported{}, InputError{err}
	}
	var templates *content.Templates
	if e.Fields.Content != "" {
		if templates, err = corpus.LearnTemplates(ctx, v.records); err != nil {
			return Exported{}, err
		}
	}
	redirectedFrom := func(string) []string { return nil }
	if e.Format == corpus.WARC {
		if redirectedFrom, err = corpus.ReadRedirects(ctx, v.records); err != nil {
			return Exported{}, err
		}
	}
	graph, done := newGraph(v), Exported{Unlabelled: v.classifier == nil}
	rows := overPages(ctx, f, func(m match, doc *extract.Doc) ([]*corpus.Row, error) {
		p := &m.Page
		page := corpus.Page{
			Doc: doc, Response: m.Response, Templates: templates, RedirectedFrom: redirectedFrom(p.URL),
			FetchedAt: p.FetchedAt, ChangedAt: p.ChangedAt, Depth: &p.Depth, DuplicateOf: p.DuplicateOf,
		}
		if e.Fields.Components {
			if err := graph.connect(ctx, p.ID, &page); err != nil {
				return nil, err
			}
		}
		return []*corpus.Row{corpus.NewRow(&page, m.verdict, e.Fields, v.model.Analyzer())}, nil
	})
	done.Rows, err = writeAll(writer, rows, func(n int, row *corpus.Row) {
		if e.Fields.Content != "" && row.Content == "" {
			done.NoContent++
		}
		e.report(n)
	})
	return done, err
}

func (v *snapshot) exportEdges(ctx context.Context, w io.Writer, e Export) (Exported, error) {
	least := 0.0
	if len(e.Labels) == 0 {
		least, e.MinScore = e.MinScore, 0
	}
	f, err := v.sieve(e.Selection)
	if err != nil {
		return Exported{}, err
	}
	graph := newGraph(v)
	return e.writeLinks(w, false, overPages(ctx, f, func(_ match, doc *extract.Doc) (rows []*corpus.LinkRow, err error) {
		links, err := graph.outLinks(ctx, doc)
		for _, l := range links {
			if l.Relevance >= least {
				rows = append(rows, &corpus.LinkRow{URL: l.URL, From: doc.URL, Anchor: l.Anchor, Relevance: l.Relevance})
			}
		}
		return rows, err
	}))
}

// overPages makes rows of the chosen pages, in the order they were stored.
func overPages[R any](ctx context.Context, f *sieve, work func(match, *extract.Doc) ([]R, error)) iter.Seq2[[]R, error] {
	return corpus.Map(ctx, spans(f.counts.Pages, pagesPerJob), func(pages span) (rows []R, err error) {
		matches, err := f.sift(ctx, pages)
		if err == nil {
			err = f.addResponses(ctx, mapped(matches, func(m match) *store.Record { return m.Record }))
		}
		for i := 0; err == nil && i < len(matches); i++ {
			var more []R
			more, err = work(matches[i], matches[i].Response.Doc(matches[i].Page.URL))
			rows = append(rows, more...)
		}
		return rows, err
	})
}

func (v *snapshot) exportLinks(ctx context.Context, w io.Writer, e Export, state store.State) (Exported, error) {
	order, err := v.rank(ctx, state, e.MinScore)
	if err != nil {
		return Exported{}, err
	}
	return e.writeLinks(w, state != store.Queued, corpus.Map(ctx, chunks(order, 256), func(batch []ranked) ([]*corpus.LinkRow, error) {
		links, err := v.records.Links(ctx, mapped(batch, rankedID))
		rows := make([]*corpus.LinkRow, len(links))
		for i := range links {
			l, from := &links[i], bestReferral(&links[i]).Source
			rows[i] = &corpus.LinkRow{URL: l.URL, From: from.URL, Anchor: from.Anchor, Relevance: batch[i].value, Reason: l.Reason.Kind, Detail: l.Reason.Detail}
		}
		return rows, err
	}))
}

// rank lists the links in a state that are relevant enough, best first.
func (v *snapshot) rank(ctx context.Context, state store.State, least float64) ([]ranked, error) {
	var order []ranked
	for scan := (store.LinkScan{States: []store.State{state}, Limit: 4096}); ; {
		links, next, err := v.records.ScanLinks(ctx, scan)
		if err != nil {
			return nil, err
		}
		for i := range links {
			if relevance := v.linkScore(&links[i]); relevance >= least {
				order = append(order, ranked{links[i].ID, relevance})
			}
		}
		if scan.After = next; next == 0 {
			break
		}
	}
	slices.SortFunc(order, highestFirst)
	return order, nil
}

func (e Export) writeLinks(w io.Writer, withReason bool, rows iter.Seq2[[]*corpus.LinkRow, error]) (Exported, error) {
	writer, err := corpus.NewLinkWriter(e.Format, w, withReason)
	if err != nil {
		return Exported{}, InputError{err}
	}
	n, err := writeAll(writer, rows, func(n int, _ *corpus.LinkRow) { e.report(n) })
	return Exported{Rows: n}, err
}

func (e Export) report(rows int) {
	if e.Progress != nil {
		e.Progress(rows)
	}
}

func writeAll[R any](writer corpus.Writer[R], batches iter.Seq2[[]*R, error], wrote func(n int, row *R)) (n int, err error) {
	for rows, err := range batches {
		if err != nil {
			return n, err
		}
		for _, row := range rows {
			if err := writer.Write(row); err != nil {
				return n, err
			}
			n++
			wrote(n, row)
		}
	}
	return n, writer.Close()
}

func (s *Service) exportLabels(ctx context.Context, w io.Writer, format corpus.Format) (Exported, error) {
	if format != corpus.CSV && format != corpus.JSONL {
		return Exported{}, inputErrorf("labels are written as csv or jsonl, and not as %s", format)
	}
	labels, err := s.Labels(ctx)
	if err != nil {
		return Exported{}, err
	}
	writer, err := corpus.NewWriter(format, w, corpus.Fields{Names: []string{"url", "label"}})
	if err != nil {
		return Exported{}, err
	}
	rows := mapped(labels, func(l Label) *corpus.Row { return &corpus.Row{URL: l.URL, Verdict: corpus.Verdict{Label: l.Label}} })
	n, err := writeAll(writer, chunks(rows, 256), func(int, *corpus.Row) {})
	return Exported{Rows: n}, err
}

func (v *snapshot) exportModel(w io.Writer) (Exported, error) {
	c := v.classifier
	if c == nil {
		return Exported{}, missingf("the crawl has no model yet; crawl more pages, or label some")
	}
	data, err := c.MarshalBinary()
	if err == nil {
		_, err = w.Write(data)
	}
	return Exported{}, err
}
