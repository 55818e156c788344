package frontier

import (
	"cmp"
	"time"

	"github.com/forage/forage/extract"
)

// recheck is how soon a host asks again for the turn of one that has a request under way.
const recheck = 100 * time.Millisecond

// Claim takes the turn for a task's request to a URL. If that is another host's, it counts against both hosts. If the
// URL's host may not be asked now, Claim reports false and the task's own host waits for it. Call it just before Begin.
func (f *Frontier) Claim(task *Task, url string, now time.Time) bool {
	h, name := task.entry.host, extract.Host(url)
	if name == h.Host {
		return f.claim(task, h, now)
	}
	lender := cmp.Or(f.hosts[name], f.unheld[name])
	if lender == nil {
		lender = newHost(name)
		f.unheld[name] = lender
	}
	until, _ := f.crowdedUntil(lender, now)
	until = later(until, lender.ReadyAt)
	if lender.active > 0 || f.twinBusy(lender) || until.After(now) {
		if h.slow = true; lender.Failures > 0 {
			h.Failures, h.Trouble = max(h.Failures, 1), lender.Trouble
		}
		f.postpone(h, later(until, now.Add(recheck)))
		return false
	}
	if !f.claim(task, lender, now) {
		return false
	}
	task.lender, task.borrowed = lender, url
	lender.active, lender.alone = 1, true
	task.lenderOccupies = f.occupy(lender, now)
	f.place(lender)
	return true
}

// SetLenderDelay is SetDelay, for the host that a task has borrowed, if it has.
func (*Frontier) SetLenderDelay(task *Task, delay time.Duration) {
	if task.lender != nil {
		task.lender.Delay = delay
	}
}

// forgetLenders drops the hosts that were only borrowed, once their pause is over.
func (f *Frontier) forgetLenders(now time.Time) {
	for name, h := range f.unheld {
		if h.active == 0 && now.After(h.ReadyAt) {
			delete(f.unheld, name)
		}
	}
}
