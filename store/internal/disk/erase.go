package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// erasedDir is Badger's folder while a crawl is being erased. The rename is the erasure, so a kill cannot leave half of a crawl.
const erasedDir = badgerDir + ".erased"

// Erase empties the crawl in dir, unless it is in use. Other files in the folder stay.
func Erase(dir string) error {
	if isCrawl, err := inspect(dir); err != nil || !isCrawl {
		return err
	}
	db := newDB(dir)
	if err := db.claim(); err != nil {
		return err
	}
	return errors.Join(db.erase(), db.release())
}

func (db *DB) erase() error {
	if db.refusal != nil {
		return db.refusal
	}
	if err := errors.Join(finishErasure(db.dir), finishAdoption(db.dir), os.MkdirAll(db.index, 0o700)); err != nil {
		return err
	}
	if err := os.Rename(db.index, filepath.Join(db.dir, erasedDir)); err != nil {
		return err
	}
	db.upgrading = false
	return errors.Join(db.markFormat(), finishErasure(db.dir))
}

// finishErasure deletes what is left of a crawl that was erased.
func finishErasure(dir string) error {
	erased := filepath.Join(dir, erasedDir)
	if exists(erased) && !exists(filepath.Join(dir, badgerDir)) {
		if err := errors.Join(os.RemoveAll(filepath.Join(dir, packDir)), os.RemoveAll(filepath.Join(dir, spareDir))); err != nil {
			return err
		}
	}
	return os.RemoveAll(erased)
}
