package store

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
)

// A simhash is cut into one band more than the bits in which near-duplicates may differ, so they agree in a whole band.
const (
	bands    = extract.NearDistance + 1
	bandBits = 64 / bands

	// maxBucket bounds the cost of a page. Buckets fill at about eight million pages, and then forget their oldest.
	maxBucket = 128
)

// printKey names a bucket: the pages with one exact hash, or with the same bits in one band of their simhash.
type printKey struct {
	band byte // 0 for the exact hash
	bits uint64
}

func (k printKey) key() []byte { return binary.AppendUvarint([]byte{byte(kv.Prints), k.band}, k.bits) }

// bucket lists pages, oldest first. A page may have changed since, so a match is checked against the page itself.
type bucket []sighting

type sighting struct{ hash, seq uint64 }

func exactKeys(f extract.Fingerprint) []printKey {
	if f.Exact == 0 {
		return nil
	}
	return []printKey{{0, f.Exact}}
}

func nearKeys(f extract.Fingerprint) []printKey {
	if f.Near == 0 {
		return nil
	}
	keys := make([]printKey, bands)
	for i := range keys {
		keys[i] = printKey{byte(i + 1), f.Near >> (i * bandBits) & (1<<bandBits - 1)}
	}
	return keys
}

func near(a, b uint64) bool { return a != 0 && bits.OnesCount64(a^b) <= extract.NearDistance }

func (t *txn) wantPrints(f extract.Fingerprint) {
	for _, key := range append(exactKeys(f), nearKeys(f)...) {
		t.prints.want(key)
	}
}

// findRepeat sets how a page repeats another, if it does, and files it so that later ones can repeat it.
func (t *txn) findRepeat(p *Page) {
	exact, similar := exactKeys(p.Print), nearKeys(p.Print)
	for _, key := range exact {
		for _, s := range *t.prints.get(key) {
			if other := t.pages.get(s.seq); s.seq != p.Seq && other.Print.Exact == p.Print.Exact && other.Repeat != ExactDuplicate {
				p.Repeat, p.DuplicateOf = ExactDuplicate, other.URL
				return
			}
		}
	}
	t.file(exact, sighting{p.Print.Exact, p.Seq})
	var first *Page
	for _, key := range similar {
		for _, s := range *t.prints.get(key) {
			if s.seq == p.Seq || !near(s.hash, p.Print.Near) || first != nil && first.Seq <= s.seq {
				continue
			}
			if other := t.pages.get(s.seq); near(other.Print.Near, p.Print.Near) && other.Repeat == Original {
				first = other
			}
		}
	}
	if first != nil {
		p.Repeat, p.DuplicateOf = NearDuplicate, first.URL
		return
	}
	if p.Repeat == Original {
		t.file(similar, sighting{p.Print.Near, p.Seq})
	}
}

func (t *txn) file(keys []printKey, s sighting) {
	for _, key := range keys {
		if !slices.Contains(*t.prints.get(key), s) {
			b := t.prints.edit(key)
			*b = append((*b)[max(len(*b)+1-maxBucket, 0):], s)
		}
	}
}
