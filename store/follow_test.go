package store_test

import (
	"testing"

	"github.com/forage/forage/store"
)

func TestFollow(t *testing.T) {
	crawl := store.Memory()
	defer crawl.Close()
	const a, b, c = "http://a.test/a", "http://a.test/b", "http://a.test/c"
	if _, err := crawl.Add(t.Context(), []store.Addition{{URL: a, Score: 1}}); err != nil {
		t.Fatal(err)
	}
	for _, hop := range [][2]string{{a, b}, {b, c}} {
		visit := store.Visit{ID: store.IDOf(hop[0]), URL: hop[0], State: store.Redirected, Target: hop[1]}
		if _, err := crawl.Commit(t.Context(), store.Batch{Visits: []store.Visit{visit}}, func(l *store.Link) { l.State = store.Queued }); err != nil {
			t.Fatal(err)
		}
	}
	ends, err := store.Follow(t.Context(), crawl, c, a, "http://b.test/")
	if err != nil {
		t.Fatal(err)
	}
	got := [...]any{ends[0].URL, ends[1].URL, ends[2].State}
	if want := [...]any{c, c, store.Unknown}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
