package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// Format 1 had no seals and no packs. Its large values are in Badger's value logs, or in pieces whose number is in
// Badger's spare byte. It can be read as it is; a folder that may be written is upgraded on opening.
const (
	oldPieceTable = 0xfe
	oldPieceSize  = 4<<10 - 1
)

func (db *DB) isUnsealed(item *badger.Item) bool {
	if !db.upgrading {
		return false
	}
	if item.UserMeta() != sealedMeta {
		return true
	}
	_, k := unsealItem(item)
	return k == lost && item.ValueSize() == oldPieceSize // the first of 256 pieces
}

// unsealedValue is kv.Lost where the value log is damaged, for which Badger gives an empty value and no error.
func unsealedValue(txn *badger.Txn, item *badger.Item) ([]byte, error) {
	value, err := item.ValueCopy(nil)
	if err != nil || len(value) == 0 {
		return kv.Lost(), err
	}
	for n := 1; n <= int(item.UserMeta()); n++ {
		piece, err := txn.Get(append(append([]byte{oldPieceTable}, item.Key()...), byte(n)))
		if errors.Is(err, badger.ErrKeyNotFound) {
			return kv.Lost(), nil
		} else if err != nil {
			return nil, err
		}
		if err := piece.Value(func(more []byte) error { value = append(value, more...); return nil }); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// shieldValueLogs adds an empty value log after the others, since Badger cuts off the last at its first bad byte.
func shieldValueLogs(dir string, names []string) error {
	last := 0
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		end := info.Size()
		if end <= logHeader {
			end = 0
		}
		if err := trimLog(path, end); err != nil {
			return err
		}
		_, _ = fmt.Sscanf(name, "%d", &last) // Badger refuses any other name.
	}
	return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%06d.vlog", last+1)), make([]byte, logHeader), 0o600)
}

// upgrade seals every row in place. The folder is marked first, so that an older Forage keeps out, and until the mark
// is taken off every opening goes on from where the last one stopped.
func (db *DB) upgrade() error {
	for from := []byte{0}; from != nil; {
		rows, next, err := db.unsealedRows(from)
		if err != nil {
			return err
		}
		sealed, _, err := db.encode(rows)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if kv.IsLost(row.Value) { // It is not to be deleted in silence.
				sealed = append(sealed, seal(row.Key, nil, lost))
			}
		}
		if err := db.commit(sealed, nil); err != nil {
			return err
		}
		from = next
	}
	if err := errors.Join(db.sync(), db.stopBadger()); err != nil {
		return err
	}
	db.upgrading = false
	if err := errors.Join(db.markFormat(), db.tidy(new(findings))); err != nil {
		return err
	}
	return db.startBadger(tuned(db.index))
}

// unsealedRows gives the next rows to upgrade, and where to go on. The old pieces sort last, and come as deletions.
func (db *DB) unsealedRows(from []byte) (rows []kv.Row, next []byte, err error) {
	const maxRows, maxBytes = 2048, 256 << 10 // so that they fit one transaction
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	it := txn.NewIterator(badger.IteratorOptions{})
	defer it.Close()
	size := 0
	for it.Seek(from); it.Valid(); it.Next() {
		item := it.Item()
		if len(rows) == maxRows || size > maxBytes {
			return rows, item.KeyCopy(nil), nil
		}
		if !db.isUnsealed(item) {
			continue
		}
		row := kv.Row{Key: item.KeyCopy(nil)}
		if row.Key[0] != oldPieceTable || kv.Table(row.Key[1]) > kv.LastTable {
			if row.Value, err = unsealedValue(txn, item); err != nil {
				return nil, nil, err
			}
		}
		rows = append(rows, row)
		size += len(row.Value)
	}
	return rows, nil, nil
}
