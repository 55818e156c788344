package learn

import (
	"context"

	"github.com/forage/forage/store"
)

// Relabel brings up to limit pages after a Seq up to date with m. It returns where to go on, or 0 at the end.
func Relabel(ctx context.Context, records store.Records, m *Model, after uint64, limit int) (next uint64, err error) {
	heads, err := records.ScanPages(ctx, after, limit, 0)
	if err != nil || len(heads) == 0 {
		return 0, err
	}
	if len(heads) == limit {
		next = heads[len(heads)-1].Page.Seq
	}
	var ids []store.ID
	for i := range heads {
		if heads[i].Page.Verdict.Model < m.Version() {
			ids = append(ids, heads[i].Page.ID)
		}
	}
	if len(ids) == 0 {
		return next, nil
	}
	pages, err := records.Pages(ctx, ids, store.WithLink|store.WithFeatures)
	if err != nil {
		return 0, err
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
