package crawler

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

// flight is one link on its way from the frontier to its commit. Each field is set once, in this order.
type flight struct {
	task  *frontier.Task
	job   visit.Job
	began time.Time

	outcome *visit.Outcome // by a worker; nil if no request was made
	landed  bool
	visit   store.Visit // what is committed: the outcome's, with the ruling on any failure
}

// workers make the requests, each one at a time.
type workers struct {
	visitor *visit.Visitor
	jobs    chan *flight
	done    chan *flight
	busy    int // flights that the scheduler has not taken back

	running sync.WaitGroup
	cancel  context.CancelFunc // gives up the requests under way, and all later ones
}

func startWorkers(ctx context.Context, client *fetch.Client, records store.Records, o *Options) *workers {
	visitor := visit.New(client, records, o.Shared.permits, visit.Options{
		RenderShells: o.Render == RenderAuto,
		RenderAll:    o.Render == RenderAlways,
		KeepNoIndex:  o.KeepNoIndex,
		Purpose:      o.Purpose,
		LoggedIn:     o.Scope.LoggedIn,
		DatesOnly:    o.Refresh && !o.Sitemaps && !o.seeksCatalogues() && !slices.ContainsFunc(o.Seeds, namesSitemap.MatchString),
	})
	w := &workers{visitor: visitor, jobs: make(chan *flight, o.Workers), done: make(chan *flight, o.Workers)}
	ctx, w.cancel = context.WithCancel(ctx)
	for range o.Workers {
		w.running.Go(func() {
			for f := range w.jobs {
				f.outcome = visitor.Do(ctx, f.job)
				w.done <- f
			}
		})
	}
	return w
}

func (w *workers) hasRoom() bool { return w.busy < cap(w.jobs) }

// start never blocks, as long as there is room.
func (w *workers) start(f *flight) {
	w.busy++
	w.jobs <- f
}

// take is for a flight that has come from done.
func (w *workers) take(f *flight) {
	w.busy--
	f.landed = true
}

func (w *workers) close() {
	w.cancel()
	close(w.jobs)
	w.running.Wait()
}
