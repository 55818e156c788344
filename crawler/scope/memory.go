package scope

import (
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// memory holds the hashes of what pages have lately shown, each under a subject such as the page's address. What it has
// had to forget passes for new.
type memory [][4]uint32 // buckets, the latest first

func newMemory() memory { return make(memory, 1<<17) }

func subject(name string) uint64 { return xxhash.Sum64String(name) * 0x9e3779b97f4a7c15 }

func (m memory) find(subject uint64, item string) (bucket []uint32, hash uint32) {
	sum := subject ^ xxhash.Sum64String(item)
	return m[sum%uint64(len(m))][:], uint32(sum >> 32)
}

func (m memory) has(subject uint64, item string) bool {
	return slices.Contains(m.find(subject, item))
}

// note remembers an item, and reports whether it is new.
func (m memory) note(subject uint64, item string) bool {
	bucket, hash := m.find(subject, item)
	at := slices.Index(bucket, hash)
	if at < 0 {
		copy(bucket[1:], bucket)
	} else {
		copy(bucket[1:], bucket[:at])
	}
	bucket[0] = hash
	return at < 0
}

// noteAll counts the new items.
func (m memory) noteAll(subject uint64, items iter.Seq[string]) (fresh int) {
	for item := range items {
		if m.note(subject, item) {
			fresh++
		}
	}
	return fresh
}

// news is how many pairs of neighbouring words are new in a text. Single words would soon all be known on an honest
// site, and pairs that span lines would be new whenever the same goods are put in another order.
type news struct{ fresh, pairs int }

func (m memory) read(about uint64, text string) (n news) {
	for line := range strings.Lines(text) {
		var last uint64
		for word := range strings.FieldsSeq(line) {
			if n.pairs++; m.note(about+last, word) {
				n.fresh++
			}
			last = subject(word)
		}
	}
	return n
}

// much is more than a clock or a counter would bring.
func (n news) much() bool { return n.fresh >= 8 }

// some also holds for a page so short that little is all it has.
func (n news) some() bool { return n.much() || 50*n.fresh > n.pairs }
