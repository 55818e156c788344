// Package frontier decides which host and link come next.
//
// The store is the truth. A Frontier holds the hosts that this process has leased, and a bounded window of their best
// links. It does no I/O, is told the time, and is not safe for concurrent use.
//
// Its invariants:
//   - No request to a host begins before the host's ReadyAt, or while it has its fill of requests under way.
//   - Nor does one begin while its www. twin, its domain or its address must be left alone, by this crawl or another of the process.
//   - A link is in the window or out on a Task, never both, and never on two tasks.
//   - A host asks for more links when it has none, or the store may hold one that is better than any in the window.
package frontier

import (
	"cmp"
	"math"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// A choosy crawl takes a link only if its score is this near to the best that will soon be ready.
	nearBest = 0.85
	// ExploreEvery is how often a request goes to a site that is not in the lead, so that new sites get tried.
	ExploreEvery = 20
	// A site is untried until it has had this many requests.
	trialRequests = 3
)

// Options are a Frontier's limits.
type Options struct {
	Delay   time.Duration // the least pause between requests to a host
	PerHost int           // requests under way to one host
	Window  int           // links held in memory
	// ByAddress paces together the hosts at one address. The caller must then look up those that are Unlocated.
	ByAddress bool
	Pacer     *Pacer // shared with the process's other frontiers, if it has any
}

// Frontier is the part of the queue that is in memory.
type Frontier struct {
	options Options
	hosts   map[string]*host
	unheld  map[string]*host // have only lent a turn
	sites   map[string]*site
	entries map[store.ID]*entry  // in the window or out
	servers map[serverID]*server // that were asked lately
	rivals  map[serverID]int     // how many other workers ask each

	waiting    ranking[*host] // have a link and room for a request, by ReadyAt
	ready      ranking[*host] // likewise and may be asked now, by best link
	contenders ranking[*host] // have a link and are worth waiting for, by best link
	hungry     ranking[*host] // may have a better link in the store than in the window, by how good

	arrivals     uint64
	sinceExplore int
}

type host struct {
	store.Pace
	site  *site
	links ranking[*entry]

	twin     string // its name with www. added or taken off
	servers  serverIDs
	locating bool // it is being looked up
	located  bool

	whole   bool    // the window holds all of its queued links
	behind  float32 // if it does not: the best that the others may score
	changed bool    // the store has links for it that may be better than the window's
	out     int     // tasks not yet done
	holds   int     // tasks that must be done before another request begins
	active  int     // requests under way
	alone   bool    // the request under way must finish before another begins
	due     bool    // ReadyAt has passed
	slow    bool    // not worth waiting for
	aside   bool    // it is asked for nothing more while it is held

	plain, secure contact  // over http and https, of which a host may serve only one
	failed        []string // the last few URLs, of those that have failed in a row
	next          store.ID // where a redirect has just led, or what is to be asked for again
	refusal       string   // how it has turned its last pages away
	refusals      int
	caution       time.Duration // the pause that it earned by saying that it is busy
	lastUsed      time.Time

	inWaiting, inReady, inContenders, inHungry int
}

type site struct {
	name     string
	hosts    int
	requests int
}

type entry struct {
	link    store.Link
	host    *host
	arrival uint64
	inLinks int // 0 while it is out
}

// Task is a link that is out of the window, until Done or PutBack.
type Task struct {
	Link     store.Link
	Host     string
	entry    *entry
	holds    bool
	occupies serverIDs
	claimed  *host // whose turn it has from the Pacer

	lender         *host // another host, that the request goes to
	borrowed       string
	lenderOccupies serverIDs
}

