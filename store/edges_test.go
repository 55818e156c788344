package store

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/forage/forage/store/internal/kv"
)

// menuCrawl is a site whose pages all link to the same stored ones.
type menuCrawl struct {
	Store
	t     *testing.T
	menu  []Found
	pages []ID
}

func newMenuCrawl(t *testing.T, entries int) *menuCrawl {
	t.Helper()
	c := &menuCrawl{Store: Memory(), t: t}
	for i := range entries {
		url := fmt.Sprint("http://a.test/menu/", i)
		c.store(url, nil)
		c.menu = append(c.menu, Found{ID: IDOf(url), URL: url})
	}
	return c
}

func (c *menuCrawl) store(url string, found []Found) {
	c.t.Helper()
	if _, err := c.Add(c.t.Context(), []Addition{{URL: url, Score: 1}}); err != nil {
		c.t.Fatal(err)
	}
	visit := Visit{ID: IDOf(url), URL: url, State: Stored, Page: &Page{}, Found: found}
	if _, err := c.Commit(c.t.Context(), Batch{Visits: []Visit{visit}}, func(*Link) {}); err != nil {
		c.t.Fatal(err)
	}
}

func (c *menuCrawl) addPage() {
	url := fmt.Sprint("http://a.test/", len(c.pages))
	c.store(url, c.menu)
	c.pages = append(c.pages, IDOf(url))
}

func (c *menuCrawl) edgeRows() int {
	rows, _ := view(c.t.Context(), c.rules(), func(t *txn) []kv.Row {
		return t.scan(kv.Range{Prefix: []byte{byte(kv.Edges)}, Limit: math.MaxInt})[0]
	})
	return len(rows)
}

func TestEdgesInBulkAreAllFoundAndTakeFewRows(t *testing.T) {
	for name, entries := range map[string]int{"filed by its parts": 10, "filed by its edges": backlogEdges / 50} {
		t.Run(name, func(t *testing.T) {
			c := newMenuCrawl(t, entries)
			for range MaxReferrals + 2*backlogParts + 5 {
				c.addPage()
				got, err := c.InLinks(t.Context(), []ID{c.menu[0].ID, c.menu[entries-1].ID, c.pages[0], 0})
				want := slices.Sorted(slices.Values(c.pages))
				if err != nil || !slices.EqualFunc(got, [][]ID{want, want, nil, nil}, slices.Equal) {
					t.Fatalf("in-links after %d pages: %v, %v", len(c.pages), got, err)
				}
			}
			if rows, most := c.edgeRows(), 1+backlogParts+2*entries; rows > most {
				t.Errorf("%d rows of edges, want at most %d", rows, most)
			}
		})
	}
}
