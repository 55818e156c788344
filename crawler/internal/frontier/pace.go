package frontier

import (
	"fmt"
	"strings"
	"time"

	"github.com/forage/forage/store"
)

// maxCrawlDelay is the longest Crawl-delay that a crawl stays running for. A host that asks for more is set aside:
// it is asked when its time comes, if the crawl still runs then.
const maxCrawlDelay = 5 * time.Minute

const (
	firstBackoff = time.Second
	maxBackoff   = time.Hour
	maxSlowPause = 30 * time.Second // the most that a host's response time or its busy answers add
	maxFailed    = 8                // URLs that a failing host remembers
	shutOutAfter = 20               // pages turned away in a row

	// A choosy crawl waits for a host's good link unless the host's pause is longer than this.
	patience = 5 * time.Second
)

// Health is what a request showed about its host.
type Health uint8

// The kinds of Health.
const (
	Well      Health = iota // it answered, be it with a 404
	Busy                    // it asked to be left alone for a while
	Failing                 // it failed in a way that may pass
	PageAgain               // one page failed again, which says little about the rest
	PageBusy                // one page was busy to the last, so the host is not
	Silent                  // no connection was made
	Gone                    // nor will one ever be, so its links are given up and there is nothing to back off from
	Unknown                 // nothing: the request was given up, or must be followed by another
)

// Answer is how a request ended.
type Answer struct {
	Health     Health
	Trouble    store.Reason
	Refusal    string // how the page was turned away, if it was
	Detour     bool   // no page was shown or refused, which leaves a run of refusals as it is
	Again      bool   // the same link is to be the host's next
	At         time.Time
	Elapsed    time.Duration
	RetryAfter time.Duration
	MaxBackoff time.Duration // caps our own back-off, never what the host asked for; 0 leaves it at an hour
}

// Begin notes that a request to a task's host starts now. If alone, no other starts until it ends.
func (f *Frontier) Begin(task *Task, now time.Time, alone bool) {
	h := task.entry.host
	h.active++
	h.alone = alone
	h.site.requests++
	f.sinceExplore++
	task.occupies = f.occupy(h, now)
	f.postpone(h, now.Add(max(f.options.Delay, h.Delay, h.caution)))
}

// End notes how a task's request ended, and returns the host's new pace.
func (f *Frontier) End(task *Task, answer Answer) store.Pace {
	h := task.entry.host
	if answer.Again {
		h.next = task.Link.ID
	}
	if task.lender != nil {
		f.end(task.lender, task.lenderOccupies, task.borrowed, 0, answer)
	}
	f.end(h, task.occupies, task.Link.URL, task.Link.Tries, answer)
	f.Abandon(task)
	return h.Pace
}

func (f *Frontier) end(h *host, occupied serverIDs, url string, tries int, answer Answer) {
	h.active--
	h.alone = false
	h.learn(url, answer)

	pause := max(f.options.Delay, h.Delay, h.caution, answer.RetryAfter)
	if f.options.Delay > 0 { // a host that is slow to answer gets as long again to itself
		pause = max(pause, min(answer.Elapsed, maxSlowPause))
	}
	f.vacate(h, occupied, answer.At, pause) // but for the back-off, since one of two names is often dead
	pause = max(pause, h.backoff(answer, tries))
	h.slow = f.tooLong(pause) || h.Failures > 1 || h.Failures > 0 && !h.answered() || answer.Health == Gone
	f.postpone(h, answer.At.Add(pause))
	if answer.RetryAfter > 0 && answer.Health != Well {
		h.RetryAt = answer.At.Add(answer.RetryAfter)
		f.HeedTwin(h.Pace, answer.At)
	}
}

// HeedTwin has the host that is held under a host's other name wait for that one's Retry-After.
func (f *Frontier) HeedTwin(twin store.Pace, now time.Time) {
	if h := f.hosts[store.Twin(twin.Host)]; h != nil && h.Heed(twin, now) {
		h.due = false
		h.slow = h.slow || f.tooLong(h.ReadyAt.Sub(now))
		f.place(h)
	}
}

// tooLong reports whether a pause is more than a choosy crawl will wait out.
func (f *Frontier) tooLong(pause time.Duration) bool { return pause > max(patience, 2*f.options.Delay) }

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
	case PageBusy:
		h.Failures, h.Trouble, h.caution = 0, store.Reason{}, 0
	case Gone:
		h.Failures, h.Trouble, h.failed = 0, store.Reason{}, nil
		return
	case Unknown:
		return
	}
	switch {
	case answer.Refusal == "" && (answer.Detour || answer.Health != Well):
	case answer.Refusal == h.refusal:
		h.refusals++
	default:
		h.refusal, h.refusals = answer.Refusal, 1
	}
	if answer.Health != Well {
		h.failed = append(h.failed[max(len(h.failed)+1-maxFailed, 0):], url)
	}
	if c := h.contactFor(url); answer.Health != Silent {
		*c = contact{answered: true}
	} else if c.silentSince.IsZero() {
		c.silentSince = answer.At
	}
	if h.Failures == 0 && h.Delay > maxCrawlDelay {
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
	if answer.Health == Well || answer.Health == PageBusy || answer.Health == Gone || answer.Health == Unknown {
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

// Record is what is known of a host, for weighing the answer to a request.
type Record struct {
	Name     string
	Failures int    // in a row
	Refusal  string // how it turned its last page away, if it did
	// ShutOut says that it has done so with so many pages in a row that it would with all. That is remembered across
	// leases if the host's Trouble has the refusal for its Kind.
	ShutOut bool

	Answered     bool      // on the link's scheme, since it was leased
	AnsweredOnce bool      // on either scheme
	SilentSince  time.Time // when it began to fail to connect on the link's scheme
}

// Record is that of a task's host.
func (t *Task) Record() Record {
	h := t.entry.host
	contact := h.contactFor(t.Link.URL)
	return Record{
		Name: h.Host, Failures: h.Failures, Refusal: h.refusal, ShutOut: h.refusal != "" && h.refusals >= shutOutAfter,
		Answered: contact.answered, AnsweredOnce: h.answered(), SilentSince: contact.silentSince,
	}
}

// StopWaiting lets poorer links on other hosts go first, until a task's request has ended.
func (f *Frontier) StopWaiting(task *Task) {
	if h := task.entry.host; !h.slow {
		h.slow = true
		f.place(h)
	}
}

func (f *Frontier) postpone(h *host, until time.Time) {
	if until.After(h.ReadyAt) {
		h.ReadyAt, h.due = until, false
	}
	f.place(h)
}
