package store

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"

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

// The bands beside those of the simhash, which count from 1.
const (
	exactBand  = 0         // the pages with one text, exact duplicates apart
	copiesBand = bands + 1 // the exact duplicates of the page with one Seq
)

// printKey names a bucket: the pages with the same bits in one band.
type printKey struct {
	band byte
	bits uint64
}

func (k printKey) key() []byte { return binary.AppendUvarint([]byte{byte(kv.Prints), k.band}, k.bits) }

// bucket lists pages, oldest first. A page may have changed since, so a match is checked against the page itself.
type bucket []sighting

type sighting struct {
	hash uint64 // the page's simhash, in the bands of that
	seq  uint64
}

func exactKey(f extract.Fingerprint) printKey { return printKey{exactBand, f.Exact} }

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
	for _, key := range append(nearKeys(f), exactKey(f)) {
		t.prints.want(key)
	}
}

// findRepeat sets how a page repeats another, if it does, and files it so that later ones can repeat it.
func (t *txn) findRepeat(p *Page) {
	if p.Print.Exact != 0 {
		if other := t.sameText(p); other != nil {
			p.Repeat, p.DuplicateOf = ExactDuplicate, other.URL
			t.file(sighting{seq: p.Seq}, printKey{copiesBand, other.Seq})
			return
		}
		t.file(sighting{seq: p.Seq}, exactKey(p.Print))
	}
	if other := t.nearText(p); other != nil {
		p.Repeat, p.DuplicateOf = NearDuplicate, other.URL
	} else if p.Repeat == Original {
		t.file(sighting{p.Print.Near, p.Seq}, nearKeys(p.Print)...)
	}
}

// sameText gives the first other page with the text of p.
func (t *txn) sameText(p *Page) *Page {
	for _, s := range *t.prints.get(exactKey(p.Print)) {
		if other := t.pages.get(s.seq); s.seq != p.Seq && other.Print.Exact == p.Print.Exact && other.Counted() {
			return other
		}
	}
	return nil
}

// nearText gives the first other original whose text is nearly that of p.
func (t *txn) nearText(p *Page) (first *Page) {
	for _, key := range nearKeys(p.Print) {
		for _, s := range *t.prints.get(key) {
			if s.seq == p.Seq || !near(s.hash, p.Print.Near) || first != nil && first.Seq <= s.seq {
				continue
			}
			if other := t.pages.get(s.seq); near(other.Print.Near, p.Print.Near) && other.Repeat == Original && !other.IsGone() {
				first = other
			}
		}
	}
	return first
}

// checkCopy looks afresh for what an exact duplicate repeats.
func (t *txn) checkCopy(p *Page, at time.Time) {
	if p.Repeat != ExactDuplicate {
		return
	}
	p.Repeat, p.DuplicateOf = Original, ""
	t.findRepeat(p)
	if p.Counted() {
		p.change(at) // It is new to the exports.
	}
}

// checkCopies follows the change of a page. Exports leave its exact duplicates out, so one must take its place.
// One that is about to be fetched again has likely changed too, and its own visit will tell.
func (t *txn) checkCopies(seq uint64, at time.Time) {
	copies := slices.Clone(*t.prints.get(printKey{copiesBand, seq}))
	for _, s := range copies {
		t.pages.want(s.seq)
	}
	for _, s := range copies {
		p := t.pages.get(s.seq)
		if p.Repeat != ExactDuplicate || p.IsGone() {
			continue
		}
		if t.pages.get(seq).Counted() && t.link(p.ID).State == Queued {
			continue
		}
		t.editPage(s.seq, siteOf(p.URL), func(p *Page) { t.checkCopy(p, at) })
	}
}

func (t *txn) file(s sighting, keys ...printKey) {
	for _, key := range keys {
		if !slices.Contains(*t.prints.get(key), s) {
			b := t.prints.edit(key)
			if key.band != exactBand && key.band != copiesBand {
				t.prints.want(key).guard = kv.Loose // Unlike pages often share a band, and each has three more.
			}
			*b = append((*b)[max(len(*b)+1-maxBucket, 0):], s)
		}
	}
}
