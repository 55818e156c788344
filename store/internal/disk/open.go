package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/forage/forage/store/internal/kv"
)

// Open opens the crawl in dir, or fails with kv.ErrDamaged. With create, it starts one in a new or empty folder.
// Without, a folder that is read-only or on a full disk is opened for reading. Call Torn next, and then Start.
func Open(dir string, create bool) (*DB, error) { return newDB(dir).open(create) }

func newDB(dir string) *DB {
	return &DB{
		dir: dir, index: filepath.Join(dir, badgerDir), free: freeSpace, fsync: (*os.File).Sync,
		readers: new(sync.WaitGroup), stop: make(chan struct{}),
	}
}

func (db *DB) open(create bool) (*DB, error) {
	f, err := db.enter(create)
	if err != nil {
		return nil, err
	}
	switch {
	case len(f.problems) > 0:
		err = db.damaged(f.problems...)
	case db.refusal == nil:
		err = db.opening(db.openToWrite(f))
	case create:
		err = db.refusal
	case len(f.logs) > 0 || db.startBadger(tuned(db.index).WithReadOnly(true)) != nil:
		err = db.opening(db.openCopy(f)) // Badger must write to recover from a kill.
	}
	for _, table := range spareTables {
		if err == nil {
			err = db.settleSpare(table)
		}
	}
	if err != nil {
		return nil, errors.Join(err, db.stopBadger(), db.release())
	}
	return db, nil
}

// enter takes the folder and examines it.
func (db *DB) enter(create bool) (*findings, error) {
	isCrawl, err := inspect(db.dir)
	if err != nil {
		return nil, err
	}
	if !isCrawl && !create {
		return nil, fmt.Errorf("%s %w; start one with forage crawl, or name its folder with --dir", db.dir, kv.ErrNoCrawl)
	}
	if db.refusal = checkRoom(db.free, db.dir, roomToOpen); db.refusal != nil && !isCrawl {
		return nil, db.refusal
	}
	if err := db.claim(); err != nil {
		return nil, err
	}
	if db.refusal == nil {
		err = errors.Join(finishErasure(db.dir), finishAdoption(db.dir))
	}
	if db.refusal == nil && db.upgrading {
		db.refusal = checkRoom(db.free, db.dir, roomToCopy(db.index))
	}
	f, examineErr := db.examine()
	if err = errors.Join(err, examineErr); err == nil {
		db.synced, db.dead = f.ledger, f.ledger.Dead
		db.packs, err = openPacks(filepath.Join(db.dir, packDir), place{pack: int(f.ledger.Pack), offset: f.ledger.PackEnd}, db.fsync)
	}
	if err != nil {
		return nil, errors.Join(db.opening(err), db.release())
	}
	return f, nil
}

func (db *DB) openToWrite(f *findings) error {
	if err := errors.Join(db.markFormat(), db.tidy(f)); err != nil {
		return err
	}
	if err := db.startBadger(settingsFor(db.index, f.logs)); err != nil || !db.upgrading {
		return err
	}
	return db.upgrade()
}

func (db *DB) opening(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("opening the crawl in %s: %w", db.dir, err)
}

func (db *DB) damaged(problems ...string) error {
	const most = 3
	if len(problems) > most {
		problems = append(problems[:most:most], "and more")
	}
	return fmt.Errorf("the crawl in %s %w (%s)", db.dir, kv.ErrDamaged, strings.Join(problems, "; "))
}

func (db *DB) startBadger(settings badger.Options) (err error) {
	if db.badger, err = badger.Open(settings); err != nil {
		db.badger = nil
		return err
	}
	db.update = db.badger.Update
	db.resident = resident{} // The tables are mapped anew.
	if err := db.replayJournal(); err != nil {
		return errors.Join(err, db.stopBadger())
	}
	return nil
}

func (db *DB) stopBadger() error {
	if db.badger == nil {
		return nil
	}
	err := errors.Join(db.packs.close(), db.badger.Close())
	db.badger = nil
	return err
}

// release gives up the folder, and deletes a copy of it.
func (db *DB) release() (err error) {
	if db.scratch {
		err = os.RemoveAll(db.index)
	}
	return errors.Join(err, db.lock.Close())
}

func tuned(dir string) badger.Options {
	settings := badger.DefaultOptions(dir)
	settings.TableSizeMultiplier = 1
	return settings.
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithBypassLockGuard(true).  // The folder is locked already, in a way that needs no write.
		WithDetectConflicts(false). // There is one writer.
		WithMemTableSize(4 << 20).  // Badger keeps up to eight of the buffers that it flushes from: 4 MB each, or else 12.
		WithNumMemtables(4).
		WithNumCompactors(2).
		WithBaseTableSize(2 << 20).  // A compaction builds many tables at once, each in twice its size of memory.
		WithBaseLevelSize(16 << 20). // What a compaction writes stays mapped until its end, and that is this level and three tables.
		WithNumLevelZeroTables(3).   // With four that wait, Badger merges them among themselves, in a buffer of 256 MB.
		// What is not in packs is mostly hashes. Plain blocks are read in place, and need no cache.
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithValueThreshold(2 * pieceSize).
		WithValueLogFileSize(1 << 20).
		WithVerifyValueChecksum(true)
}
