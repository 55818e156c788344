package disk

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// snapshot is a kv.Reader.
type snapshot struct {
	db      *DB
	txn     *badger.Txn
	packs   *packReader
	version uint64  // of the heads, when the snapshot was taken
	recent  *recent // nil but for the writer
}

// contain turns into an error the panic of Badger at a table that was damaged after the folder was opened.
func (s snapshot) contain(err *error) {
	if cause := recover(); cause != nil {
		*err = s.db.damaged(fmt.Sprintf("a table cannot be read: %.80v", cause))
	}
}

func (s snapshot) Get(keys [][]byte) (values [][]byte, err error) {
	defer s.contain(&err)
	values = make([][]byte, len(keys))
	for i, key := range keys {
		if values[i], err = s.get(key); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s snapshot) get(key []byte) (value []byte, err error) {
	if s.recent != nil {
		if s.db.written.lacks(key) {
			return nil, nil
		}
		if value := s.recent.get(key); value != nil {
			return value, nil
		}
		defer func() { s.recent.keep(key, value) }()
	}
	s.db.noteLookups(1)
	item, err := s.txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.valueOf(item)
}

func (s snapshot) Scan(ranges []kv.Range) (found [][]kv.Row, err error) {
	defer s.contain(&err)
	found = make([][]kv.Row, len(ranges))
	for i, r := range ranges {
		if isHostQueue(r) {
			found[i], err = s.scanQueue(r)
		} else {
			found[i], err = s.scan(r, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// scanQueue reads a host's queue from its head, and asks Badger only for what lies beyond.
func (s snapshot) scanQueue(r kv.Range) ([]kv.Row, error) {
	rows, cursor, complete := s.db.heads.read(r, s.version)
	if complete || len(rows) == r.Limit {
		return rows, nil
	}
	r.From = cursor
	rows, err := s.scan(r, rows)
	if err == nil && !slices.ContainsFunc(rows, func(row kv.Row) bool { return kv.IsLost(row.Value) }) {
		s.db.heads.keep(r, rows, s.version)
	}
	return rows, err
}

// scan appends to rows until they reach the range's limit.
func (s snapshot) scan(r kv.Range, rows []kv.Row) ([]kv.Row, error) {
	const levels = 4 // about, and a seek looks in each
	s.db.noteLookups(levels)
	it := s.txn.NewIterator(badger.IteratorOptions{Prefix: r.Prefix})
	defer it.Close()
	for it.Seek(r.Start()); len(rows) < r.Limit && it.Valid(); it.Next() {
		value, err := s.valueOf(it.Item())
		if err != nil {
			return nil, err
		}
		rows = append(rows, kv.Row{Key: it.Item().KeyCopy(nil), Value: value})
	}
	return rows, nil
}
