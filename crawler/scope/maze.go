package scope

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/internal/cache"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// A way through pages that say nothing new is given up once their tolls reach mazeLimit: after three duplicates in a
// row, twelve empty pages of a list, or three years of a monthly calendar that is empty.
const (
	mazeLimit     = 36
	duplicateToll = 12
	emptyListToll = 3
	calendarToll  = 1

	// Where every page has many links, three steps are thousands of pages. So once this many steps from a host's
	// duplicates have led only to more, no further one is taken.
	maxWasted = 32

	mazeMemory = 50_000
)

// Maze finds the traps that no single URL shows, by watching what pages turn out to be. Pages that differ are never a
// trap to it, however many there are. Its memory is bounded, and it is not safe for concurrent use.
type Maze struct {
	tolls   *simplelru.LRU[store.ID, int]    // paid on the way to a page, and at it
	wording *simplelru.LRU[uint64, struct{}] // of calendar pages, and the hashes given to Repeats
	wasted  *simplelru.LRU[string, int]      // by host
	shown   memory
	filters filters
	facets  facets
	aliases aliases
	lists   lists
}

// NewMaze returns a Maze that has seen nothing.
func NewMaze() *Maze {
	shown, lines := newMemory(), newMemory()
	return &Maze{
		tolls:   cache.LRU[store.ID, int](mazeMemory),
		wording: cache.LRU[uint64, struct{}](mazeMemory),
		wasted:  cache.LRU[string, int](mazeMemory),
		shown:   shown,
		filters: filters{pages: cache.LRU[string, *filteredPage](filteredPages), shown: shown},
		facets:  facets{spent: cache.LRU[string, int](filteredPages), offers: newMemory(), shown: shown},
		aliases: aliases{inARow: cache.LRU[string, int](filteredPages), shown: lines},
		lists:   lists{full: cache.LRU[string, int](filteredPages), shown: lines},
	}
}

// Saw records how the page behind a link turned out.
func (m *Maze) Saw(link *store.Link, doc *extract.Doc, repeat store.Repeat) {
	a := split(link.URL)
	dated := dateOf(a) != "" || strings.Contains(strings.ToLower(a.path+a.query), "calendar")
	// The pages of a list pass for near-duplicates if they share an introduction or a rel=canonical, but name new things.
	refiltered := strings.Contains(a.query, "&") && !m.filters.saw(a, doc.Text).much()
	m.facets.saw(link, a, doc)
	m.aliases.saw(link, doc)
	toll := 0
	switch {
	case dated && (m.sameWording(doc.Text) || repeat != store.Original):
		if !m.newFigures(link, doc.Text) {
			toll = calendarToll
		}
	case repeat == store.ExactDuplicate, refiltered && repeat == store.NearDuplicate:
		toll = duplicateToll
	case m.lists.isEmpty(link, doc) && !m.newFigures(link, doc.Text):
		toll = emptyListToll
	}
	paid := m.paid(link)
	if toll > 0 {
		m.tolls.Add(link.ID, paid+toll)
	}
	switch host := extract.Host(link.URL); {
	case paid < duplicateToll:
	case toll == duplicateToll:
		wasted, _ := m.wasted.Get(host)
		m.wasted.Add(host, wasted+1)
	case toll == 0:
		m.wasted.Remove(host)
	}
}

// Traps reports whether a link leads further into a maze.
func (m *Maze) Traps(link *store.Link) (store.Reason, bool) {
	host := extract.Host(link.URL)
	wasted, _ := m.wasted.Get(host)
	if paid := m.paid(link); paid >= mazeLimit || paid >= duplicateToll && wasted >= maxWasted {
		return store.Reason{Kind: "repeating pages", Detail: "it is reached only through a run of pages that repeat earlier ones"}, true
	}
	if m.aliases.exhausted(link) {
		return store.Reason{Kind: "other address", Detail: "links like it have only repeated the page that their rel=canonical names"}, true
	}
	if a := split(link.URL); m.filters.exhausted(link, a) || m.facets.exhausted(host, a) {
		return store.Reason{Kind: "filters", Detail: "one more combination of filters on a page that has been fetched with many"}, true
	}
	return store.Reason{}, false
}

// paid is the toll on the cheapest known way to a link.
func (m *Maze) paid(link *store.Link) int {
	if len(link.Referrals) == 0 {
		return 0
	}
	least := mazeLimit
	for i := range link.Referrals {
		toll, _ := m.tolls.Get(link.Referrals[i].From)
		if least = min(least, toll); least == 0 {
			break
		}
	}
	return least
}

// sameWording reports whether an earlier page had the same letters. Empty months differ in their numbers alone.
func (m *Maze) sameWording(text string) bool {
	letters := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return m.Repeats(xxhash.Sum64String(strings.Join(letters, "")))
}

var figure = regexp.MustCompile(`\d+([.,]\d+)?`)

// newFigures tells a day's prices or readings from an empty calendar, which has a new year and a clock at most.
func (m *Maze) newFigures(link *store.Link, text string) bool {
	const most = 4
	return m.shown.noteAll(subject(extract.Host(link.URL)), slices.Values(figure.FindAllString(text, -1))) > most
}

// Repeats notes a page's hash, and reports whether it was noted before. It serves for the pages that the store does not
// compare: those with no text, and those that are not stored.
func (m *Maze) Repeats(hash uint64) bool {
	seen := m.wording.Contains(hash)
	m.wording.Add(hash, struct{}{})
	return seen
}
