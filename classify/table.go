package classify

import (
	"math/bits"

	"github.com/forage/forage/extract"
)

// spread is the multiplier of Fibonacci hashing.
const spread = 0x9e3779b1

// vocabulary numbers terms in the order they are added. It is an open-addressing table, because looking terms up is
// most of the cost of both training and predicting, and a Go map takes several times as long.
type vocabulary struct {
	terms []extract.Term // by column
	slots []slot         // at most half full
	shift uint8
}

type slot struct {
	term extract.Term
	next int32 // the column plus 1, so that 0 marks an empty slot
}

func newVocabulary(capacity int) *vocabulary {
	v := &vocabulary{terms: make([]extract.Term, 0, capacity)}
	v.resize(capacity)
	return v
}

func vocabularyOf(terms []extract.Term) *vocabulary {
	v := &vocabulary{terms: terms}
	v.resize(len(terms))
	return v
}

func (v *vocabulary) resize(capacity int) {
	size := bits.Len(uint(2*capacity + 7))
	v.slots, v.shift = make([]slot, 1<<size), uint8(32-size)
	for column, term := range v.terms {
		*v.find(term) = slot{term, int32(column) + 1}
	}
}

func (v *vocabulary) find(term extract.Term) *slot {
	for at := int(uint32(term) * spread >> (v.shift & 31)); ; at = (at + 1) & (len(v.slots) - 1) {
		if s := &v.slots[at]; s.term == term || s.next == 0 {
			return s
		}
	}
}

// column is the term's number, or -1.
func (v *vocabulary) column(term extract.Term) int32 { return v.find(term).next - 1 }

// add is the term's number, which it is given if it has none.
func (v *vocabulary) add(term extract.Term) int32 {
	s := v.find(term)
	if s.next != 0 {
		return s.next - 1
	}
	v.terms = append(v.terms, term)
	*s = slot{term, int32(len(v.terms))}
	if 2*len(v.terms) > len(v.slots) {
		v.resize(len(v.terms))
	}
	return int32(len(v.terms)) - 1
}

// repeatFilter tells which terms may have been seen twice. Most terms of a rich recipe are on one page only, and this
// keeps nearly all of those out of the vocabulary for two bits each.
type repeatFilter struct {
	words []uint64 // the low half marks a first sighting, the high half a second
	shift uint8
}

func newRepeatFilter(sightings int) repeatFilter {
	size := min(bits.Len(uint(4*sightings+32)), 32)
	return repeatFilter{make([]uint64, 1<<(size-5)), uint8(32 - size)}
}

func (f repeatFilter) see(term extract.Term) {
	at := uint32(term) * spread >> (f.shift & 31)
	word, bit := &f.words[at>>5], uint64(1)<<(at&31)
	*word |= (*word&bit)<<32 | bit
}

// repeated is 1 or 0, so that callers can count by it without a branch.
func (f repeatFilter) repeated(term extract.Term) int {
	at := uint32(term) * spread >> (f.shift & 31)
	return int(f.words[at>>5] >> (32 + at&31) & 1)
}
