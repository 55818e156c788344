// Package session starts, resumes and stops crawls, for the commands, the dashboard, agents and other programs alike.
//
// A Spec describes a crawl. Open lays a description over what the crawl has saved, checks all of it, and only then
// writes anything. No secret is ever saved, and a crawl that used one does not resume without it.
package session

import (
	"context"
	"errors"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// Describe says what is to be different. It gets the crawl's saved Spec, or the default one for a new crawl, with no
// Seeds: those that it sets are added. It may be called more than once, each time with a fresh Spec.
type Describe func(*Spec) error

// Session is an open crawl. Its Store is safe for concurrent use. Its methods are not, and one run goes at a time.
type Session struct {
	Store store.Store
	*Plan

	plan     *plan
	describe Describe
}

// Open creates the crawl at a location, or takes up the one that is there. A description that is unsound, or is of
// another crawl, gives an *InvalidError and changes nothing.
func Open(ctx context.Context, at control.Location, describe Describe) (*Session, error) {
	s := &Session{describe: describe}
	err := s.open(ctx, at)
	if err == nil {
		err = s.plan.save(ctx, s.Store)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.Plan = &s.plan.Plan
	return s, nil
}

func (s *Session) open(ctx context.Context, at control.Location) (err error) {
	s.Store, err = control.Own(ctx, at, false)
	if errors.Is(err, store.ErrNoCrawl) {
		if s.plan, err = newPlan(ctx, history{}, s.describe); err == nil {
			s.Store, err = control.Own(ctx, at, true)
		}
	}
	if err != nil {
		return err
	}
	// Even a crawl that was just created may have a history: another process may have got there first.
	h, err := loadHistory(ctx, s.Store)
	if err != nil || s.plan != nil && !h.Begun() {
		return err
	}
	if err := s.plan.close(); err != nil {
		return err
	}
	s.plan, err = newPlan(ctx, h, s.describe)
	if _, differs := errors.AsType[*MismatchError](err); differs && at.URL == "" && h.barren() {
		return s.startOver(ctx, at)
	}
	return err
}

// startOver replaces a crawl that has nothing to lose, so that a mistyped seed does not spoil its folder.
func (s *Session) startOver(ctx context.Context, at control.Location) (err error) {
	if s.plan, err = newPlan(ctx, history{}, s.describe); err != nil {
		return err
	}
	s.plan.note("it replaces an earlier crawl there, which had stored no page")
	barren := s.Store
	s.Store = nil
	if err := barren.Close(); err != nil {
		return err
	}
	if err := store.Erase(at.Dir); err != nil {
		return err
	}
	s.Store, err = control.Own(ctx, at, true)
	return err
}

// Run crawls until a budget is reached, nothing is left, or ctx is cancelled, which is a clean stop.
func (s *Session) Run(ctx context.Context) (crawler.Result, error) {
	err := s.follow(ctx)
	if err != nil && ctx.Err() == nil {
		return crawler.Result{}, err
	}
	o := s.Options
	o.Saved = true
	if s.plan.judge != nil {
		return s.runJudged(ctx, o)
	}
	return crawler.Run(ctx, s.Store, o)
}

// Running is a run in the background. Its methods are safe for concurrent use.
type Running struct {
	cancel context.CancelFunc
	done   chan struct{}
	result crawler.Result
	err    error
}

// Start is Run in the background.
func (s *Session) Start(ctx context.Context) *Running {
	ctx, cancel := context.WithCancel(ctx)
	r := &Running{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer cancel()
		r.result, r.err = s.Run(ctx)
	}()
	return r
}

// Wait gives the run's result, once it has one.
func (r *Running) Wait() (crawler.Result, error) {
	<-r.done
	return r.result, r.err
}

// Stop ends the run cleanly, and waits for it.
func (r *Running) Stop() (crawler.Result, error) {
	r.cancel()
	return r.Wait()
}

// Close releases the crawl. Any run must have ended.
func (s *Session) Close() error {
	err := s.plan.close()
	if s.Store != nil {
		err = errors.Join(err, s.Store.Close())
	}
	return err
}

// Fetch gets the seeds of a Spec and follows no link, under a crawl's rules: robots.txt, pacing and the address guard.
// The pages, and the reasons for those that failed, are in the crawl that it returns, which is in memory.
func Fetch(ctx context.Context, spec Spec) (store.Records, error) {
	spec.Scope.MaxDepth = new(0)
	spec.MaxPages = crawler.NoLimit
	spec.Goal = learn.Goal{All: true}
	spec.Search = ""
	spec.KeepNoIndex = true
	spec.Embedding = embedding.None
	spec.Judge.Model = ""
	p, err := newPlan(ctx, history{}, func(s *Spec) error {
		*s = spec
		return nil
	})
	if err != nil {
		return nil, err
	}
	pages := store.Memory()
	_, err = crawler.Run(ctx, pages, p.Options)
	if err = errors.Join(err, ctx.Err(), p.close()); err != nil {
		return nil, errors.Join(err, pages.Close())
	}
	return pages, nil
}
