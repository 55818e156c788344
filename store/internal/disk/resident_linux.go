package disk

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dgraph-io/badger/v4"
	"golang.org/x/sys/unix"
)

const (
	// Badger's tables are shed once the resident files of this process have grown by so many bytes.
	mappedGrowth = 24 << 20
	// Shedding takes the longer the more tables there are, so it rests this many times as long as it works.
	restAfterShedding = 8
)

// shedder returns a chore that sheds the tables when that is due.
func (db *DB) shedder() func() {
	var rested time.Time
	left := mappedBytes()
	return func() {
		began := time.Now()
		if began.Before(rested) || mappedBytes() < left+mappedGrowth {
			return
		}
		db.shedMapped()
		left = mappedBytes()
		rested = time.Now().Add(restAfterShedding * time.Since(began))
	}
}

// shedMapped takes the pages of Badger's tables out of this process. Badger maps its files and never
// lets go of a page that it touched, so the process would seem to grow with the crawl, to its user and to whatever
// kills by size. The pages stay in the system's cache, and nothing written is lost.
//
// The advice would wipe ordinary memory, so it may be given only on a range that cannot be unmapped meanwhile.
// A table stays while an iterator holds it.
func (db *DB) shedMapped() {
	dir, err := filepath.Abs(db.index)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return
	}
	txn := db.badger.NewTransaction(false)
	defer txn.Discard()
	before := tableFiles(db.badger)
	defer txn.NewIterator(badger.IteratorOptions{}).Close()
	after := tableFiles(db.badger)

	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		_, name, ours := strings.Cut(strings.TrimSpace(line), " "+dir+"/")
		if !ours || !before[name] || !after[name] {
			continue
		}
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED) // It is only advice.
		}
	}
}

func tableFiles(db *badger.DB) map[string]bool {
	names := map[string]bool{}
	for _, table := range db.Tables() {
		names[fmt.Sprintf("%06d.sst", table.ID)] = true
	}
	return names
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
