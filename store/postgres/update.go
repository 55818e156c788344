package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/forage/forage/store/internal/kv"
)

// Each transaction that writes holds the advisory lock of its process and slot. So a try waits for the end of the one
// before, and the transactions of a process that has stalled can be found.
const (
	mainSlot = lockClass + iota
	asideSlot
	heartbeatSlot
)

// maxConflicts is how often an update may lose to others before it has the crawl to itself for one try.
const maxConflicts = 4

// writer runs updates one at a time.
type writer struct {
	slot    int32
	turn    chan struct{}
	updates int64
}

func newWriter(slot int32) *writer { return &writer{slot: slot, turn: make(chan struct{}, 1)} }

// tx is a kv.SharedTx.
type tx struct {
	*session
	backend *backend
	lane    int32
}

func (b *backend) Update(ctx context.Context, change func(kv.Tx) (kv.Changes, error)) error {
	return b.update(ctx, b.main, change)
}

func (b *backend) UpdateAside(ctx context.Context, change func(kv.Tx) (kv.Changes, error)) error {
	return b.update(ctx, b.aside, change)
}

// update reads without locks, and writes in its last round trip, where it finds out whether what it read still holds.
//
// It numbers each update and records the number with its rows. When the answer to a commit is lost, the next try
// learns from that record whether it took effect.
func (b *backend) update(ctx context.Context, w *writer, change func(kv.Tx) (kv.Changes, error)) error {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w.updates++
	inDoubt, conflicts := false, 0
	var short *shortOfNumbers
	return b.retry(ctx, func(s *session) error {
		if short != nil {
			s.mint(short)
			short = nil
		}
		t := b.begin(s, w.slot, conflicts >= maxConflicts)
		if inDoubt {
			done := false
			scan(s.queue(`SELECT EXISTS (SELECT FROM forage.writers WHERE (address, slot, last_update) = ($1, $2, $3))`, b.address, w.slot, w.updates), &done)
			if err := s.send(); err != nil || done {
				s.queue(`COMMIT`)
				return err
			}
		}
		changes, err := change(t)
		if errors.As(err, &short) {
			s.err = err
		}
		if err == nil {
			err = t.write(changes)
		}
		if err != nil {
			return err
		}
		if len(changes.Rows) > 0 {
			s.queue(`INSERT INTO forage.writers VALUES ($1, $2, $3) ON CONFLICT (address, slot) DO UPDATE SET last_update = $3`, b.address, w.slot, w.updates)
		}
		s.queue(`COMMIT`)
		err = s.send()
		if code(err) == conflict || code(err) == deadlock {
			conflicts++
		} else {
			inDoubt = true
		}
		return err
	})
}

func (b *backend) begin(s *session, slot int32, alone bool) *tx {
	s.seen = map[string][]part{}
	s.beginIn(b.address, slot)
	if alone {
		s.queue(`SELECT count(*) FROM (SELECT FROM forage.lanes ORDER BY lane DESC FOR UPDATE) all_lanes`) // the idle ones first
	}
	t := &tx{session: s, backend: b}
	scan(s.queue(`SELECT coalesce(
		(SELECT lane FROM forage.lanes ORDER BY lane LIMIT 1 FOR UPDATE SKIP LOCKED),
		(SELECT lane FROM forage.lanes ORDER BY lane DESC LIMIT 1 FOR UPDATE))`), &t.lane)
	return t
}

// mintAhead is how many numbers are added to the pool at once. Only that writes a row that all processes share.
const mintAhead = 4096

// shortOfNumbers ends a try, so that the next can fill the pool first, outside its own transaction.
type shortOfNumbers struct{ minted, need int64 } //nolint:errname // it reads as a state

func (s *shortOfNumbers) Error() string { return "the pool of page numbers is empty" }

// Numbers keeps the budget exact, since each number up to the limit goes to one page and no other number is given.
func (t *tx) Numbers(n, limit int) (numbers []uint64, err error) {
	highest := int64(limit)
	if limit == 0 {
		highest = math.MaxInt64
	}
	var minted, number int64
	scan(t.queue(`SELECT n FROM forage.minted`), &minted)
	query := t.queue(`SELECT n FROM forage.numbers WHERE n <= $1 ORDER BY n LIMIT $2 FOR UPDATE SKIP LOCKED`, highest, n)
	forEach(query, []any{&number}, func() { numbers = append(numbers, uint64(number)) })
	if err := t.send(); err != nil {
		return nil, err
	}
	if len(numbers) < n && minted < highest {
		return nil, &shortOfNumbers{minted, int64(n)}
	}
	return numbers, nil
}

// mintNumbers does nothing if another process has just done it. A crawl that was copied in has pages and no pool.
var mintNumbers = fmt.Sprintf(`
	WITH minted AS (
		UPDATE forage.minted SET n = $2::bigint + greatest(n, (SELECT forage.number_of(key) FROM forage.kv_pages ORDER BY key DESC LIMIT 1))
		WHERE n = $1 RETURNING n)
	INSERT INTO forage.numbers SELECT number FROM minted, generate_series($1::bigint + 1, minted.n) number
	WHERE (SELECT true FROM forage.kv_pages WHERE key = '\x%02x'::bytea || int8send(number)) IS NULL`, byte(kv.Pages))

func (s *session) mint(short *shortOfNumbers) {
	s.begin(`READ COMMITTED`)
	s.queue(mintNumbers, short.minted, short.need+mintAhead)
	s.queue(`COMMIT`)
}
