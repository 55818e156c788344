package session

import (
	"cmp"
	"context"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// SetBudget saves another budget with a crawl that a session has opened, whether or not it runs. Each limit then counts as one that the user
// gave, so that no default comes or goes with the others.
func SetBudget(ctx context.Context, records store.Records, budget crawler.Budget) error {
	budget.DefaultBudget = false
	_, err := store.EditNote(ctx, records, noteSession, func(r *record) { r.setBudget(budget) })
	if err != nil {
		return err
	}
	return budget.Save(ctx, records)
}

func (s *Spec) setBudget(budget crawler.Budget) {
	s.SetBudget(budget)
	s.MaxPages = cmp.Or(budget.MaxPages, NoLimit)
}

// followBudget takes up what SetBudget has saved since the session was opened.
func (s *Session) followBudget(ctx context.Context) error {
	budget, err := crawler.LoadBudget(ctx, s.Store)
	if err == nil {
		s.Options.SetBudget(budget)
	}
	return err
}
