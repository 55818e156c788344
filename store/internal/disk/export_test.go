package disk

import "os"

// OpenWatched opens a folder whose chores are left to the test, and which tells of each file that it syncs.
func OpenWatched(dir string, synced func(path string)) (*DB, error) {
	db := newDB(dir)
	db.started = true
	db.fsync = func(file *os.File) error {
		synced(file.Name())
		return nil
	}
	return db.open(true)
}

func (db *DB) Sync() error { return db.sync() }

// Reclaim reclaims, however little there is to gain.
func (db *DB) Reclaim() error {
	db.dead = max(db.packs.total, minReclaim)
	return db.reclaim()
}
