package frontier

import (
	"cmp"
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

	hostsPerRefill = 128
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

// Want is a request for the best queued links of some hosts.
type Want struct {
	Hosts []string
	Limit int // for each
	hosts []*host
}

// Want says which queues to read next, if the frontier is Hungry. Its hosts are not released before Fill. No task may
// be Done between the reading and Fill, or its link would come back.
func (f *Frontier) Want() Want {
	if !f.Hungry() {
		return Want{}
	}
	var want Want
	best, batch := f.Best(), f.refillSize(f.hungry.members[0])
	for _, h := range f.hungry.members {
		if h.missing() > best && f.refillSize(h) == batch && len(want.hosts) < hostsPerRefill {
			want.Hosts = append(want.Hosts, h.Host)
			want.hosts = append(want.hosts, h)
			want.Limit = max(want.Limit, batch+h.out+lowWater) // those that are out are still queued, and may be the best
		}
	}
	for _, h := range want.hosts {
		h.changed = false
		h.out++
		f.place(h)
	}
	return want
}

func (f *Frontier) refillSize(h *host) int {
	share := f.options.Window / 2 / len(f.hosts)
	switch {
	case h.changed && h.links.Len() > 0: // a sweep changes nearly every host, so only look at the head
		return min(share/8, topRefill)
	case h.links.Len() >= lowWater:
		return min(max(share, minRefill), topRefill)
	}
	return min(max(share, minRefill), maxRefill)
}

// Fill takes the queues that a Want asked for, with current scores.
func (f *Frontier) Fill(want Want, queues [][]store.Link) {
	for n, h := range want.hosts {
		h.out--
		if f.hosts[h.Host] != h {
			continue // its lease ran out
		}
		links := queues[n]
		for i := range links {
			f.admit(h, &links[i])
			if i == 0 || links[i].Score < h.behind {
				h.behind = links[i].Score
			}
		}
		h.whole = len(links) < want.Limit
		f.place(h)
	}
	f.trim()
}

// Rescore gives every link in the window a new score.
func (f *Frontier) Rescore(score func([]*store.Link)) {
	links := make([]*store.Link, 0, len(f.entries))
	for _, e := range f.entries {
		links = append(links, &e.link)
	}
	score(links)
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

// byRank is better, for sorting.
func byRank(a, b *entry) int {
	return cmp.Or(cmp.Compare(b.link.Score, a.link.Score), cmp.Compare(a.arrival, b.arrival))
}
