package crawler

import (
	"context"
	"errors"
	"slices"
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
	restAfterTraining = 20
	// A run does not end on a model that has missed more than one page in this many.
	staleShare = 10
	// A crawl may be running dry when it has under one queued link for this many pages, and is on its last stretch at the
	// second number. That is over staleShare, since the last pages bring a few more links.
	dryShare  = 3
	lastShare = 14
)

// trainer decides when a model is due, and runs the learner for it. Only the worker that leads trains.
type trainer struct {
	background[training]
	options *Options
	records store.Records
	learner *learn.Learner
	targets []string // the learner's

	tried    bool      // to train, or there is a model already
	pages    int       // stored when the newest model was begun
	labelled int       // Totals.Labelled at that time
	idle     time.Time // since when it has rested
	rest     time.Duration
	early    bool      // it has begun a model in the hope that the run can end on it
	waiting  time.Time // since when fetching has waited for a model; zero if it does not
}

type training struct {
	model   *learn.Model // nil if there was nothing to learn from
	begunAt store.Totals
	took    time.Duration
}

// open comes once the goal is decided.
func (t *trainer) open(crawl store.Store) {
	t.records = crawl
	t.learner = learn.NewLearner(crawl, t.options.Goal)
	t.targets = t.options.Goal.Targets
}

// train steers toward the saved targets, which the user may change during a run.
func (t *trainer) train(ctx context.Context, hurry learn.Hurry) (*learn.Model, error) {
	saved, err := learn.LoadGoal(ctx, t.records)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(saved.Targets, t.targets) {
		goal := t.options.Goal
		goal.Targets = saved.Targets
		t.learner = learn.NewLearner(t.records, goal)
		t.targets = saved.Targets
	}
	t.learner.SetHurry(hurry)
	return t.learner.Train(ctx)
}

func (t *trainer) due(totals store.Totals, choosy bool) bool {
	if t.busy() || t.options.Goal.All {
		return false
	}
	grown := totals.Pages >= t.pages+learn.Lead(t.pages)
	rest := t.rest
	if runningDry(totals, dryShare) { // The last model may be due soon, and would undo this one.
		rest *= 2
	}
	rested := choosy || time.Since(t.idle) > rest
	return grown && (rested || t.lastIsDue(totals)) || !t.tried || totals.Labelled > t.labelled
}

// hurry says how much time there is for the sentence encoder.
func (s *scheduler) hurry() learn.Hurry {
	switch {
	case s.options.Delay > 0:
		return learn.Unhurried
	case s.choosy():
		return learn.Budgeted
	default:
		return learn.Hurried
	}
}

func runningDry(totals store.Totals, share int) bool {
	return totals.Pages >= overlapFrom && totals.Queued <= totals.Pages/share
}

// lastIsDue reports whether a model that is begun now will still be fresh when the queue is empty. It is then trained
// beside the last fetches, and not after them. A queue may stay short for ever, so this is tried once.
func (t *trainer) lastIsDue(totals store.Totals) bool {
	return !t.early && runningDry(totals, lastShare)
}

// fresh reports whether the newest model has seen every label, and nearly every page.
func (t *trainer) fresh(totals store.Totals) bool {
	return t.options.Goal.All || t.tried && totals.Labelled <= t.labelled && totals.Pages <= t.pages+t.pages/staleShare
}

// settled reports whether a model is fit to end a run on.
func (t *trainer) settled(model *learn.Model, totals store.Totals) bool {
	return t.options.Goal.All || model.Settled(totals.Pages)
}

func (t *trainer) begin(ctx context.Context, totals store.Totals, hurry learn.Hurry) {
	t.early = t.early || t.lastIsDue(totals)
	t.start(ctx, func(ctx context.Context) (training, error) {
		began := time.Now()
		model, err := t.train(ctx, hurry)
		if errors.Is(err, store.ErrStaleModel) { // another worker's newer model arrives by the watcher
			err = nil
		}
		return training{model, totals, time.Since(began)}, err
	})
}

func (t *trainer) ended(result training) {
	t.tried = true
	t.waiting = time.Time{}
	t.pages = result.begunAt.Pages
	t.labelled = result.begunAt.Labelled
	t.idle, t.rest = time.Now(), restAfterTraining*result.took
}

// adopt notes the crawl's newest model, whoever trained it.
func (t *trainer) adopt(model *learn.Model) {
	t.waiting = time.Time{}
	t.pages = max(t.pages, model.TrainedOn())
	t.labelled = max(t.labelled, model.Labelled())
	t.tried = t.tried || model.Version() > 0 && !model.Outdated()
}

// holdsBack reports whether a crawl with so many pages, stored or under way, has gone as far as its model should take
// it. While pages are arriving, the time does not count against the patience for a model.
func (t *trainer) holdsBack(pages int, arriving, choosy bool, now time.Time) bool {
	lead := learn.Lead(t.pages)
	if t.pages >= overlapFrom {
		lead *= 2
	}
	ahead := !t.tried && !t.options.Breadth || choosy && pages >= t.pages+lead
	switch {
	case !ahead || arriving:
		t.waiting = time.Time{}
	case t.waiting.IsZero():
		t.waiting = now
	case now.Sub(t.waiting) > modelPatience:
		return false
	}
	return ahead
}
