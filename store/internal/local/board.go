package local

import (
	"container/heap"
	"slices"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// board knows who holds which host. A host is on it while it is held or has queued links,
// and in free exactly when it has queued links and no holder.
type board struct {
	hosts   map[string]*host
	free    hostHeap
	workers []*worker // oldest first
	expired map[string]bool
}

type host struct {
	kv.Offer
	holder    *worker
	abandoned bool
	index     int // in free, or -1
}

type worker struct {
	name        string
	since, seen time.Time
	best        float32 // as it last reported
	servers     []byte  // likewise
	held        map[*host]bool
	queued      int            // held hosts that have queued links
	unheard     map[*host]bool // held hosts whose change it has yet to hear of
}

func (w *worker) alive(now time.Time) bool { return now.Sub(w.seen) <= kv.Term }

func newBoard() *board { return &board{hosts: map[string]*host{}, expired: map[string]bool{}} }

// post records the offers of an update that the named worker made.
func (b *board) post(offers []kv.Offer, by string) {
	for _, offer := range offers {
		h := b.hosts[offer.Host]
		if h == nil {
			h = &host{index: -1}
			b.hosts[offer.Host] = h
		}
		if h.holder != nil {
			h.holder.queued += count(offer.Queued) - count(h.Queued)
		}
		h.Offer = offer
		switch {
		case h.holder == nil:
			b.place(h)
		case offer.Release:
			b.release(h)
		case offer.Changed && h.holder.name != by:
			h.holder.unheard[h] = true
		}
	}
}

func count(truth bool) int {
	if truth {
		return 1
	}
	return 0
}

// place puts a host that nobody holds where it belongs.
func (b *board) place(h *host) {
	if h.index >= 0 {
		heap.Remove(&b.free, h.index)
	}
	if h.Queued {
		heap.Push(&b.free, h)
	} else {
		delete(b.hosts, h.Host)
	}
}

func (b *board) release(h *host) {
	delete(h.holder.held, h)
	delete(h.holder.unheard, h)
	h.holder.queued -= count(h.Queued)
	h.holder = nil
	b.place(h)
}

func (b *board) abandonAll() {
	for _, h := range b.hosts {
		h.abandoned = true
	}
}

func (b *board) holds(name string, hosts []string, now time.Time) map[string]kv.Hold {
	holds := make(map[string]kv.Hold, len(hosts))
	for _, hostname := range hosts {
		h := b.hosts[hostname]
		switch {
		case h == nil || h.holder == nil || h.holder.name != name || !h.holder.alive(now):
		case h.holder.unheard[h]:
			holds[hostname] = kv.HeldChanged
		default:
			holds[hostname] = kv.Held
		}
	}
	return holds
}

func (b *board) live(now time.Time) []kv.Worker {
	var workers []kv.Worker
	for _, w := range b.workers {
		if w.alive(now) {
			workers = append(workers, kv.Worker{Name: w.name, Since: w.since, Hosts: len(w.held), Servers: w.servers})
		}
	}
	return workers
}

func (b *board) lease(request kv.Request, now time.Time) kv.Grant {
	for _, w := range slices.Clone(b.workers) {
		if !w.alive(now) {
			b.expired[w.name] = true
			b.dismiss(w, true)
		}
	}
	grant := kv.Grant{Expired: b.expired[request.Worker]}
	delete(b.expired, request.Worker)

	w := b.enrol(request.Worker, now)
	w.best = request.Best
	if request.Servers != nil {
		w.servers = request.Servers
	}
	if request.Leave {
		b.dismiss(w, false)
	} else {
		for h := range w.unheard {
			grant.Changed = append(grant.Changed, h.Host)
		}
		clear(w.unheard)
		slices.Sort(grant.Changed)
		for _, h := range b.take(min(request.Want, request.Share(len(b.workers))-w.queued), now) {
			grant.Leases = append(grant.Leases, kv.Lease{Host: h.Host, Abandoned: h.abandoned})
			h.holder, h.abandoned, w.held[h] = w, false, true
			w.queued++
		}
		grant.Leader = b.workers[0] == w
	}
	grant.Free, grant.Workers, grant.Best = len(b.free), len(b.workers), b.bestBeside(w)
	return grant
}

func (b *board) enrol(name string, now time.Time) *worker {
	i := slices.IndexFunc(b.workers, func(w *worker) bool { return w.name == name })
	if i < 0 {
		i = len(b.workers)
		b.workers = append(b.workers, &worker{name: name, since: now, held: map[*host]bool{}, unheard: map[*host]bool{}})
	}
	b.workers[i].seen = now
	return b.workers[i]
}

func (b *board) dismiss(w *worker, died bool) {
	for h := range w.held {
		h.abandoned = died
		b.release(h)
	}
	b.workers = slices.DeleteFunc(b.workers, func(other *worker) bool { return other == w })
}

// take removes the n best free hosts. Failing ones that may not be asked yet come last.
func (b *board) take(n int, now time.Time) []*host {
	var taken, resting []*host
	for len(taken) < n && len(b.free) > 0 {
		h := heap.Pop(&b.free).(*host)
		if h.Failing && h.ReadyAt.After(now) {
			resting = append(resting, h)
		} else {
			taken = append(taken, h)
		}
	}
	for _, h := range resting {
		if len(taken) < n {
			taken = append(taken, h)
		} else {
			heap.Push(&b.free, h)
		}
	}
	return taken
}

// bestBeside is the best score on the free healthy hosts, and of the other workers.
func (b *board) bestBeside(w *worker) float32 {
	best := b.free.bestHealthy(0)
	for _, other := range b.workers {
		if other != w {
			best = max(best, other.best)
		}
	}
	return best
}

// hostHeap has the best host on top.
type hostHeap []*host

// bestHealthy is the best score of a healthy host at or under index i.
func (q hostHeap) bestHealthy(i int) float32 {
	switch {
	case i >= len(q):
		return 0
	case q[i].Failing:
		return max(q.bestHealthy(2*i+1), q.bestHealthy(2*i+2))
	}
	return q[i].Best
}

func (q hostHeap) Len() int { return len(q) }

func (q hostHeap) Less(i, j int) bool {
	return q[i].Best > q[j].Best || q[i].Best == q[j].Best && q[i].Host < q[j].Host
}

func (q hostHeap) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *hostHeap) Push(x any) {
	h := x.(*host)
	h.index = len(*q)
	*q = append(*q, h)
}

func (q *hostHeap) Pop() any {
	h := (*q)[len(*q)-1]
	*q, h.index = (*q)[:len(*q)-1], -1
	return h
}
