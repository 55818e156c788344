package crawler

import (
	"context"
	"slices"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// commit stores the jobs that have ended, and brings the frontier in line with what the store then holds.
func (e *engine) commit(ctx context.Context) error {
	if len(e.ended) == 0 {
		return nil
	}
	jobs := e.ended
	e.ended = nil
	batch := store.Batch{
		Worker: e.name, MaxPages: e.options.MaxPages,
		MaxSitePages: e.options.Scope.MaxSitePages, ExactDepth: e.options.Scope.MaxDepth != nil,
	}
	for _, j := range jobs {
		if j.kind != noRequest {
			batch.Paces = append(batch.Paces, j.pace)
		}
		if j.untouched {
			continue
		}
		batch.Visits = append(batch.Visits, j.visit)
		if err := e.followSeed(ctx, j); err != nil {
			return err
		}
	}
	receipt, err := e.store.Commit(ctx, batch, e.judge.judge)
	if err != nil {
		return err
	}

	e.totals = receipt.Totals
	for _, j := range jobs {
		e.settle(j, &receipt)
	}
	for i := range receipt.Queued {
		if link := &receipt.Queued[i]; !e.frontier.Offer(link) {
			e.leases.unheld = max(e.leases.unheld, link.Score)
		}
	}
	for _, site := range receipt.Sites {
		e.countSite(site.Name, site.Pages)
	}
	e.rationSitemaps(jobs)
	return nil
}

// settle ends a committed job's task.
func (e *engine) settle(j *job, receipt *store.Receipt) {
	link := &j.task.Link
	switch {
	case j.untouched:
		if len(j.visit.Sitemaps) > 0 { // the origin's next visit must take them along
			e.robots.get(originOf(link.URL), j.endedAt).mapped = false
		}
		e.frontier.PutBack(j.task)
		return
	case slices.Contains(receipt.Refused, link.ID):
		e.frontier.Done(j.task)
		e.frontier.Changed(j.task.Host)
		return
	}
	e.frontier.Done(j.task)
	if j.visit.State == store.Redirected {
		target := store.IDOf(j.visit.Target)
		if i := slices.IndexFunc(receipt.Queued, func(l store.Link) bool { return l.ID == target }); i >= 0 {
			e.frontier.Follow(&receipt.Queued[i])
		}
	}
	if link.Seed {
		e.reportSeed(j)
	}
	if j.doc == nil {
		return
	}
	repeat := store.Original
	if i := slices.IndexFunc(receipt.Pages, func(p store.Page) bool { return p.ID == link.ID }); i >= 0 {
		j.visit.Page, repeat = &receipt.Pages[i], receipt.Pages[i].Repeat
		e.meter.count(j)
		e.announce(j)
	}
	if j.hash != 0 && e.maze.Repeats(j.hash) {
		repeat = store.ExactDuplicate
	}
	e.maze.Saw(link, j.doc, repeat)
}

// followSeed widens the scope to where a seed redirects inside its own domain, and reports one that leaves the scope.
func (e *engine) followSeed(ctx context.Context, j *job) error {
	if !j.task.Link.Seed || j.visit.State != store.Redirected {
		return nil
	}
	target := j.visit.Target
	host := extract.Host(target)
	reason, out := e.judge.scope.Excludes(host)
	switch {
	case e.client.Refuses(target):
		reason = privateReason
	case !out:
		return nil
	case extract.Site(host) == extract.Site(j.task.Host) && !e.judge.scope.Blocks(host):
		if err := scope.Edit(ctx, e.store, func(edits *scope.Edits) { edits.Landings = append(edits.Landings, target) }); err != nil {
			return err
		}
		return e.readNotes(ctx)
	}
	e.notice("The seed %s redirects to %s, which is not followed: %s", j.visit.URL, target, reason.Detail)
	return nil
}

// reportSeed tells the user of the first few seeds that bring no page, since the crawl goes on without what they would teach.
func (e *engine) reportSeed(j *job) {
	const most = 10
	endsCrawl := len(e.options.Seeds) == 1 && len(j.visit.Found) == 0 // and then the result says why
	if state := j.visit.State; endsCrawl || state != store.Failed && state != store.Withheld && state != store.File {
		return
	}
	if e.meter.lostSeeds++; e.meter.lostSeeds <= most {
		e.notice("The seed %s brings no page: %s", j.visit.URL, j.visit.Reason.Detail)
	} else if e.meter.lostSeeds == most+1 {
		e.notice("More seeds bring no page; forage explain URL says why.")
	}
}

// announce hands a stored page to OnPage, or keeps it until there is a model to label it.
func (e *engine) announce(j *job) {
	if e.options.OnPage == nil {
		return
	}
	page := *j.visit.Page
	if page.Verdict.Label == "" {
		if e.judge.model.Classifier() == nil && len(e.unseen) < firstModelBy {
			e.unseen = append(e.unseen, j)
			return
		}
		page.Verdict, _ = e.judge.model.Label(j.record())
	}
	e.options.OnPage(Page{Page: page, Doc: j.doc})
}

func (e *engine) announceUnseen() {
	for _, j := range e.unseen {
		page := *j.visit.Page
		page.Verdict, _ = e.judge.model.Label(j.record())
		e.options.OnPage(Page{Page: page, Doc: j.doc})
	}
	e.unseen = nil
}

func (j *job) record() *store.Record {
	return &store.Record{Page: *j.visit.Page, Link: j.task.Link, Features: j.visit.Features, Response: j.visit.Response}
}
