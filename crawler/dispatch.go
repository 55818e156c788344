package crawler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/forage/forage/crawler/frontier"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// maxBatch is the most links that are settled without a request before the engine stops to commit them.
const maxBatch = 256

// dispatch starts as many requests as the workers, the hosts, the budget and the model allow.
func (e *engine) dispatch(ctx context.Context) error {
	e.leases.idle = false
	e.frontier.Wake(time.Now())
	for !e.paused && len(e.underWay) < e.options.Workers && len(e.ended) < maxBatch {
		if err := e.refill(ctx); err != nil {
			return err
		}
		now := time.Now()
		if now.Sub(e.leases.at) > store.LeaseTerm/2 {
			return nil // the process was held up, and its hosts may be another's by now
		}
		task := e.frontier.Next(now, e.demand(now))
		if task == nil {
			e.leases.idle = true
			return nil
		}
		e.begin(task, now)
	}
	return nil
}

// mayRunAhead reports whether the workers may be given their next links before the last are committed, so that they
// work while the store does. That takes a crawl with no budget of pages, and visits that change nothing about what is next.
func (e *engine) mayRunAhead() bool {
	o := &e.options
	if len(e.ended) == 0 || o.MaxPages > 0 || o.MaxRelevant > 0 || o.StopBelow > 0 || o.Scope.MaxSitePages > 0 {
		return false
	}
	return !slices.ContainsFunc(e.ended, func(j *job) bool { return j.visit.State != store.Stored })
}

func (e *engine) refill(ctx context.Context) error {
	return e.frontier.Refill(func(host string, limit int) ([]store.Link, error) {
		links, err := e.store.Queue(ctx, host, limit)
		for i := range links {
			e.judge.score(&links[i])
		}
		return links, err
	})
}

// demand says which links may be fetched now.
func (e *engine) demand(now time.Time) frontier.Demand {
	demand := frontier.Demand{
		Floor:     float32(e.options.MinLinkScore),
		Choosy:    e.options.choosy(),
		Elsewhere: max(e.leases.Best, e.leases.unheld),
	}
	pages, lively := 0, 0
	for j := range e.underWay {
		if j.mayAddPage() {
			pages++
			if !j.task.Stalled(now) {
				lively++
			}
		}
	}
	switch {
	case pages >= e.pagesLeft():
		demand.Floor = scoreExample // examples and revisits add no page
	case e.aheadOfModel(lively, now):
		demand.Floor = scoreSitemap
	}
	return demand
}

// begin settles a link that must not be fetched, or else hands it to a worker, after its host's robots.txt.
func (e *engine) begin(task *frontier.Task, now time.Time) {
	j := &job{task: task, model: e.judge.model}
	link := &task.Link
	j.visit.ID, j.visit.URL = link.ID, link.URL
	if j.visit.State, j.visit.Reason = e.admitNow(link); j.visit.State != store.Queued {
		e.ended = append(e.ended, j)
		return
	}

	j.kind = e.kindOf(link)
	if permit := e.robots.get(originOf(link.URL), now); permit.rules == nil {
		if !e.frontier.Borrow(task, permit.url, now) {
			e.frontier.PutBack(task)
			return
		}
		j.kind, j.permit = robotsJob, permit
	} else {
		e.frontier.SetDelay(task, permit.rules.Delay)
		if e.options.Sitemaps && !permit.mapped {
			j.visit.Sitemaps, permit.mapped = permit.sitemaps(), true
		}
		if allowed, rule := permit.rules.Allows(link.URL); !allowed {
			j.visit.State, j.visit.Reason = store.Withheld, store.Reason{Kind: "robots.txt", Detail: "its robots.txt says " + rule}
			e.ended = append(e.ended, j)
			return
		}
	}
	e.frontier.Begin(task, now, j.kind == robotsJob)
	e.underWay[j] = true
	e.workers.start(j)
}

// admitNow judges a link once more, by the settings and the knowledge of this moment.
func (e *engine) admitNow(link *store.Link) (store.State, store.Reason) {
	state, reason := e.judge.admit(link)
	if state != store.Queued || link.Example || link.Seq != 0 {
		return state, reason
	}
	if len(e.fullSites) > 0 && e.fullSites[extract.Site(extract.Host(link.URL))] {
		detail := fmt.Sprintf("its site has the %d pages that --max-pages-per-site allows", e.options.Scope.MaxSitePages)
		return store.Outside, store.Reason{Kind: "site budget", Detail: detail}
	}
	if reason, trapped := e.maze.Traps(link); trapped && !link.Seed && link.Given == 0 {
		return store.Trap, reason
	}
	return store.Queued, store.Reason{}
}

func (e *engine) kindOf(link *store.Link) jobKind {
	if link.Sitemap {
		return sitemapJob
	}
	if link.Example && link.Seq == 0 {
		if state, _ := e.judge.admitPage(link); state != store.Queued || e.pagesLeft() == 0 {
			return exampleJob
		}
	}
	return pageJob
}

func (e *engine) countSite(site string, pages int) {
	if limit := e.options.Scope.MaxSitePages; limit > 0 && pages >= limit {
		e.fullSites[site] = true
	}
}
