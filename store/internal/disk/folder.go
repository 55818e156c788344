package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/forage/forage/store/internal/kv"
)

const (
	// formatFile marks a folder as a crawl, names its format and carries the owner's lock. It is the first thing
	// made in a folder, so whatever a kill leaves there is known to be ours.
	formatFile = "forage.format"
	formatLine = "Forage crawl, format %d\n"
	badgerDir  = "badger"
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
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == formatFile }) {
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

// claim locks dir for this process until the file is closed, and checks or writes its format.
func claim(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, formatFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(file); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is %w", dir, err), file.Close())
	}
	if err := settleFormat(dir, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func settleFormat(dir string, file *os.File) error {
	line, err := io.ReadAll(io.LimitReader(file, 100))
	if err != nil {
		return err
	}
	if len(line) == 0 {
		if _, err := fmt.Fprintf(file, formatLine, kv.Format); err != nil {
			return err
		}
		return file.Sync()
	}
	var format int
	_, err = fmt.Sscanf(string(line), formatLine, &format)
	switch {
	case err != nil || format < kv.Format:
		return fmt.Errorf("%s %w: its %s is not one that Forage wrote; name another folder", dir, kv.ErrNotACrawl, formatFile)
	case format > kv.Format:
		return fmt.Errorf("%s %w (format %d; this one reads %d); upgrade Forage", dir, kv.ErrNewerFormat, format, kv.Format)
	}
	return nil
}

// prepare makes Badger's folder, for its owner alone, and removes the empty logs that a kill can leave in it,
// on which Badger would refuse to open.
func prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext != ".mem" && ext != ".vlog" {
			continue
		}
		info, err := entry.Info()
		if err == nil && info.Size() == 0 {
			err = os.Remove(filepath.Join(dir, entry.Name()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Badger writes through mapped files, so a full disk would end the process with SIGBUS. The crawl stops well before,
// while there is room to finish a compaction, and to open the folder again for status and export.
const (
	roomToGrow = 512 << 20
	roomToOpen = 128 << 20
)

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
