package inspect

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Selection chooses pages. The zero value chooses all but exact duplicates and pages that are gone.
type Selection struct {
	tabular.Filter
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

// Corpus is the page, parsed, with the links to it that its record knows. The match must have its response.
func (m Match) Corpus() *corpus.Page {
	page := corpus.StoredPage(&m.Page, m.Response)
	page.Doc = m.Response.Doc(m.Page.URL)
	page.InLinks = m.Link.Sources()
	return &page
}

// Selector applies a selection. It is safe for concurrent use.
type Selector struct {
	*View
	Selection
	Skip func(seq uint64) bool // leaves out more pages; may be nil

	search     *search
	forChanges bool // it also chooses the pages that are gone, and those that the filter on verdicts leaves out
}

// Select checks a selection against the crawl.
func (v *View) Select(sel Selection) (*Selector, error) {
	var err error
	if sel.Filter, err = sel.Resolve(v.Choices()); err != nil {
		return nil, control.InputError{Err: err}
	}
	if sel.Site != "" {
		if sel.Site, err = control.ParseSite(sel.Site); err != nil {
			return nil, err
		}
	}
	search, err := newSearch(sel.Words, v.Model.Analyzer())
	return &Selector{View: v, Selection: sel, search: search}, err
}

// Chooses applies the selection to a page that has its features and its response at hand.
func (f *Selector) Chooses(m Match) bool {
	return f.MayChoose(&m.Page) && f.Keep(m.Verdict) && f.search.hasStems(m.Record) && f.search.hasSpellings(m.Record)
}

// sift gives those of some pages, which MayChoose has passed, that are chosen. It tries the cheap conditions first.
func (f *Selector) sift(ctx context.Context, pages corpus.Batch) ([]Match, error) {
	records, err := f.Read(ctx, pages.IDs())
	if err != nil {
		return nil, err
	}
	var matches []Match
	var doubtful []*store.Record // only their text can tell
	for i := range records {
		r := &records[i]
		if r.Page.Seq == 0 || !f.search.hasStems(r) {
			continue
		}
		verdict := f.Verdict(r)
		r.Page.Relabel(verdict.Verdict, f.taughtAt(&r.Page)) // The store learns of a new label only when the crawl next runs.
		if r.Page.ChangedAt.Before(f.Since) || !f.forChanges && !f.Keep(verdict) {
			continue
		}
		matches = append(matches, Match{r, verdict})
		if f.search.needsText(r) {
			doubtful = append(doubtful, r)
		}
	}
	err = corpus.ReadTexts(ctx, f.Records, doubtful)
	return slices.DeleteFunc(matches, func(m Match) bool { return !f.search.hasSpellings(m.Record) }), err
}

// siftRun is sift for the pages with so many numbers after one.
func (f *Selector) siftRun(ctx context.Context, after, count int) ([]Match, error) {
	heads, err := f.Records.ScanPages(ctx, uint64(after), count, 0)
	if err != nil {
		return nil, err
	}
	var pages corpus.Batch
	for i := range heads {
		if p := &heads[i].Page; p.Seq <= uint64(after+count) && f.MayChoose(p) { // Where numbers are unused, a scan runs past the end.
			pages = append(pages, *p)
		}
	}
	return f.sift(ctx, pages)
}

// Choose gives the page with a number, ready for its text to be read, or nil if the selection leaves it out.
func (f *Selector) Choose(ctx context.Context, seq uint64) (*Match, error) {
	matches, err := f.siftRun(ctx, int(seq)-1, 1)
	if err != nil || len(matches) == 0 {
		return nil, err
	}
	m := &matches[0]
	err = corpus.ReadTexts(ctx, f.Records, []*store.Record{m.Record})
	if err != nil || m.Page.Seq == 0 {
		return nil, err
	}
	return m, nil
}

// MayChoose applies the conditions that need only a page's small record.
func (f *Selector) MayChoose(p *store.Page) bool {
	return (f.forChanges || !p.IsGone()) && (f.Duplicates || p.Repeat != store.ExactDuplicate) &&
		f.Admits(p.Language, f.taughtAt(p)) && (!f.Found || p.Depth > 0) && f.AdmitsURL(p.URL) &&
		(f.Skip == nil || !f.Skip(p.Seq)) && (f.Site == "" || scope.Covers(f.Site, extract.Host(p.URL)))
}

// taughtAt is the latest time at which a page's label may have changed.
func (v *View) taughtAt(p *store.Page) time.Time {
	times := []time.Time{p.ChangedAt, v.Labels.Of(p.ID).At}
	if history := v.Model.History(); len(history) > 0 && p.Verdict.Model < v.Model.Version() {
		times = append(times, history[len(history)-1].At)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
