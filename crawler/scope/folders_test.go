package scope_test

import (
	"testing"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func TestPathScope(t *testing.T) {
	for _, tc := range []struct {
		seed, landing string
		in, out       []string
	}{
		{"/docs/v2/index.html", "", []string{"/docs/v2/", "/docs/v2", "/docs/v2/a/b?c=/d"}, []string{"/docs/", "/docs/v20/", "/x?u=/docs/v2/"}},
		{"/docs/intro", "", []string{"/docs/next"}, []string{"/", "/blog/"}},
		{"/docs", "", []string{"/docs", "/docs/a"}, []string{"/", "/docs-old/a"}},
		{"/index.html", "", []string{"/", "/a/b"}, nil},
		{"/docs/v2", "/docs/v2/", []string{"/docs/v2/a"}, []string{"/docs/v1/a"}},
		{"/docs/", "/en/stable/start.html", []string{"/docs/a", "/en/stable/b"}, []string{"/en/old/b"}},
	} {
		crawl := store.Memory()
		defer crawl.Close()
		rules := scope.Rules{Mode: scope.Path, Seeds: []string{"https://a.test" + tc.seed}, AlsoHosts: []string{"cdn.test"}}
		if err := scope.Save(t.Context(), crawl, rules); err != nil {
			t.Fatal(err)
		}
		s, err := scope.Load(t.Context(), crawl)
		if landing := "https://a.test" + tc.landing; err == nil && tc.landing != "" && s.Lands(rules.Seeds[0], landing) {
			if err := scope.Edit(t.Context(), crawl, func(e *scope.Edits) { e.Landings = []string{landing} }); err != nil {
				t.Fatal(err)
			}
			s, err = scope.Load(t.Context(), crawl)
		}
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]store.State{"https://cdn.test/any": store.Queued, "https://b.test" + tc.seed: store.Outside}
		for _, path := range tc.in {
			want["http://www.a.test"+path] = store.Queued
		}
		for _, path := range tc.out {
			want["https://a.test"+path] = store.Outside
		}
		for url, state := range want {
			if got, reason := s.Check(url, 1); got != state {
				t.Errorf("from %s, %s is %v for %+v", tc.seed, url, got, reason)
			}
		}
	}
}
