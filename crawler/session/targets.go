package session

import (
	"context"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// SetTargets changes the labels that a crawl steers toward, for this run and the later ones. The stored pages and links
// follow with the next model.
func SetTargets(ctx context.Context, records store.Records, targets []string) error {
	goal, err := learn.LoadGoal(ctx, records)
	if err != nil {
		return err
	}
	goal.Targets = targets
	return learn.SaveGoal(ctx, records, goal)
}

// follow takes up what SetTargets and crawler.SetBudget have saved since the session was opened.
func (s *Session) follow(ctx context.Context) error {
	goal, err := learn.LoadGoal(ctx, s.Store)
	if err != nil {
		return err
	}
	s.Options.Goal.Targets = goal.Targets
	budget, err := crawler.LoadBudget(ctx, s.Store)
	if err == nil {
		s.Options.SetBudget(budget)
	}
	return err
}
