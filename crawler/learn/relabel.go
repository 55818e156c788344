package learn

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/store"
)

// Relabel brings up to limit pages after a Seq up to date with m. It returns where to go on, or 0 at the end.
func Relabel(ctx context.Context, records store.Records, m *Model, after uint64, limit int) (next uint64, err error) {
	pages, err := records.ScanPages(ctx, after, limit, store.WithLink|store.WithFeatures)
	if err != nil || len(pages) == 0 {
		return 0, err
	}
	if len(pages) == limit {
		next = pages[len(pages)-1].Page.Seq
	}
	pages = slices.DeleteFunc(pages, func(r store.Record) bool { return r.Page.Verdict.Model >= m.Version() })
	if len(pages) == 0 {
		return next, nil
	}
	revisions := make([]store.Revision, len(pages))
	for i := range pages {
		r := &pages[i]
		if m.Stale(r) {
			if err := m.reread(ctx, records, r); err != nil {
				return 0, err
			}
			revisions[i].Features = &r.Features
		}
		revisions[i].ID = r.Page.ID
		revisions[i].Verdict, _ = m.Label(r)
	}
	return next, records.Revise(ctx, revisions)
}

// reread extracts a record's features again from its stored response.
func (m *Model) reread(ctx context.Context, records store.Records, r *store.Record) error {
	whole, err := records.Pages(ctx, []store.ID{r.Page.ID}, store.WithResponse)
	if err != nil {
		return err
	}
	if response := whole[0].Response; response.Status != 0 {
		m.extractAgain(&r.Features, response.Doc(r.Page.URL))
	}
	return nil
}

// mostReread is how many bytes of stored responses are read again at once.
const mostReread = 64 << 20

// rereadEach works on some pages on every core, or on fewer if their responses are large.
func rereadEach(ctx context.Context, pages []*sample.Page, work func(i int, p *sample.Page) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	room := semaphore.NewWeighted(mostReread)
	for i, p := range pages {
		group.Go(func() error {
			size := int64(min(p.Size, mostReread))
			if err := room.Acquire(ctx, size); err != nil {
				return err
			}
			defer room.Release(size)
			return work(i, p)
		})
	}
	return group.Wait()
}
