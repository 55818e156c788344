package kv

import "context"

// Sharer is a Backend that several processes write at once.
//
// Their updates do not take turns. One that would overwrite a row that changed after it read it is run again, so the
// rules stay right as they are written. What follows only keeps that rare:
//
//   - The links of a host are merged by one process, to which the others write letters.
//   - A Summed row is kept in parts, and updates that are under way together write different parts.
//   - Pages take their numbers from a pool.
type Sharer interface {
	Backend
	// UpdateAside is Update that does not wait for this process's other updates. It is for small ones.
	UpdateAside(ctx context.Context, change func(Tx) (Changes, error)) error
}

// SharedTx is the Tx of a Sharer.
type SharedTx interface {
	Tx
	// Numbers gives up to n numbers that no page has, the lowest first, and none above limit unless that is 0.
	// Those that the update does not store a page under go back to the pool.
	Numbers(n, limit int) ([]uint64, error)
}

// Address names a process.
type Address uint64

// Meeting answers Meet.
type Meeting struct {
	Holds   map[string]Hold
	Mergers map[string]Address // of the hosts that this process does not merge
	Letters []Row              // to be merged and deleted
	More    bool               // letters are left, and no heartbeat of this process will tell of them
}

// Guard says what a Sharer does about a row that another update has changed since this one read it.
type Guard uint8

// The guards.
const (
	Usual Guard = iota // the update runs again, but to a Summed row it adds what it changed
	Exact              // a Summed row too makes it run again, if the other update was Exact
	Loose              // the other's change is lost
)

// CountsKey is the row of the crawl's running counts.
const CountsKey = string(rune(Meta)) + "counts"

// Summed reports whether a row is made of counts, to which any update may add.
func Summed(key []byte) bool { return Table(key[0]) == Sites || string(key) == CountsKey }
