package disk

import (
	"bytes"

	"github.com/forage/forage/store/internal/kv"
)

const (
	recentBytes    = 8 << 20 // in each generation
	maxRecentValue = 8 << 10
	recentOverhead = 80 // bytes that a row costs beside its key and value
)

// recent keeps the rows that the writer read lately: the counts, the hosts, and the links that every page of a site
// repeats. Badger looks in every level of its tree for a key, even when the first has it. Only the writer uses this.
type recent struct {
	young, old map[string][]byte
	size       int // of young
}

func (r *recent) get(key []byte) []byte {
	if value := r.young[string(key)]; value != nil {
		return value
	}
	value := r.old[string(key)]
	r.keep(key, value)
	return value
}

func (r *recent) keep(key, value []byte) {
	if len(value) == 0 || len(value) > maxRecentValue {
		return
	}
	if r.young == nil || r.size > recentBytes {
		r.young, r.old, r.size = map[string][]byte{}, r.young, 0
	}
	r.size += len(key) + len(value) + recentOverhead
	r.young[string(key)] = value
}

// apply follows a write.
func (r *recent) apply(rows []kv.Row) {
	for _, row := range rows {
		delete(r.old, string(row.Key))
		if stale := r.young[string(row.Key)]; stale != nil {
			delete(r.young, string(row.Key))
			r.size -= len(row.Key) + len(stale) + recentOverhead
			r.keep(row.Key, bytes.Clone(row.Value))
		}
	}
}
