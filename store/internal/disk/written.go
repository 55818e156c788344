package disk

import (
	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store/internal/kv"
)

// written is a Bloom filter of all the keys of a folder that began empty in this process. Most rows that a commit asks
// for are those of new links, and Badger looks in every level of its tree before it says so. Past a few million keys
// the filter fills, and saves less. Only the writer uses this; nil knows nothing.
type written [1 << 19]uint64

func (w *written) bits(key []byte) (*uint64, uint64) {
	h := xxhash.Sum64(key)
	return &w[h%uint64(len(w))], 1<<(h>>58) | 1<<(h>>52&63) | 1<<(h>>46&63)
}

// filtered leaves out the tables that are mostly scanned, which would only fill the filter.
func filtered(key []byte) bool { return kv.Table(key[0]) != kv.Queue && kv.Table(key[0]) != kv.Edges }

func (w *written) add(rows []kv.Row) {
	for _, row := range rows {
		if w != nil && filtered(row.Key) {
			word, bits := w.bits(row.Key)
			*word |= bits
		}
	}
}

// lacks reports whether there is surely no such row.
func (w *written) lacks(key []byte) bool {
	if w == nil || !filtered(key) {
		return false
	}
	word, bits := w.bits(key)
	return *word&bits != bits
}
