package disk

import (
	"math"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// Badger puts a value of valueThreshold bytes or more in its value log, which keeps every version for ever, and whose
// end a power cut can take without the rest of the commit. That suits only the bulky tables. A long value of any other
// is kept in the tree, in pieces: the first under its own key, with the number of further ones in Badger's spare byte.
// A value that shrinks leaves its last pieces, unread, until it grows again.
const (
	valueThreshold = 4 << 10
	pieceSize      = valueThreshold - 1
	pieceTable     = 0xfe
)

func pieceKey(key []byte, n int) []byte { return append(append([]byte{pieceTable}, key...), byte(n)) }

// put writes a row, or deletes it if its value is empty.
func put(txn *badger.Txn, row kv.Row) error {
	if len(row.Value) == 0 {
		return txn.Delete(row.Key)
	}
	further := (len(row.Value) - 1) / pieceSize
	if further == 0 || further > math.MaxUint8 || kv.Table(row.Key[0]).Bulky() {
		return txn.Set(row.Key, row.Value)
	}
	for n := 1; n <= further; n++ {
		if err := txn.Set(pieceKey(row.Key, n), row.Value[n*pieceSize:min((n+1)*pieceSize, len(row.Value))]); err != nil {
			return err
		}
	}
	return txn.SetEntry(badger.NewEntry(row.Key, row.Value[:pieceSize]).WithMeta(byte(further)))
}

// valueOf is nil if a power cut took the value from the value log: Badger then gives an empty one, and no error.
func valueOf(txn *badger.Txn, item *badger.Item) ([]byte, error) {
	value, err := item.ValueCopy(nil)
	if err != nil || len(value) == 0 {
		return nil, err
	}
	for n := 1; n <= int(item.UserMeta()); n++ {
		piece, err := txn.Get(pieceKey(item.Key(), n))
		if err != nil {
			return nil, err
		}
		if err := piece.Value(func(more []byte) error { value = append(value, more...); return nil }); err != nil {
			return nil, err
		}
	}
	return value, nil
}
