package disk

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// Badger maps its tables and never lets go of a page that it touched, so the process would seem to grow with the crawl,
// to its user and to whatever kills by size. This file sheds those pages. They stay in the system's cache, and nothing
// written is lost.

const (
	// Tables are shed only once the resident files of this process are so many bytes, and have grown by so many since.
	leastMapped  = 112 << 20
	mappedGrowth = 16 << 20

	// A look-up maps 64 KB, and a burst of them would map every table before the next chore. So readers shed too.
	leastLookups = 256

	// Shedding takes about 10 µs for each table. To bound its cost at any size of crawl, readers wait for as many
	// look-ups as there are tables, and the chore rests.
	restPerTable = 200 * time.Microsecond
)

// resident is what is known of the mapped tables.
type resident struct {
	lookups atomic.Int64 // since the last check, less those that the number of tables allows for

	mu     sync.Mutex
	spans  map[uint64]span // by table, of those that were in the tree at the last shedding
	left   int             // resident bytes after that
	rested time.Time
}

// span is where a table is mapped.
type span struct{ start, end uintptr }

// noteLookups is for a reader that has looked for so many keys in Badger.
func (db *DB) noteLookups(n int64) {
	r := &db.resident
	if r.lookups.Add(n) >= leastLookups && r.mu.TryLock() {
		defer r.mu.Unlock()
		db.shedIfGrown()
	}
}

// shedChore sees to what scans and compactions have mapped.
func (db *DB) shedChore() {
	r := &db.resident
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().After(r.rested) {
		db.shedIfGrown()
	}
}

func (db *DB) shedIfGrown() {
	r := &db.resident
	r.lookups.Store(0)
	if mappedBytes() < max(r.left+mappedGrowth, leastMapped) {
		return
	}
	db.shedMapped()
	r.left = mappedBytes()
	r.rested = time.Now().Add(restPerTable * time.Duration(len(r.spans)))
	r.lookups.Store(min(leastLookups-int64(len(r.spans)), 0))
}

// shedMapped takes the pages of the tables out of this process.
func (db *DB) shedMapped() {
	if foundNew := db.shedKnown(); foundNew {
		db.shedKnown()
	}
}

// shedKnown sheds the tables that the last call found, and finds the new ones.
//
// The advice would wipe ordinary memory, so it may be given only on a range that cannot be unmapped meanwhile. An
// iterator holds every table that is in the tree both before and after it is made.
func (db *DB) shedKnown() (foundNew bool) {
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	defer txn.NewIterator(badger.IteratorOptions{}).Close()
	tables := db.badger.Tables()

	spans := make(map[uint64]span, len(tables))
	var mapped map[uint64]span
	for _, t := range tables {
		s, known := db.resident.spans[t.ID]
		if known {
			// It is only advice. The call is raw, or a busy crawl would have it queue for a core again and again.
			_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, s.start, s.end-s.start, unix.MADV_DONTNEED)
		} else {
			if mapped == nil {
				mapped = mappedTables(db.index)
			}
			s, known = mapped[t.ID]
		}
		if known {
			spans[t.ID] = s
		}
	}
	db.resident.spans = spans
	return len(mapped) > 0
}

// mappedTables finds where the tables of a folder are mapped. It gives none if the system does not say.
func mappedTables(dir string) map[uint64]span {
	spans := map[uint64]span{}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return spans
	}
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), " "+dir+"/")
		id, isTable := table.ParseFileID(name)
		if !isTable {
			continue
		}
		var s span
		if _, err := fmt.Sscanf(line, "%x-%x", &s.start, &s.end); err == nil {
			spans[id] = s
		}
	}
	return spans
}

// mappedBytes is how much of this process's resident memory is files.
func mappedBytes() int {
	statm, _ := os.ReadFile("/proc/self/statm")
	if fields := bytes.Fields(statm); len(fields) > 2 {
		pages, _ := strconv.Atoi(string(fields[2]))
		return pages * os.Getpagesize()
	}
	return 0
}