// New returns a Frontier that holds no hosts.
func New(options Options) *Frontier {
	options.Pacer = cmp.Or(options.Pacer, new(Pacer))
	byBestLink := func(a, b *host) bool { return better(a.links.members[0], b.links.members[0]) }
	return &Frontier{
		options: options,
		hosts:   map[string]*host{},
		unheld:  map[string]*host{},
		sites:   map[string]*site{},
		entries: map[store.ID]*entry{},
		servers: map[serverID]*server{},
		rivals:  map[serverID]int{},
		hungry: ranking[*host]{
			before: func(a, b *host) bool { return a.missing() > b.missing() },
			place:  func(h *host) *int { return &h.inHungry },
		},
		waiting: ranking[*host]{
			before: func(a, b *host) bool { return a.ReadyAt.Before(b.ReadyAt) },
			place:  func(h *host) *int { return &h.inWaiting },
		},
		ready:      ranking[*host]{before: byBestLink, place: func(h *host) *int { return &h.inReady }},
		contenders: ranking[*host]{before: byBestLink, place: func(h *host) *int { return &h.inContenders }},
	}
}

func newHost(name string) *host {
	return &host{Pace: store.Pace{Host: name}, twin: store.Twin(name), servers: serversOf(name)}
}

func better(a, b *entry) bool {
	if a.link.Score != b.link.Score {
		return a.link.Score > b.link.Score
	}
	return a.arrival < b.arrival
}

// Demand says which links the crawl will take now.
type Demand struct {
	Floor float32 // none that score less
	// Choosy leaves a poor link alone while a far better one waits out its host's delay, here or, as Elsewhere says,
	// on a host that this process does not hold.
	Choosy    bool
	Elsewhere float32
}

// Next takes the best link that may be fetched now, or returns nil.
func (f *Frontier) Next(now time.Time, demand Demand) *Task {
	f.Wake(now)
	h, ok := f.firstReady(now)
	if !ok || h.best() < demand.Floor {
		return nil
	}
	if demand.Choosy && h.best() <= 1 {
		if explorer := f.explorer(now, demand.Floor); explorer != nil {
			h = explorer
		} else if h.best() < nearBest*min(1, max(f.Best(), demand.Elsewhere)) {
			return nil
		}
	}
	e := f.pick(h, demand.Floor)
	h.links.set(e, false)
	h.out++
	h.next = 0
	h.lastUsed = now
	f.place(h)
	return &Task{Link: e.link, Host: h.Host, entry: e}
}

// firstReady is the host with the best link, of those that may be asked now. Any better one goes back to waiting.
func (f *Frontier) firstReady(now time.Time) (*host, bool) {
	for h, ok := f.ready.first(); ok; h, ok = f.ready.first() {
		until, crowded := f.crowdedUntil(h, now)
		if !crowded {
			return h, true
		}
		h.slow = h.slow || f.tooLong(until.Sub(now))
		f.postpone(h, until)
	}
	return nil, false
}

// pick is the host's best link, unless one is to come next or the host is failing.
func (f *Frontier) pick(h *host, floor float32) *entry {
	const good = 15 // the top levels of the heap
	switch links, next := h.links.members, f.entries[h.next]; {
	case next != nil && next.inLinks != 0 && next.link.Score >= floor:
		return next
	case h.Failures > 1:
		return h.probe(links, floor)
	case h.Failures == 1:
		return h.probe(links[:min(good, len(links))], floor)
	}
	return h.links.members[0]
}

// probe is the link that is least like those that have just failed, since how it fares tells a bad page, or a bad part
// of a site, from a bad host.
func (h *host) probe(links []*entry, floor float32) *entry {
	chosen, least := links[0], h.likeness(links[0])
	for _, e := range links[1:] {
		likeness := h.likeness(e)
		if e.link.Score >= floor && cmp.Or(likeness-least, e.link.Tries-chosen.link.Tries, byRank(e, chosen)) < 0 {
			chosen, least = e, likeness
		}
	}
	return chosen
}

// likeness is the longest start that a link shares with one that has just failed.
func (h *host) likeness(e *entry) int {
	longest := 0
	for _, url := range h.failed {
		n := 0
		for n < min(len(url), len(e.link.URL)) && url[n] == e.link.URL[n] {
			n++
		}
		longest = max(longest, n)
	}
	return longest
}

