package control

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Selection chooses pages. The zero value chooses all but exact duplicates.
type Selection struct {
	corpus.Filter
	MaxScore   *float64 // bounds the same probability as MinScore
	Site       string   // a site or a host
	Words      string   // each must be in the title or the text, in some form
	Duplicates bool
}

// match is a page that a selection chose, ready for the model.
type match struct {
	*store.Record
	verdict corpus.Verdict
}

// sieve applies a selection. It is safe for concurrent use.
type sieve struct {
	*snapshot
	Selection
	search *search
}

func (v *snapshot) sieve(sel Selection) (*sieve, error) {
	var err error
	if sel.Filter, err = sel.Resolve(v.choices()); err != nil {
		return nil, InputError{err}
	}
	if sel.Site != "" {
		if sel.Site, err = parseSite(sel.Site); err != nil {
			return nil, err
		}
	}
	search, err := newSearch(sel.Words, v.model.Analyzer())
	return &sieve{v, sel, search}, err
}

// sift gives the chosen pages of a span, in order. It tries the cheap conditions first.
func (f *sieve) sift(ctx context.Context, pages span) ([]match, error) {
	heads, err := f.records.ScanPages(ctx, pages.after, pages.count, 0)
	if err != nil {
		return nil, err
	}
	heads = slices.DeleteFunc(heads, func(r store.Record) bool { return !f.admits(&r.Page) })
	records, err := f.read(ctx, mapped(heads, pageID))
	if err != nil {
		return nil, err
	}
	var matches []match
	for i := range records {
		if r := &records[i]; f.search.hasStems(r) {
			if verdict := f.verdict(r); f.Keep(verdict, r.Page.ChangedAt) && f.underMax(verdict) {
				matches = append(matches, match{r, verdict})
			}
		}
	}
	if !slices.ContainsFunc(matches, func(m match) bool { return f.search.needsText(m.Record) }) {
		return matches, nil
	}
	if err := f.addResponses(ctx, mapped(matches, func(m match) *store.Record { return m.Record })); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(matches, func(m match) bool { return !f.search.hasSpellings(m.Record) }), nil
}

func (f *sieve) admits(p *store.Page) bool {
	return (f.Duplicates || p.Repeat != store.ExactDuplicate) && !p.ChangedAt.Before(f.Since) &&
		(f.Site == "" || f.Site == extract.Host(p.URL) || f.Site == siteOf(p.URL))
}

func (f *sieve) underMax(v corpus.Verdict) bool {
	if f.MaxScore == nil {
		return true
	}
	if len(f.Labels) == 0 && v.Relevance != nil {
		return *v.Relevance <= *f.MaxScore
	}
	return v.Score <= *f.MaxScore
}

// Listing is part of a selection, newest first.
type Listing struct {
	Pages  []Page `json:"pages"`
	Before int    `json:"before"` // where to go on, or 0 at the end
}

// Browse lists up to limit chosen pages that were stored before the one numbered before, or from the newest if that is
// 0. It searches for a moment only, so a listing may be short, or empty, and still not be the last.
func (s *Service) Browse(ctx context.Context, sel Selection, before, limit int) (Listing, error) {
	const moment, step = 100 * time.Millisecond, 16
	v, err := s.now(ctx)
	if err != nil {
		return Listing{}, err
	}
	f, err := v.sieve(sel)
	if err != nil {
		return Listing{}, err
	}
	if before == 0 || before > v.counts.Pages {
		before = v.counts.Pages + 1
	}
	backward := func(yield func(span, error) bool) {
		for last := before - 1; last > 0; last -= step {
			if !yield(span{uint64(max(last-step, 0)), min(last, step)}, nil) {
				return
			}
		}
	}
	listing, began := Listing{Pages: []Page{}, Before: before}, time.Now()
	for matches, err := range corpus.Map(ctx, backward, func(pages span) ([]match, error) { return f.sift(ctx, pages) }) {
		if err != nil {
			return Listing{}, err
		}
		listing.Before -= step
		for _, m := range slices.Backward(matches) {
			if listing.Pages = append(listing.Pages, v.page(&m.Page, m.verdict)); len(listing.Pages) == limit {
				listing.Before = int(m.Page.Seq)
				break
			}
		}
		if len(listing.Pages) == limit || time.Since(began) > moment {
			break
		}
	}
	if listing.Before <= 1 {
		listing.Before = 0
	}
	return listing, nil
}

// span is a run of pages, in the order they were stored.
type span struct {
	after uint64
	count int
}

// spans cuts the first pages of a crawl into runs of a size. Pages are numbered with no gaps, so runs can be read in
// parallel.
func spans(pages, size int) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		for after := 0; after < pages; after += size {
			if !yield(span{uint64(after), min(size, pages-after)}, nil) {
				return
			}
		}
	}
}

// sampleRuns is how many stretches of the crawl a sample draws from.
const sampleRuns = 100

// sample gives all pages, without their parts, if there are no more than most. Otherwise it gives a run of pages from
// each stretch of the crawl; shift moves the runs inside their stretches.
func (v *snapshot) sample(ctx context.Context, most, shift int) ([]store.Record, error) {
	pages := v.counts.Pages
	if pages <= max(most, sampleRuns) {
		return v.records.ScanPages(ctx, 0, pages, 0)
	}
	size := max(most/sampleRuns, 1)
	sample := make([]store.Record, 0, size*sampleRuns)
	for i := range sampleRuns {
		start, end := i*pages/sampleRuns, (i+1)*pages/sampleRuns
		run, err := v.records.ScanPages(ctx, uint64(start+shift*size%(end-start-size+1)), size, 0)
		if err != nil {
			return nil, err
		}
		sample = append(sample, run...)
	}
	return sample, nil
}

// each reads pages for the model and applies work to them, on every core. The results are in the order of the ids.
func each[T any](ctx context.Context, v *snapshot, ids []store.ID, work func(*store.Record) T) ([]T, error) {
	results := make([]T, 0, len(ids))
	for part, err := range corpus.Map(ctx, chunks(ids, 16), func(batch []store.ID) (part []T, err error) {
		records, err := v.read(ctx, batch)
		for i := range records {
			if err == nil && records[i].Page.Seq != 0 {
				part = append(part, work(&records[i]))
			}
		}
		return part, err
	}) {
		if err != nil {
			return nil, err
		}
		results = append(results, part...)
	}
	return results, nil
}

func pageID(r store.Record) store.ID { return r.Page.ID }

// chunks is slices.Chunk as corpus.Map takes it.
func chunks[T any](items []T, size int) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		for chunk := range slices.Chunk(items, size) {
			if !yield(chunk, nil) {
				return
			}
		}
	}
}
