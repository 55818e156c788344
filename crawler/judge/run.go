package judge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/internal/chat"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

const (
	// The budget is spent in about this many rounds, with a training after each, and no round is under leastRound.
	rounds     = 20
	leastRound = 4

	// crawlShare of the budget is spent while the crawl runs, by the square root of its progress: early labels steer more
	// of it. The rest goes to the finished corpus, whose last pages are its hardest.
	crawlShare = 0.7

	modelPatience = 10 * time.Second // for the crawl to learn from one round, before the next is chosen all the same
	firstRest     = 5 * time.Second  // after a round that failed; it doubles with each one in a row
	mostRest      = 5 * time.Minute
	mostUnusable  = 2 // rounds in a row whose pages the server took, and that brought no label

	// After the crawl, the user waits for a judge that gives no label for so long.
	outagePatience = 90 * time.Second
	limitPatience  = 10 * time.Minute // where the server limits the rate, or has named a wait
)

// Crawl is what a judge needs to know of the run that it works beside. Each function may be nil.
type Crawl struct {
	Records  store.Records
	Progress func(store.Totals) float64 // how far the run has got, from 0 to 1
	Deadline time.Time                  // past which a judge in trouble is not waited for; zero for none
	OnNotice func(string)
	OnRound  func(read, budget int) // after the crawl has ended, when the judge is all that the user waits for
}

// Run is a judge at work on one crawl.
type Run struct {
	judge   *Judge
	crawl   Crawl
	service *control.Service

	wake, finish chan struct{}
	cancel       context.CancelFunc
	done         chan error

	ledger       ledger.Ledger
	lastRound    time.Time
	regraded     int // pages, when the missed checks were last looked at
	idleUntil    int // pages, after a round that found too little to ask
	restEnds     time.Time
	failure      *chat.Error // of the last round
	failingSince time.Time   // the first of the rounds in a row that brought no label
	answered     bool        // in this run
	failures     int         // rounds in a row
	unusable     int         // rounds in a row
	gaveUp       bool
	reported     map[string]bool
}

// Start sets the judge to work beside a crawl, until Finish or Stop.
func (j *Judge) Start(ctx context.Context, crawl Crawl) *Run {
	r := &Run{
		judge: j, crawl: crawl, service: control.New(crawl.Records), reported: map[string]bool{},
		wake: make(chan struct{}, 1), finish: make(chan struct{}), done: make(chan error, 1),
	}
	ctx, r.cancel = context.WithCancel(ctx)
	go func() {
		err := r.work(ctx)
		if ctx.Err() != nil {
			err = nil
		}
		r.done <- err
	}()
	return r
}

// Wake tells the judge that the crawl has moved on. It never waits.
func (r *Run) Wake() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Finish asks what is still worth asking about the stored pages, and has the model learn from all the answers. Its error is
// the store's: the judge's own troubles are in the ledger.
func (r *Run) Finish() error {
	defer r.cancel()
	close(r.finish)
	return <-r.done
}

// Stop ends the work at once, and keeps the answers that have come.
func (r *Run) Stop() error {
	r.cancel()
	return <-r.done
}

func (r *Run) work(ctx context.Context) error {
	err := r.edit(ctx, func(l *ledger.Ledger) {
		l.Finished = l.Finished && l.Model == r.judge.model
		l.Model = r.judge.model
		l.Budget = r.judge.budget
		l.Trouble = ""
	})
	if err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.finish:
			return r.afterCrawl(ctx)
		case <-r.wake:
		}
		// The crawl outlasts an outage of its store, and so must its judge.
		if err := r.besideCrawl(ctx); err != nil && ctx.Err() == nil {
			r.report("the judge cannot use the crawl's records: " + err.Error())
			r.restEnds = time.Now().Add(firstRest)
		}
	}
}

func (r *Run) roundSize() int { return max(r.judge.budget/rounds, leastRound) }

func (r *Run) willing() bool { return !r.gaveUp && r.ledger.Standing(r.judge.model) != ledger.Failed }

