package scope

import (
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	minFilters    = 3  // a query with fewer parameters is never given up
	maxFilterSets = 32 // ways to combine the names of one page's parameters
	maxStale      = 64 // new combinations of known values that showed nothing new

	filteredPages = 2048
	seenSlots     = 1 << 19
)

// filters watches the pages that are fetched with several parameters. A shop's filters only combine the same values
// anew, and show the same goods. A site that serves all its articles from one address brings new values and new words.
type filters struct {
	pages *simplelru.LRU[string, *filteredPage]
	// seen holds hashes of each page's parameters and words. One that another has pushed out passes for new.
	seen []uint32
}

type filteredPage struct {
	sets  map[string]bool
	stale int
}

func newFilters() *filters {
	pages, _ := simplelru.NewLRU[string, *filteredPage](filteredPages, nil) // fails only for a size under 1
	return &filters{pages: pages, seen: make([]uint32, seenSlots)}
}

func (f *filters) saw(a address, text string) {
	page, ok := f.pages.Get(a.page)
	if !ok {
		page = &filteredPage{sets: map[string]bool{}}
		f.pages.Add(a.page, page)
	}
	if len(page.sets) < maxFilterSets {
		page.sets[setOf(a.query)] = true
	}
	const clock = 100 // one word in this many may be new on any page, such as the time
	words := strings.Fields(text)
	newValues, newWords := f.note(a.page, strings.Split(a.query, "&")), f.note(a.page, words)
	switch {
	case newValues > 0:
	case newWords*clock <= len(words):
		page.stale++
	case page.stale > 0:
		page.stale--
	}
}

// exhausted reports whether an address is one more combination, on a page that has had enough of its kind.
func (f *filters) exhausted(a address) bool {
	page, ok := f.pages.Get(a.page)
	if !ok || strings.Count(a.query, "&")+1 < minFilters {
		return false
	}
	crowded := len(page.sets) >= maxFilterSets
	if crowded && !page.sets[setOf(a.query)] {
		return true
	}
	for parameter := range strings.SplitSeq(a.query, "&") {
		if slot, hash := f.slot(xxhash.Sum64String(a.page), parameter); *slot != hash {
			return false
		}
	}
	return crowded || page.stale >= maxStale
}

// note remembers what a page has shown, and counts how much of it is new.
func (f *filters) note(page string, items []string) (fresh int) {
	salt := xxhash.Sum64String(page)
	for _, item := range items {
		if slot, hash := f.slot(salt, item); *slot != hash {
			*slot = hash
			fresh++
		}
	}
	return fresh
}

func (f *filters) slot(salt uint64, item string) (slot *uint32, hash uint32) {
	sum := salt ^ xxhash.Sum64String(item)
	return &f.seen[sum%seenSlots], uint32(sum >> 32)
}

func setOf(query string) string { return strings.Join(parameterNames(query), "&") }
