package disk

import "github.com/forage/forage/store/internal/kv"

const (
	recentBytes    = 4 << 20 // in each generation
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
	if len(value) == 0 || len(value) > maxRecentValue || !filtered(key) {
		return
	}
	if r.young == nil || r.size > recentBytes {
		r.young, r.old, r.size = map[string][]byte{}, r.young, 0
	}
	r.size += len(key) + len(value) + recentOverhead
	r.young[string(key)] = value
}

// apply follows a write of sealed rows. Each has memory of its own, so it can be kept without a copy.
func (r *recent) apply(sealed []kv.Row) {
	for _, row := range sealed {
		if !filtered(row.Key) {
			continue
		}
		delete(r.old, string(row.Key))
		stale := r.young[string(row.Key)]
		if stale == nil {
			continue
		}
		delete(r.young, string(row.Key))
		r.size -= len(row.Key) + len(stale) + recentOverhead
		if end := len(row.Value) - sealSize; end > 0 && kind(row.Value[end]) == whole {
			r.keep(row.Key, row.Value[:end:end])
		}
	}
}