// besideCrawl asks a round if one is due.
func (r *Run) besideCrawl(ctx context.Context) error {
	if r.crawl.Progress == nil || time.Now().Before(r.restEnds) {
		return nil
	}
	counts, err := r.crawl.Records.Counts(ctx)
	if err == nil && counts.Pages > r.regraded+r.regraded/4 {
		r.regraded = counts.Pages
		err = r.regrade(ctx)
	}
	if err != nil || !r.willing() {
		return err
	}
	share := crawlShare * math.Sqrt(min(r.crawl.Progress(counts.Totals), 1))
	limit := min(int(share*float64(r.judge.budget)), counts.Pages/2)
	if limit-r.ledger.Spent() < r.roundSize() || counts.Pages < r.idleUntil {
		return nil
	}
	v, err := r.service.View(ctx)
	if err != nil || v.Classifier == nil || !v.Learned() && time.Since(r.lastRound) < modelPatience {
		return err
	}
	exchanges, err := r.round(ctx, v, r.roundSize(), limit)
	r.lastRound = time.Now()
	if len(exchanges) < r.roundSize() {
		r.idleUntil = counts.Pages + max(counts.Pages/10, leastRound)
	}
	r.heed(exchanges)
	return err
}

// afterCrawl asks rounds until the budget is spent, no page is worth asking about, or the judge stops answering.
func (r *Run) afterCrawl(ctx context.Context) error {
	if err := r.regrade(ctx); err != nil {
		return err
	}
	for r.willing() && r.ledger.Spent() < r.judge.budget {
		if r.crawl.OnRound != nil {
			r.crawl.OnRound(r.ledger.Spent(), r.judge.budget)
		}
		if !r.rest(ctx) {
			break
		}
		if _, err := r.service.RetrainBetweenQuestions(ctx); err != nil {
			return err
		}
		v, err := r.service.View(ctx)
		if err != nil {
			return err
		}
		exchanges, err := r.round(ctx, v, min(r.roundSize(), r.judge.budget-r.ledger.Spent()), r.judge.budget)
		if err != nil {
			return err
		}
		r.heed(exchanges)
		if len(exchanges) == 0 {
			break
		}
	}
	if err := r.edit(ctx, func(l *ledger.Ledger) { l.Finished = true }); err != nil {
		return err
	}
	if _, err := r.service.Retrain(ctx); err != nil {
		return err
	}
	return r.service.Recover(ctx, func() {})
}

// rest waits out a trouble that may pass, and reports false if that has taken or would take too long.
func (r *Run) rest(ctx context.Context) bool {
	if r.failure == nil || !r.failure.Cause.Passing() {
		return true
	}
	deadline := r.failingSince.Add(outagePatience)
	switch {
	case r.failure.Cause == chat.Down && !r.answered: // most likely it was never started
		return false
	case r.failure.Cause == chat.RateLimited, r.failure.RetryAfter > 0:
		deadline = r.failingSince.Add(limitPatience)
	}
	if limit := r.crawl.Deadline; !limit.IsZero() && limit.Before(deadline) {
		deadline = limit
	}
	if r.restEnds.After(deadline) && time.Now().Before(r.restEnds) {
		return false
	}
	wait := time.Until(r.restEnds)
	if wait > 0 {
		r.report(r.failure.Error() + "; waiting for it, which Ctrl-C ends")
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// heed takes note of how a round went.
func (r *Run) heed(exchanges []exchange) {
	labelled := slices.ContainsFunc(exchanges, func(e exchange) bool { return e.entry.Label != "" })
	r.answered = r.answered || labelled
	failed := failureOf(exchanges)
	r.failure = failed
	if labelled || failed == nil {
		r.failures = 0
		r.unusable = 0
	}
	if failed == nil {
		return
	}
	if r.failures == 0 {
		r.failingSince = time.Now()
	}
	if !failed.Cause.Passing() {
		r.unusable++
	}
	r.gaveUp = failed.Cause.Lasting() || r.unusable == mostUnusable
	rest := cmp.Or(failed.RetryAfter, min(firstRest<<min(r.failures, 10), mostRest))
	r.restEnds = time.Now().Add(max(rest, time.Second))
	r.failures++
}

// edit changes the ledger, makes the judge's labels agree with it, and reports any new trouble.
func (r *Run) edit(ctx context.Context, change func(*ledger.Ledger)) error {
	l, err := ledger.Edit(ctx, r.crawl.Records, change)
	if err != nil {
		return fmt.Errorf("recording the judge's answers: %w", err)
	}
	r.ledger = l
	r.report(l.Report().Trouble)
	return l.Publish(ctx, r.crawl.Records)
}

func (r *Run) report(trouble string) {
	if trouble != "" && !r.reported[trouble] && r.crawl.OnNotice != nil {
		r.crawl.OnNotice(trouble)
	}
	r.reported[trouble] = true
}
