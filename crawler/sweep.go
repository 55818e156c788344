package crawler

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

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
// to the head of the queue would never lift a buried one.
type sweeper struct {
	sweepAgain bool // the judge has changed, so all must be gone over once more
	position   sweepPosition
	stepping   chan sweepStep // not nil while a step is under way
	modelSince time.Time
	rested     time.Time
}

// sweepPosition is where a sweep is. It goes on from there under a new judge, so that no part is ever starved.
type sweepPosition struct {
	link               store.ID
	page               uint64
	linkLaps, pageLaps int // ends still to be reached
}

type sweepStep struct {
	position sweepPosition
	took     time.Duration
	err      error
}

// sweep begins the next step if it is due, on the worker that leads.
func (e *engine) sweep(ctx context.Context) error {
	s := &e.trainer.sweeper
	if len(s.stepping) > 0 {
		if err := s.stopSweeping(); err != nil {
			return err
		}
	}
	if s.stepping != nil || !e.leases.Leader || time.Now().Before(s.rested) || time.Since(s.modelSince) < modelSettles || !s.plan() {
		return nil
	}
	s.stepping = make(chan sweepStep, 1)
	go func(done chan<- sweepStep, position sweepPosition, judge *judge) {
		began := time.Now()
		position, err := position.advance(ctx, e.store, judge, began.Add(tick/restAfterSweeping))
		done <- sweepStep{position, time.Since(began), err}
	}(s.stepping, s.position, e.judge)
	return nil
}

// plan reports whether there is sweeping left to do.
func (s *sweeper) plan() bool {
	p := &s.position
	if s.sweepAgain { // a lap that is under way has missed its beginning
		s.sweepAgain, p.linkLaps, p.pageLaps = false, 1+int(min(p.link, 1)), 1+int(min(p.page, 1))
	}
	return p.linkLaps > 0 || p.pageLaps > 0
}

// stopSweeping waits for the step under way.
func (s *sweeper) stopSweeping() error {
	if s.stepping == nil {
		return nil
	}
	step := <-s.stepping
	s.stepping, s.position, s.rested = nil, step.position, time.Now().Add(restAfterSweeping*step.took)
	return step.err
}

// advance sweeps until a deadline, and for at least one step.
func (p sweepPosition) advance(ctx context.Context, crawl store.Store, judge *judge, deadline time.Time) (sweepPosition, error) {
	for more := true; more; more = p.linkLaps+p.pageLaps > 0 && time.Now().Before(deadline) {
		var linkErr, pageErr error
		if p.pageLaps > 0 {
			if p.page, pageErr = learn.Relabel(ctx, crawl, judge.model, p.page, sweepPages); p.page == 0 {
				p.pageLaps--
			}
		}
		if p.linkLaps > 0 {
			scan := store.LinkScan{States: []store.State{store.Queued}, After: p.link, Limit: sweepLinks}
			if p.link, linkErr = crawl.Sweep(ctx, scan, judge.judge); p.link == 0 {
				p.linkLaps--
			}
		}
		if err := errors.Join(linkErr, pageErr); err != nil {
			return p, err
		}
	}
	return p, nil
}

// sweepLast leaves the stored labels and scores as the last model gives them, as far as a short wait allows.
func (e *engine) sweepLast(ctx context.Context, stop ending) error {
	s := &e.trainer.sweeper
	if err := s.stopSweeping(); err != nil || !e.leases.Leader || !s.plan() {
		return err
	}
	allowed := lastSweep
	if stop.Stop == StopInterrupted {
		allowed = lastSweepHurried
	}
	deadline := time.Now().Add(allowed)
	var sweeps errgroup.Group
	sweeps.Go(func() error {
		_, err := sweepPosition{linkLaps: 1}.advance(ctx, e.store, e.judge, deadline)
		return err
	})
	var steps atomic.Uint64 // pages are numbered without gaps, so each core can take the next step
	for range runtime.GOMAXPROCS(0) {
		sweeps.Go(func() (err error) {
			for next := uint64(1); next != 0 && err == nil && time.Now().Before(deadline); {
				next, err = learn.Relabel(ctx, e.store, e.judge.model, (steps.Add(1)-1)*sweepPages, sweepPages)
			}
			return err
		})
	}
	return sweeps.Wait()
}
