package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/forage/forage/crawler/internal/outage"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

// leastRest is how long a refresh leaves a page alone that gives no sign of change, unless passes come more often.
const leastRest = time.Hour

// Revisits is what came of asking again for stored pages, sitemaps and feeds.
type Revisits struct {
	Made    bool     // the run was to refresh or revisit, and the crawl had pages
	Reached int      // answers that were taken
	Missed  int      // requests that brought none
	Outages []Outage // their stored pages were kept

	trouble string // of the last request that was missed
}

// Outage is a host that seems to be failing.
type Outage struct {
	Host, Trouble string
}

// OutageGrace is how long the stored pages of a failing host are kept as they were.
const OutageGrace = outage.Grace

func (o Outage) String() string {
	return fmt.Sprintf("%s seems to be failing, so its pages are kept as they were: %s", o.Host, o.Trouble)
}

// Unreached is the failure of a run that was to refresh or revisit, and reached nothing. It is nil for any other.
func (r *Result) Unreached() error {
	failed := r.Revisits.Missed > 0 || r.Stop == StopHostsFailing && r.Fetched == 0
	if !r.Revisits.Made || !failed || r.Revisits.Reached > 0 || r.Stop == StopInterrupted {
		return nil
	}
	cause := cmp.Or(r.Revisits.trouble, r.Reason)
	if len(r.Revisits.Outages) > 0 {
		cause = r.Revisits.Outages[0].String()
	}
	return errors.New("no stored page could be reached: " + cause)
}

// queueDue queues what this run is to ask for again.
func (s *scheduler) queueDue(ctx context.Context, crawl store.Store, counts store.Counts) error {
	o, now := s.options, time.Now()
	s.before = counts.Totals
	s.revisits.Made = (o.Refresh || o.Revisit > 0) && counts.Pages > 0
	if o.Refresh {
		rest := leastRest
		if o.Every > 0 {
			rest = min(rest, o.Every/2)
		}
		if _, err := crawl.Refresh(ctx, now, rest); err != nil {
			return err
		}
	}
	if o.Revisit > 0 {
		if _, err := crawl.Revisit(ctx, now.Add(-o.Revisit)); err != nil {
			return err
		}
	}
	return s.reopen(ctx, crawl, counts)
}

// isRevisit reports whether a flight is for a stored page, or for a list that a refresh reads again.
func (f *flight) isRevisit() bool { return f.task.Link.Score >= store.ScoreRevisit }

// screen holds back a landed visit that would cost a stored page, until its host is known not to be failing.
func (s *scheduler) screen(f *flight, plain bool) {
	v, link, outcome := &f.visit, &f.task.Link, f.outcome
	if link.Seq == 0 {
		return
	}
	answer := outage.Answer{Link: link, Why: v.Reason.Detail, Plain: plain, Replacement: outcome.Replacement}
	if v.State == store.Redirected {
		answer.Why = "the page redirects to " + v.Target
	}
	// A site that asks for its own page to be left out is obeyed at once. One that is down may say so of its notice.
	isObeyed := slices.Contains([]string{visit.KindRobots, visit.KindNoIndex, visit.KindReserved}, v.Reason.Kind)
	losesPage := outcome.Replacement != nil || v.Gone && !outcome.WasGone && !isObeyed
	switch {
	case losesPage && s.outages.Holds(f.task.Host, answer, v.At):
		f.visit = store.Visit{ID: v.ID, URL: v.URL, State: store.Failed, Doubted: true, At: v.At, Sitemaps: f.job.Sitemaps}
	case v.State == store.Stored && !losesPage:
		s.outages.Sound(f.task.Host, link.ID)
	}
}

// count notes what a landed request for a revisit came to.
func (r *Revisits) count(f *flight, trouble store.Reason) {
	v := &f.visit
	switch {
	case !f.isRevisit(), errors.Is(f.outcome.Err, context.Canceled):
	case v.State == store.Stored, v.Gone && !f.outcome.WasGone, v.Reason.Kind == store.ReasonList:
		r.Reached++
	case f.job.Kind == visit.Robots && f.outcome.Permit != nil, v.Gone, v.State == store.File:
	default:
		r.Missed++
		if detail := cmp.Or(trouble.Detail, v.Reason.Detail); detail != "" {
			r.trouble = f.task.Host + ": " + detail
		}
	}
}

// decideOutages rules on the hosts that have answers held, and no revisit left to make.
func (s *scheduler) decideOutages() {
	hosts := s.outages.Undecided()
	if len(hosts) == 0 || len(s.committer.again) > 0 {
		return
	}
	asked := map[string]bool{}
	for f := range s.open {
		if f.isRevisit() {
			asked[f.task.Host] = true
		}
	}
	for _, host := range hosts {
		if asked[host] || s.frontier.MayHave(host, store.ScoreRevisit) {
			continue
		}
		verdict := s.outages.Decide(host)
		s.committer.queueAgain(verdict.Again)
		if trouble := verdict.Trouble; trouble.Kind != "" {
			s.frontier.SetAside(host, trouble)
			s.revisits.Outages = append(s.revisits.Outages, Outage{Host: host, Trouble: trouble.Detail})
		}
	}
}
