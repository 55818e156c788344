package crawler

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/cache"
	"github.com/forage/forage/crawler/internal/catalogue"
	"github.com/forage/forage/crawler/internal/failure"
	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/outage"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

const (
	tick        = 100 * time.Millisecond // between heartbeats and progress reports
	windowLinks = 20_000
	// The sitemaps of this many origins are known to be queued. To queue those of another again changes nothing.
	mappedOrigins = 1 << 16
	// At a stop, requests under way are given fetchGrace. After an interrupt, the store is given storeGrace for the rest.
	fetchGrace = 500 * time.Millisecond
	storeGrace = 4 * time.Second
)

// scheduler decides what is fetched next and when the crawl ends. One goroutine runs it, and never waits for the
// network, the store or a model: it starts the stages, and hears from them in await. No stage calls it.
type scheduler struct {
	options  *Options
	reporter *reporter

	workers   *workers
	committer *committer
	leaser    *leaser
	watcher   *watcher
	trainer   *trainer
	sweeper   *sweeper
	searcher  *searcher

	frontier *frontier.Frontier
	maze     *scope.Maze
	policy   *policy.Policy
	budget   Budget
	network  failure.Network
	totals   store.Totals
	meter    meter

	before   store.Totals // when the run began
	revisits Revisits
	outages  *outage.Watch

	open       map[*flight]bool // from their request until their commit
	fullSites  map[string]bool  // have used up their budget
	catalogues *catalogue.Accounts
	stuck      time.Time // since when only failing hosts have had links; zero if others do
	starved    bool      // only a search can bring more links

	mapped *simplelru.LRU[string, struct{}] // the feeds, and the origins whose sitemaps, have been queued
}

func run(interrupt context.Context, crawl store.Store, client *fetch.Client, options *Options) (Result, error) {
	ctx, cancel := outlive(interrupt, storeGrace)
	defer cancel()
	began := time.Now()
	limits := frontier.Options{
		Delay: max(options.Delay, 0), PerHost: options.PerHost, Window: windowLinks,
		ByAddress: options.Fetch.Transport == nil, Pacer: &options.Shared.pacer,
	}
	s := &scheduler{
		options:    options,
		reporter:   &reporter{options: options},
		meter:      meter{began: began},
		leaser:     newLeaser(crawl),
		watcher:    &watcher{store: crawl, client: client, options: options},
		trainer:    &trainer{options: options},
		sweeper:    &sweeper{store: crawl, again: true},
		frontier:   frontier.New(limits),
		maze:       scope.NewMaze(),
		outages:    outage.New(options.Accept),
		open:       map[*flight]bool{},
		fullSites:  map[string]bool{},
		catalogues: catalogue.New(),
		mapped:     cache.LRU[string, struct{}](mappedOrigins),
	}
	s.workers = startWorkers(ctx, client, crawl, options)
	s.committer = &committer{store: crawl, worker: s.leaser.name, options: options, reporter: s.reporter}
	s.searcher = &searcher{store: crawl, options: options, reporter: s.reporter}

	var stop ending
	err := s.start(ctx, crawl, client)
	// The last model may want fewer of the pages than were counted toward a budget of wanted ones.
	for err == nil && (stop.goesOn() || stop.Stop == StopMaxRelevant && s.pagesLeft() > 0) {
		stop, err = s.crawl(ctx, interrupt)
		if err == nil {
			err = s.finish(ctx, interrupt, stop)
		}
	}
	if err == nil && s.totals.Pending > 0 && s.totals.Pages > 0 && stop.Stop != StopInterrupted {
		err = s.reporter.waitingSeeds(ctx, crawl)
	}
	result, err := s.close(ctx, stop, err)
	result.Began = began
	result.Revisits = s.revisits
	return result, err
}

// outlive returns a context that ends a while after its parent does.
func outlive(parent context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	forget := context.AfterFunc(parent, func() { time.AfterFunc(by, cancel) })
	return ctx, func() { forget(); cancel() }
}

// crawl is the main loop: give each stage what is due, and wait for any of them.
func (s *scheduler) crawl(ctx, interrupt context.Context) (ending, error) {
	for {
		stop := s.whyStop(interrupt)
		if !stop.goesOn() {
			return stop, nil
		}
		s.dispatch()
		s.commit(ctx, true)
		s.watcher.watch(ctx, s.totals, s.policy, s.trainer.busy(), s.committer.lags)
		if s.leaser.Leader {
			s.train(ctx)
			s.sweeper.step(ctx, s.policy)
			s.search(ctx)
		}
		if err := s.await(ctx, interrupt.Done(), s.frontier.NextReady()); err != nil {
			return ending{}, err
		}
	}
}

// await keeps the leases alive, and waits until a stage has something to say, hurry is closed, or it is time to wake.
func (s *scheduler) await(ctx context.Context, hurry <-chan struct{}, wake time.Time) error {
	now := time.Now()
	for f := range s.open {
		if s.stalled(f, now) {
			s.frontier.StopWaiting(f.task)
		}
	}
	s.report(now)
	next := s.leaser.beat(ctx, s.frontier, now)
	if !wake.IsZero() && wake.Before(next) {
		next = wake
	}
	timer := time.NewTimer(next.Sub(now))
	defer timer.Stop()

	select {
	case f := <-s.workers.done:
		s.land(f)
		for range len(s.workers.done) { // all that have ended share a commit
			s.land(<-s.workers.done)
		}
	case result := <-s.committer.done:
		return s.committer.take(result, s.committed)
	case result := <-s.leaser.done:
		return s.leaser.take(result, s.granted)
	case result := <-s.watcher.done:
		return s.watcher.take(result, s.follow)
	case result := <-s.trainer.done:
		return s.trainer.take(result, s.trained)
	case result := <-s.sweeper.done:
		return s.sweeper.take(result, s.sweeper.stepped)
	case result := <-s.searcher.done:
		return s.searcher.take(result, s.searched)
	case <-timer.C:
	case <-hurry:
	}
	return nil
}

