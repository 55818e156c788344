package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// A Badger transaction holds about 600 KB, and one visit to a sitemap or a page of links can write far more.
// So such a write is first stored as a journal, in chunks, with a count after them; then applied a part at a time; then
// the journal is deleted. Opening a folder finishes what was cut short.

// countKey sorts before the chunks, so it is read first and deleted first. Its value is their number.
func countKey() []byte { return []byte{journalTable} }

func number(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func (db *DB) writeJournalled(rows []kv.Row) error {
	journal := journalOf(rows)
	if err := db.writeInParts(journal[1:]); err != nil {
		return err
	}
	if err := db.writeInParts(journal[:1]); err != nil {
		return err
	}
	if err := db.finish(journal, rows); err != nil {
		db.broken = fmt.Errorf("a large write to %s was cut short; run the command again to finish it: %w", db.dir, err)
	}
	return db.broken
}

func joinRows(rows []kv.Row) []byte {
	var all wire.Writer
	for _, row := range rows {
		all.Bytes(row.Key)
		all.Bytes(row.Value)
	}
	return all
}

func splitRows(all []byte) (rows []kv.Row, err error) {
	r := wire.Read(all)
	for len(r.Rest()) > 0 {
		rows = append(rows, kv.Row{Key: r.Bytes(), Value: r.Bytes()})
	}
	return rows, r.Err()
}

// journalOf gives the count, and then the chunks.
func journalOf(rows []kv.Row) []kv.Row {
	journal := []kv.Row{{}}
	for chunk := range slices.Chunk(joinRows(rows), pieceSize) {
		journal = append(journal, seal(append(countKey(), number(len(journal))...), chunk, whole))
	}
	journal[0] = seal(countKey(), number(len(journal)-1), whole)
	return journal
}

// journalled gives no rows unless the journal is counted and whole. Chunks past its end are of one that was never counted.
func journalled(journal []kv.Row) ([]kv.Row, error) {
	var all []byte
	for n := 1; n < len(journal) && bytes.Equal(journal[n].Key[1:], number(n)) && !kv.IsLost(journal[n].Value); n++ {
		if all = append(all, journal[n].Value...); bytes.Equal(journal[0].Value, number(n)) {
			return splitRows(all)
		}
	}
	return nil, nil
}

// finish applies the rows of a counted journal and deletes it. Doing so twice does no harm.
func (db *DB) finish(journal, rows []kv.Row) error {
	if err := db.writeInParts(rows); err != nil {
		return err
	}
	deletions := make([]kv.Row, len(journal))
	for i, chunk := range journal {
		deletions[i].Key = chunk.Key
	}
	return db.writeInParts(deletions)
}

func (db *DB) writeInParts(rows []kv.Row) error {
	for len(rows) > 0 {
		err := db.update(func(txn *badger.Txn) error {
			n, err := fill(txn, rows)
			rows = rows[n:]
			if n > 0 && errors.Is(err, badger.ErrTxnTooBig) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) replayJournal() error {
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	journal, err := snapshot{db: db, txn: txn}.scan(kv.Range{Prefix: []byte{journalTable}, Limit: math.MaxInt}, nil)
	if err != nil || len(journal) == 0 {
		return err
	}
	rows, err := journalled(journal)
	if err != nil {
		return err
	}
	if count, err := txn.Get(countKey()); err == nil && db.isUnsealed(count) {
		if db.refusal != nil { // Sealing them could write to the packs.
			return fmt.Errorf("an older Forage left a large write to finish: %w", db.refusal)
		}
		if rows, _, err = db.encode(rows); err != nil {
			return err
		}
	}
	return db.finish(journal, rows)
}
