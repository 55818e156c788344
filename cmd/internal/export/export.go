// Package export writes a crawl's pages, links, labels or model, with the labels of one view of it.
package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// What an export can hold.
const (
	Pages    = "pages"
	Links    = "links"    // every link on the chosen pages
	Queue    = "queue"    // best first, as are files and failures
	Files    = "files"    // links to images and the like, which were not downloaded
	Failures = "failures" // links whose fetch failed for good
	Changes  = "changes"  // what has become of the chosen pages
	Labels   = "labels"   // the user's, as a file of labels
	Model    = "model"    // the newest classifier, as a model's file
)

// Request says what to write. For rows of links, MinScore bounds their own relevance unless a label is given.
type Request struct {
	What string // empty means Pages
	inspect.Selection
	Format   tabular.Format
	Fields   tabular.Fields
	Sync     *tabular.Sync      // for pages; if not nil, only what differs from its last rows is written. The caller commits it
	Progress func(rows int)     // may be nil
	OnPage   func(*tabular.Row) // is told of each page that is written; may be nil
}

// Result is what an export wrote.
type Result struct {
	Rows int
	tabular.Tally
	Unlabelled bool
}

// Write writes what the crawl held when the view was taken, with that view's labels. It works on every core, and its
// memory does not grow with the pages' text. If the request is wrong it writes nothing.
func Write(ctx context.Context, v *inspect.View, w io.Writer, e Request) (Result, error) {
	e.What = cmp.Or(e.What, Pages)
	if err := e.checkUsed(); err != nil {
		return Result{}, err
	}
	switch e.What {
	case Pages:
		return writePages(ctx, v, w, e)
	case Links:
		return writeEdges(ctx, v, w, e)
	case Queue:
		return writeLinksIn(ctx, v, w, e, store.Queued)
	case Files:
		return writeLinksIn(ctx, v, w, e, store.File)
	case Failures:
		return writeLinksIn(ctx, v, w, e, store.Failed)
	case Changes:
		return writeChanges(ctx, v, w, e)
	case Labels:
		return writeLabels(v, w, e)
	case Model:
		return writeModel(v, w)
	}
	return Result{}, control.InputErrorf("cannot export %q; choose pages, links, queue, files, failures, changes, labels or model", e.What)
}

// UnusedError is an option that means nothing for what is exported or, for pages, in that format.
type UnusedError struct {
	Option string // such as min-score
	What   string
	Format tabular.Format
}

func (e UnusedError) Error() string {
	return fmt.Sprintf("%s does not apply to %s as %s", e.Option, e.What, e.Format)
}

// checkUsed refuses what would be ignored in silence.
func (e Request) checkUsed() error {
	pages := e.What == Pages
	fields, chosen := pages && e.Format != tabular.WARC, pages || e.What == Links || e.What == Changes
	for _, option := range []struct {
		name        string
		given, used bool
	}{
		{"components", e.Fields.Components, fields},
		{"content", e.Fields.Content != "", fields},
		{"records", e.Fields.Records != "", pages},
		{"column", len(e.Fields.Columns) > 0, fields},
		{"purpose", e.Purpose != 0, pages},
		{"min-words", e.MinWords > 0, pages},
		{"max-words", e.MaxWords > 0, pages},
		{"allow", len(e.Allow) > 0, chosen},
		{"deny", len(e.Deny) > 0, chosen},
		{"sync", e.Sync != nil, fields && e.Format != tabular.Files},
		{"label", len(e.Labels) > 0, chosen},
		{"since", !e.Since.IsZero(), chosen},
		{"language", len(e.Languages) > 0, chosen},
		{"found", e.Found, chosen},
		{"site", e.Site != "", chosen},
		{"words", e.Words != "", chosen},
		{"duplicates", e.Duplicates, chosen},
		{"max-score", e.MaxScore != nil, chosen},
		{"min-score", e.MinScore > 0, e.What != Labels && e.What != Model},
	} {
		if option.given && !option.used {
			return control.InputError{Err: UnusedError{Option: option.name, What: e.What, Format: e.Format}}
		}
	}
	return nil
}

func writePages(ctx context.Context, v *inspect.View, w io.Writer, e Request) (Result, error) {
	f, err := v.Select(e.Selection)
	if err != nil {
		return Result{}, err
	}
	table := tabular.Table{Format: e.Format, Fields: e.Fields, Filter: f.Filter, Sync: e.Sync}
	if e.Sync != nil {
		if err := startSync(ctx, f, e); err != nil {
			return Result{}, err
		}
	}
	writer, err := table.NewWriter(w)
	if err != nil {
		return Result{}, control.InputError{Err: err}
	}
	writer.OnPage = e.OnPage
	_, err = writeAll(writer, Rows(ctx, f, table), e)
	return Result{Rows: writer.Pages, Tally: writer.Tally, Unlabelled: v.Classifier == nil && !v.Goal.All}, err
}

