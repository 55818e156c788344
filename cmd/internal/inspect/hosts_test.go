package inspect_test

import (
	"testing"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
)

func TestHostsOfOneSiteAreCountedApart(t *testing.T) {
	ctx, crawl := t.Context(), store.Memory()
	for url, wanted := range map[string]bool{"http://docs.a.test/1": true, "http://docs.a.test/2": false, "http://blog.a.test/1": false, "http://b.test/": true} {
		Must(crawl.Add(ctx, []store.Addition{{URL: url, Score: 1}}))
		visit := store.Visit{ID: store.IDOf(url), URL: url, State: store.Stored, Page: &store.Page{Verdict: store.Verdict{Label: "any", Wanted: wanted}}}
		Must(crawl.Commit(ctx, store.Batch{Visits: []store.Visit{visit}}, func(*store.Link) {}))
	}
	Want(t, "hosts", Must(inspect.New(crawl).HostsBySite(ctx)), map[string][]inspect.Host{
		"a.test": {{Name: "docs.a.test", Pages: 2, Wanted: 1}, {Name: "blog.a.test", Pages: 1}},
		"b.test": {{Name: "b.test", Pages: 1, Wanted: 1}},
	})
}
