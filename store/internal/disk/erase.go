package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Erase empties the crawl in dir, unless it is in use. Other files in the folder stay.
func Erase(dir string) error {
	if isCrawl, err := inspect(dir); err != nil || !isCrawl {
		return err
	}
	lock, err := claim(dir)
	if err != nil {
		return err
	}
	// The rename is the erasure, so a kill cannot leave Badger with half of its files.
	erased := filepath.Join(dir, badgerDir+".erased")
	if err = os.RemoveAll(erased); err == nil {
		err = os.Rename(filepath.Join(dir, badgerDir), erased)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) { // a kill may have come before Badger's folder was made anew
		err = os.RemoveAll(erased)
	}
	return errors.Join(err, lock.Close())
}
