package crawler

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/frontier"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

type jobKind uint8

const (
	noRequest  jobKind = iota // the link was settled without one
	pageJob                   // the link's page
	exampleJob                // the same, only to learn from
	sitemapJob
	robotsJob // the robots.txt that must be read before the link
)

// job is one link on its way from the frontier to a commit. A worker owns it from start until done.
type job struct {
	kind  jobKind
	task  *frontier.Task
	model *learn.Model

	// What the worker found.
	response fetch.Response // without its body
	err      error
	endedAt  time.Time
	doc      *extract.Doc
	hash     uint64      // of a page that the store will not compare with others, or 0
	permit   *permit     // a robotsJob's, as its request leaves it
	visit    store.Visit // its State stays Queued unless the response settles the link

	// What the engine made of it.
	pace      store.Pace
	untouched bool // the link is as it was, and there is no visit to commit
}

func (j *job) mayAddPage() bool { return j.kind == pageJob && j.task.Link.Seq == 0 }

// workers make requests and read what comes back. They share only their jobs and the robots cache with the engine.
type workers struct {
	options *Options
	client  *fetch.Client
	records store.Records
	robots  *robotsCache
	reading singleflight.Group // robots.txt for rendered pages, by origin

	jobs, done chan *job
	running    sync.WaitGroup
	cancel     context.CancelFunc // gives up the requests under way, and all later ones
}

func newWorkers(ctx context.Context, e *engine) *workers {
	count := e.options.Workers
	w := &workers{options: &e.options, client: e.client, records: e.store, robots: e.robots, jobs: make(chan *job, count), done: make(chan *job, count)}
	ctx, w.cancel = context.WithCancel(ctx)
	for range count {
		w.running.Go(func() {
			for j := range w.jobs {
				w.do(ctx, j)
				w.done <- j
			}
		})
	}
	return w
}

// start never blocks, since the engine has no more jobs under way than there are workers.
func (w *workers) start(j *job) { w.jobs <- j }

func (w *workers) close() {
	w.cancel()
	close(w.jobs)
	w.running.Wait()
}

func (w *workers) do(ctx context.Context, j *job) {
	defer func() { // pages are the web's input to many parsers, and one page must not end a crawl of days
		if fault := recover(); fault != nil {
			j.err, j.doc, j.permit, j.endedAt = nil, nil, nil, time.Now()
			reason := store.Reason{Kind: "internal error", Detail: fmt.Sprint(fault)}
			j.visit = store.Visit{ID: j.visit.ID, URL: j.visit.URL, State: store.Failed, Reason: reason}
		}
		j.response.Body = nil
	}()
	switch j.kind {
	case robotsJob:
		j.permit, j.response, j.err = w.readRobots(ctx, j.permit)
		j.endedAt = time.Now()
	case sitemapJob:
		w.readSitemap(ctx, j)
	default:
		w.readPage(ctx, j)
	}
}

// get makes a job's request, and reports whether an answer came.
func (w *workers) get(ctx context.Context, j *job, request fetch.Request) bool {
	j.response, j.err = w.client.Get(ctx, request)
	j.endedAt = time.Now()
	return j.err == nil
}
