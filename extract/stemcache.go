package extract

import "sync/atomic"

// stemCache remembers what words stem to, in 4 MB and with no lock. An entry is one atomic value: the stem's hash,
// the word's kind, and as much of the word's own hash as fits. A word may sit in any entry of its set.
type stemCache [1 << stemSetBits][4]atomic.Uint64

// stems serves every Analyzer, since a crawl makes a new one with each model.
var stems stemCache

const (
	stemSetBits = 17
	stemTagMask = 1<<(32-kindBits) - 1
)

// token is a word of a text.
type token struct {
	word
	key        uint64
	start, end int
	newLine    bool
}

// read fills a batch with the scanner's next words, and returns as many as there were. Most of a look-up is the wait
// for memory; in a batch the waits overlap.
func (c *stemCache) read(batch []token, scanner *wordScanner, s *stemmer, foldDigits bool) []token {
	salt, n := s.salt<<56, 0
	if foldDigits {
		salt = ^salt
	}
	for ; n < len(batch) && scanner.next(); n++ {
		t := &batch[n]
		t.key = (scanner.hash ^ scanner.hash>>32 ^ salt) * golden
		t.start, t.end, t.newLine = scanner.start, scanner.end, scanner.newLine
	}
	batch = batch[:n]
	for i := range batch {
		c[batch[i].key>>(64-stemSetBits)][0].Load()
	}
	for i := range batch {
		t := &batch[i]
		slot, entry := c.find(t.key)
		if entry == 0 {
			stem, kind := s.spell(scanner.text[t.start:t.end], foldDigits)
			entry = uint64(hashBytes(stem))<<32 | uint64(kind)<<(32-kindBits) | stemTag(t.key)
			slot.Store(entry)
		}
		t.word = word{uint32(entry >> 32), wordKind(uint32(entry) >> (32 - kindBits))}
	}
	return batch
}

func stemTag(key uint64) uint64 { return key>>16&stemTagMask | 1 }

// find returns the key's entry, or else 0 and the place to put one.
func (c *stemCache) find(key uint64) (*atomic.Uint64, uint64) {
	set := &c[key>>(64-stemSetBits)]
	for i := range set {
		if entry := set[i].Load(); entry&stemTagMask == stemTag(key) || entry == 0 {
			return &set[i], entry
		}
	}
	return &set[key>>8%4], 0
}
