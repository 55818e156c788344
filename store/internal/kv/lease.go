package kv

import "time"

// Term is how long a worker keeps its leases after it last renewed them.
const Term = 15 * time.Second

// Offer is what leasing needs to know of a host. An update makes one for each host whose row it writes.
type Offer struct {
	Host    string
	Queued  bool // it has queued links
	Best    float32
	Failing bool
	ReadyAt time.Time // a failing host goes after all others until then
	Changed bool      // its queue changed, which its holder must hear
	Release bool      // its holder gives it back
}

// Hold is what a worker has of a host.
type Hold uint8

// The kinds of hold.
const (
	NotHeld Hold = iota
	Held
	HeldChanged // held, and the worker has yet to hear that its queue changed
)

// Request is a worker's call to renew its leases.
type Request struct {
	Worker  string
	Want    int
	Best    float32
	Servers []byte // nil leaves them as they were
	Leave   bool
	Hosts   int // how many hosts have queued links
}

// Share is a worker's fair part of the hosts.
func (r Request) Share(workers int) int { return (r.Hosts + workers - 1) / max(workers, 1) }

// Lease is a host that was just granted.
type Lease struct {
	Host      string
	Abandoned bool
}

// Grant answers a Request. Package store documents its fields.
type Grant struct {
	Leases  []Lease
	Changed []string
	Mail    bool
	Expired bool
	Free    int
	Best    float32
	Workers int
	Leader  bool
}

// Worker is a live process. The oldest is the leader.
type Worker struct {
	Name    string
	Since   time.Time
	Hosts   int
	Servers []byte
}
