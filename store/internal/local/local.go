// Package local is the backend of a crawl that one process owns. Its rows are on disk or in memory; its leases are
// always in memory, so they end with the process.
package local

import (
	"context"
	"sync"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// Rows keeps the rows of a Backend.
type Rows interface {
	// View calls read on one consistent state.
	View(read func(kv.Reader) error) error
	// Prepare is View for the writer. Calls of it and of Write never overlap.
	Prepare(read func(kv.Reader) error) error
	// Write stores the rows of changes, whole or not at all.
	Write(changes kv.Changes) error
	Close() error
}

// workingKey is set while any worker is at work, so that the next process can tell that this one died.
const workingKey = "\xfeworking" // in no table, so it is not copied

// Backend is a kv.Backend.
type Backend struct {
	rows   Rows
	offers func(kv.Reader) ([]kv.Offer, error)

	open   sync.RWMutex // held by every call, so that Close waits for them
	closed bool

	writer sync.Mutex // updates take turns; taken before leases

	leases sync.Mutex
	board  *board // nil while no worker is at work, so that other commands need not read every host
}

// New makes a backend over rows. offers reads from them the hosts that have queued links.
func New(rows Rows, offers func(kv.Reader) ([]kv.Offer, error)) *Backend {
	return &Backend{rows: rows, offers: offers}
}

func (b *Backend) whileOpen(ctx context.Context, do func() error) error {
	b.open.RLock()
	defer b.open.RUnlock()
	if b.closed {
		return kv.ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return do()
}

// View implements kv.Backend.
func (b *Backend) View(ctx context.Context, read func(kv.Reader) error) error {
	return b.whileOpen(ctx, func() error { return b.rows.View(read) })
}

// Update implements kv.Backend.
func (b *Backend) Update(ctx context.Context, change func(kv.Tx) (kv.Changes, error)) error {
	return b.whileOpen(ctx, func() error {
		b.writer.Lock()
		defer b.writer.Unlock()
		var changes kv.Changes
		err := b.rows.Prepare(func(r kv.Reader) (err error) {
			changes, err = change(tx{r, b})
			return err
		})
		if err != nil {
			return err
		}
		if err := b.rows.Write(changes); err != nil {
			return err
		}
		b.leases.Lock()
		defer b.leases.Unlock()
		if b.board != nil {
			b.board.post(changes.Offers, changes.Worker)
		}
		return nil
	})
}

type tx struct {
	kv.Reader
	backend *Backend
}

func (t tx) Meet(worker string, held, _ []string, _ bool) (meeting kv.Meeting, err error) {
	t.backend.leases.Lock()
	defer t.backend.leases.Unlock()
	if t.backend.board != nil {
		meeting.Holds = t.backend.board.holds(worker, held, time.Now())
	}
	return meeting, nil
}

// Lease implements kv.Backend.
func (b *Backend) Lease(ctx context.Context, request kv.Request) (grant kv.Grant, err error) {
	err = b.whileOpen(ctx, func() error {
		b.writer.Lock()
		defer b.writer.Unlock()
		b.leases.Lock()
		defer b.leases.Unlock()
		if b.board == nil {
			if err := b.startWork(); err != nil {
				return err
			}
		}
		grant = b.board.lease(request, time.Now())
		if grant.Workers > 0 {
			return nil
		}
		b.board = nil
		return b.rows.Write(kv.Changes{Rows: []kv.Row{{Key: []byte(workingKey)}}})
	})
	return grant, err
}

// startWork sets up the board. Which hosts a dead process held is not recorded, so all count as abandoned.
func (b *Backend) startWork() error {
	fresh := newBoard()
	err := b.rows.View(func(r kv.Reader) error {
		offers, err := b.offers(r)
		if err != nil {
			return err
		}
		fresh.post(offers, "")
		working, err := r.Get([][]byte{[]byte(workingKey)})
		if err == nil && working[0] != nil {
			fresh.abandonAll()
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := b.rows.Write(kv.Changes{Rows: []kv.Row{{Key: []byte(workingKey), Value: []byte{1}}}}); err != nil {
		return err
	}
	b.board = fresh
	return nil
}

// Workers implements kv.Backend.
func (b *Backend) Workers(ctx context.Context) (workers []kv.Worker, err error) {
	err = b.whileOpen(ctx, func() error {
		b.leases.Lock()
		defer b.leases.Unlock()
		if b.board != nil {
			workers = b.board.live(time.Now())
		}
		return nil
	})
	return workers, err
}

// Close implements kv.Backend. Closing twice does no harm.
func (b *Backend) Close() error {
	b.open.Lock()
	defer b.open.Unlock()
	if b.closed {
		return nil
	}
	b.closed = true
	return b.rows.Close()
}
