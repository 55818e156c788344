package crawler

import (
	"fmt"
	"time"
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
)

// lastRetries is how long a crawl goes on trying hosts that fail, once no others have links.
const lastRetries = time.Minute

// ending is a Stop with its reason. The zero ending means that the crawl goes on.
type ending struct {
	Stop   Stop
	reason string
}

// personal reports whether an ending is one worker's, and leaves the others crawling.
func (e ending) personal() bool {
	return e.reason == "" || e.Stop == StopInterrupted || e.Stop == StopMaxTime
}

// budgetSpent ends a crawl that has reached one of its budgets.
func (e *engine) budgetSpent() ending {
	o := &e.options
	if o.MaxTime > 0 && time.Since(e.began) >= o.MaxTime {
		return ending{StopMaxTime, fmt.Sprintf("it ran for --max-time %s", o.MaxTime)}
	}
	if share, full := e.meter.recentShare(); full && share < o.StopBelow {
		return ending{StopBelow, fmt.Sprintf("only %.0f%% of the last %d pages were wanted, which is under --stop-below %g", 100*share, recentPages, o.StopBelow)}
	}
	// Examples and revisits add no page, so they go on past a page budget.
	if e.pagesLeft() > 0 || len(e.underWay) > 0 || e.frontier.Hungry() || e.leases.Free > 0 && len(e.leases.Hosts) > 0 ||
		e.frontier.Outlook(scoreExample).Best > 0 {
		return ending{}
	}
	if o.MaxPages > 0 && e.totals.Pages >= o.MaxPages {
		return ending{StopMaxPages, fmt.Sprintf("it reached --max-pages %d", o.MaxPages)}
	}
	return ending{StopMaxRelevant, fmt.Sprintf("it reached --max-relevant %d", o.MaxRelevant)}
}

// nothingLeft ends a crawl that has no link worth fetching, or has them only on hosts that keep failing.
func (e *engine) nothingLeft() ending {
	if len(e.underWay) > 0 || e.paused {
		return ending{}
	}
	if e.totals.Queued == 0 {
		return ending{StopExhausted, "no links are left to fetch"}
	}
	floor := max(float32(e.options.MinLinkScore), scoreLeast)
	if e.frontier.Best() >= floor && e.stuck.IsZero() && e.network.lastAnswer.After(time.Now().Add(-tick)) {
		return ending{} // the common case, and cheaper to see than the outlook
	}
	outlook := e.frontier.Outlook(floor)
	if max(outlook.Best, e.leases.Best) >= floor || e.leases.unheld > 0 || e.frontier.Hungry() || e.trainer.busy {
		e.stuck = time.Time{}
		return ending{}
	}
	if e.stuck.IsZero() {
		e.stuck = time.Now()
	}
	if outlook.Failing == 0 {
		return e.nothingHeld()
	}
	deadline := e.stuck.Add(lastRetries)
	if e.network.down() || outlook.Hopeful > 0 && outlook.NextTry.Before(deadline) {
		return ending{}
	}
	return ending{StopHostsFailing, failingHosts(outlook.Failing, outlook.Specimen.Host, outlook.Specimen.Trouble.Detail, outlook.NextTry)}
}

// nothingHeld decides for a worker whose own hosts offer nothing, while no healthy host elsewhere does either.
func (e *engine) nothingHeld() ending {
	// The store may know more by the next heartbeat, and another worker's page under way may bring new links.
	settled := tick
	if e.leases.Workers > 1 {
		settled = lastRetries
		if e.options.MinLinkScore > 0 {
			settled = 5 * time.Second
		}
	}
	if time.Since(e.stuck) <= settled || len(e.leases.Hosts) > 0 {
		return ending{}
	}
	if e.options.MinLinkScore > 0 {
		return ending{StopMinLinkScore, fmt.Sprintf("no queued link scores --min-link-score %g or more", e.options.MinLinkScore)}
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
