package frontier

import (
	"cmp"
	"slices"
	"time"

	"github.com/forage/forage/store"
)

// linger is how long a host with no links is kept, since the next page may well bring some.
const linger = time.Second

// Hold takes on a newly leased host.
func (f *Frontier) Hold(leased store.Host, now time.Time) {
	if f.hosts[leased.Host] != nil {
		f.Changed(leased.Host)
		return
	}
	h := cmp.Or(f.unheld[leased.Host], newHost(leased.Host))
	delete(f.unheld, leased.Host)
	lentUntil := h.ReadyAt
	h.Pace, h.site, h.lastUsed = leased.Pace, f.siteOf(leased.Host), now
	h.refusal, h.refusals = h.Trouble.Kind, shutOutAfter // if it had shut the crawl out, it has until it serves a page
	h.links = ranking[*entry]{before: better, place: func(e *entry) *int { return &e.inLinks }}
	h.site.hosts++
	h.site.requests = max(h.site.requests, leased.SitePages)
	f.hosts[h.Host] = h
	f.postpone(h, lentUntil)
	if leased.Abandoned { // its last request may have ended just now
		f.postpone(h, now.Add(max(f.options.Delay, h.Delay)))
	}
	h.slow = h.Failures > 0 || f.tooLong(h.ReadyAt.Sub(now))
	f.place(h)
}

// SetAside has a failing host asked for nothing more while it is held. Its links stay queued.
func (f *Frontier) SetAside(name string, trouble store.Reason) {
	if h := f.hosts[name]; h != nil {
		h.aside = true
		h.Failures, h.Trouble = max(h.Failures, 1), trouble
		f.place(h)
	}
}

// MayHave reports whether a held host has, or may have in the store, a link that scores at least floor and is not out.
func (f *Frontier) MayHave(name string, floor float32) bool {
	h := f.hosts[name]
	return h != nil && max(h.best(), h.missing()) >= floor
}

// Hosts is how many hosts are held.
func (f *Frontier) Hosts() int { return len(f.hosts) }

// HostsWithLinks is how many of the held hosts have something to fetch.
func (f *Frontier) HostsWithLinks() int {
	count := 0
	for _, h := range f.hosts {
		if h.links.Len() > 0 || !h.idle() {
			count++
		}
	}
	return count
}

// ReleaseEmpty gives up the hosts that have had nothing to fetch for a while.
func (f *Frontier) ReleaseEmpty(now time.Time) []store.Release {
	f.forgetLenders(now)
	f.forgetServers(now)
	f.options.Pacer.forget(now)
	var released []store.Release
	for _, h := range f.hosts {
		if h.idle() && h.links.Len() == 0 && h.missing() == 0 && now.Sub(h.lastUsed) >= linger {
			released = append(released, f.release(h))
		}
	}
	return released
}

// ReleaseWorst gives up as many as n idle hosts that are failing, or whose links all score under limit, worst first.
func (f *Frontier) ReleaseWorst(n int, limit float32) []store.Release {
	var released []store.Release
	for _, h := range f.idleByWorth() {
		if len(released) == n || h.worth() >= limit {
			break
		}
		released = append(released, f.release(h))
	}
	return released
}

// ReleaseEvenly gives up as many as n idle hosts, good and poor alike, so that other workers get their part of each.
func (f *Frontier) ReleaseEvenly(n int) []store.Release {
	idle := f.idleByWorth()
	released := make([]store.Release, min(n, len(idle)))
	for i := range released {
		released[i] = f.release(idle[i*len(idle)/len(released)])
	}
	return released
}

func (f *Frontier) idleByWorth() []*host {
	var idle []*host
	for _, h := range f.hosts {
		if h.idle() && h.links.Len() > 0 {
			idle = append(idle, h)
		}
	}
	slices.SortFunc(idle, func(a, b *host) int { return cmp.Compare(a.worth(), b.worth()) })
	return idle
}

// ReleaseAll gives up every host. Tasks that are out can still be ended.
func (f *Frontier) ReleaseAll() []store.Release {
	released := make([]store.Release, 0, len(f.hosts))
	for _, h := range f.hosts {
		released = append(released, f.release(h))
	}
	clear(f.entries)
	return released
}

func (f *Frontier) release(h *host) store.Release {
	released := store.Release{Pace: h.Pace, Best: h.worth()}
	for _, e := range h.links.members {
		delete(f.entries, e.link.ID)
	}
	delete(f.hosts, h.Host)
	if h.site.hosts--; h.site.hosts == 0 {
		delete(f.sites, h.site.name)
	}
	f.place(h)
	return released
}

func (h *host) idle() bool { return h.out == 0 && h.active == 0 }

// worth puts a failing host behind all others, whatever its links.
func (h *host) worth() float32 {
	if h.Failures > 0 {
		return 0
	}
	return h.best()
}

// Outlook is what the held hosts have left to offer.
type Outlook struct {
	Best float32 // of the links on healthy hosts, or 0

	// Of the failing hosts that have a link to fetch:
	Failing  int
	Hopeful  int        // have answered before, or have had only a few tries, or none in this run
	NextTry  time.Time  // the soonest
	Specimen store.Pace // the one with the best link
}

// quickTries is how often a host that has never answered is tried before a crawl will end without it.
const quickTries = 4

// Outlook surveys the held hosts, for links that score at least floor.
func (f *Frontier) Outlook(floor float32) Outlook {
	var outlook Outlook
	var specimen float32
	for _, h := range f.hosts {
		if h.links.Len() == 0 || h.best() < floor {
			continue
		}
		if h.Failures == 0 && !h.aside {
			outlook.Best = max(outlook.Best, h.best())
			continue
		}
		outlook.Failing++
		if h.best() >= specimen {
			specimen, outlook.Specimen = h.best(), h.Pace
		}
		if h.aside {
			continue
		}
		if h.answered() || !h.tried() || h.Failures < quickTries {
			outlook.Hopeful++
		}
		if outlook.NextTry.IsZero() || h.ReadyAt.Before(outlook.NextTry) {
			outlook.NextTry = h.ReadyAt
		}
	}
	return outlook
}
