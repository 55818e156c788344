package vectors

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// The cache holds 16,384 words: 25 MB at 384 dimensions.
const (
	cacheSets = 1 << 12
	cacheWays = 4
)

// wordCache remembers the vectors of words, with no lock. A word may sit in any entry of its set. When a set is full, a
// new word takes the place of one that nobody has asked for again, so that a run of rare words spares the common ones.
type wordCache struct {
	seed maphash.Seed
	sets [cacheSets][cacheWays]atomic.Pointer[cachedWord]
}

type cachedWord struct {
	word   string
	vector Vector
	reused atomic.Bool
}

func newWordCache() *wordCache { return &wordCache{seed: maphash.MakeSeed()} }

func (c *wordCache) set(word string) *[cacheWays]atomic.Pointer[cachedWord] {
	return &c.sets[maphash.String(c.seed, word)%cacheSets]
}

func (c *wordCache) get(word string) (Vector, bool) {
	set := c.set(word)
	for i := range set {
		entry := set[i].Load()
		if entry == nil || entry.word != word {
			continue
		}
		if !entry.reused.Load() {
			entry.reused.Store(true)
		}
		return entry.vector, true
	}
	return nil, false
}

func (c *wordCache) put(word string, vector Vector) {
	// A copy of the word, since it may be part of a whole page.
	entry := &cachedWord{word: strings.Clone(word), vector: vector}
	set := c.set(word)
	for i := range set {
		if old := set[i].Load(); old == nil || !old.reused.Load() && set[cacheWays-1].Load() != nil {
			set[i].Store(entry)
			return
		}
	}
	// All have been reused: each must now show it again.
	for i := range set {
		set[i].Load().reused.Store(false)
	}
	set[cacheWays-1].Store(entry)
}
