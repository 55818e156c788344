package disk

import (
	"bytes"
	"slices"
	"sync"

	"github.com/forage/forage/store/internal/kv"
)

const (
	maxHead  = 256  // rows
	maxHeads = 1024 // hosts
)

// heads keeps the first rows of the queues that were read lately. Links leave a queue at its front, and Badger walks
// over each one's tombstone until a compaction drops it; so a read that began at the front would slow as a host is crawled.
type heads struct {
	mu      sync.Mutex
	version uint64 // counts writes
	byHost  map[[kv.QueuePrefixSize]byte]*head
}

// head holds every live row of a queue below cursor, in order.
type head struct {
	rows    []queueRow
	cursor  []byte // nil if rows is the whole queue
	version uint64 // of the last write that touched the queue; an older snapshot cannot use the head
}

// queueRow is the key of a row whose value is always kv.Present.
type queueRow [kv.QueueKeySize]byte

func isHostQueue(r kv.Range) bool {
	return len(r.Prefix) == kv.QueuePrefixSize && kv.Table(r.Prefix[0]) == kv.Queue && r.From == nil
}

func (hs *heads) current() uint64 {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	return hs.version
}

// read gives what is known of the front of a queue, and where the rest starts unless that is all of it.
func (hs *heads) read(r kv.Range, version uint64) (rows []kv.Row, cursor []byte, complete bool) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.byHost[[kv.QueuePrefixSize]byte(r.Prefix)]
	if h == nil || h.version > version {
		return nil, nil, false
	}
	known, present := slices.Clone(h.rows[:min(len(h.rows), r.Limit)]), []byte(kv.Present)
	for i := range known {
		rows = append(rows, kv.Row{Key: known[i][:], Value: present})
	}
	return rows, h.cursor, h.cursor == nil
}

// keep remembers the first rows of a queue, unless a write has come since they were read.
func (hs *heads) keep(r kv.Range, rows []kv.Row, version uint64) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if version != hs.version {
		return
	}
	h := &head{version: version}
	for _, row := range rows[:min(len(rows), maxHead)] {
		h.rows = append(h.rows, queueRow(row.Key))
	}
	if len(rows) == r.Limit || len(rows) > maxHead {
		h.cursor = kv.After(h.rows[len(h.rows)-1][:])
	}
	if hs.byHost == nil {
		hs.byHost = map[[kv.QueuePrefixSize]byte]*head{}
	}
	for host := range hs.byHost { // A map's order is random, and so is which one goes.
		if len(hs.byHost) < maxHeads {
			break
		}
		delete(hs.byHost, host)
	}
	hs.byHost[[kv.QueuePrefixSize]byte(r.Prefix)] = h
}

// apply follows a write.
func (hs *heads) apply(rows []kv.Row) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.version++
	for _, row := range rows {
		if kv.Table(row.Key[0]) != kv.Queue {
			continue
		}
		if h := hs.byHost[[kv.QueuePrefixSize]byte(row.Key)]; h != nil {
			h.version = hs.version
			h.apply(row)
		}
	}
}

func (h *head) apply(row kv.Row) {
	if h.cursor != nil && bytes.Compare(row.Key, h.cursor) >= 0 {
		return
	}
	at, found := slices.BinarySearchFunc(h.rows, row.Key, func(r queueRow, key []byte) int { return bytes.Compare(r[:], key) })
	switch live := len(row.Value) > 0; {
	case found && !live:
		h.rows = slices.Delete(h.rows, at, at+1)
	case !found && live:
		h.rows = slices.Insert(h.rows, at, queueRow(row.Key))
		if len(h.rows) > maxHead {
			h.rows, h.cursor = h.rows[:maxHead], bytes.Clone(h.rows[maxHead][:])
		}
	}
}
