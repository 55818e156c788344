package catalogue

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/store"
)

var (
	list   = &store.Link{URL: "http://a.test/map.xml", Sitemap: true}
	entry  = &store.Link{URL: "http://a.test/1", Referrals: []store.Referral{{}}}
	linked = &store.Link{URL: "http://a.test/2", Referrals: []store.Referral{{}, {From: 7}}}
)

func refuses(a *Accounts, link *store.Link) bool {
	_, refused := a.Refuses(link)
	return refused
}

func TestListsAreEarnedByTheirPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, pages, lists := New(), rapid.IntRange(0, 100).Draw(t, "pages"), 0
		for range pages {
			a.Count(entry, true)
		}
		for !refuses(a, list) {
			lists = a.Count(list, false)
		}
		if want := FreeLists + pages/pagesForList; lists != want {
			t.Fatalf("%d lists were read for %d pages, want %d", lists, pages, want)
		}
	})
}

func TestOnlyACatalogueThatIsNearlyAllDeadIsDisbelieved(t *testing.T) {
	for _, c := range []struct {
		live, dead int
		refused    bool
	}{{0, 7, false}, {0, 8, true}, {5, 40, false}, {5, 46, true}} {
		a := New()
		for i := range c.live + c.dead {
			a.Count(entry, i < c.live)
		}
		elsewhere := &store.Link{URL: "http://b.test/1", Referrals: entry.Referrals}
		if refuses(a, entry) != c.refused || refuses(a, linked) || refuses(a, elsewhere) {
			t.Errorf("after %+v, an entry is refused: %t, or a link that is none", c, refuses(a, entry))
		}
	}
}
