// Package disk keeps a crawl's rows in a folder: in Badger, with the largest values in packs beside it.
//
// It promises that a write of any size is whole or absent after a kill or a power cut, that no damaged byte is read as
// a row, that one process at a time owns the folder, that a folder which holds anything else is left untouched, and
// that a filling disk is an error and not a crash.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

// syncEvery bounds what a power cut can take. A kill takes nothing that was written.
const syncEvery = time.Second

// shedEvery is short because a compaction maps several tables in that time.
const shedEvery = 40 * time.Millisecond

// DB is an open folder. It implements local.Rows.
type DB struct {
	dir       string
	index     string // Badger's folder
	scratch   bool   // index is a copy, which goes on closing
	upgrading bool   // some rows may be of format 1
	refusal   error  // why the folder may not be written, or nil
	started   bool
	lock      *os.File
	badger    *badger.DB
	packs     *packs
	resident  resident

	// Tests replace these.
	update func(func(*badger.Txn) error) error
	free   func(dir string) (uint64, error)
	fsync  func(*os.File) error

	// Only the writer uses these.
	recent    recent
	written   *written
	allocated int                   // the number of the last log that was given its room
	spareRoom [kv.LastTable + 1]int // the bytes by which each spare file may yet grow

	// The locks are taken in the order of their fields.
	syncing sync.Mutex
	synced  ledger

	writing sync.Mutex // held to change the packs and the rows that point into them
	dead    int64      // see ledger
	counted bool       // dead has been checked against the rows since the folder was opened

	// state is held to commit, and to take a snapshot, so that no reader sees half of a journalled write.
	state   sync.RWMutex
	heads   heads
	readers *sync.WaitGroup // the snapshots taken since a pack was last emptied
	broken  error           // why nothing more may be read or written until the folder is opened again

	stop   chan struct{}
	chores sync.WaitGroup
}

// Start ends the opening. From here on a folder that may not be written refuses writes, which its copy took until now.
func (db *DB) Start() {
	db.started = true
	if db.badger.MaxVersion() == 0 {
		db.written = new(written)
	}
	db.repeat(shedEvery, db.shedChore)
	if db.refusal == nil {
		db.repeat(syncEvery, func() { _ = db.sync() })    // A failure reaches the next call.
		db.repeat(syncEvery, func() { _ = db.reclaim() }) // A failure leaves the pack for the next try.
	}
}

// repeat does a chore at intervals until Close.
func (db *DB) repeat(interval time.Duration, chore func()) {
	db.chores.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-db.stop:
				return
			case <-ticker.C:
				chore()
			}
		}
	})
}

// View calls read on a snapshot.
func (db *DB) View(read func(kv.Reader) error) error { return db.view(nil, read) }

// Prepare is View for the writer.
func (db *DB) Prepare(read func(kv.Reader) error) error { return db.view(&db.recent, read) }

func (db *DB) view(recent *recent, read func(kv.Reader) error) error {
	db.state.RLock()
	if db.broken != nil {
		defer db.state.RUnlock()
		return db.broken
	}
	s := snapshot{db: db, txn: db.badger.NewTransaction(false), packs: &packReader{packs: db.packs}, version: db.heads.current(), recent: recent}
	readers := db.readers
	readers.Add(1)
	db.state.RUnlock()
	defer readers.Done()
	defer s.txn.Discard()
	defer s.packs.close()
	return read(s)
}

// Write stores rows, whole or not at all.
func (db *DB) Write(changes kv.Changes) error {
	if len(changes.Rows) == 0 {
		return nil
	}
	if db.refusal != nil && (db.started || !db.scratch) {
		return db.refusal
	}
	need := uint64(roomToOpen)
	if changes.Bulk {
		need = roomToGrow
	}
	if err := checkRoom(db.free, db.index, need); err != nil {
		return err
	}
	// Badger's skip list takes keys in order faster.
	slices.SortFunc(changes.Rows, func(a, b kv.Row) int { return bytes.Compare(a.Key, b.Key) })
	err := db.allocateLog()
	if err == nil {
		err = db.write(changes.Rows)
	}
	if err == nil && changes.Durable {
		err = db.sync()
	}
	if err == nil && !db.scratch {
		err = db.addToSpares(changes.Rows)
	}
	if err != nil {
		return fmt.Errorf("writing to the crawl in %s: %w", db.dir, err)
	}
	return nil
}

func (db *DB) write(rows []kv.Row) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	sealed, replaced, err := db.encode(rows)
	db.written.add(rows)
	if err == nil {
		err = db.commit(sealed, rows)
	}
	if err == nil {
		db.dead += replaced
		db.recent.apply(sealed)
	}
	return err
}

// commit writes sealed rows to Badger. They stand for the plain ones, which are none if values have only moved.
func (db *DB) commit(sealed, plain []kv.Row) error {
	db.state.Lock()
	defer db.state.Unlock()
	if db.broken != nil {
		return db.broken
	}
	err := db.update(func(txn *badger.Txn) error {
		_, err := fill(txn, sealed)
		return err
	})
	if errors.Is(err, badger.ErrTxnTooBig) {
		err = db.writeJournalled(sealed)
	}
	if err == nil {
		db.heads.apply(plain)
	}
	return err
}

// clock is written by every transaction, so that the version of the last one is always that of a live row.
var clock = seal([]byte{clockTable}, []byte(kv.Present), whole)

// fill adds rows to a transaction until one fails, and returns how many it took.
func fill(txn *badger.Txn, rows []kv.Row) (n int, err error) {
	if err := put(txn, clock); err != nil {
		return 0, err
	}
	for i, row := range rows {
		if err := put(txn, row); err != nil {
			return i, err
		}
	}
	return len(rows), nil
}

// Close saves everything and gives up the folder. On a disk with no room at all, it keeps the folder until there is some
// or the process ends.
func (db *DB) Close() (err error) {
	close(db.stop)
	db.chores.Wait()
	if db.started && db.refusal == nil {
		err = db.sync()
	}
	if db.refusal != nil || !db.isFull() {
		return errors.Join(err, db.stopBadger(), db.release())
	}
	// On closing, Badger writes its log to a mapped table. The log is all that the next opening needs, as after a kill.
	go func() {
		for db.isFull() {
			time.Sleep(syncEvery)
		}
		_ = errors.Join(db.stopBadger(), db.release()) // Nobody is left to tell.
	}()
	return err
}

func (db *DB) isFull() bool {
	const roomToClose = 32 << 20 // two tables that each hold a full log
	return errors.Is(checkRoom(db.free, db.index, roomToClose), kv.ErrDiskFull)
}
