package crawler

import (
	"cmp"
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

// LoadBudget gives the Budget that is in force for a crawl, in which 0 is no limit.
func LoadBudget(ctx context.Context, records store.Records) (Budget, error) {
	b, err := store.ReadNote[Budget](ctx, records, noteOptions)
	if b.DefaultBudget && b.MaxPages == 0 {
		b.MaxPages = DefaultMaxPages
	}
	b.MaxPages = max(b.MaxPages, 0)
	return b, err
}

// SetBudget saves another budget with a crawl, whether or not it runs. Each limit then counts as one that the user
// gave, so that no default comes or goes with the others.
func SetBudget(ctx context.Context, records store.Records, b Budget) error {
	b.DefaultBudget = false
	b.MaxPages = cmp.Or(b.MaxPages, NoLimit)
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
