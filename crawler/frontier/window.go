package frontier

import (
	"math"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	lowWater  = 4  // trimming leaves a host this many links
	minRefill = 16 // links to read for a host at a time
	topRefill = 64 // likewise, if it has some already
	maxRefill = 10_000
)

// Offer puts a queued link in the window, or updates it there. It reports false if the link's host is not held.
func (f *Frontier) Offer(link *store.Link) bool {
	h := f.hosts[extract.Host(link.URL)]
	if h == nil {
		return false
	}
	if len(f.entries) < f.options.Window/2 || h.whole || link.Score > h.behind || f.entries[link.ID] != nil {
		f.admit(h, link)
		f.place(h)
		f.trim()
	}
	return true
}

// Follow makes a redirect's target the next link of its host, as a browser would: the way round to a cookie works only
// if nothing comes between.
func (f *Frontier) Follow(link *store.Link) {
	if h := f.hosts[extract.Host(link.URL)]; h != nil {
		f.admit(h, link)
		h.next = link.ID
		f.place(h)
	}
}

func (f *Frontier) admit(h *host, link *store.Link) {
	if e := f.entries[link.ID]; e != nil {
		e.link = *link
		h.links.set(e, e.inLinks != 0)
		return
	}
	f.arrivals++
	e := &entry{link: *link, host: h, arrival: f.arrivals}
	f.entries[link.ID] = e
	h.links.set(e, true)
}

// Changed notes that a host's queue in the store is not as the window has it.
func (f *Frontier) Changed(hostName string) {
	if h := f.hosts[hostName]; h != nil {
		h.changed = true
		f.place(h)
	}
}

// Hungry reports whether the store may hold a link that should come before those in the window.
func (f *Frontier) Hungry() bool {
	h, ok := f.hungry.first()
	return ok && h.missing() > f.Best()
}

// missing is the best score that the window may lack for a host.
func (h *host) missing() float32 {
	switch {
	case h.changed, !h.whole && h.links.Len() == 0:
		return math.MaxFloat32
	case h.whole:
		return 0
	}
	return h.behind
}

// Refill reads more links for the hosts that want them. Read gives a host's best queued links, with current scores.
func (f *Frontier) Refill(read func(host string, limit int) ([]store.Link, error)) error {
	for f.Hungry() {
		h, _ := f.hungry.first()
		share := f.options.Window / 2 / len(f.hosts)
		limit := min(max(share, minRefill), maxRefill)
		if h.changed && h.links.Len() > 0 { // a sweep changes nearly every host, so only look at the head
			limit = min(share/8, topRefill)
		} else if h.links.Len() >= lowWater {
			limit = min(limit, topRefill)
		}
		limit += h.out + lowWater // these are still queued, and may be the best
		links, err := read(h.Host, limit)
		if err != nil {
			return err
		}
		for i := range links {
			f.admit(h, &links[i])
			if i == 0 || links[i].Score < h.behind {
				h.behind = links[i].Score
			}
		}
		h.whole, h.changed = len(links) < limit, false
		f.place(h)
	}
	f.trim()
	return nil
}

// Rescore gives every link in the window a new score.
func (f *Frontier) Rescore(score func(*store.Link)) {
	for _, e := range f.entries {
		score(&e.link)
	}
	for _, h := range f.hosts {
		h.links.reorder()
	}
	f.ready.reorder()
	f.contenders.reorder()
	for _, h := range f.hosts {
		f.place(h)
	}
}

// trim forgets the worst quarter of a window that has outgrown its size. The store still has those links.
func (f *Frontier) trim() {
	if len(f.entries) <= f.options.Window+2*lowWater*len(f.hosts) {
		return
	}
	spare := make([]*entry, 0, len(f.entries))
	for _, h := range f.hosts {
		slices.SortFunc(h.links.members, byRank)
		spare = append(spare, h.links.members[min(lowWater, h.links.Len()):]...)
	}
	slices.SortFunc(spare, byRank)
	for _, e := range spare[min(f.options.Window*3/4, len(spare)):] {
		delete(f.entries, e.link.ID)
		if h := e.host; h.whole || e.link.Score > h.behind {
			h.whole, h.behind = false, e.link.Score
		}
	}
	for _, h := range f.hosts {
		kept := slices.DeleteFunc(h.links.members, func(e *entry) bool { return f.entries[e.link.ID] == nil })
		h.links.members = slices.Clone(kept) // lets go of the larger array
		h.links.reorder()
	}
	f.hungry.reorder()
}

func byRank(a, b *entry) int {
	switch {
	case better(a, b):
		return -1
	case better(b, a):
		return 1
	}
	return 0
}
