package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forage/forage/store/internal/kv"
)

const (
	// formatFile marks a folder as a crawl, names its format and carries the owner's lock. It is the first thing
	// made in a folder, so whatever a kill leaves there is known to be ours.
	formatFile = "forage.format"
	formatLine = "Forage crawl, format %d\n"
	// upgradeLine follows that until every row of format 1 has been upgraded.
	upgradeLine = "being upgraded from format 1\n"

	badgerDir = "badger"
	packDir   = "packs"
	spareDir  = "spare"
)

// inspect says whether dir holds a crawl, and fails if it holds anything else. It changes nothing.
func inspect(dir string) (isCrawl bool, err error) {
	const advice = "name a crawl's folder, or a new or empty one to start a crawl in"
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err == nil && !info.IsDir() {
		return false, fmt.Errorf("%s %w: it is a file; %s", dir, kv.ErrNotACrawl, advice)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	if exists(filepath.Join(dir, formatFile)) || readLedger(filepath.Join(dir, badgerDir)).Format != 0 {
		return true, nil
	}
	for _, entry := range entries {
		// Systems leave these in folders that users think of as empty.
		if !slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}, entry.Name()) {
			return false, fmt.Errorf("%s %w (%q); %s", dir, kv.ErrNotACrawl, entry.Name(), advice)
		}
	}
	return false, nil
}

// claim locks the folder for this process until release, and reads its format.
func (db *DB) claim() (err error) {
	if err := os.MkdirAll(db.dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(db.dir, formatFile)
	if db.lock, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil && exists(path) {
		db.refuse(err)
		db.lock, err = os.Open(path)
	}
	if err != nil {
		return err
	}
	if err := lock(db.lock); err != nil {
		return errors.Join(fmt.Errorf("%s is %w", db.dir, err), db.lock.Close())
	}
	if err := db.readFormat(); err != nil {
		return errors.Join(err, db.lock.Close())
	}
	if probe := filepath.Join(db.index, "PROBE"); db.refusal == nil && exists(db.index) {
		if err := errors.Join(os.WriteFile(probe, nil, 0o600), unlessMissing(os.Remove(probe))); err != nil {
			db.refuse(err)
		}
	}
	return nil
}

func (db *DB) refuse(cause error) {
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = failure.Err
	}
	db.refusal = fmt.Errorf("%s %w (%w); make it writable, or copy the crawl to a folder that is", db.dir, kv.ErrReadOnly, cause)
}

func formatText(upgrading bool) string {
	if upgrading {
		return fmt.Sprintf(formatLine, kv.Format) + upgradeLine
	}
	return fmt.Sprintf(formatLine, kv.Format)
}

// readFormat goes by the ledger, which has a checksum, where there is one.
func (db *DB) readFormat() error {
	text, err := io.ReadAll(io.LimitReader(db.lock, 100))
	if err != nil {
		return err
	}
	format := int(readLedger(db.index).Format)
	if format == 0 && len(text) == 0 {
		format = kv.Format
	} else if format == 0 {
		_, _ = fmt.Sscanf(string(text), formatLine, &format) // It stays 0 if this fails.
	}
	db.upgrading = format == 1 || strings.HasSuffix(string(text), upgradeLine)
	switch {
	case format <= 0:
		return fmt.Errorf("%s %w: its %s is not one that Forage wrote; name another folder", db.dir, kv.ErrNotACrawl, formatFile)
	case format > kv.Format:
		return fmt.Errorf("%s %w (format %d; this one reads %d); upgrade Forage", db.dir, kv.ErrNewerFormat, format, kv.Format)
	}
	return nil
}

func (db *DB) markFormat() error {
	want := formatText(db.upgrading)
	if text, _ := io.ReadAll(io.NewSectionReader(db.lock, 0, 100)); string(text) == want {
		return nil
	}
	if _, err := db.lock.WriteAt([]byte(want), 0); err != nil {
		return err
	}
	return errors.Join(db.lock.Truncate(int64(len(want))), db.fsync(db.lock))
}

// Badger writes through mapped files, so a full disk would end the process with SIGBUS. The crawl stops well before,
// while there is room to finish a compaction.
const (
	roomToGrow = 512 << 20
	roomToOpen = 128 << 20
)

// roomToCopy is what it takes to write the files of a folder again.
func roomToCopy(dir string) uint64 {
	need := uint64(roomToOpen)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			need += uint64(info.Size())
		}
	}
	return need
}

// checkRoom fails unless the disk of dir, or of its nearest parent that exists, has need bytes free.
func checkRoom(free func(dir string) (uint64, error), dir string, need uint64) error {
	have, err := free(dir)
	for at := dir; errors.Is(err, fs.ErrNotExist) && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		have, err = free(at)
	}
	if err != nil {
		return fmt.Errorf("measuring the free space of %s: %w", dir, err)
	}
	if have < need {
		return fmt.Errorf("%w: %s has %d MB free and needs %d MB; make room and run the command again", kv.ErrDiskFull, dir, have>>20, need>>20)
	}
	return nil
}
