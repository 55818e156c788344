package learn

import "math/bits"

// index numbers 32-bit keys from 0, in the order in which they were added. It is the lookup behind every table of a
// model: unlike a map it is stored as one plain list, and gives the same bytes for the same input.
type index struct {
	Keys  []uint32
	slots []slot // open addressing, at most half full
}

type slot struct {
	key    uint32
	number int32 // plus 1, so that the zero slot is empty
}

// find gives the number of a key, or -1.
func (x *index) find(key uint32) int32 {
	if len(x.slots) == 0 {
		return -1
	}
	return x.slot(key).number - 1
}

func (x *index) slot(key uint32) *slot {
	mask := uint32(len(x.slots) - 1)
	for i := uint32(uint64(key)*golden>>32) & mask; ; i = (i + 1) & mask {
		if s := &x.slots[i]; s.key == key || s.number == 0 {
			return s
		}
	}
}

// add gives the number of a key, which is len(Keys) before the call if the key is new.
func (x *index) add(key uint32) int32 {
	if 2*len(x.Keys) >= len(x.slots) {
		x.rebuild()
	}
	s := x.slot(key)
	if s.number == 0 {
		x.Keys = append(x.Keys, key)
		*s = slot{key, int32(len(x.Keys))}
	}
	return s.number - 1
}

// rebuild makes the slots from Keys, with room to grow.
func (x *index) rebuild() {
	x.slots = make([]slot, 2<<bits.Len(uint(len(x.Keys)+8)))
	for i, key := range x.Keys {
		*x.slot(key) = slot{key, int32(i + 1)}
	}
}

// tally is how a group of pages turned out: how many there were, and how many of them were wanted.
type tally struct{ Wanted, Pages float32 }

// rate is the share wanted, drawn toward prior as if so many more pages had turned out that way.
func (t tally) rate(prior, pages float32) float32 {
	return (max(t.Wanted, 0) + prior*pages) / (max(t.Pages, 0) + pages)
}

// tallies holds a tally for each key.
type tallies struct {
	Index index
	Of    []tally
}

func (t *tallies) add(key uint32, wanted float32) {
	i := t.Index.add(key)
	if int(i) == len(t.Of) {
		t.Of = append(t.Of, tally{})
	}
	t.Of[i].Wanted += wanted
	t.Of[i].Pages++
}

func (t *tallies) get(key uint32) tally {
	if i := t.Index.find(key); i >= 0 {
		return t.Of[i]
	}
	return tally{}
}

const golden = 0x9e3779b97f4a7c15

// mix makes one key of two. Keys are stored, so a change here or in hash needs a new modelFormat.
func mix(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) * golden
	return uint32((h ^ h>>32) * golden >> 32)
}

// hash is FNV-1a.
func hash(text string) uint32 {
	h := uint32(2166136261)
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return h
}
