package steer_test

import (
	"errors"
	"testing"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func TestAddCountsEachURLOnce(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, OddCrawl())
	scored := func(url string, relevance float32) corpus.Addition {
		return corpus.Addition{URL: url, Verdict: corpus.Verdict{Verdict: store.Verdict{Relevance: relevance}, Rated: true}}
	}
	added := Must(steer.Add(ctx, s.Records(), []corpus.Addition{
		scored(Home+"low", 0.1), scored(Home+"high", 0.2), scored(Home+"high", 0.9), scored(Home+"zero", 0),
		{URL: "a.test/wax"}, {URL: Home + "closed"}, {URL: "http://b.test/x"},
	}))
	Want(t, "outcome", added, steer.Added{Queued: 4, Known: 1, OutOfScope: 1, Reasons: map[string]int{"scope": 1}})
	Want(t, "queue", list.Map(Must(crawl.Queue(ctx, "", 10)), func(l store.Link) string { return l.URL }), OnSite("closed", "high", "low", "zero"))
	Want(t, "labels", len(Must(crawl.Labels(ctx))), 0)
}

func TestAddingAStoredPageRaisesItsLinks(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, WebCrawl())
	queue := Rows(t, s, export.Request{What: export.Queue})
	worst := queue[len(queue)-1]
	if added := Must(steer.Add(ctx, s.Records(), []corpus.Addition{{URL: worst.From}})); added.Known != 1 || added.Raised == 0 {
		t.Errorf("outcome = %+v", added)
	}
	if now := ByURL(Rows(t, s, export.Request{What: export.Queue}))[worst.URL].Relevance; now < 0.9 {
		t.Errorf("the worst link went from %v to %v", worst.Relevance, now)
	}
}

func TestSeedsWidenTheScopeAndBlocksNarrowIt(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, OddCrawl())
	for _, bad := range []string{"ftp://d.test", "honey"} {
		if _, err := steer.AddSeeds(ctx, s.Records(), []string{"c.test", bad}); !errors.As(err, new(control.InputError)) {
			t.Errorf("the seed %s: %v", bad, err)
		}
	}
	Want(t, "seeds after a refusal", Must(scope.Load(ctx, crawl)).Seeds(), []string{Home})
	Want(t, "queued", Must(steer.AddSeeds(ctx, s.Records(), []string{"http://b.test/"})).Queued, 1)
	Want(t, "head of the queue", len(Must(s.Queue(ctx, 5))), 1)

	Want(t, "site", Must(steer.Block(ctx, s.Records(), "https://WWW.B.test/any/page", true)).Site, "b.test")
	Want(t, "blocked", Must(s.Status(ctx)).Blocked, []string{"b.test"})
	Want(t, "head of the queue when blocked", len(Must(s.Queue(ctx, 5))), 0)
	Must(steer.Block(ctx, s.Records(), "b.test", false))
	Want(t, "head of the queue when unblocked", len(Must(s.Queue(ctx, 5))), 1)
}
