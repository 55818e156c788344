package crawler

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// Stop is why a run ended.
type Stop uint8

// The kinds of Stop.
const (
	StopExhausted Stop = iota // no link is left
	StopMaxPages
	StopMaxRelevant
	StopMaxTime
	StopMinLinkScore
	StopBelow
	StopHostsFailing // the links that are left stay queued
	StopInterrupted
	StopDiskFull
	StopDry      // it was given no budget, and little is left to find
	StopUpToDate // a refresh has taken all that was new, and the older queue is past the budget
)

// String is a short name that programs may rely on.
func (s Stop) String() string {
	return [...]string{"exhausted", "max-pages", "max-relevant", "max-time", "min-link-score", "stop-below", "hosts-failing", "interrupted", "disk-full", "dry", "up-to-date"}[s]
}

// IsLimit reports whether a run ended at one of the limits in its Options.
func (s Stop) IsLimit() bool { return StopMaxPages <= s && s <= StopBelow }

// lastRetries is how long a crawl goes on trying hosts that fail, once no others have links.
const lastRetries = time.Minute

// ending is a Stop with its reason. The zero ending means that the crawl goes on.
type ending struct {
	Stop   Stop
	reason string
}

func (e ending) goesOn() bool { return e.reason == "" }

// personal reports whether an ending is one worker's, and leaves the others crawling.
func (e ending) personal() bool {
	return e.goesOn() || e.Stop == StopInterrupted || e.Stop == StopMaxTime
}

// whyStop is the stop rule. It is asked before each round of the main loop, and the first reason that holds ends the run.
func (s *scheduler) whyStop(interrupt context.Context) ending {
	if interrupt.Err() != nil {
		return ending{StopInterrupted, "it was interrupted"}
	}
	stop := s.timeIsUp()
	if !s.options.Refresh { // which goes on with what is new, as pagesLeft says
		stop = cmp.Or(stop, s.harvestIsPoor(), s.ranDry())
	}
	stop = cmp.Or(stop, s.budgetSpent())
	if !stop.goesOn() {
		return stop
	}
	if s.pagesLeft() == 0 {
		return ending{} // budgetSpent waits for what goes on past a budget
	}
	stop = s.nothingLeft()
	s.starved = !stop.goesOn() || !s.stuck.IsZero()
	if stop.goesOn() || s.searcher.hopeful(s.policy) {
		return ending{}
	}
	if s.searcher.trouble != "" {
		stop.reason += ", and " + s.searcher.trouble
	}
	return stop
}

// working reports whether anything is under way that may yet queue a link or store a page.
func (s *scheduler) working() bool {
	return s.workers.busy > 0 || s.committer.hasWork() || s.watcher.hasWork(s.totals, s.policy) || s.leaser.outdated()
}

// maxPages is the most pages that the crawl may have, or 0. One that is gone leaves its room to another, such as the
// one it moved to.
func (s *scheduler) maxPages() int {
	if s.budget.MaxPages == 0 {
		return 0
	}
	if s.options.Refresh {
		return s.budget.MaxPages + s.totals.Gone + s.before.Pages - s.before.Gone
	}
	return s.budget.MaxPages + s.totals.Gone
}

// pagesLeft is how many more pages this worker may have under way, of any in the queue.
func (s *scheduler) pagesLeft() int {
	if s.options.Refresh && (!s.harvestIsPoor().goesOn() || s.isDry()) {
		return 0
	}
	return s.leftSince(store.Totals{})
}

// leftSince is this worker's even share of what is left of a budget that counts from some totals.
func (s *scheduler) leftSince(start store.Totals) int {
	left := math.MaxInt32
	if limit := s.budget.MaxPages; limit > 0 {
		left = limit - (s.totals.Pages - s.totals.Gone) + (start.Pages - start.Gone)
	}
	if limit := s.budget.MaxRelevant; limit > 0 {
		left = min(left, limit-s.totals.Wanted+start.Wanted)
	}
	workers := s.leaser.workers()
	return (max(left, 0) + workers - 1) / workers
}

// budgetFloor is the least score of a link that the budget has room for, with so many new pages under way.
func (s *scheduler) budgetFloor(pages int) float32 {
	switch {
	case pages < s.pagesLeft():
		return 0
	case s.options.Refresh && pages < s.leftSince(s.before):
		return store.ScoreFresh
	}
	return store.ScoreExample // examples and revisits add no page
}

func (s *scheduler) timeIsUp() ending {
	limit := s.options.MaxTime
	if limit == 0 || s.meter.elapsed() < limit {
		return ending{}
	}
	return ending{StopMaxTime, fmt.Sprintf("it ran for its time limit of %s", limit)}
}

func (s *scheduler) harvestIsPoor() ending {
	least := s.budget.StopBelow
	if least == 0 || s.meter.labelled < recentPages {
		return ending{}
	}
	share := s.meter.shareOfLast(recentPages)
	if share >= least {
		return ending{}
	}
	return ending{StopBelow, fmt.Sprintf("only %.0f%% of the last %d pages were wanted, which is under %g%%", 100*share, recentPages, float32(100*least))}
}

