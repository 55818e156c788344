package crawler

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// mostLostSeeds is how many seeds that bring no page are named.
const mostLostSeeds = 10

// reporter calls the caller's callbacks, one at a time. Pages and notices go out from the committer, so a slow OnPage
// holds up commits, and through their backlog the fetches, but never the heartbeat.
type reporter struct {
	options *Options

	mu         sync.Mutex
	lostSeeds  int
	unlabelled []Page // were stored before there was a model, and wait for one
}

func (r *reporter) notice(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.OnNotice != nil {
		r.options.OnNotice(fmt.Sprintf(format, args...))
	}
}

// progress is dropped while another callback runs. The next is a tick away.
func (r *reporter) progress(p Progress) {
	if r.mu.TryLock() {
		defer r.mu.Unlock()
		r.options.OnProgress(p)
	}
}

// visited reports a committed visit, and the page that it stored if it did.
func (r *reporter) visited(f *flight, page *store.Page, p *policy.Policy) {
	r.log(f, page)
	if f.task.Link.Seed {
		r.seed(f, p)
	}
	if page == nil || r.options.OnPage == nil {
		return
	}
	if p.Model.Classifier() != nil || len(r.unlabelled) >= firstModelBy {
		r.flush(p.Model)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	whole := Page{*page, f.outcome.Doc, f.visit.Response, f.task.Link, f.visit.Features, f.job.Policy.Model}
	if whole.Verdict.Label == "" {
		whole = whole.labelledBy(p.Model)
	}
	if whole.Verdict.Label == "" {
		r.unlabelled = append(r.unlabelled, whole)
		return
	}
	r.options.OnPage(whole)
}

// flush hands over the pages that wait, with the model's labels.
func (r *reporter) flush(model *learn.Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, page := range r.unlabelled {
		r.options.OnPage(page.labelledBy(model))
	}
	r.unlabelled = nil
}

// seed tells of the first few seeds that bring no page, since the crawl goes on without what they would teach.
func (r *reporter) seed(f *flight, p *policy.Policy) {
	v := &f.visit
	switch v.State {
	case store.Redirected:
		if state, reason := p.Admit(&store.Link{URL: v.Target, Seed: true}); state != store.Queued {
			r.notice("The seed %s redirects to %s, which is not followed: %s", v.URL, v.Target, reason.Detail)
		}
	case store.Failed, store.Withheld, store.File:
		if len(r.options.Seeds) == 1 && len(v.Found) == 0 {
			return // it ends the crawl, and the result says why
		}
		r.lostSeeds++
		if r.lostSeeds <= mostLostSeeds {
			r.notice("The seed %s brings no page: %s", v.URL, v.Reason.Detail)
		} else if r.lostSeeds == mostLostSeeds+1 {
			r.notice("More seeds bring no page.")
		}
	}
}

func (r *reporter) log(f *flight, page *store.Page) {
	log, v := r.options.Log, &f.visit
	if !log.Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	log = log.With("url", v.URL, "priority", f.task.Link.Score, "depth", f.task.Link.Depth)
	switch {
	case page != nil:
		log.Debug("stored", "label", page.Verdict.Label, "score", page.Verdict.Score, "links", len(v.Found), "duplicate_of", page.DuplicateOf)
	case v.State == store.Stored:
		log.Debug("unchanged")
	case v.State == store.Redirected:
		log.Debug("redirected", "to", v.Target)
	case v.State == store.Queued:
		log.Debug("to be tried again", "reason", v.Reason.Detail)
	case v.State == store.Read:
		log.Debug("read as a list", "links", len(v.Found), "reason", v.Reason.Detail)
	default:
		log.Debug("no page", "kind", v.Reason.Kind, "reason", v.Reason.Detail)
	}
}
