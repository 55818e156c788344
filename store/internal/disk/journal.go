package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// A Badger transaction holds a few megabytes, and one visit to a sitemap or a page of links can write far more.
// But a large value counts only as a pointer. So such a write is first committed whole as a few large values, the
// journal; then applied piece by piece; then the journal is deleted. Opening a folder finishes what a kill cut short.
const (
	journalTable = 0xff
	journalChunk = 4 << 20
)

func (db *DB) writeJournalled(rows []kv.Row) error {
	journal := journalOf(rows)
	err := db.update(func(txn *badger.Txn) error {
		_, err := fill(txn, journal)
		return err
	})
	if err != nil {
		return err
	}
	if err := db.finish(journal, rows); err != nil {
		db.broken = fmt.Errorf("a large write to %s was cut short; run the command again to finish it: %w", db.dir, err)
	}
	return db.broken
}

func journalKey(chunk, chunks int) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte{journalTable}, uint32(chunk)), uint32(chunks))
}

func journalOf(rows []kv.Row) (journal []kv.Row) {
	var chunk wire.Writer
	for i, row := range rows {
		chunk.Bytes(row.Key)
		chunk.Bytes(row.Value)
		if len(chunk) >= journalChunk || i == len(rows)-1 {
			journal, chunk = append(journal, kv.Row{Value: chunk}), nil
		}
	}
	for i := range journal {
		journal[i].Key = journalKey(i, len(journal))
	}
	return journal
}

// finish applies the rows of a committed journal and deletes it. Doing so twice does no harm.
func (db *DB) finish(journal, rows []kv.Row) error {
	if err := db.badger.Sync(); err != nil {
		return err
	}
	if err := db.writeInPieces(rows); err != nil {
		return err
	}
	deletions := make([]kv.Row, len(journal))
	for i, chunk := range journal {
		deletions[i].Key = chunk.Key
	}
	return db.writeInPieces(deletions)
}

func (db *DB) writeInPieces(rows []kv.Row) error {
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
	var journal, rows []kv.Row
	err := db.badger.View(func(txn *badger.Txn) (err error) {
		journal, err = scan(txn, kv.Range{Prefix: []byte{journalTable}, Limit: math.MaxInt}, nil)
		return err
	})
	if err != nil || len(journal) == 0 {
		return err
	}
	if !bytes.Equal(journal[0].Key, journalKey(0, len(journal))) {
		return db.finish(journal, nil) // A power cut took some of it before it was synced, and so before any was applied.
	}
	for _, chunk := range journal {
		r := wire.Read(chunk.Value)
		for len(r.Rest()) > 0 {
			rows = append(rows, kv.Row{Key: r.Bytes(), Value: r.Bytes()})
		}
		if r.Err() != nil {
			return r.Err()
		}
	}
	return db.finish(journal, rows)
}