// granted takes the answer to a heartbeat.
func (s *scheduler) granted(b beat) {
	if s.leaser.granted(b, s.frontier) {
		s.totals = b.Totals
	}
	for _, host := range b.Hosts {
		s.countSite(host.Host, host.SitePages)
	}
}

// follow takes up what the user or another worker has changed.
func (s *scheduler) follow(n news) {
	s.leaser.outdate()
	if n.scope != nil {
		s.meter.pause(n.paused)
		s.budget = n.budget
	}
	if n.rescoped {
		s.revise(func(p *policy.Policy) { p.Scope = n.scope })
	}
	if n.model != nil {
		s.adopt(n.model)
	}
	s.watcher.walked(n)
	if n.readmitted {
		s.sweeper.redo()
	}
}

// revise replaces the policy with a changed copy. Work under way keeps the one that it began with.
func (s *scheduler) revise(change func(*policy.Policy)) {
	next := *s.policy
	change(&next)
	s.policy = &next
}

func (s *scheduler) trainingDue() bool {
	return s.leaser.Leader && s.trainer.due(s.totals, s.choosy()) && !s.awaitsExamples()
}

// train begins a training if one is due.
func (s *scheduler) train(ctx context.Context) {
	if s.trainingDue() {
		s.trainer.begin(ctx, s.totals, s.hurry())
	}
}

func (s *scheduler) trained(t training) {
	s.trainer.ended(t)
	if t.model != nil {
		s.adopt(t.model)
	}
}

// adopt swaps a model in, and lets it re-order the links in memory at once. The sweep sees to the rest.
func (s *scheduler) adopt(model *learn.Model) {
	if model.Version() <= s.policy.Model.Version() {
		return
	}
	s.options.Log.Debug("model", "version", model.Version(), "pages", model.TrainedOn())
	s.revise(func(p *policy.Policy) { p.Model = model })
	s.totals.Model = max(s.totals.Model, model.Version())
	s.trainer.adopt(model)
	s.sweeper.modelChanged()
	if s.options.steered() {
		s.rescore()
	}
}

// rescore gives the links in memory the scores of the present policy.
func (s *scheduler) rescore() {
	s.frontier.Rescore(func(links []*store.Link) { scoreAll(links, s.policy) })
}

// finish commits what was under way, and leaves the model and the labels as fresh as a short wait allows.
func (s *scheduler) finish(ctx, interrupt context.Context, stop ending) error {
	impatience := time.AfterFunc(fetchGrace, s.workers.cancel)
	defer impatience.Stop()
	for s.commit(ctx, false); s.workers.busy > 0 || s.committer.busy(); s.commit(ctx, false) {
		if err := s.await(ctx, nil, time.Time{}); err != nil {
			return err
		}
	}
	impatience.Stop()
	if err := s.trainLast(ctx, interrupt); err != nil {
		return err
	}
	s.reporter.flush(s.policy.Model)
	if s.leaser.Leader {
		if s.meter.pages > 0 {
			s.sweeper.redo() // for the evidence that came after the last model
		}
		if err := s.sweeper.last(ctx, s.policy, s.totals, stop.Stop == StopInterrupted); err != nil {
			return err
		}
	}
	return s.refreshTotals(ctx) // the sweep has changed the counts
}

// trainLast brings the model up to date with the run's last pages. An interrupted run only makes sure of having one.
func (s *scheduler) trainLast(ctx, interrupt context.Context) error {
	for first := true; ; {
		patience := interrupt
		if s.policy.Model.Version() == 0 {
			patience = ctx
		}
		if patience.Err() != nil {
			return nil
		}
		if !s.trainer.busy() {
			if !s.leaser.Leader || s.trainer.fresh(s.totals) && (!first || s.trainer.settled(s.policy.Model, s.totals)) {
				return nil
			}
			first = false
			s.trainer.learner.Settle()
			s.trainer.begin(ctx, s.totals, s.hurry())
		}
		if err := s.await(ctx, patience.Done(), time.Time{}); err != nil {
			return err
		}
	}
}

// close ends every stage, gives the hosts back, and records why the crawl stopped.
func (s *scheduler) close(ctx context.Context, stop ending, err error) (Result, error) {
	s.workers.close()
	for f := range s.open { // after an error, the other crawls of the process must not wait for these
		s.frontier.Abandon(f.task)
	}
	s.searcher.close()
	s.trainer.abandon()
	s.watcher.abandon()
	s.sweeper.abandon()
	s.committer.abandon()
	s.leaser.abandon()

	diskFull := errors.Is(err, store.ErrDiskFull)
	if diskFull {
		stop, err = ending{StopDiskFull, err.Error()}, nil
	}
	totals, leaveErr := s.leaser.leave(ctx, s.frontier, s.policy, stop)
	if leaveErr == nil {
		s.totals = totals
	} else if err == nil && !diskFull {
		err = leaveErr
	}
	return Result{Stop: stop.Stop, Reason: stop.reason, Totals: s.totals, Fetched: s.meter.pages, Shells: s.meter.shells, Reserved: s.meter.reserved}, err
}
