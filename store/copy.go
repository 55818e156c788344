package store

import (
	"context"
	"errors"

	"github.com/forage/forage/store/internal/kv"
)

// Copy copies a crawl, as it stands at one moment, into a store that holds none; otherwise it fails with ErrOccupied.
// Until the copy is whole, opening the destination fails with ErrPartialCopy. progress hears what share is done.
func Copy(ctx context.Context, from, to Store, progress func(share float64)) error {
	source, destination := from.rules(), to.rules()
	started := false
	return source.backend.View(ctx, func(r kv.Reader) error {
		if started { // The rows copied so far are of an older moment.
			return errors.New("the connection to the crawl was lost during the copy")
		}
		started = true
		t := newTxn(r)
		// A row for each link and its place in the queue, and three for each page, are most of the work.
		done, total := 0, 1+t.counts().Queued+3*t.counts().Pages
		for _, links := range t.counts().States {
			total += links
		}
		if t.err != nil {
			return t.err
		}
		if err := destination.markCopy(ctx, []byte(kv.Present)); err != nil {
			return err
		}
		for table := kv.FirstTable; table <= kv.LastTable; table++ {
			t.steps(table, func(rows []kv.Row) {
				t.fail(destination.putRows(ctx, table, rows))
				if table >= kv.Pages && table <= kv.Responses || table == kv.Links || table == kv.Queue {
					done += len(rows)
					progress(float64(done) / float64(total))
				}
			})
		}
		if t.err != nil {
			return t.err
		}
		return destination.markCopy(ctx, nil)
	})
}

// markCopy sets the mark of a copy under way, in an empty store, or with no value clears it.
func (c *crawl) markCopy(ctx context.Context, value []byte) error {
	return c.update(ctx, func(t *txn) {
		if value != nil && len(t.scan(kv.Range{Prefix: []byte{byte(kv.Meta)}, Limit: 1})[0]) > 0 {
			t.fail(ErrOccupied)
		}
		t.out.set(nameKey(kv.Meta, metaCopying), value)
		t.out.Durable = true
	})
}

func (c *crawl) putRows(ctx context.Context, table kv.Table, rows []kv.Row) error {
	return c.update(ctx, func(t *txn) {
		t.out.Rows, t.out.Bulk = rows, true
		for i := 0; table == kv.Hosts && i < len(rows); i++ {
			host := decode(&t.loader, rows[i], readHost)
			t.out.Offers = append(t.out.Offers, host.offer())
		}
	})
}
