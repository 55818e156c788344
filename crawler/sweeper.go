package crawler

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

const (
	sweepLinks = 1000 // in one step
	sweepPages = 100
	// A sweep rests this many times as long as it works, which bounds its share of a core at any size of crawl.
	restAfterSweeping = 12
	// A model is not swept before it is this old, since on a fast network the next would undo the work.
	modelSettles = time.Second
	// How long a run that is ending goes on sweeping. What is left is scored when it is read, or by the next run.
	lastSweep        = 2 * time.Second
	lastSweepHurried = 300 * time.Millisecond
)

// sweeper carries each new model to the stored links and pages, a step at a time. Re-scoring a link only when it comes
// to the head of the queue would never lift a buried one. Only the worker that leads sweeps.
type sweeper struct {
	background[sweepStep]
	store store.Store

	again      bool // the policy has changed, so all must be gone over once more
	position   sweepPosition
	modelSince time.Time
	rested     time.Time
}

// sweepPosition is where a sweep is. It goes on from there under a new policy, so that no part is ever starved.
type sweepPosition struct {
	link               store.ID
	page               uint64
	linkLaps, pageLaps int // ends still to be reached
}

type sweepStep struct {
	position sweepPosition
	took     time.Duration
}

// redo has all the links and pages gone over once more.
func (s *sweeper) redo() { s.again = true }

func (s *sweeper) modelChanged() {
	s.redo()
	s.modelSince = time.Now()
}

// step begins the next step, if it is due.
func (s *sweeper) step(ctx context.Context, p *policy.Policy) {
	began := time.Now()
	if s.busy() || began.Before(s.rested) || began.Sub(s.modelSince) < modelSettles || !s.plan() {
		return
	}
	from := s.position
	s.start(ctx, func(ctx context.Context) (sweepStep, error) {
		to, err := s.advance(ctx, from, p, began.Add(tick/restAfterSweeping))
		return sweepStep{to, time.Since(began)}, err
	})
}

func (s *sweeper) stepped(step sweepStep) {
	s.position = step.position
	s.rested = time.Now().Add(restAfterSweeping * step.took)
}

// plan reports whether there is sweeping left to do.
func (s *sweeper) plan() bool {
	at := &s.position
	if s.again { // a lap that is under way has missed its beginning, and needs a second
		s.again = false
		at.linkLaps = 1 + int(min(at.link, 1))
		at.pageLaps = 1 + int(min(at.page, 1))
	}
	return at.linkLaps+at.pageLaps > 0
}

// advance sweeps until a deadline, and for at least one step.
func (s *sweeper) advance(ctx context.Context, at sweepPosition, p *policy.Policy, deadline time.Time) (sweepPosition, error) {
	for {
		var linkErr, pageErr error
		if at.pageLaps > 0 {
			at.page, pageErr = learn.Relabel(ctx, s.store, p.Model, at.page, sweepPages)
			if at.page == 0 {
				at.pageLaps--
			}
		}
		if at.linkLaps > 0 {
			scan := store.LinkScan{States: []store.State{store.Queued}, After: at.link, Limit: sweepLinks}
			at.link, linkErr = s.store.Sweep(ctx, scan, p.Sweeper())
			if at.link == 0 {
				at.linkLaps--
			}
		}
		err := errors.Join(linkErr, pageErr)
		if err != nil || at.linkLaps+at.pageLaps == 0 || !time.Now().Before(deadline) {
			return at, err
		}
	}
}

// last leaves the stored labels and scores as the last model gives them, as far as a short wait allows.
func (s *sweeper) last(ctx context.Context, p *policy.Policy, totals store.Totals, hurried bool) error {
	if s.busy() {
		if err := s.take(<-s.done, s.stepped); err != nil {
			return err
		}
	}
	if !s.plan() {
		return nil
	}
	deadline := time.Now().Add(lastSweep)
	if hurried {
		deadline = time.Now().Add(lastSweepHurried)
	}
	var sweeps errgroup.Group
	if totals.Queued > 0 {
		sweeps.Go(func() error {
			_, err := s.advance(ctx, sweepPosition{linkLaps: 1}, p, deadline)
			return err
		})
	}
	var steps atomic.Uint64 // each core takes the next run of page numbers
	for range runtime.GOMAXPROCS(0) {
		sweeps.Go(func() (err error) {
			for next := uint64(1); next != 0 && err == nil && time.Now().Before(deadline); {
				next, err = learn.Relabel(ctx, s.store, p.Model, (steps.Add(1)-1)*sweepPages, sweepPages)
			}
			return err
		})
	}
	return sweeps.Wait()
}
