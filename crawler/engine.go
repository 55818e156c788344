package crawler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/frontier"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

const (
	tick        = 100 * time.Millisecond // between heartbeats and progress reports
	windowLinks = 20_000
	// At a stop, requests under way are given fetchGrace. After an interrupt, the store is given storeGrace for the rest.
	fetchGrace = 500 * time.Millisecond
	storeGrace = 4 * time.Second
)

// engine is the state of one run. Only the goroutine in run touches it.
type engine struct {
	options Options
	store   store.Store
	client  *fetch.Client
	name    string
	began   time.Time

	frontier *frontier.Frontier
	judge    *judge
	maze     *scope.Maze
	robots   *robotsCache
	network  network
	trainer  trainer
	meter    meter
	leases   leases

	totals       store.Totals
	fullSites    map[string]bool // have used up their budget
	sitemapsRead map[string]int  // by host
	paused       bool
	stuck        time.Time // since when only failing hosts have had links; zero if others do

	workers  *workers
	underWay map[*job]bool
	ended    []*job // wait for the next commit
	unseen   []*job // stored before there was a model, and wait for one to label them for OnPage
}

func newEngine(crawl store.Store, client *fetch.Client, options Options) *engine {
	machine, _ := os.Hostname() // only for people to read
	return &engine{
		options:      options,
		store:        crawl,
		client:       client,
		name:         fmt.Sprintf("%s/%d/%.4s", machine, os.Getpid(), rand.Text()),
		began:        time.Now(),
		frontier:     frontier.New(frontier.Options{Delay: max(options.Delay, 0), PerHost: options.PerHost, Window: windowLinks}),
		maze:         scope.NewMaze(),
		robots:       newRobotsCache(),
		fullSites:    map[string]bool{},
		sitemapsRead: map[string]int{},
		underWay:     map[*job]bool{},
	}
}

func (e *engine) run(interrupt context.Context) (Result, error) {
	ctx, cancel := outlive(interrupt, storeGrace)
	defer cancel()
	e.workers = newWorkers(ctx, e)

	var stop ending
	err := e.start(ctx)
	// The last model may want fewer of the pages than were counted toward a budget of wanted ones.
	for err == nil && (stop.reason == "" || stop.Stop == StopMaxRelevant && e.pagesLeft() > 0) {
		if stop, err = e.crawl(ctx, interrupt); err == nil {
			err = e.finish(ctx, interrupt, stop)
		}
	}
	e.trainer.stop()
	e.workers.close()
	if errors.Is(err, store.ErrDiskFull) {
		stop, err = ending{StopDiskFull, err.Error()}, nil
	}
	if leaveErr := e.leave(ctx, stop); err == nil && stop.Stop != StopDiskFull {
		err = leaveErr
	}
	return Result{Stop: stop.Stop, Reason: stop.reason, Totals: e.totals, Fetched: e.meter.pages, Shells: e.meter.shells}, err
}

// outlive returns a context that ends a while after its parent does.
func outlive(parent context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	forget := context.AfterFunc(parent, func() { time.AfterFunc(by, cancel) })
	return ctx, func() { forget(); cancel() }
}

// crawl is the engine's loop: commit what has ended, hear from the store, start what may start, and wait.
func (e *engine) crawl(ctx, interrupt context.Context) (ending, error) {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for interrupt.Err() == nil {
		if e.mayRunAhead() {
			if err := e.dispatch(ctx); err != nil {
				return ending{}, err
			}
		}
		if err := e.commit(ctx); err != nil {
			return ending{}, err
		}
		if err := e.keepUp(ctx); err != nil {
			return ending{}, err
		}
		if stop := e.budgetSpent(); stop.reason != "" {
			return stop, nil
		}
		e.train(ctx)
		if err := e.dispatch(ctx); err != nil {
			return ending{}, err
		}
		if len(e.ended) > 0 {
			continue
		}
		if stop := e.nothingLeft(); stop.reason != "" {
			return stop, nil
		}

		timer.Reset(e.untilNextStep())
		select {
		case j := <-e.workers.done:
			e.collect(j)
		case result := <-e.trainer.done:
			if err := e.trained(result); err != nil {
				return ending{}, err
			}
		case <-timer.C:
		case <-interrupt.Done():
		}
	}
	return ending{StopInterrupted, "it was interrupted"}, nil
}

// collect ends a job, and every other that is ready to share its commit.
func (e *engine) collect(first *job) {
	e.end(first)
	for range len(e.workers.done) {
		e.end(<-e.workers.done)
	}
}

func (e *engine) untilNextStep() time.Duration {
	next := e.nextHeartbeat()
	if ready, ok := e.frontier.NextReady(); ok && ready.Before(next) {
		next = ready
	}
	return time.Until(next)
}

// finish commits what was under way, and leaves the model and the labels as fresh as a short wait allows.
func (e *engine) finish(ctx, interrupt context.Context, stop ending) error {
	impatience := time.AfterFunc(fetchGrace, e.workers.cancel)
	for len(e.underWay) > 0 {
		e.collect(<-e.workers.done)
	}
	impatience.Stop()
	if err := e.commit(ctx); err != nil {
		return err
	}
	if err := e.trainLast(ctx, interrupt); err != nil {
		return err
	}
	e.announceUnseen()
	if err := e.sweepLast(ctx, stop); err != nil {
		return err
	}
	return e.heartbeat(ctx, time.Now())
}

func (e *engine) notice(format string, args ...any) {
	if e.options.OnNotice != nil {
		e.options.OnNotice(fmt.Sprintf(format, args...))
	}
}
