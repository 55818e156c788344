package disk

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// Once a fifth of the packs' bytes are of values that were replaced, each pack with a sixth or more of those is
// emptied into the last one and deleted. So packs stay within a quarter above what they hold.
const (
	reclaimAbove = 5
	emptyAbove   = 6
	minReclaim   = 1 << 20
	moveAtOnce   = 4 << 20 // bytes, while commits wait
)

// eachPlace calls use for every row that points into a pack and was written after a version.
func (db *DB) eachPlace(since uint64, use func(key []byte, at place, k kind)) {
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	for _, table := range packedTables {
		it := txn.NewIterator(badger.IteratorOptions{Prefix: []byte{byte(table)}, SinceTs: since})
		for it.Rewind(); it.Valid(); it.Next() {
			if at, k, ok := placeOf(it.Item()); ok {
				use(it.Item().Key(), at, k)
			}
		}
		it.Close()
	}
}

// reclaim gives back the space of replaced values, if there is enough of it.
func (db *DB) reclaim() error {
	db.recount()
	sizes, dead, err := db.closeWastefulPacks()
	if sizes == nil {
		return err
	}
	waste := maps.Clone(sizes)
	db.eachPlace(0, func(_ []byte, at place, _ kind) { waste[at.pack] -= at.size })
	keys := map[int][][]byte{}
	for n, size := range sizes {
		if waste[n]*emptyAbove >= size {
			keys[n] = nil
		} else {
			dead -= waste[n]
		}
	}
	db.eachPlace(0, func(key []byte, at place, _ kind) {
		if list, emptied := keys[at.pack]; emptied {
			keys[at.pack] = append(list, slices.Clone(key))
		}
	})
	for _, n := range slices.Sorted(maps.Keys(keys)) {
		if err := db.emptyPack(n, keys[n]); err != nil {
			return err
		}
		db.writing.Lock()
		db.packs.total -= sizes[n]
		db.dead -= waste[n]
		db.writing.Unlock()
		dead -= waste[n]
	}
	db.writing.Lock()
	defer db.writing.Unlock()
	db.dead -= dead // What is left is the error of the running count, which a kill leaves short.
	return nil
}

// recount finds the waste that kills have left out of the running count: values whose rows were never committed, and
// packs that were being emptied. It reads every place, so it is done once, and only by a process that adds to the packs.
func (db *DB) recount() {
	db.writing.Lock()
	due := !db.counted && db.packs.file != nil
	db.counted = db.counted || due
	waste := db.packs.total
	db.writing.Unlock()
	if !due {
		return
	}
	db.eachPlace(0, func(_ []byte, at place, _ kind) { waste -= at.size })
	db.writing.Lock()
	defer db.writing.Unlock()
	db.dead = max(db.dead, waste)
}

// closeWastefulPacks lists the packs if it is time to reclaim. None of those is written to again.
func (db *DB) closeWastefulPacks() (sizes map[int]int64, dead int64, err error) {
	db.writing.Lock()
	defer db.writing.Unlock()
	if db.dead < minReclaim || db.dead*reclaimAbove < db.packs.total {
		return nil, 0, nil
	}
	if err := db.packs.close(); err != nil {
		return nil, 0, err
	}
	db.packs.end = packSize
	sizes, err = db.packs.sizes()
	return sizes, db.dead, err
}

// emptyPack deletes a pack once the rows that point elsewhere are on disk, and no snapshot has the old ones.
func (db *DB) emptyPack(n int, keys [][]byte) (err error) {
	for len(keys) > 0 {
		select {
		case <-db.stop:
			return kv.ErrClosed
		default:
		}
		if keys, err = db.moveSome(n, keys); err != nil {
			return err
		}
	}
	if err := db.sync(); err != nil {
		return err
	}
	db.state.Lock()
	readers := db.readers
	db.readers = new(sync.WaitGroup)
	db.state.Unlock()
	readers.Wait()
	return os.Remove(db.packs.path(n))
}

// moveSome moves the first of the values that are still in a pack, and returns the keys that are left.
func (db *DB) moveSome(n int, keys [][]byte) ([][]byte, error) {
	if err := checkRoom(db.free, db.dir, roomToOpen); err != nil {
		return nil, err
	}
	db.writing.Lock()
	defer db.writing.Unlock()
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	var moved []kv.Row
	for size := int64(0); len(keys) > 0 && size < moveAtOnce; keys = keys[1:] {
		item, err := txn.Get(keys[0])
		if errors.Is(err, badger.ErrKeyNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if at, _, ok := placeOf(item); ok && at.pack == n {
			row, err := db.move(keys[0], at)
			if err != nil {
				return nil, err
			}
			moved = append(moved, row)
			size += at.size
		}
	}
	if err := errors.Join(db.packs.flush(), db.packs.sync()); err != nil {
		return nil, err
	}
	return keys, db.commit(moved, nil)
}

// move copies a value to the last pack, and gives the row that points to the copy.
func (db *DB) move(key []byte, from place) (kv.Row, error) {
	value, err := db.packs.read(key, from)
	if err != nil || kv.IsLost(value) {
		return seal(key, nil, lost), err
	}
	to, err := db.packs.append(kv.Row{Key: key, Value: value})
	to.replacedAt = from.replacedAt
	return seal(key, to.encode(), packed), err
}
