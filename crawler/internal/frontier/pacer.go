package frontier

import (
	"sync"
	"time"

	"github.com/forage/forage/store"
)

const (
	// askAgain is how soon a frontier asks again for a host that another has a request under way to.
	askAgain = 20 * time.Millisecond
	// A frontier that was refused a host has the next turn, unless it is this late in coming for it.
	turnKept = 200 * time.Millisecond
)

// Pacer keeps one pace with each server for all the frontiers of a process. A frontier paces its own requests, so the
// Pacer only has it wait for those of the others. The zero Pacer is ready, and is safe for concurrent use.
type Pacer struct {
	mu    sync.Mutex
	turns map[serverID]*turn
}

// turn is the last use of a server.
type turn struct {
	last    *Frontier
	active  int        // requests under way, which are all last's; counted only for a host's name
	readyAt time.Time  // for any other frontier
	pace    store.Pace // of the host that was asked; its back-off does not hold for its www. twin

	next      *Frontier // has waited longest
	nextUntil time.Time
}

// claim takes a host's turn for a frontier. If the host is not free, it says when to ask again, and gives its pace.
func (p *Pacer) claim(f *Frontier, h *host, now time.Time) (ok bool, until time.Time, pace store.Pace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := p.turnOf(h.servers.name)
	until = name.busyUntil(f, h.Host, now)
	var wider []*turn
	for _, id := range [...]serverID{h.servers.domain, h.servers.address} {
		if id != 0 && f.options.Delay > 0 {
			t := p.turnOf(id)
			wider = append(wider, t)
			until = later(until, t.busyUntil(f, h.Host, now))
		}
	}
	if until.After(now) {
		if !name.keptFrom(f, now) {
			name.next, name.nextUntil = f, until.Add(turnKept)
		}
		return false, until, name.pace
	}
	name.last, name.next = f, nil
	name.active++
	for _, t := range wider {
		t.last, t.readyAt = f, now.Add(f.options.Delay/serverTurns)
	}
	return true, now, store.Pace{}
}

// busyUntil is when a frontier should next ask for a host on this server. It is no later than now if the server is free.
func (t *turn) busyUntil(f *Frontier, host string, now time.Time) time.Time {
	var until time.Time
	if t.last != f {
		until = t.readyAt
		if t.pace.Host == host {
			until = later(until, t.pace.ReadyAt)
		}
	}
	if t.last != f && t.active > 0 || t.keptFrom(f, now) {
		until = later(until, now.Add(askAgain))
	}
	return until
}

// keptFrom reports whether the next turn is kept for another frontier than f.
func (t *turn) keptFrom(f *Frontier, now time.Time) bool {
	return t.next != nil && t.next != f && now.Before(t.nextUntil)
}

// release ends a claim. The host has its new pace, and its name is to be left alone until readyAt.
func (p *Pacer) release(h *host, readyAt time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := p.turnOf(h.servers.name)
	name.active--
	name.readyAt = later(name.readyAt, readyAt)
	name.pace = h.Pace
}

func (p *Pacer) turnOf(id serverID) *turn {
	if p.turns == nil {
		p.turns = map[serverID]*turn{}
	}
	if p.turns[id] == nil {
		p.turns[id] = &turn{}
	}
	return p.turns[id]
}

// forget drops the servers whose pause is over.
func (p *Pacer) forget(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, t := range p.turns {
		if t.active == 0 && now.After(later(later(t.readyAt, t.pace.ReadyAt), t.nextUntil)) {
			delete(p.turns, id)
		}
	}
}

// claim asks the process's Pacer for the host that a task's request goes to. If that refuses, the task's host waits.
func (f *Frontier) claim(task *Task, asked *host, now time.Time) bool {
	ok, until, pace := f.options.Pacer.claim(f, asked, now)
	if ok {
		task.claimed = asked
		return true
	}
	h := task.entry.host
	if pace.Failures > 0 && pace.ReadyAt.After(now) {
		h.Failures, h.Trouble = max(h.Failures, pace.Failures), pace.Trouble
	}
	h.slow = h.slow || f.tooLong(until.Sub(now))
	f.postpone(h, until)
	return false
}

// Abandon gives back the turn that a task has claimed, if it still has it. End does so too.
func (f *Frontier) Abandon(task *Task) {
	if asked := task.claimed; asked != nil {
		f.options.Pacer.release(asked, f.servers[asked.servers.name].readyAt)
		task.claimed = nil
	}
}
