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
	if (f.task.Link.Seed || f.task.Link.Example) && !f.visit.Doubted {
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

// seed tells of the first few seeds and examples that bring no page, since the crawl goes on without what they would teach.
func (r *reporter) seed(f *flight, p *policy.Policy) {
	v, link := &f.visit, &f.task.Link
	switch v.State {
	case store.Redirected:
		if state, reason := p.Admit(&store.Link{URL: v.Target, Seed: link.Seed, Example: link.Example}); state != store.Queued {
			r.notice("The %s %s redirects to %s, which is not followed: %s", roleOf(link), v.URL, v.Target, reason.Detail)
		}
	case store.Failed, store.Withheld, store.File:
		if v.Example != nil && !link.Seed {
			return // it is learned from all the same
		}
		if link.Seed && link.Seq == 0 && len(r.options.Seeds) == 1 && len(v.Found) == 0 {
			return // it ends the crawl, and the result says why
		}
		r.lostSeeds++
		if r.lostSeeds <= mostLostSeeds {
			r.notice("The %s %s brings no page: %s", roleOf(link), v.URL, v.Reason.Detail)
		} else if r.lostSeeds == mostLostSeeds+1 {
			r.notice("More seeds or examples bring no page.")
		}
	}
}

func roleOf(link *store.Link) string {
	if link.Seed {
		return "seed"
	}
	return "example"
}

// waitingSeeds tells, at the end of a run, of the first few seeds and examples that are still queued on failing hosts.
func (r *reporter) waitingSeeds(ctx context.Context, crawl store.Records) error {
	failing, err := crawl.Paces(ctx, nil)
	if err != nil {
		return err
	}
	for _, pace := range failing {
		if r.lostSeeds >= mostLostSeeds {
			break
		}
		best, err := crawl.Queue(ctx, pace.Host, 1)
		if err != nil {
			return err
		}
		if len(best) > 0 && best[0].Seq == 0 && (best[0].Seed || best[0].Example) {
			r.lostSeeds++
			r.notice("The %s %s has brought no page yet: %s", roleOf(&best[0]), best[0].URL, pace.Trouble.Detail)
		}
	}
	return nil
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
	case v.Doubted:
		log.Debug("kept until its site is known not to be failing")
	case v.Gone && f.task.Link.Seq != 0:
		log.Debug("gone", "reason", v.Reason.Detail, "to", v.Target)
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
