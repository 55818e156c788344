package control

import (
	"context"

	"github.com/forage/forage/store"
)

// MayChoose applies the conditions that need only a page's small record.
func (f *Selector) MayChoose(p *store.Page) bool { return f.admits(p) }

// Choose gives the page with a number, and its response, or nil if the selection leaves it out.
func (f *Selector) Choose(ctx context.Context, seq uint64) (*Match, error) {
	matches, err := f.sift(ctx, span{seq - 1, 1})
	if err != nil || len(matches) == 0 {
		return nil, err
	}
	m := &matches[0]
	if err := f.addResponses(ctx, []*store.Record{m.Record}); err != nil || m.Page.Seq == 0 {
		return nil, err
	}
	return m, nil
}
