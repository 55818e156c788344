package crawler

import (
	"context"

	"github.com/forage/forage/store"
)

// Budget is the limits in a crawl's Options that hold over all its runs and processes. A running crawl follows the
// saved one, within a second.
type Budget struct {
	MaxPages      int
	MaxRelevant   int
	MinLinkScore  float64
	StopBelow     float64
	DefaultBudget bool
}

// LoadBudget gives a crawl's saved Budget.
func LoadBudget(ctx context.Context, records store.Records) (Budget, error) {
	return store.ReadNote[Budget](ctx, records, noteOptions)
}

// Save replaces the budget among a crawl's saved options.
func (b Budget) Save(ctx context.Context, records store.Records) error {
	_, err := store.EditNote(ctx, records, noteOptions, func(o *Options) { o.SetBudget(b) })
	return err
}

// SetBudget sets the options that make up a Budget.
func (o *Options) SetBudget(b Budget) {
	o.MaxPages, o.MaxRelevant = b.MaxPages, b.MaxRelevant
	o.MinLinkScore, o.StopBelow = b.MinLinkScore, b.StopBelow
	o.DefaultBudget = b.DefaultBudget
}

// choosy reports whether a poor fetch costs the user something. Then harvest comes first, and workers may idle.
func (s *scheduler) choosy() bool {
	return !s.options.Breadth && (s.budget.MaxPages > 0 || s.budget.MaxRelevant > 0 || s.budget.StopBelow > 0)
}
