package content

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/forage/forage/extract"
)

// What Templates remembers. Past a limit it learns no more, which keeps it under about 60 MB.
const (
	maxHosts     = 20_000
	maxHostPages = 30
	maxSegments  = 2_000_000

	maxPageSegments = 5000
)

// A text belongs to the template if it stands on most of a host's pages, and on minRepeats at least.
const minRepeats = 4

// Templates learns what each host repeats on its pages. Give it the pages first, and ask for their main text after.
// The zero value is ready, and it is safe for concurrent use.
type Templates struct {
	mu       sync.RWMutex
	hosts    map[string]*template
	segments int
}

// template counts on how many of a host's pages each segment stands.
type template struct {
	pages  []extract.Fingerprint
	counts map[uint32]uint8
}

// Wants reports whether Learn still has a use for a page at url, so that a caller need not parse those it has not.
func (t *Templates) Wants(url string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.wants(extract.Host(url))
}

func (t *Templates) wants(host string) bool {
	if host == "" || t.segments >= maxSegments {
		return false
	}
	if known := t.hosts[host]; known != nil {
		return len(known.pages) < maxHostPages
	}
	return len(t.hosts) < maxHosts
}

// Learn counts a page's segments. A page that repeats an earlier one does not count.
func (t *Templates) Learn(d *extract.Doc) {
	if !t.Wants(d.URL) {
		return
	}
	fingerprint, keys := d.Fingerprint(), map[uint32]bool{}
	for _, s := range d.Segments[:min(len(d.Segments), maxPageSegments)] {
		keys[keyOf(d.TextOf(s))] = true
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	host := extract.Host(d.URL)
	if !t.wants(host) || fingerprint.Exact == 0 {
		return
	}
	if t.hosts == nil {
		t.hosts = map[string]*template{}
	}
	if t.hosts[host] == nil {
		t.hosts[host] = &template{counts: map[uint32]uint8{}}
	}
	known := t.hosts[host]
	if slices.ContainsFunc(known.pages, fingerprint.Repeats) {
		return
	}
	known.pages = append(known.pages, fingerprint)
	t.segments -= len(known.counts)
	for key := range keys {
		known.counts[key]++
	}
	t.segments += len(known.counts)
}

// of returns a test of whether a text belongs to the template of the host of url.
func (t *Templates) of(url string) func(text string) bool {
	if t == nil {
		return func(string) bool { return false }
	}
	host := extract.Host(url)
	return func(text string) bool {
		t.mu.RLock()
		defer t.mu.RUnlock()
		known := t.hosts[host]
		if known == nil {
			return false
		}
		for line := range strings.Lines(text) {
			if n := int(known.counts[keyOf(line)]); n < minRepeats || 2*n <= len(known.pages) {
				return false
			}
		}
		return true
	}
}

// keyOf hashes the letters and digits alone, so that it does not matter how white space was read.
func keyOf(text string) uint32 {
	var key uint32
	for _, c := range text {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			key = (key ^ uint32(c)) * 16777619
		}
	}
	return key
}
