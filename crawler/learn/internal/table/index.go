// Package table holds the compact lookups that models are made of.
package table

import "math/bits"

// Index numbers 32-bit keys from 0, in the order in which they were added. It is the lookup behind every table of a
// model: unlike a map it is stored as one plain list, and gives the same bytes for the same input.
type Index struct {
	Keys  []uint32
	slots []slot // open addressing, at most half full
}

type slot struct {
	key    uint32
	number int32 // plus 1, so that the zero slot is empty
}

// Find gives the number of a key, or -1.
func (x *Index) Find(key uint32) int32 {
	if len(x.slots) == 0 {
		return -1
	}
	return x.slot(key).number - 1
}

func (x *Index) slot(key uint32) *slot {
	mask := uint32(len(x.slots) - 1)
	for i := uint32(uint64(key)*golden>>32) & mask; ; i = (i + 1) & mask {
		if s := &x.slots[i]; s.key == key || s.number == 0 {
			return s
		}
	}
}

// Add gives the number of a key, which is len(Keys) before the call if the key is new.
func (x *Index) Add(key uint32) int32 {
	if 2*len(x.Keys) >= len(x.slots) {
		x.Rebuild()
	}
	s := x.slot(key)
	if s.number == 0 {
		x.Keys = append(x.Keys, key)
		*s = slot{key, int32(len(x.Keys))}
	}
	return s.number - 1
}

// Rebuild makes the slots from Keys, with room to grow. A decoded Index needs it once.
func (x *Index) Rebuild() {
	x.slots = make([]slot, 2<<bits.Len(uint(len(x.Keys)+8)))
	for i, key := range x.Keys {
		*x.slot(key) = slot{key, int32(i + 1)}
	}
}

const golden = 0x9e3779b97f4a7c15

// Mix makes one key of two. Keys are stored, so a change here or in Hash needs a new format of model.
func Mix(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) * golden
	return uint32((h ^ h>>32) * golden >> 32)
}

// Hash is FNV-1a.
func Hash(text string) uint32 {
	h := uint32(2166136261)
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return h
}
