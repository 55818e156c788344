package visit

import (
	"bytes"
	"context"
	"runtime"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// roomLinks bounds the links that have been found and not yet committed. Each holds about a kilobyte until then.
const roomLinks = 40_000

// roomBytes bounds the large documents that are being fetched, read or committed. Each takes several times its size.
const roomBytes = 100 << 20

// room keeps the work after a response within the machine. There are many more workers than cores, so that they can
// wait for servers. If all of them read at once, they would hold as many half-read pages in memory, push each other out
// of the processor's caches, and keep the committer waiting for a core.
type room struct {
	cores *semaphore.Weighted
	links *semaphore.Weighted
	bytes *semaphore.Weighted
}

func newRoom() room {
	return room{semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), semaphore.NewWeighted(roomLinks), semaphore.NewWeighted(roomBytes)}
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
	const usualURL = 100 // bytes; a longer one counts as more links
	var n int64
	for i := range a.out.Visit.Found {
		n += int64(1 + len(a.out.Visit.Found[i].URL)/usualURL)
	}
	n = min(n, roomLinks)
	if n > 0 && a.room.links.Acquire(ctx, n) == nil {
		a.out.reserved = n
	}
}

// reserveBytes waits until a large body fits.
func (a *attempt) reserveBytes(ctx context.Context, n int64) error {
	n = min(n, roomBytes)
	err := a.room.bytes.Acquire(ctx, n)
	if err == nil {
		a.out.reservedBytes = n
	}
	return err
}

// storedCopy reads the page that is being revisited. A PDF is read in its turn, and only its HTML is held during the
// request. A copy that cannot be read has no validators, and the page is then asked for whole.
func (a *attempt) storedCopy(ctx context.Context) store.Record {
	if strings.Contains(strings.ToLower(a.Link.URL), "pdf") {
		a.takeCore(ctx)
		defer a.leaveCore()
	}
	records, err := a.records.Pages(ctx, []store.ID{a.Link.ID}, store.WithResponse)
	if err != nil {
		return store.Record{}
	}
	if response := &records[0].Response; response.Rendered != nil && readers.For(readers.PDF).Opens(response.Body) {
		response.Body, response.Rendered = nil, bytes.Clone(response.Rendered)
	}
	return records[0]
}

// Release gives back an outcome's room, once it is committed or dropped.
func (v *Visitor) Release(outcome *Outcome) {
	v.room.links.Release(outcome.reserved)
	v.room.bytes.Release(outcome.reservedBytes)
}
