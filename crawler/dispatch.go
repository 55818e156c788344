package crawler

import (
	"fmt"
	"time"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// dispatch starts as many requests as the workers, the hosts, the budget and the model allow.
func (s *scheduler) dispatch() {
	s.leaser.noteIdle(false)
	s.frontier.Wake(time.Now())
	if s.meter.paused() || s.careful() && s.hungry() {
		return
	}
	for s.workers.hasRoom() && s.committer.hasRoom(len(s.open)-s.workers.busy) {
		now := time.Now()
		if !s.leaser.valid(now) {
			return
		}
		task := s.frontier.Next(now, s.demand(now))
		if task == nil {
			s.leaser.noteIdle(true)
			return
		}
		s.begin(task, now)
	}
}

// careful reports whether a link is chosen only once the store has said all that it knows. That is worth a wait when a
// poor fetch costs the user something, unless the store is far away.
func (s *scheduler) careful() bool { return s.choosy() && !s.leaser.far() }

// hungry reports whether the store may have a link that should come before those in memory.
func (s *scheduler) hungry() bool { return s.frontier.Hungry() || s.committer.reading }

// demand says which links may be fetched now.
func (s *scheduler) demand(now time.Time) frontier.Demand {
	demand := frontier.Demand{
		Floor:     float32(s.budget.MinLinkScore),
		Choosy:    s.choosy(),
		Elsewhere: s.leaser.elsewhere(),
	}
	pages, lively := 0, 0
	for f := range s.open {
		if f.job.MayAddPage() {
			pages++
			if !s.stalled(f, now) {
				lively++
			}
		}
	}
	demand.Floor = max(demand.Floor, s.budgetFloor(pages))
	if demand.Floor < store.ScoreSitemap && s.trainer.holdsBack(s.totals.Pages+lively*s.leaser.workers(), lively > 0 || s.awaitsExamples(), s.choosy(), now) {
		demand.Floor = store.ScoreSitemap
	}
	return demand
}

// stalled reports whether a request has taken too long for other hosts, or the next model, to wait on it.
func (s *scheduler) stalled(f *flight, now time.Time) bool {
	patience := s.meter.patience()
	if f.task.Link.Score >= store.ScoreSeed { // a model that lacks one of the few examples steers badly
		patience = maxPatience
	}
	return !f.landed && now.Sub(f.began) >= patience
}

// awaitsExamples reports whether seeds or examples are about to arrive, which a model had better be trained on.
func (s *scheduler) awaitsExamples() bool {
	if s.totals.Pending == 0 || s.meter.paused() || s.totals.Pages >= s.trainer.pages+firstModelBy {
		return false
	}
	now := time.Now()
	for f := range s.open {
		if f.task.Link.Score >= store.ScoreSeed && !s.stalled(f, now) {
			return true
		}
	}
	queued := s.frontier.Best() >= store.ScoreSeed || s.leaser.unleased() >= store.ScoreSeed || s.hungry()
	return queued || !s.trainer.tried && s.leaser.Best >= 1
}

// begin settles a link that must not be fetched, or else hands it to a worker, after its host's robots.txt.
func (s *scheduler) begin(task *frontier.Task, now time.Time) {
	link := &task.Link
	f := &flight{task: task, began: now, job: visit.Job{Link: link, Policy: s.policy}}
	if state, reason := s.admit(link); state != store.Queued {
		s.turnDown(f, state, reason)
		return
	}

	if s.frontier.Unlocated(task) {
		s.frontier.BeginLookup(task)
		f.job.Kind = visit.Lookup
		s.launch(f)
		return
	}
	origin, url := visit.Origin(link.URL), link.URL
	permit := s.workers.visitor.Permit(origin)
	if permit.Rules == nil {
		f.job.Kind, f.job.Permit, url = visit.Robots, permit, permit.URL
	} else {
		s.frontier.SetDelay(task, permit.Rules.Delay)
		if s.options.readsSitemaps() && !s.mapped.Contains(origin) {
			f.job.Sitemaps = permit.Sitemaps()
		}
		if allowed, rule := permit.Rules.Allows(link.URL); !allowed {
			s.turnDown(f, store.Withheld, store.Reason{Kind: visit.KindRobots, Detail: "its robots.txt says " + rule})
			return
		}
		f.job.Kind, f.job.Site = s.kindOf(link), permit.Rights(link.URL)
		if against := s.siteReserves(f.job); against != 0 {
			s.turnDown(f, store.Withheld, visit.ReservedReason("by its site's files, it", against))
			return
		}
		if s.options.Purpose&extract.Mining != 0 && permit.MiningURL() != "" { // It costs a request a host, so it waits for a purpose.
			f.job = visit.Job{Kind: visit.Robots, Link: link, Policy: s.policy, Permit: permit}
			url = permit.MiningURL()
		}
	}
	if !s.frontier.Claim(task, url, now) {
		s.frontier.PutBack(task)
		return
	}
	s.noteMapped(f)
	s.frontier.Begin(task, now, f.job.Kind == visit.Robots)
	s.launch(f)
}

// siteReserves gives the uses in the crawl's purpose against which a job's page is reserved before it is fetched.
func (s *scheduler) siteReserves(job visit.Job) extract.Uses {
	if job.Kind == visit.Sitemap {
		return 0
	}
	return s.options.Purpose & (job.Site.Reserved | extract.Rights{}.Reserved(job.Site.Mining))
}

// noteMapped remembers that a flight takes its origin's sitemaps to the store, if it does.
func (s *scheduler) noteMapped(f *flight) {
	if len(f.job.Sitemaps) > 0 {
		s.mapped.Add(visit.Origin(f.task.Link.URL), struct{}{})
	}
}

func (s *scheduler) launch(f *flight) {
	s.open[f] = true
	s.workers.start(f)
}

// turnDown has a link committed without a request.
func (s *scheduler) turnDown(f *flight, state store.State, reason store.Reason) {
	f.landed = true
	s.noteMapped(f)
	f.visit = store.Visit{ID: f.task.Link.ID, URL: f.task.Link.URL, State: state, Reason: reason, Sitemaps: f.job.Sitemaps}
	f.visit.Gone, f.visit.At = reason.Kind == visit.KindRobots || reason.Kind == visit.KindReserved, f.began
	s.committer.add(f)
}

// admit looks at a link once more, by the settings and the knowledge of this moment.
func (s *scheduler) admit(link *store.Link) (store.State, store.Reason) {
	state, reason := s.policy.Admit(link)
	if state != store.Queued || link.Example || link.Seq != 0 {
		return state, reason
	}
	if len(s.fullSites) > 0 && s.fullSites[extract.Site(extract.Host(link.URL))] {
		detail := fmt.Sprintf("its site has the %d pages that --max-pages-per-site allows", s.options.Scope.MaxSitePages)
		return store.Outside, store.Reason{Kind: "site budget", Detail: detail}
	}
	if state, reason := s.admitListed(link); state != store.Queued {
		return state, reason
	}
	if reason, trapped := s.maze.Traps(link); trapped && !link.Seed && link.Given == 0 {
		return store.Trap, reason
	}
	return store.Queued, store.Reason{}
}

func (s *scheduler) kindOf(link *store.Link) visit.Kind {
	if link.Sitemap {
		return visit.Sitemap
	}
	if link.Example && link.Seq == 0 {
		if state, _ := s.policy.AdmitPage(link); state != store.Queued || s.pagesLeft() == 0 {
			return visit.Example
		}
	}
	return visit.Page
}

// countSite notes how many pages the site of a host has.
func (s *scheduler) countSite(host string, pages int) {
	if limit := s.options.Scope.MaxSitePages; limit > 0 && pages >= limit {
		s.fullSites[extract.Site(host)] = true
	}
}
