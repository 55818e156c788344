package crawler

import (
	"context"
	"errors"
	"time"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

const (
	// Training waits for the seeds and examples, but not past this many pages.
	firstModelBy = 200
	// Past this many pages a model ages slowly, and a choosy crawl goes on fetching while the next is trained.
	overlapFrom = 1000
	// A crawl that has waited this long for a model goes on without it.
	modelPatience = 10 * time.Second
	// A crawl that does not wait for its models rests this many times as long as each took to train.
	restAfterTraining = 8
)

// trainer runs the learner beside the engine, one training at a time, on the worker that leads.
type trainer struct {
	learner *learn.Learner
	done    chan training
	cancel  context.CancelFunc
	busy    bool
	begunAt store.Totals

	tried    bool      // to train, or there is a model already
	pages    int       // stored when the newest model was begun
	labelled int       // Totals.Labelled at that time
	restEnds time.Time // no training for new pages before this
	waiting  time.Time // since when fetching has waited for a model; zero if it does not

	sweeper
}

type training struct {
	model *learn.Model
	err   error
	took  time.Duration
}

func (t *trainer) startFrom(model *learn.Model) {
	t.done = make(chan training, 1)
	t.tried, t.pages, t.labelled = model.Version() > 0, model.TrainedOn(), model.Labelled()
	t.sweepAgain = true
}

func (t *trainer) stop() {
	if t.busy {
		t.cancel()
		<-t.done
		t.busy = false
	}
	_ = t.stopSweeping() // the run has its outcome already
}

// train begins a training if one is due.
func (e *engine) train(ctx context.Context) {
	t := &e.trainer
	if t.busy || !e.leases.Leader || e.awaitsExamples() {
		return
	}
	due := e.totals.Pages >= t.pages+learn.Lead(t.pages) && (e.options.choosy() || time.Now().After(t.restEnds))
	if due || !t.tried || e.totals.Labelled != t.labelled {
		e.beginTraining(ctx)
	}
}

// awaitsExamples reports whether seeds or examples are about to arrive, which a model had better be trained on.
func (e *engine) awaitsExamples() bool {
	if e.totals.Pending == 0 || e.paused || e.totals.Pages >= e.trainer.pages+firstModelBy {
		return false
	}
	now := time.Now()
	for j := range e.underWay {
		if j.task.Link.Score >= scoreSeed && !j.task.Stalled(now) {
			return true
		}
	}
	return e.frontier.Best() >= scoreSeed || e.leases.unheld >= scoreSeed || e.frontier.Hungry() ||
		!e.trainer.tried && e.leases.Best >= 1
}

func (e *engine) beginTraining(ctx context.Context) {
	t := &e.trainer
	if t.learner == nil {
		t.learner = learn.NewLearner(e.store, e.options.Goal)
	}
	t.busy, t.begunAt = true, e.totals
	ctx, t.cancel = context.WithCancel(ctx)
	go func() {
		began := time.Now()
		model, err := t.learner.Train(ctx)
		t.done <- training{model: model, err: err, took: time.Since(began)}
	}()
}

// trained takes the outcome of a training.
func (e *engine) trained(result training) error {
	t := &e.trainer
	t.cancel()
	t.busy, t.tried, t.waiting = false, true, time.Time{}
	t.pages, t.labelled = t.begunAt.Pages, t.begunAt.Labelled
	t.restEnds = time.Now().Add(restAfterTraining * result.took)
	if result.err != nil && !errors.Is(result.err, store.ErrStaleModel) { // another's newer model arrives by heartbeat
		return result.err
	}
	if result.model != nil {
		e.adopt(result.model)
	}
	return nil
}

// adopt swaps a model in, and lets it re-order the links in memory at once. The sweep sees to the rest.
func (e *engine) adopt(model *learn.Model) {
	next := *e.judge
	next.model = model
	e.judge = &next
	e.totals.Model = max(e.totals.Model, model.Version())
	t := &e.trainer
	t.tried, t.waiting, t.sweepAgain, t.modelSince = true, time.Time{}, true, time.Now()
	t.pages, t.labelled = max(t.pages, model.TrainedOn()), max(t.labelled, model.Labelled())
	if e.options.steered() {
		e.frontier.Rescore(next.score)
	}
	if model.Classifier() != nil {
		e.announceUnseen()
	}
}

// aheadOfModel reports whether the crawl, with some pages under way, has gone as far as its model should take it.
func (e *engine) aheadOfModel(underWay int, now time.Time) bool {
	t := &e.trainer
	lead := learn.Lead(t.pages)
	if t.pages >= overlapFrom {
		lead *= 2
	}
	ahead := !t.tried && !e.options.Breadth || e.options.choosy() && e.totals.Pages+underWay*max(e.leases.Workers, 1) >= t.pages+lead
	switch {
	case !ahead || underWay > 0 || e.awaitsExamples():
		t.waiting = time.Time{}
	case t.waiting.IsZero():
		t.waiting = now
	case now.Sub(t.waiting) > modelPatience:
		return false
	}
	return ahead
}

// trainLast brings the model up to date with the run's last pages. An interrupted run only makes sure of having one.
func (e *engine) trainLast(ctx, interrupt context.Context) error {
	t := &e.trainer
	settled := false
	for {
		hurry := interrupt.Done()
		if e.judge.model.Version() == 0 {
			hurry = ctx.Done()
		}
		if !t.busy {
			fresh := t.tried && e.totals.Labelled == t.labelled && e.totals.Pages <= t.pages+t.pages/staleShare
			if fresh && (settled || e.judge.model.Settled(e.totals.Pages)) || !e.leases.Leader || isClosed(hurry) {
				return nil
			}
			if settled = true; t.learner != nil {
				t.learner.Settle()
			}
			e.beginTraining(ctx)
		}
		select {
		case result := <-t.done:
			if err := e.trained(result); err != nil {
				return err
			}
		case <-hurry:
			return nil
		}
	}
}

// staleShare: a run does not end on a model that has missed more than one page in this many.
const staleShare = 10

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
