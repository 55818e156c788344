package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"google.golang.org/protobuf/proto"

	"github.com/forage/forage/store/internal/kv"
)

// Badger's folder has these names for the moment of a repair.
const (
	mendedDir  = badgerDir + ".mended"
	damagedDir = badgerDir + ".damaged"
)

// Salvage opens a copy of all that can be read of a damaged folder, and says what was wrong with its files. Rows may be
// missing from the copy or, where a whole file was lost, older than they were; a value in a pack never is.
//
// The folder stays as it is. With replace, the copy is made inside it, and Adopt may put it in the original's place.
func Salvage(dir string, replace bool) (*DB, []string, error) {
	db := newDB(dir)
	f, err := db.enter(false)
	if err != nil {
		return nil, nil, err
	}
	if replace && db.refusal != nil {
		return nil, nil, errors.Join(db.refusal, db.release())
	}
	if replace {
		db.index, db.scratch = filepath.Join(dir, mendedDir), true
		err = errors.Join(db.markFormat(), os.Mkdir(db.index, 0o700))
	} else {
		db.refusal = db.damaged(f.problems...)
	}
	if err == nil {
		err = db.openCopy(f)
	}
	if err != nil {
		return nil, nil, errors.Join(db.opening(err), db.release())
	}
	if err := errors.Join(db.dropOutdated(f), db.restoreSpares()); err != nil {
		return nil, nil, errors.Join(db.opening(err), db.Close())
	}
	return db, f.problems, nil
}

// Adopt closes a copy that Salvage made to replace the original, and puts it in its place.
func (db *DB) Adopt() error {
	original, aside := filepath.Join(db.dir, badgerDir), filepath.Join(db.dir, damagedDir)
	err := errors.Join(db.sync(), db.stopBadger())
	if err == nil {
		err = unlessMissing(os.Rename(original, aside))
	}
	if err == nil {
		err = errors.Join(os.Rename(db.index, original), syncDir(db.dir))
	}
	return errors.Join(err, finishAdoption(db.dir), db.release())
}

// finishAdoption leaves one folder of Badger's, wherever Adopt stopped.
func finishAdoption(dir string) error {
	original, aside := filepath.Join(dir, badgerDir), filepath.Join(dir, damagedDir)
	if !exists(original) && exists(aside) {
		if err := os.Rename(aside, original); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(aside), os.RemoveAll(filepath.Join(dir, mendedDir)))
}

// openCopy opens Badger on a copy of its files, less their damage. The packs are read where they are.
func (db *DB) openCopy(f *findings) (err error) {
	if !db.scratch {
		if db.index, err = os.MkdirTemp("", "forage-"); err != nil {
			return err
		}
		db.scratch = true
	}
	from := filepath.Join(db.dir, badgerDir)
	entries, err := os.ReadDir(from)
	if unlessMissing(err) != nil {
		return err
	}
	if err := checkRoom(db.free, db.index, roomToCopy(from)); err != nil {
		return fmt.Errorf("it can be read only through a copy of its index (TMPDIR says where, but for a repair): %w", err)
	}
	var kept pb.ManifestChangeSet
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(db.index, entry.Name())
		if id, isTable := table.ParseFileID(entry.Name()); isTable {
			err = f.copyTable(id, source, target, &kept)
		} else if slices.Contains([]string{".mem", ".vlog"}, filepath.Ext(source)) {
			err = db.copyFile(source, target)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(db.writeManifest(&kept), db.tidy(f)); err != nil {
		return err
	}
	if err := db.startBadger(settingsFor(db.index, f.logs)); err != nil {
		return err
	}
	if len(kept.Changes) > len(f.levels)+db.badger.Opts().NumLevelZeroTables {
		return db.badger.Flatten(1) // Every read looks in every table of the first level.
	}
	return nil
}

// copyTable puts a table that a damaged manifest does not know on the first level, where tables may overlap.
func (f *findings) copyTable(id uint64, source, target string, kept *pb.ManifestChangeSet) error {
	level, listed := f.levels[id]
	if !f.tables[id].readable || !listed && len(f.problems) == 0 {
		return nil
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if len(f.tables[id].holes) > 0 {
		if data = healTable(data); len(data) == 0 {
			return nil
		}
	}
	kept.Changes = append(kept.Changes, &pb.ManifestChange{Id: id, Op: pb.ManifestChange_CREATE, Level: uint32(level)})
	return writeFile(target, anew, data, (*os.File).Sync)
}

func (db *DB) copyFile(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, in); isUnreadable(err) {
		err = nil
	}
	return errors.Join(err, db.fsync(out), out.Close())
}

func (db *DB) writeManifest(tables *pb.ManifestChangeSet) error {
	changes, err := proto.Marshal(tables)
	if err != nil {
		return err
	}
	data := []byte("Bdgr\x00\x00\x00\x08") // its mark, and version 8 of its layout
	data = binary.BigEndian.AppendUint32(data, uint32(len(changes)))
	data = binary.BigEndian.AppendUint32(data, crc32.Checksum(changes, castagnoli))
	return writeFile(filepath.Join(db.index, badger.ManifestFilename), anew, append(data, changes...), db.fsync)
}

// dropOutdated deletes the rows that may stand in for newer ones that were lost: pages and links that a damaged block
// could have replaced, rows that point to a value of which a pack has a later one, and responses newer than their page.
func (db *DB) dropOutdated(f *findings) error {
	newest, err := db.packs.newest()
	if err != nil {
		return err
	}
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	var outdated []kv.Row
	db.eachPlace(0, func(key []byte, at place, _ kind) {
		last := newest[string(key)]
		stale := last.pack > at.pack || last.pack == at.pack && last.offset > at.offset
		if kv.Table(key[0]) == kv.Responses && at.replacedAt > 0 {
			page, err := txn.Get(append([]byte{byte(kv.Pages)}, key[1:]...))
			stale = stale || err == nil && page.Version() < at.replacedAt
		}
		if stale {
			outdated = append(outdated, kv.Row{Key: slices.Clone(key)})
		}
	})
	it := txn.NewIterator(badger.IteratorOptions{})
	defer it.Close()
	for id := range f.levels {
		for _, h := range f.tables[id].holes {
			for it.Seek(h.from); it.Valid() && h.reaches(it.Item().Key()); it.Next() {
				item := it.Item()
				if t := kv.Table(item.Key()[0]); (t == kv.Links || t == kv.Pages) && item.Version() <= h.version {
					outdated = append(outdated, kv.Row{Key: item.KeyCopy(nil)})
				}
			}
		}
	}
	return db.writeInParts(outdated)
}
