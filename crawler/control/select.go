package control

import (
	"context"
	"iter"
	"slices"

	"github.com/forage/forage/crawler/control/internal/list"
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
	search   *search
	withGone bool
}

// Select checks a selection against the crawl.
func (v *View) Select(sel Selection) (*Selector, error) {
	var err error
	if sel.Filter, err = sel.Resolve(v.Choices()); err != nil {
		return nil, InputError{err}
	}
	if sel.Site != "" {
		if sel.Site, err = ParseSite(sel.Site); err != nil {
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
	heads = slices.DeleteFunc(heads, func(r store.Record) bool { return !pages.has(&r.Page) || !f.admits(&r.Page) })
	records, err := f.read(ctx, list.Map(heads, PageID))
	if err != nil {
		return nil, err
	}
	var matches []Match
	for i := range records {
		if r := &records[i]; r.Page.Seq != 0 && f.search.hasStems(r) {
			if verdict := f.Verdict(r); f.Keep(verdict) {
				matches = append(matches, Match{r, verdict})
			}
		}
	}
	if !slices.ContainsFunc(matches, func(m Match) bool { return f.search.needsText(m.Record) }) {
		return matches, nil
	}
	if err := f.addResponses(ctx, list.Map(matches, func(m Match) *store.Record { return m.Record })); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(matches, func(m Match) bool { return !f.search.hasSpellings(m.Record) }), nil
}

func (f *Selector) admits(p *store.Page) bool {
	return (f.withGone || !p.IsGone()) && (f.Duplicates || p.Repeat != store.ExactDuplicate) &&
		f.Admits(p.Language, p.ChangedAt) && (!f.Found || p.Depth > 0) && f.AdmitsURL(p.URL) &&
		(f.Site == "" || scope.Covers(f.Site, extract.Host(p.URL)))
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
			err = f.addResponses(ctx, list.Map(matches, func(m Match) *store.Record { return m.Record }))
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
	f.withGone = true
	const headsPerJob = 256
	return corpus.Map(ctx, spans(v.Counts.LastPage, headsPerJob), func(pages span) (rows []*corpus.ChangeRow, err error) {
		matches, err := f.sift(ctx, pages)
		for _, m := range matches {
			if row, changed := corpus.ChangeOf(&m.Page, sel.Since, duplicates); changed {
				rows = append(rows, &row)
			}
		}
		return rows, err
	}), nil
}
