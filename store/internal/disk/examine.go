package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sync/errgroup"
)

// findings is what Badger's files were found to hold, before Badger was let near them: on opening, it would delete
// the tables that a damaged manifest leaves out, and would take an older row for one that it cannot read.
type findings struct {
	ledger   ledger
	levels   map[uint64]uint8 // of the tables in the manifest
	tables   map[uint64]tableFile
	logs     []logFile // oldest first
	problems []string  // none if nothing that was synced is lost
}

func (f *findings) note(format string, args ...any) {
	f.problems = append(f.problems, fmt.Sprintf(format, args...))
}

// examine checks every byte that Badger will read, and changes nothing.
func (db *DB) examine() (*findings, error) {
	dir := filepath.Join(db.dir, badgerDir)
	f := &findings{ledger: readLedger(dir), levels: map[uint64]uint8{}}
	if !exists(dir) {
		if exists(filepath.Join(db.dir, packDir)) || exists(filepath.Join(db.dir, spareDir)) {
			f.note("the folder %s is missing", badgerDir)
		}
		return f, nil
	}
	if err := errors.Join(f.checkTables(dir), f.readManifest(dir), f.readLogs(dir)); err != nil {
		return nil, err
	}
	var reached uint64
	for _, id := range slices.Sorted(maps.Keys(f.levels)) {
		t, present := f.tables[id]
		reached = max(reached, t.version)
		switch name := badgerDir + "/" + table.IDToFilename(id); {
		case !present:
			f.note("%s is missing", name)
		case !t.readable:
			f.note("%s cannot be read", name)
		case len(t.holes) > 0:
			f.note("%s has damaged blocks: %d", name, len(t.holes))
		}
	}
	// Each transaction has the next version, and writes the clock so that no compaction drops all trace of it. What
	// follows a gap would make a state that never was.
	for i, log := range f.logs {
		if log.first > reached+1 && len(f.problems) == 0 && !db.upgrading {
			f.logs[i].end = 0
		} else {
			reached = max(reached, log.last)
		}
	}
	if reached < f.ledger.Version {
		f.note("the last %d changes that were saved are lost", f.ledger.Version-reached)
	}
	return f, nil
}

func (f *findings) checkTables(dir string) error {
	names, err := filesOf(dir, ".sst")
	if err != nil {
		return err
	}
	if err := checkOpenFiles(len(names)); err != nil {
		return err
	}
	found := make([]tableFile, len(names))
	workers := min(runtime.GOMAXPROCS(0), 4)
	var group errgroup.Group
	for first := range workers {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for i := first; i < len(names) && err == nil; i += workers {
				found[i], err = checkTable(filepath.Join(dir, names[i]), &buffer)
			}
			return err
		})
	}
	err = group.Wait()
	f.tables = map[uint64]tableFile{}
	for i, name := range names {
		if id, ok := table.ParseFileID(name); ok {
			f.tables[id] = found[i]
		}
	}
	return err
}

func (f *findings) readManifest(dir string) error {
	file, err := os.Open(filepath.Join(dir, badger.ManifestFilename))
	if errors.Is(err, fs.ErrNotExist) {
		if len(f.tables) > 0 {
			f.note("%s/%s is missing", badgerDir, badger.ManifestFilename)
		}
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, 0, tuned(dir))
	if err != nil {
		f.note("%s/%s cannot be read", badgerDir, badger.ManifestFilename)
	}
	for id, t := range manifest.Tables {
		f.levels[id] = t.Level
	}
	return nil
}

func (f *findings) readLogs(dir string) error {
	names, err := filesOf(dir, ".mem")
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !isUnreadable(err) {
			return err
		}
		log := readLog(data)
		log.name = name
		f.logs = append(f.logs, log)
	}
	return nil
}

// tidy makes Badger's folder, for its owner alone, and takes from it what a kill or a power cut left unfinished. The
// files that hold no rows go too if they could stop it from opening; it makes them anew.
func (db *DB) tidy(f *findings) error {
	if err := os.MkdirAll(db.index, 0o700); err != nil {
		return err
	}
	for _, log := range slices.Backward(f.logs) {
		if err := trimLog(filepath.Join(db.index, log.name), log.end); err != nil {
			return err
		}
	}
	needless := []string{"DISCARD"}
	if registry, err := badger.OpenKeyRegistry(badger.KeyRegistryOptions{Dir: db.index, ReadOnly: true}); err != nil {
		needless = append(needless, badger.KeyRegistryFileName)
	} else if err := registry.Close(); err != nil {
		return err
	}
	valueLogs, err := filesOf(db.index, ".vlog")
	if db.upgrading {
		err = errors.Join(err, shieldValueLogs(db.index, valueLogs))
	} else {
		needless = append(needless, valueLogs...)
	}
	for _, name := range needless {
		err = errors.Join(err, unlessMissing(os.Remove(filepath.Join(db.index, name))))
	}
	return err
}
