// Package disk keeps a crawl's rows in a folder, on Badger.
//
// It promises that a write of any size is whole or absent after a kill, that one process at a time owns the folder,
// that a folder which holds anything else is left untouched, and that a filling disk is an error and not a crash.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/forage/forage/store/internal/kv"
)

// syncEvery bounds what a power cut can take. A kill takes nothing that was written.
const syncEvery = time.Second

// So much of Badger's files may be resident in this process before they are shed. Each read maps the pages around it
// too, so a busy crawl gets there several times a second.
const (
	maxMapped = 224 << 20
	shedEvery = 100 * time.Millisecond
)

// DB is an open folder. It implements local.Rows.
type DB struct {
	dir    string
	claim  *os.File
	badger *badger.DB
	update func(func(*badger.Txn) error) error // Badger's, but in tests
	free   func(dir string) (uint64, error)

	recent recent

	// state is held to write, and to take a snapshot, so that no reader sees half of a journalled write.
	state    sync.RWMutex
	heads    heads
	unsynced bool
	broken   error // why nothing more may be read or written until the folder is opened again

	stop   chan struct{}
	chores sync.WaitGroup
}

// Open opens the crawl in dir. With create, it starts one in a new or empty folder.
func Open(dir string, create bool) (*DB, error) { return open(dir, create, freeSpace) }

func open(dir string, create bool, free func(string) (uint64, error)) (*DB, error) {
	isCrawl, err := inspect(dir)
	if err != nil {
		return nil, err
	}
	if !isCrawl && !create {
		return nil, fmt.Errorf("%s %w; start one with forage crawl, or name its folder with --dir", dir, kv.ErrNoCrawl)
	}
	if err := checkRoom(free, dir, roomToOpen); err != nil {
		return nil, err
	}
	db := &DB{dir: dir, free: free, stop: make(chan struct{})}
	if db.claim, err = claim(dir); err != nil {
		return nil, err
	}
	if err := db.openBadger(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the crawl in %s: %w", dir, err), db.claim.Close())
	}
	db.repeat(syncEvery, db.syncIfWritten)
	db.repeat(shedEvery, func() { db.shedMapped(maxMapped) })
	return db, nil
}

func (db *DB) openBadger() (err error) {
	dir := filepath.Join(db.dir, badgerDir)
	if err := prepare(dir); err != nil {
		return err
	}
	if db.badger, err = badger.Open(tuned(dir)); err != nil {
		return err
	}
	db.update = db.badger.Update
	if err := db.replayJournal(); err != nil {
		return errors.Join(err, db.badger.Close())
	}
	return nil
}

func tuned(dir string) badger.Options {
	return badger.DefaultOptions(dir).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithDetectConflicts(false). // There is one writer.
		WithMemTableSize(11 << 20). // Badger keeps up to eight of the buffers that it flushes from: 12 MB each, or else 28.
		WithNumMemtables(2).
		WithNumCompactors(2).
		WithBaseTableSize(2 << 20). // A compaction builds many tables at once, each in twice its size of memory.
		WithBaseLevelSize(64 << 20).
		// Bodies arrive compressed and the rest is mostly hashes. Plain blocks are read in place, and need no cache.
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithValueThreshold(valueThreshold).
		WithValueLogFileSize(128 << 20)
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

func (db *DB) syncIfWritten() {
	db.state.Lock()
	unsynced := db.unsynced
	db.unsynced = false
	db.state.Unlock()
	if !unsynced {
		return
	}
	if err := db.badger.Sync(); err != nil {
		db.state.Lock()
		defer db.state.Unlock()
		db.broken = fmt.Errorf("saving the crawl in %s: %w", db.dir, err)
	}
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
	s := snapshot{txn: db.badger.NewTransaction(false), heads: &db.heads, version: db.heads.current(), recent: recent}
	db.state.RUnlock()
	defer s.txn.Discard()
	return read(s)
}

// Write stores rows, whole or not at all.
func (db *DB) Write(changes kv.Changes) error {
	if len(changes.Rows) == 0 {
		return nil
	}
	need := uint64(roomToOpen)
	if changes.Bulk {
		need = roomToGrow
	}
	if err := checkRoom(db.free, db.dir, need); err != nil {
		return err
	}
	// Badger's skip list takes keys in order faster.
	slices.SortFunc(changes.Rows, func(a, b kv.Row) int { return bytes.Compare(a.Key, b.Key) })
	err := db.write(changes.Rows)
	if err == nil && changes.Durable {
		err = db.badger.Sync()
	}
	if err != nil {
		return fmt.Errorf("writing to the crawl in %s: %w", db.dir, err)
	}
	return nil
}

func (db *DB) write(rows []kv.Row) error {
	db.state.Lock()
	defer db.state.Unlock()
	if db.broken != nil {
		return db.broken
	}
	err := db.update(func(txn *badger.Txn) error {
		_, err := fill(txn, rows)
		return err
	})
	if errors.Is(err, badger.ErrTxnTooBig) {
		err = db.writeJournalled(rows)
	}
	if err == nil {
		db.heads.apply(rows)
		db.recent.apply(rows)
		db.unsynced = true
	}
	return err
}

// fill adds rows to a transaction until one fails, and returns how many it took.
func fill(txn *badger.Txn, rows []kv.Row) (n int, err error) {
	for i, row := range rows {
		if err := put(txn, row); err != nil {
			return i, err
		}
	}
	return len(rows), nil
}

// Close saves everything and gives up the folder.
func (db *DB) Close() error {
	close(db.stop)
	db.chores.Wait()
	return errors.Join(db.badger.Close(), db.claim.Close())
}
