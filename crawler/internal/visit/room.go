package visit

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// roomLinks bounds the links that have been found and not yet committed. Each holds about a kilobyte until then.
const roomLinks = 40_000

// room keeps the work after a response within the machine. There are many more workers than cores, so that they can
// wait for servers. If all of them read at once, they would hold as many half-read pages in memory, push each other out
// of the processor's caches, and keep the committer waiting for a core.
type room struct {
	cores *semaphore.Weighted
	links *semaphore.Weighted
}

func newRoom() room {
	return room{semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), semaphore.NewWeighted(roomLinks)}
}

// takeCore waits for a turn to compute. A crawl that is stopping reads what it has without one.
func (a *attempt) takeCore(ctx context.Context) {
	a.hasCore = a.room.cores.Acquire(ctx, 1) == nil
}

// leaveCore comes before anything that mostly waits.
func (a *attempt) leaveCore() {
	if a.hasCore {
		a.hasCore = false
		a.room.cores.Release(1)
	}
}

// reserve waits until the visit's links fit. The attempt keeps its core meanwhile, so that no further page is read.
func (a *attempt) reserve(ctx context.Context) {
	n := int64(min(len(a.out.Visit.Found), roomLinks))
	if n > 0 && a.room.links.Acquire(ctx, n) == nil {
		a.out.reserved = n
	}
}

// Release gives back an outcome's room, once it is committed or dropped.
func (v *Visitor) Release(outcome *Outcome) { v.room.links.Release(outcome.reserved) }
