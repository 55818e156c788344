package crawler

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/crawler/internal/failure"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

// With nothing else to do, a crawl backs off no further than this, so that it notices a recovery.
const idleBackoff = 20 * time.Second

// land takes a flight back from its worker, sets its host's pace, and passes its visit to the committer.
func (s *scheduler) land(f *flight) {
	s.workers.take(f)
	task, outcome := f.task, f.outcome
	if f.job.Kind == visit.Lookup {
		s.forget(f)
		s.frontier.Locate(task, outcome.Address)
		s.frontier.PutBack(task)
		return
	}
	s.meter.timeRequest(time.Since(f.began))
	if permit := outcome.Permit; permit != nil && permit.Rules != nil {
		s.committer.addReading(permit.URL, outcome.Response.Loss)
		s.frontier.SetDelay(task, permit.Rules.Delay)
		if permit.IsOwn() {
			s.frontier.SetLenderDelay(task, permit.Rules.Delay)
		}
	}

	ruling := failure.Weigh(failure.Case{
		Job: &f.job, Outcome: outcome, Host: task.Record(), Network: s.network, Pages: s.totals.Pages, LoggedIn: s.options.Scope.LoggedIn,
	})
	s.network = ruling.Network
	if !s.stuck.IsZero() || s.network.Down {
		ruling.Answer.MaxBackoff = idleBackoff
	}
	pace := s.frontier.End(task, ruling.Answer)
	s.committer.addPace(pace)
	if trouble := ruling.Answer.Trouble; pace.Failures > 0 && trouble.Kind != "" {
		s.options.Log.Debug("backing off", "host", task.Host, "url", task.Link.URL, "until", pace.ReadyAt, "reason", trouble.Detail)
	}
	if ruling.Untouched {
		s.revisits.count(f, ruling.Answer.Trouble)
		if len(f.job.Sitemaps) > 0 { // the origin's next visit must take them along
			s.mapped.Remove(visit.Origin(task.Link.URL))
		}
		s.forget(f)
		s.frontier.PutBack(task)
		return
	}

	f.visit = outcome.Visit
	f.visit.State, f.visit.Reason = ruling.State, ruling.Reason
	f.visit.Gone, f.visit.At = ruling.Gone, outcome.EndedAt
	if f.visit.State != store.Redirected {
		f.visit.Target = ""
	}
	s.screen(f, ruling.Plain)
	s.revisits.count(f, ruling.Answer.Trouble)
	s.addCatalogues(f)
	if s.steersItsHost(f) {
		s.frontier.HoldHost(task)
	}
	s.committer.add(f)
}

// forget ends a flight.
func (s *scheduler) forget(f *flight) {
	delete(s.open, f)
	if f.outcome != nil {
		s.workers.visitor.Release(f.outcome)
	}
}

// steersItsHost reports whether a visit's commit bears on what its host should be asked for next.
func (s *scheduler) steersItsHost(f *flight) bool {
	comesBack := f.visit.State == store.Redirected || f.visit.State == store.Queued || f.visit.Doubted
	return comesBack || f.job.Kind == visit.Sitemap || s.options.Scope.MaxSitePages > 0 || s.careful()
}

// commit sends the committer to the store, if it is free and has a reason to go. With refill, it also reads the queues
// that the frontier wants.
func (s *scheduler) commit(ctx context.Context, refill bool) {
	if s.committer.busy() || refill && s.gathers() {
		return
	}
	t := &trip{policy: s.policy, maxPages: s.maxPages(), choosy: s.choosy()}
	if refill {
		t.want = s.frontier.Want()
	}
	s.committer.begin(ctx, t, s.leaser.takeMail() && refill)
}

// A commit has a cost of its own, and each writes again the links that its pages share. So where answers come this
// quickly, a visit waits for company.
const gatherWithin = 40 * time.Millisecond

// gathers reports whether the visits that have ended had better wait for those under way. It holds up no request, and
// the next heartbeat ends the wait at the latest. With one request to a host at a time, none waits, so that a crash
// repeats about one a host.
func (s *scheduler) gathers() bool {
	waiting := s.committer.waiting
	if s.choosy() || s.options.PerHost == 1 || len(waiting) == 0 || len(waiting) >= 2*s.workers.busy {
		return false
	}
	starved := s.leaser.idle && s.frontier.Best() == 0 || !s.committer.hasRoom(len(s.open)-s.workers.busy)
	return !starved && time.Since(waiting[0].began) < gatherWithin && !slices.ContainsFunc(waiting, s.steersItsHost)
}

// committed brings the frontier in line with what the store holds after a trip.
func (s *scheduler) committed(t *trip) {
	s.committer.returned()
	if t.wrote {
		s.totals = t.receipt.Totals
		s.leaser.overtake()
	}
	if t.policy.Model != s.policy.Model || t.policy.Flooded != s.policy.Flooded || len(t.policy.Sated) != len(s.policy.Sated) {
		t.rescore(s.policy)
	}
	if t.widened {
		s.revise(func(p *policy.Policy) { p.Scope = t.policy.Scope })
	}
	for _, f := range t.flights {
		s.forget(f)
		s.frontier.Done(f.task)
		if slices.Contains(t.receipt.Refused, f.visit.ID) {
			s.options.Log.Debug("not stored", "url", f.visit.URL, "reason", "the budget is spent, or its host is now another worker's")
			s.frontier.Changed(f.task.Host)
			continue
		}
		s.learnFrom(f, &t.receipt)
	}
	for i := range t.receipt.Queued {
		if link := &t.receipt.Queued[i]; !s.frontier.Offer(link) {
			s.leaser.noteUnheld(link.Score)
		}
	}
	s.frontier.Fill(t.want, t.queues)
	for _, site := range t.receipt.Sites {
		s.countSite(site.Name, site.Pages)
	}
	for _, f := range t.flights {
		s.countForCatalogue(f, &t.receipt)
	}
	s.decideOutages()
}

// learnFrom notes what a committed visit showed.
func (s *scheduler) learnFrom(f *flight, receipt *store.Receipt) {
	if f.visit.State == store.Redirected {
		target := store.IDOf(f.visit.Target)
		if i := slices.IndexFunc(receipt.Queued, func(l store.Link) bool { return l.ID == target }); i >= 0 {
			s.frontier.Follow(&receipt.Queued[i])
		}
	}
	if f.outcome == nil || f.outcome.Doc == nil || f.visit.Doubted {
		return
	}
	repeat := store.Original
	if page := storedPage(f, receipt); page != nil {
		repeat = page.Repeat
		s.meter.count(f, page)
	}
	if f.outcome.Hash != 0 && s.maze.Repeats(f.outcome.Hash) {
		repeat = store.ExactDuplicate
	}
	s.maze.Saw(&f.task.Link, f.outcome.Doc, repeat)
}

// storedPage gives the page that a flight's commit stored, or nil.
func storedPage(f *flight, receipt *store.Receipt) *store.Page {
	if i := slices.IndexFunc(receipt.Pages, func(p store.Page) bool { return p.ID == f.visit.ID }); i >= 0 {
		return &receipt.Pages[i]
	}
	return nil
}