// explorer is the host to spend an exploring request on, if one is due: the best on an untried site, or else the best
// prospect that is not on the leading site.
func (f *Frontier) explorer(now time.Time, floor float32) *host {
	leader, ok := f.contenders.first()
	if !ok || f.sinceExplore < ExploreEvery {
		return nil
	}
	var chosen *host
	for _, h := range f.ready.members {
		if h.site == leader.site || h.best() < floor || h.Failures > 0 || chosen != nil && !h.exploresBetter(chosen) {
			continue
		}
		if _, crowded := f.crowdedUntil(h, now); !crowded {
			chosen = h
		}
	}
	if chosen != nil {
		f.sinceExplore = 0
	}
	return chosen
}

func (h *host) exploresBetter(other *host) bool {
	if h.site.untried() != other.site.untried() {
		return h.site.untried()
	}
	return Prospect(h.best(), h.site.requests) > Prospect(other.best(), other.site.requests)
}

// Prospect is what a link is worth to an exploring request, on a site that has had so many. The fewer, the further its
// score may be from the truth.
func Prospect(score float32, requests int) float64 {
	return float64(score) / math.Sqrt(float64(requests+trialRequests))
}

func (s *site) untried() bool { return s.requests < trialRequests }

// HoldHost lets no request to a task's host begin until the task is Done.
func (f *Frontier) HoldHost(task *Task) {
	task.holds = true
	task.entry.host.holds++
	f.place(task.entry.host)
}

// Done ends a task whose link has left the queue.
func (f *Frontier) Done(task *Task) {
	e := task.entry
	if f.entries[e.link.ID] == e {
		delete(f.entries, e.link.ID)
	}
	if task.holds {
		e.host.holds--
	}
	e.host.out--
	f.place(e.host)
}

// PutBack ends a task whose link is still to be fetched. It keeps its turn.
func (f *Frontier) PutBack(task *Task) {
	e := task.entry
	e.host.links.set(e, true)
	e.host.out--
	f.place(e.host)
}

// Best is the score of the best link that is worth waiting for, or 0.
func (f *Frontier) Best() float32 {
	if h, ok := f.contenders.first(); ok {
		return h.best()
	}
	return 0
}

// NextReady is when the next host that was waiting at the last Wake may be asked, or zero if none was.
func (f *Frontier) NextReady() time.Time {
	if h, ok := f.waiting.first(); ok {
		return h.ReadyAt
	}
	return time.Time{}
}

// Wake readies the hosts whose time has come. Next does so too.
func (f *Frontier) Wake(now time.Time) {
	for h, ok := f.waiting.first(); ok && !h.ReadyAt.After(now); h, ok = f.waiting.first() {
		h.due = true
		f.place(h)
	}
}

// place puts a host in the rankings that its state calls for. Every change to a host ends with it.
func (f *Frontier) place(h *host) {
	held := f.hosts[h.Host] == h
	hasLink := held && h.links.Len() > 0 && !h.aside
	hasRoom := h.active == 0 || !h.alone && h.Delay == 0 && h.Failures == 0 && h.active < f.options.PerHost
	hasRoom = hasRoom && h.holds == 0 && !h.locating && !f.twinBusy(h)
	f.waiting.set(h, hasLink && hasRoom && !h.due)
	f.ready.set(h, hasLink && hasRoom && h.due)
	f.contenders.set(h, hasLink && !h.slow)
	f.hungry.set(h, held && h.missing() > h.best())
}

func (h *host) best() float32 {
	if e, ok := h.links.first(); ok {
		return e.link.Score
	}
	return 0
}

func (f *Frontier) siteOf(hostName string) *site {
	name := extract.Site(hostName)
	if f.sites[name] == nil {
		f.sites[name] = &site{name: name}
	}
	return f.sites[name]
}
