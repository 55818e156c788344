package disk

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/y"

	"github.com/forage/forage/store/internal/wire"
)

// A log (.mem) holds the transactions that are in no table yet, and outlives only a process that did not close.
// After its header come entries: two bytes of flags, the lengths of key and value, a time, key, value and checksum.
const (
	logHeader  = 20
	endsCommit = 1 << 7 // in the first byte of the entry that ends a transaction
)

// logFile is the whole transactions that a log begins with.
type logFile struct {
	name        string
	first, last uint64 // their versions
	end         int64  // 0 if there are none
	entries     int64
}

// nodeBytes is what an entry takes in a memtable beyond its size in a log, on average and with some to spare.
const nodeBytes = 32

// settingsFor gives Badger memtables that hold the logs. It ends the process if one does not fit, and earlier releases
// wrote larger ones.
func settingsFor(dir string, logs []logFile) badger.Options {
	settings := tuned(dir)
	for _, log := range logs {
		settings.MemTableSize = max(settings.MemTableSize, log.end+nodeBytes*log.entries)
	}
	return settings
}

func readLog(data []byte) (log logFile) {
	for at := logHeader; at < len(data); {
		r := wire.Read(data[at:])
		flags, _ := r.Byte(), r.Byte()
		keySize, valueSize, _ := r.Count(1), r.Count(1), r.Int()
		key := len(data) - len(r.Rest())
		sum := key + keySize + valueSize
		if r.Err() != nil || keySize == 0 || sum+crc32.Size > len(data) {
			break
		}
		if crc32.Checksum(data[at:sum], castagnoli) != binary.BigEndian.Uint32(data[sum:]) {
			break
		}
		at = sum + crc32.Size
		log.entries++
		if flags&endsCommit != 0 {
			log.last = y.ParseTs(data[key : key+keySize])
			log.end = int64(at)
			if log.first == 0 {
				log.first = log.last
			}
		}
	}
	return log
}

// trimLog leaves Badger only whole transactions to read, under a header that names no key of encryption.
func trimLog(path string, end int64) error {
	if end == 0 {
		return unlessMissing(os.Remove(path))
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(make([]byte, logHeader)); err != nil {
		return err
	}
	return file.Truncate(end)
}

// allocateLog gives the log that Badger is writing its room on disk. Badger maps it as a sparse file, and a write to
// that on a disk which has just filled would end the process.
func (db *DB) allocateLog() error {
	const logName = "%05d.mem"
	path := func(n int) string { return filepath.Join(db.index, fmt.Sprintf(logName, n)) }
	if exists(path(db.allocated)) && !exists(path(db.allocated+1)) {
		return nil
	}
	names, err := filesOf(db.index, ".mem")
	if err != nil {
		return err
	}
	newest := 0
	for _, name := range names {
		var n int
		_, _ = fmt.Sscanf(name, "%d.mem", &n) // It stays 0 for another name.
		newest = max(newest, n)
	}
	if err := allocate(path(newest)); err != nil {
		return err
	}
	db.allocated = newest
	return nil
}
