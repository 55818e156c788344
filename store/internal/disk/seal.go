package disk

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// Every value in Badger is sealed: it ends with its kind, and a checksum that covers its key too. Badger checks its
// own blocks only on request, and then reads a bad one as the end of its table.
const sealSize = 1 + crc32.Size

// sealedMeta is in Badger's spare byte of each sealed row. Only an upgrade needs it, to tell the rows that it has done.
const sealedMeta = 0xff

// kind says what a sealed value holds.
type kind byte

const (
	whole     kind = iota // the value, or its last piece
	continued             // a piece that another follows
	packed                // where the value is in a pack, which was synced first
	hasty                 // the same, but a power cut may have taken the value and left this
	lost                  // nothing: the value could not be read when it was to be moved
)

// The first bytes of this package's own keys. Those of 0xfe are package local's.
const (
	clockTable   = 0xfc
	pieceTable   = 0xfd
	journalTable = 0xff
)

// pieceSize keeps every value out of Badger's value log, which is cut off at its first bad byte, is not synced before
// its space is reused, and is mapped into memory. A value that shrinks leaves its last pieces, unread.
const pieceSize = 128 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

func seal(key, payload []byte, k kind) kv.Row {
	value := append(append(make([]byte, 0, len(payload)+sealSize), payload...), byte(k))
	return kv.Row{Key: key, Value: binary.LittleEndian.AppendUint32(value, checksum(key, value))}
}

// unseal gives the kind lost unless the checksum holds.
func unseal(key, value []byte) ([]byte, kind) {
	if len(value) < sealSize {
		return nil, lost
	}
	end := len(value) - crc32.Size
	if checksum(key, value[:end]) != binary.LittleEndian.Uint32(value[end:]) {
		return nil, lost
	}
	return slices.Clip(value[:end-1]), kind(value[end-1])
}

func pieceKey(key []byte, n int) []byte {
	if n == 0 {
		return key
	}
	return binary.BigEndian.AppendUint32(append([]byte{pieceTable}, key...), uint32(n))
}

// appendSealed appends the rows that keep a value in Badger itself.
func appendSealed(rows []kv.Row, row kv.Row) []kv.Row {
	n := 0
	for ; len(row.Value) > pieceSize; n++ {
		rows = append(rows, seal(pieceKey(row.Key, n), row.Value[:pieceSize], continued))
		row.Value = row.Value[pieceSize:]
	}
	return append(rows, seal(pieceKey(row.Key, n), row.Value, whole))
}

// put writes a sealed row, or deletes it if its value is empty.
func put(txn *badger.Txn, row kv.Row) error {
	if len(row.Value) == 0 {
		return txn.Delete(row.Key)
	}
	return txn.SetEntry(badger.NewEntry(row.Key, row.Value).WithMeta(sealedMeta))
}

func unsealItem(item *badger.Item) ([]byte, kind) {
	value, err := item.ValueCopy(nil)
	if err != nil {
		return nil, lost
	}
	return unseal(item.Key(), value)
}

// valueOf gives the value that an item stands for, which is kv.Lost unless every byte of it is as it was written.
func (s snapshot) valueOf(item *badger.Item) ([]byte, error) {
	value, k := unsealItem(item)
	pieces := [][]byte{value}
	for k == continued {
		piece, err := s.txn.Get(pieceKey(item.Key(), len(pieces)))
		if errors.Is(err, badger.ErrKeyNotFound) {
			return kv.Lost(), nil
		} else if err != nil {
			return nil, err
		}
		value, k = unsealItem(piece)
		pieces = append(pieces, value)
	}
	switch {
	case k == whole && len(pieces) > 1:
		return slices.Concat(pieces...), nil
	case k == whole:
		return value, nil
	case k == packed || k == hasty:
		return s.packs.read(item.Key(), readPlace(value))
	case s.db.isUnsealed(item):
		return unsealedValue(s.txn, item)
	}
	return kv.Lost(), nil
}

// placeOf gives the place in a pack that an item points to, if it does.
func placeOf(item *badger.Item) (at place, k kind, ok bool) {
	value, k := unsealItem(item)
	if k != packed && k != hasty {
		return place{}, k, false
	}
	return readPlace(value), k, true
}

// encode turns rows into sealed ones, and appends their large values to a pack.
//
// Badger's log may reach the disk at any time, so a value is synced before the row that points to it is written.
// New pages, which are nearly all, skip that wait: those that a power cut tears are found by Torn.
func (db *DB) encode(rows []kv.Row) (sealed []kv.Row, replaced int64, err error) {
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	sealed = make([]kv.Row, 0, len(rows))
	mustSync := false
	for _, row := range rows {
		table := kv.Table(row.Key[0])
		var old place
		if isPacked(table) && !db.written.lacks(row.Key) {
			if item, err := txn.Get(row.Key); err == nil {
				old, _, _ = placeOf(item)
				replaced += old.size
			}
		}
		switch {
		case len(row.Value) == 0:
			sealed = append(sealed, kv.Row{Key: row.Key})
		case isPacked(table):
			at, err := db.packs.append(row)
			if err != nil {
				return nil, 0, err
			}
			k := packed
			if old.size > 0 {
				at.replacedAt = txn.ReadTs() + 1
			} else if (table == kv.Features || table == kv.Responses) && !db.upgrading {
				k = hasty
			}
			sealed = append(sealed, seal(row.Key, at.encode(), k))
			mustSync = mustSync || k == packed
		default:
			sealed = appendSealed(sealed, row)
		}
	}
	if err := db.packs.flush(); err != nil || !mustSync {
		return sealed, replaced, err
	}
	return sealed, replaced, db.packs.sync()
}
