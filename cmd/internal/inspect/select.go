package inspect

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Selection chooses pages. The zero value chooses all but exact duplicates and pages that are gone.
type Selection struct {
	corpus.Filter
	Site       string // a name that covers the hosts under it
	Words      string // each must be in the title or the text, in some form
	Duplicates bool
	Found      bool // only pages that the user did not name
}

// Match is a page that a selection chose, ready for the model.
type Match struct {
	*store.Record
	Verdict corpus.Verdict
}

// Selector applies a selection. It is safe for concurrent use.
type Selector struct {
	*View
	Selection
	search     *search
	forChanges bool // it also chooses the pages that are gone, and those that the filter on verdicts leaves out
}

// Select checks a selection against the crawl.
func (v *View) Select(sel Selection) (*Selector, error) {
	var err error
	if sel.Filter, err = sel.Resolve(v.Choices()); err != nil {
		return nil, control.InputError{err}
	}
	if sel.Site != "" {
		if sel.Site, err = control.ParseSite(sel.Site); err != nil {
			return nil, err
		}
	}
	search, err := newSearch(sel.Words, v.Model.Analyzer())
	return &Selector{View: v, Selection: sel, search: search}, err
}

// sift gives the chosen pages of a span, in order. It tries the cheap conditions first.
func (f *Selector) sift(ctx context.Context, pages span) ([]Match, error) {
	heads, err := f.Records.ScanPages(ctx, pages.after, pages.count, 0)
	if err != nil {
		return nil, err
	}
	heads = slices.DeleteFunc(heads, func(r store.Record) bool { return !pages.has(&r.Page) || !f.MayChoose(&r.Page) })
	records, err := f.Read(ctx, control.PageIDs(heads))
	if err != nil {
		return nil, err
	}
	var matches []Match
	for i := range records {
		if r := &records[i]; r.Page.Seq != 0 && f.search.hasStems(r) {
			verdict := f.Verdict(r)
			r.Page.Relabel(verdict.Verdict, f.taughtAt(&r.Page)) // The store learns of a new label only when the crawl next runs.
			if !r.Page.ChangedAt.Before(f.Since) && (f.forChanges || f.Keep(verdict)) {
				matches = append(matches, Match{r, verdict})
			}
		}
	}
	if !slices.ContainsFunc(matches, func(m Match) bool { return f.search.needsText(m.Record) }) {
		return matches, nil
	}
	if err := f.AddResponses(ctx, list.Map(matches, func(m Match) *store.Record { return m.Record })); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(matches, func(m Match) bool { return !f.search.hasSpellings(m.Record) }), nil
}

// Choose gives the page with a number, and its response, or nil if the selection leaves it out.
func (f *Selector) Choose(ctx context.Context, seq uint64) (*Match, error) {
	matches, err := f.sift(ctx, span{seq - 1, 1})
	if err != nil || len(matches) == 0 {
		return nil, err
	}
	m := &matches[0]
	if err := f.AddResponses(ctx, []*store.Record{m.Record}); err != nil || m.Page.Seq == 0 {
		return nil, err
	}
	return m, nil
}

// MayChoose applies the conditions that need only a page's small record.
func (f *Selector) MayChoose(p *store.Page) bool {
	return (f.forChanges || !p.IsGone()) && (f.Duplicates || p.Repeat != store.ExactDuplicate) &&
		f.Admits(p.Language, f.taughtAt(p)) && (!f.Found || p.Depth > 0) && f.AdmitsURL(p.URL) &&
		(f.Site == "" || scope.Covers(f.Site, extract.Host(p.URL)))
}

// taughtAt is the latest time at which a page's label may have changed.
func (v *View) taughtAt(p *store.Page) time.Time {
	times := []time.Time{p.ChangedAt, v.Labels.Of(p.ID).At}
	if history := v.Model.History(); len(history) > 0 && p.Verdict.Model < v.Model.Version() {
		times = append(times, history[len(history)-1].At)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// span is a run of pages, in the order they were stored.
type span struct {
	after uint64
	count int
}

// has tells whether a page that a scan of the span gave is in it. Where numbers are unused, a scan runs past the end.
func (s span) has(p *store.Page) bool { return p.Seq <= s.after+uint64(s.count) }

// spans cuts the first pages of a crawl into runs of a size. Runs are cut by number, so they can be read in parallel.
func spans(pages, size int) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		for after := 0; after < pages; after += size {
			if !yield(span{uint64(after), min(size, pages-after)}, nil) {
				return
			}
		}
	}
}

// pagesPerJob is how many pages a core takes at a time. It bounds the bodies that are held at once.
const pagesPerJob = 8

// OverPages makes rows of the chosen pages, on every core and in the order they were stored.
func OverPages[R any](ctx context.Context, f *Selector, work func(Match) ([]R, error)) iter.Seq2[[]R, error] {
	return corpus.Map(ctx, spans(f.Counts.LastPage, pagesPerJob), func(pages span) (rows []R, err error) {
		matches, err := f.sift(ctx, pages)
		if err == nil {
			err = f.AddResponses(ctx, list.Map(matches, func(m Match) *store.Record { return m.Record }))
		}
		matches = slices.DeleteFunc(matches, func(m Match) bool { return m.Page.Seq == 0 })
		for i := 0; err == nil && i < len(matches); i++ {
			var more []R
			more, err = work(matches[i])
			rows = append(rows, more...)
		}
		return rows, err
	})
}

// Changes gives what has become of the chosen pages since Selection.Since, in the order they were stored. A page that
// is gone is chosen by what it was.
func (v *View) Changes(ctx context.Context, sel Selection) (iter.Seq2[[]*corpus.ChangeRow, error], error) {
	duplicates := sel.Duplicates
	sel.Duplicates = true
	f, err := v.Select(sel)
	if err != nil {
		return nil, err
	}
	f.forChanges = true
	const headsPerJob = 256
	return corpus.Map(ctx, spans(v.Counts.LastPage, headsPerJob), func(pages span) (rows []*corpus.ChangeRow, err error) {
		matches, err := f.sift(ctx, pages)
		for _, m := range matches {
			if row, changed := corpus.ChangeOf(&m.Page, sel.Since, duplicates, f.Keep(m.Verdict)); changed {
				rows = append(rows, &row)
			}
		}
		return rows, err
	}), nil
}
