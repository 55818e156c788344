package store

import (
	"strings"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// LeaseTerm is how long a worker keeps its hosts, and the lead, after its last heartbeat.
const LeaseTerm = kv.Term

// Pace is how a host may be asked. It outlives leases and restarts.
type Pace struct {
	Host     string
	ReadyAt  time.Time     // the earliest next request
	Delay    time.Duration // the Crawl-delay that its robots.txt asks for
	Failures int           // in a row
	Trouble  Reason        // the last of them
	RetryAt  time.Time     // the end of its last Retry-After, which holds for its twin too
}

// Twin is a host's name with www. added or taken off.
func Twin(host string) string {
	if bare, ok := strings.CutPrefix(host, "www."); ok {
		return bare
	}
	return "www." + host
}

// Heed has a host wait for as long as its twin asked, and reports whether that is news.
func (p *Pace) Heed(twin Pace, now time.Time) bool {
	if !twin.RetryAt.After(now) || !twin.RetryAt.After(p.ReadyAt) {
		return false
	}
	p.ReadyAt = twin.RetryAt
	p.Failures = max(p.Failures, 1)
	p.Trouble = twin.Trouble
	return true
}

// Host is a host with queued links, as a worker gets it.
type Host struct {
	Pace
	Best      float32 // no less than the score of its best queued link, as stored
	SitePages int     // pages stored from its site
	Abandoned bool    // its last holder died, so a request may have been under way
}

// Release gives a host back.
type Release struct {
	Pace
	Best float32 // the score of its best queued link, as far as the holder knows
}

// Heartbeat is a worker's regular call: it renews its leases, gives some hosts back and asks for more.
type Heartbeat struct {
	Worker  string
	Release []Release
	Want    int     // the most new hosts to lease; the store gives no more than the worker's share, best first
	Best    float32 // the best score that the worker holds on a healthy host, for the other workers' Grant.Best
	Servers []byte  // what it has asked lately, for the other workers to keep pace with; nil leaves it as it was
	Leave   bool    // the worker is done: it gives up the lead and every host
}

// Grant answers a Heartbeat.
type Grant struct {
	Hosts   []Host   // newly leased
	Changed []string // held hosts whose queues others changed since the last heartbeat, by commit, sweep or Add
	Twins   []Pace   // of the Changed hosts, those that have asked for a wait which is not over
	Mail    bool     // other workers found links for this one to merge, which its next Commit does, even of an empty batch
	Expired bool     // the worker was silent past LeaseTerm: it holds nothing but Hosts

	Share   int     // how many hosts are the worker's fair part: hosts with queued links over live workers
	Free    int     // hosts with queued links that nobody holds
	Best    float32 // the best score, up to 1, on healthy hosts that nobody holds, or that other live workers last reported
	Workers int     // alive, this one included
	Leader  bool    // this worker trains the models and sweeps
	Totals  Totals
}

// Worker is a live process of a crawl.
type Worker struct {
	Name    string
	Since   time.Time
	Hosts   int
	Leader  bool
	Servers []byte // from its Heartbeat
}