// dryPatience is how many pages a run stores before it may stop for being dry, so that the same command goes on.
const dryPatience = 150

// ranDry ends a crawl that was given no budget, once its model thinks that little is left.
func (s *scheduler) ranDry() ending {
	if !s.isDry() || s.meter.pages < dryPatience || s.totals.Pending > 0 {
		return ending{}
	}
	return ending{StopDry, "little is left to find"}
}

func (s *scheduler) isDry() bool {
	return s.budget.DefaultBudget && s.options.steered() && s.policy.Model.Outlook().State == learn.Dry
}

// budgetSpent ends a crawl that has all the pages, or all the wanted ones, that it may.
func (s *scheduler) budgetSpent() ending {
	floor := s.budgetFloor(0)
	leasing := s.leaser.Free > 0 && len(s.leaser.Hosts) > 0
	if floor == 0 || s.working() || s.hungry() || leasing {
		return ending{}
	}
	outlook := s.frontier.Outlook(floor)
	if outlook.Best > 0 || s.leaser.unleased() >= floor {
		s.stuck = time.Time{}
		return ending{}
	}
	if s.revisits.Made && outlook.Failing > 0 {
		return s.hostsFail(outlook)
	}
	switch limit := s.maxPages(); {
	case floor == store.ScoreFresh:
		return ending{StopUpToDate, "it has taken all that was new"}
	case limit == 0 || s.totals.Pages < limit:
		return ending{StopMaxRelevant, fmt.Sprintf("it reached its budget of %d for wanted pages", s.budget.MaxRelevant)}
	case s.totals.Pages > limit && s.meter.pages == 0:
		return ending{StopMaxPages, fmt.Sprintf("its page budget is now %d, and it had %d pages already", s.budget.MaxPages, s.totals.Pages)}
	}
	return ending{StopMaxPages, fmt.Sprintf("it reached its page budget of %d", s.budget.MaxPages)}
}

// nothingLeft ends a crawl that has no link worth fetching, or has them only on hosts that keep failing.
func (s *scheduler) nothingLeft() ending {
	if s.working() || s.meter.paused() {
		return ending{}
	}
	if s.totals.Queued == 0 && s.totals.Unmerged == 0 {
		return ending{StopExhausted, "no links are left to fetch"}
	}
	floor := max(float32(s.budget.MinLinkScore), policy.ScoreLeast)
	if s.frontier.Best() >= floor && s.stuck.IsZero() && s.network.LastAnswer.After(time.Now().Add(-tick)) {
		return ending{} // the common case, and cheaper to see than the outlook
	}
	outlook := s.frontier.Outlook(floor)
	if max(outlook.Best, s.leaser.Best) >= floor || s.leaser.unleased() > 0 || s.totals.Unmerged > 0 || s.hungry() || s.trainer.busy() || s.trainingDue() {
		s.stuck = time.Time{}
		return ending{}
	}
	if outlook.Failing == 0 {
		return s.nothingHeld()
	}
	return s.hostsFail(outlook)
}

// hostsFail ends a crawl that has links only on failing hosts, once it has tried them for long enough.
func (s *scheduler) hostsFail(outlook frontier.Outlook) ending {
	s.stuck = cmp.Or(s.stuck, time.Now())
	deadline := s.stuck.Add(lastRetries)
	if s.network.Down || outlook.Hopeful > 0 && outlook.NextTry.Before(deadline) {
		return ending{}
	}
	return ending{StopHostsFailing, failingHosts(outlook.Failing, outlook.Specimen.Host, outlook.Specimen.Trouble.Detail, outlook.NextTry)}
}

// nothingHeld decides for a worker whose own hosts offer nothing, while no healthy host elsewhere does either.
func (s *scheduler) nothingHeld() ending {
	// The store may know more by the next heartbeat, and another worker's page under way may bring new links.
	s.stuck = cmp.Or(s.stuck, time.Now())
	settled := tick
	if s.leaser.Workers > 1 {
		settled = lastRetries
		if s.budget.MinLinkScore > 0 {
			settled = 5 * time.Second
		}
	}
	if time.Since(s.stuck) <= settled || len(s.leaser.Hosts) > 0 {
		return ending{}
	}
	if s.budget.MinLinkScore > 0 {
		return ending{StopMinLinkScore, fmt.Sprintf("no queued link scores %g or more", s.budget.MinLinkScore)}
	}
	return ending{StopHostsFailing, "the links that are left are on hosts that keep failing; they stay queued"}
}

func failingHosts(count int, host, trouble string, nextTry time.Time) string {
	reason := fmt.Sprintf("the links that are left are on %s, which cannot be fetched from now (%s)", host, trouble)
	if count > 1 {
		reason = fmt.Sprintf("the links that are left are on %d hosts that cannot be fetched from now, such as %s (%s)", count, host, trouble)
	}
	if time.Until(nextTry) > lastRetries {
		return reason + "; they stay queued until " + nextTry.Format("2006-01-02 15:04 MST")
	}
	return reason + "; they stay queued"
}
