package disk

import (
	"errors"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// snapshot is a kv.Reader.
type snapshot struct {
	txn     *badger.Txn
	heads   *heads
	version uint64  // of the heads, when the snapshot was taken
	recent  *recent // nil but for the writer
}

func (s snapshot) Get(keys [][]byte) (values [][]byte, err error) {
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
		if value := s.recent.get(key); value != nil {
			return value, nil
		}
		defer func() { s.recent.keep(key, value) }()
	}
	item, err := s.txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return valueOf(s.txn, item)
}

func (s snapshot) Scan(ranges []kv.Range) (found [][]kv.Row, err error) {
	found = make([][]kv.Row, len(ranges))
	for i, r := range ranges {
		if isHostQueue(r) {
			found[i], err = s.scanQueue(r)
		} else {
			found[i], err = scan(s.txn, r, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// scanQueue reads a host's queue from its head, and asks Badger only for what lies beyond.
func (s snapshot) scanQueue(r kv.Range) ([]kv.Row, error) {
	rows, cursor, complete := s.heads.read(r, s.version)
	if complete || len(rows) == r.Limit {
		return rows, nil
	}
	r.From = cursor
	rows, err := scan(s.txn, r, rows)
	if err == nil {
		s.heads.keep(r, rows, s.version)
	}
	return rows, err
}

// scan appends to rows until they reach the range's limit.
func scan(txn *badger.Txn, r kv.Range, rows []kv.Row) ([]kv.Row, error) {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: r.Prefix})
	defer it.Close()
	for it.Seek(r.Start()); len(rows) < r.Limit && it.Valid(); it.Next() {
		value, err := valueOf(txn, it.Item())
		if err != nil {
			return nil, err
		}
		if value != nil {
			rows = append(rows, kv.Row{Key: it.Item().KeyCopy(nil), Value: value})
		}
	}
	return rows, nil
}
