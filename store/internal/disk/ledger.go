package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/forage/forage/store/internal/kv"
)

// ledgerFile, in Badger's folder, says how much is known to be on disk. It is what tells damage, which takes what
// was synced, from a power cut, which takes only what came after. It fits in a sector, and is written in place.
const ledgerFile = "LEDGER"

type ledger struct {
	Format  uint32 // 0 if the file is missing or damaged, which loses no row
	Version uint64 // of the last transaction that was synced
	Pack    int64  // the last pack,
	PackEnd int64  // and where it ended
	Dead    int64  // about how many bytes in packs are of replaced values
}

func readLedger(dir string) (l ledger) {
	data, _ := os.ReadFile(filepath.Join(dir, ledgerFile))
	payload, _ := unseal([]byte(ledgerFile), data)
	_, _ = binary.Decode(payload, binary.LittleEndian, &l) // It leaves l as it is if there is too little.
	return l
}

func (db *DB) writeLedger(l ledger) error {
	payload, _ := binary.Append(nil, binary.LittleEndian, l) // It fails only on types of no fixed size.
	file, err := os.OpenFile(filepath.Join(db.index, ledgerFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	n, err := file.Write(seal([]byte(ledgerFile), payload, whole).Value)
	return errors.Join(err, file.Truncate(int64(n)), db.fsync(file), file.Close())
}

// sync puts on disk all that was written before it was called. If it fails, what is on disk is unknown, and the folder
// must be opened again.
func (db *DB) sync() error {
	db.syncing.Lock()
	defer db.syncing.Unlock()
	db.writing.Lock()
	txn := db.badger.NewTransaction(false)
	now := ledger{Format: kv.Format, Version: txn.ReadTs(), Pack: int64(db.packs.last), PackEnd: db.packs.end, Dead: db.dead}
	txn.Discard()
	db.writing.Unlock()
	if now == db.synced {
		return nil
	}
	err := errors.Join(db.packs.sync(), db.syncLogs())
	if err == nil {
		err = db.writeLedger(now)
	}
	if err == nil {
		db.synced = now
		return nil
	}
	db.state.Lock()
	defer db.state.Unlock()
	db.broken = fmt.Errorf("saving the crawl in %s: %w", db.dir, err)
	return db.broken
}

// syncLogs syncs every log. Badger's own call leaves out those that are full and not yet turned into tables.
func (db *DB) syncLogs() error {
	logs, err := filesOf(db.index, ".mem")
	for _, name := range logs {
		err = errors.Join(err, unlessMissing(writeFile(filepath.Join(db.index, name), 0, nil, db.fsync)))
	}
	return errors.Join(err, db.badger.Sync())
}

// Torn gives the keys of the new pages' parts that a power cut took, after their rows had reached the disk. The caller
// must remove those before it writes anything else.
func (db *DB) Torn() (keys [][]byte, err error) {
	if db.synced.Format == 0 {
		return nil, nil // With no ledger they cannot be told from damage.
	}
	db.eachPlace(db.synced.Version, func(key []byte, at place, k kind) {
		if k == hasty && err == nil {
			var value []byte
			if value, err = db.packs.read(key, at); kv.IsLost(value) {
				keys = append(keys, bytes.Clone(key))
			}
		}
	})
	return keys, err
}
