package frontier

import (
	"fmt"
	"strings"
	"time"

	"github.com/forage/forage/store"
)

// MaxCrawlDelay is the longest Crawl-delay that a crawl stays running for. A host that asks for more is set aside:
// it is asked when its time comes, if the crawl still runs then.
const MaxCrawlDelay = 5 * time.Minute

const (
	firstBackoff = time.Second
	maxBackoff   = time.Hour
	maxSlowPause = 30 * time.Second // the most that a host's response time or its busy answers add
	maxFailed    = 8                // URLs that a failing host remembers

	// A choosy crawl waits for a host's good link unless the host's pause or its request under way is longer than these.
	patience = 5 * time.Second
	stall    = 2 * time.Second
)

// Health is what a request showed about its host.
type Health uint8

// The kinds of Health.
const (
	Well      Health = iota // it answered, be it with a 404
	Busy                    // it asked to be left alone for a while
	Failing                 // it failed in a way that may pass
	PageAgain               // one page failed again, which says little about the rest
	Silent                  // no connection was made
	Gone                    // nor will one ever be, so its links are given up and there is nothing to back off from
	Unasked                 // the request was given up
)

// Answer is how a request ended.
type Answer struct {
	Health     Health
	Trouble    store.Reason
	Refused    bool // the page is closed to this crawl
	At         time.Time
	Elapsed    time.Duration
	RetryAfter time.Duration
	MaxBackoff time.Duration // caps our own back-off, never what the host asked for; 0 leaves it at an hour
}

// Begin notes that a request to a task's host starts now. If alone, no other starts until it ends.
func (f *Frontier) Begin(task *Task, now time.Time, alone bool) {
	h := task.entry.host
	task.began = now
	h.active++
	h.alone = alone
	h.site.requests++
	f.sinceExplore++
	f.postpone(h, now.Add(max(f.options.Delay, h.Delay, h.caution)))
}

// End notes how a task's request ended, and returns the host's new pace.
func (f *Frontier) End(task *Task, answer Answer) store.Pace {
	h := task.entry.host
	h.active--
	h.alone = false
	h.learn(task.Link.URL, answer)

	pause := max(f.options.Delay, h.Delay, h.caution, answer.RetryAfter, h.backoff(answer, task.Link.Tries))
	if f.options.Delay > 0 { // a host that is slow to answer gets as long again to itself
		pause = max(pause, min(answer.Elapsed, maxSlowPause))
	}
	h.slow = pause > max(patience, 2*f.options.Delay) || h.Failures > 1 || h.Failures > 0 && !h.answered()
	f.postpone(h, answer.At.Add(pause))
	return h.Pace
}

func (h *host) learn(url string, answer Answer) {
	switch answer.Health {
	case Well:
		h.Failures, h.Trouble, h.failed = 0, store.Reason{}, nil
		if h.caution = h.caution * 9 / 10; h.caution < firstBackoff/20 {
			h.caution = 0
		}
	case Busy:
		h.Failures, h.Trouble = h.Failures+1, answer.Trouble
		h.caution = min(max(2*h.caution, firstBackoff/4), maxSlowPause)
	case Failing, Silent:
		h.Failures, h.Trouble = h.Failures+1, answer.Trouble
	case PageAgain:
		h.Failures, h.Trouble = max(h.Failures, 1), answer.Trouble
	case Gone:
		h.Failures, h.Trouble, h.failed = 0, store.Reason{}, nil
		return
	case Unasked:
		return
	}
	if h.refusals++; !answer.Refused {
		h.refusals = 0
	}
	if answer.Health != Well {
		h.failed = append(h.failed[max(len(h.failed)+1-maxFailed, 0):], url)
	}
	if c := h.contactFor(url); answer.Health != Silent {
		*c = contact{answered: true}
	} else if c.silentSince.IsZero() {
		c.silentSince = answer.At
	}
	if h.Failures == 0 && h.Delay > MaxCrawlDelay {
		h.Failures = 1
		h.Trouble = store.Reason{Kind: "Crawl-delay", Detail: fmt.Sprintf("its robots.txt asks for %s between requests", h.Delay)}
	}
}

// contact is what has come of connecting to a host on one scheme, since it was leased.
type contact struct {
	answered    bool
	silentSince time.Time
}

func (h *host) contactFor(url string) *contact {
	if strings.HasPrefix(url, "https:") {
		return &h.secure
	}
	return &h.plain
}

func (h *host) answered() bool { return h.plain.answered || h.secure.answered }

func (h *host) tried() bool { return h.plain != contact{} || h.secure != contact{} }

// backoff doubles with each failure of the host, or of the page.
func (h *host) backoff(answer Answer, tries int) time.Duration {
	if answer.Health == Well || answer.Health == Gone || answer.Health == Unasked {
		return 0
	}
	limit := maxBackoff
	if answer.MaxBackoff > 0 {
		limit = answer.MaxBackoff
	}
	return min(firstBackoff<<min(max(h.Failures-1, tries-1), 20), limit)
}

// SetDelay gives a task's host the Crawl-delay that its robots.txt asks for.
func (*Frontier) SetDelay(task *Task, delay time.Duration) { task.entry.host.Delay = delay }

// Failures is how many requests to a task's host have failed in a row.
func (t *Task) Failures() int { return t.entry.host.Failures }

// Refusals is how many pages in a row a task's host has refused.
func (t *Task) Refusals() int { return t.entry.host.refusals }

// SilentSince is when a task's host began to fail to connect on the link's scheme, or zero if it has not.
func (t *Task) SilentSince() time.Time { return t.entry.host.contactFor(t.Link.URL).silentSince }

// Answered reports whether a task's host has answered on the link's scheme, since it was leased.
func (t *Task) Answered() bool { return t.entry.host.contactFor(t.Link.URL).answered }

// HostAnswered is like Answered, for either scheme.
func (t *Task) HostAnswered() bool { return t.entry.host.answered() }

// Watch stops waiting for a task's host if the request under way has stalled.
func (f *Frontier) Watch(task *Task, now time.Time) {
	if task.Stalled(now) {
		task.entry.host.slow = true
		f.place(task.entry.host)
	}
}

// Stalled reports whether a task's request has taken too long for others to wait on it.
func (t *Task) Stalled(now time.Time) bool { return now.Sub(t.began) >= stall }

func (f *Frontier) postpone(h *host, until time.Time) {
	if until.After(h.ReadyAt) {
		h.ReadyAt, h.due = until, false
	}
	f.place(h)
}