// Rows gives the rows of the pages that a selector chooses, in the order they were stored.
func Rows(ctx context.Context, f *inspect.Selector, table tabular.Table) iter.Seq2[[]*tabular.Row, error] {
	templates := sync.OnceValues(func() (*content.Templates, error) { return corpus.LearnTemplates(ctx, f.Records) })
	redirects := sync.OnceValues(func() (map[store.ID][]string, error) { return corpus.ReadRedirects(ctx, f.Records) })
	graph := inspect.NewGraph(f.View)
	return inspect.OverPages(ctx, f, func(m inspect.Match) (_ []*tabular.Row, err error) {
		page := corpus.StoredPage(&m.Page, m.Response)
		page.Doc = &extract.Doc{URL: m.Page.URL, Language: m.Page.Language} // An archive needs no more, so its pages are not parsed.
		if table.Format != tabular.WARC || f.Purpose != 0 || f.BoundsWords() {
			page.Doc = m.Response.Doc(m.Page.URL)
		}
		if table.NeedsMainText() {
			page.Templates, err = templates()
		}
		if err == nil && table.Format == tabular.WARC {
			var from map[store.ID][]string
			from, err = redirects()
			page.RedirectedFrom = from[m.Page.ID]
		}
		if err == nil && table.Fields.Components {
			err = graph.Connect(ctx, m.Page.ID, &page)
		}
		if err != nil {
			return nil, err
		}
		return []*tabular.Row{table.Row(&page, f.Model.Analyzer(), m.Verdict)}, nil
	})
}

// startSync gives the sync file the settings that decide the rows, in one spelling.
func startSync(ctx context.Context, f *inspect.Selector, e Request) error {
	sorted := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	chosen := f.Selection
	chosen.Labels, chosen.Languages = sorted(chosen.Labels), sorted(chosen.Languages)
	return e.Sync.Start(ctx, f.Records, chosen, e.Fields)
}

func writeEdges(ctx context.Context, v *inspect.View, w io.Writer, e Request) (Result, error) {
	least := 0.0
	if len(e.Labels) == 0 {
		least, e.MinScore = e.MinScore, 0
	}
	f, err := v.Select(e.Selection)
	if err != nil {
		return Result{}, err
	}
	graph := inspect.NewGraph(v)
	return e.writeLinks(w, false, inspect.OverPages(ctx, f, func(m inspect.Match) (rows []*tabular.LinkRow, err error) {
		doc := m.Response.Doc(m.Page.URL)
		links, err := graph.OutLinks(ctx, doc)
		for _, l := range links {
			if l.Relevance >= least {
				rows = append(rows, &tabular.LinkRow{URL: l.URL, From: doc.URL, Anchor: l.Anchor, Relevance: l.Relevance})
			}
		}
		return rows, err
	}))
}

func writeChanges(ctx context.Context, v *inspect.View, w io.Writer, e Request) (Result, error) {
	rows, err := v.Changes(ctx, e.Selection)
	if err != nil {
		return Result{}, err
	}
	writer, err := tabular.NewChangeWriter(e.Format, w)
	if err != nil {
		return Result{}, control.InputError{Err: err}
	}
	return writeAll(writer, rows, e)
}

func writeLinksIn(ctx context.Context, v *inspect.View, w io.Writer, e Request, state store.State) (Result, error) {
	rows, err := v.LinkRows(ctx, state, e.MinScore)
	if err != nil {
		return Result{}, err
	}
	return e.writeLinks(w, state != store.Queued, rows)
}

func (e Request) writeLinks(w io.Writer, withReason bool, rows iter.Seq2[[]*tabular.LinkRow, error]) (Result, error) {
	writer, err := tabular.NewLinkWriter(e.Format, w, withReason)
	if err != nil {
		return Result{}, control.InputError{Err: err}
	}
	return writeAll(writer, rows, e)
}

func writeAll[R any](writer tabular.Writer[R], batches iter.Seq2[[]*R, error], e Request) (done Result, err error) {
	for rows, err := range batches {
		if err != nil {
			return done, err
		}
		for _, row := range rows {
			if err := writer.Write(row); err != nil {
				return done, err
			}
			done.Rows++
		}
		if e.Progress != nil {
			e.Progress(done.Rows)
		}
	}
	return done, writer.Close()
}

func writeLabels(v *inspect.View, w io.Writer, e Request) (Result, error) {
	if e.Format != tabular.CSV && e.Format != tabular.JSONL {
		return Result{}, control.InputErrorf("labels are written as csv or jsonl, and not as %s", e.Format)
	}
	writer, err := tabular.Table{Format: e.Format, Fields: tabular.Fields{Names: []string{"url", "label"}}}.NewWriter(w)
	if err != nil {
		return Result{}, err
	}
	rows := list.Map(v.Labels.From(store.FromUser), func(l store.Label) *tabular.Row {
		return &tabular.Row{URL: l.URL, Verdict: corpus.Verdict{Verdict: store.Verdict{Label: l.Label}}}
	})
	return writeAll(writer, corpus.Chunks(rows, 256), e)
}

func writeModel(v *inspect.View, w io.Writer) (Result, error) {
	c := v.Classifier
	if c == nil {
		return Result{}, inspect.Missingf("the crawl has no model yet; crawl more pages, or label some")
	}
	data, err := c.MarshalBinary()
	if err == nil {
		_, err = w.Write(data)
	}
	return Result{}, err
}
