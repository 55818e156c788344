package teach_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/forage/forage/classify"
	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

func TestLabelShowsAtOnceAndRetrains(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, OddCrawl())
	before := Must(s.Status(ctx)).Model.Version
	done := Must(s.Label(ctx, Labels("a.test/old", " Sweet  things ", Home+"wax", "SWEET things", Home+"closed", "Other", "http://c.test/", "other")))
	Want(t, "outcome", done, control.Labelled{Labels: 4, New: []string{"Sweet things"}, Waiting: 1, Lost: OnSite("closed")})
	for _, url := range OnSite("honey", "wax") {
		page := ByURL(Rows(t, s, export.Request{}))[url]
		Want(t, url, []any{page.Label, page.Score, page.LabelSource}, []any{"Sweet things", 1, "user"})
	}

	Want(t, "retraining", Must(s.Retrain(ctx)), control.Retrained{Version: before + 1})
	Want(t, "retraining again", Must(s.Retrain(ctx)), control.Retrained{Version: before + 1})
	if n := Must(s.Status(ctx)).Labels["Sweet things"]; n < 2 {
		t.Errorf("status counts %d pages with the new label", n)
	}

	Want(t, "labels removed", Must(s.Label(ctx, []control.Label{{URL: Home + "wax"}, {URL: Home}})).Removed, 1)
	Want(t, "source after that", ByURL(Rows(t, s, export.Request{}))[Home+"wax"].LabelSource, "model")
}

func TestLabelReplacesOneGivenBeforeARedirectWasKnown(t *testing.T) {
	s, crawl := ServiceOn(t, OddCrawl())
	Check(t, crawl.PutLabels(t.Context(), []store.Label{{URL: Home + "old", Label: "sweet"}}))
	Check(t, crawl.PutLabels(t.Context(), []store.Label{{URL: Home + "honey", Label: "sour", Source: store.FromJudge}}))
	Want(t, "labels", list.Map(Rows(t, s, export.Request{What: export.Labels}), func(r Row) string { return r.URL + " " + r.Label }), OnSite("honey sweet"))
	Must(s.Label(t.Context(), []control.Label{{URL: Home + "honey"}}))
	Want(t, "labels after taking it back", len(Must(crawl.Labels(t.Context()))), 0)
}

func TestServiceFollowsAChangeOfTargets(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, OddCrawl())
	Must(s.Label(ctx, Labels(Home+"trains", "rail")))
	Must(s.Retrain(ctx))
	Want(t, "targets", Must(s.Status(ctx)).Targets, []string{"rail", "relevant"})

	Check(t, learn.SaveGoal(ctx, crawl, learn.Goal{Seeds: []string{Home}, Targets: []string{"rail"}}))
	Want(t, "targets under a new goal", Must(s.Status(ctx)).Targets, []string{"rail"})
	Must(s.Label(ctx, Labels(Home+"wax", "relevant")))
	Must(s.Retrain(ctx))
	Want(t, "whether /wax is wanted", Must(crawl.Pages(ctx, []store.ID{store.IDOf(Home + "wax")}, 0))[0].Page.Verdict.Wanted, false)
}

func TestOneBadLabelRecordsNone(t *testing.T) {
	s, crawl := ServiceOn(t, OddCrawl())
	for _, bad := range Labels("http://", "x", Home, "a\x1b[2Jb", Home, strings.Repeat("x", 300)) {
		if _, err := s.Label(t.Context(), append(Labels(Home+"wax", "fine"), bad)); !errors.As(err, new(control.InputError)) {
			t.Errorf("%q: %v", bad.Label, err)
		}
	}
	Want(t, "labels", len(Must(crawl.Labels(t.Context()))), 0)
}

func TestTooManyLabelsRecordNone(t *testing.T) {
	s, crawl := ServiceOn(t, OddCrawl())
	var titles []control.Label
	for i := range classify.MaxLabels {
		titles = append(titles, control.Label{URL: fmt.Sprint(Home, i), Label: fmt.Sprint("title ", i)})
	}
	if _, err := s.Label(t.Context(), titles); !errors.As(err, new(control.InputError)) {
		t.Errorf("a column of titles: %v", err)
	}
	Want(t, "labels", len(Must(crawl.Labels(t.Context()))), 0)
}

func TestAnExampleThatIsTakenBackIsNotFetched(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, OddCrawl())
	urls := []string{Home + "deep", Home + "unlinked", "http://b.test/"}
	Must(s.Label(ctx, list.Map(urls, func(url string) control.Label { return control.Label{URL: url, Label: "other"} })))
	Want(t, "examples that wait", Must(crawl.Counts(ctx)).Pending, 3)
	Must(s.Label(ctx, list.Map(urls, func(url string) control.Label { return control.Label{URL: url} })))
	Want(t, "examples that wait after that", Must(crawl.Counts(ctx)).Pending, 0)

	CrawlOn(crawl, OddOptions(), OddSite{})
	states := list.Map(urls, func(url string) string { return Must(s.Explain(ctx, url)).Reason })
	Want(t, "why they were not fetched", states, []string{"depth", "example", "scope"})
}

func TestAnExampleIsNoSeed(t *testing.T) {
	ctx, crawl := t.Context(), store.Memory()
	Check(t, crawl.PutLabels(ctx, []store.Label{{URL: Home + "honey", Label: "bees"}, {URL: Home + "trains", Label: "other"}}))
	s := New(CrawlOn(crawl, OddOptions(), OddSite{}))
	Want(t, "the example's depth", Must(s.Explain(ctx, Home+"honey")).Page.Depth, 1)
	Want(t, "why its link was not fetched", Must(s.Explain(ctx, Home+"deep")).Reason, "depth")
}

func TestRetrainLeavesTrainingToALiveCrawlOnly(t *testing.T) {
	s, crawl := ServiceOn(t, OddCrawl())
	before := Must(s.Status(t.Context())).Model.Version
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		Must(crawl.Heartbeat(ctx, store.Heartbeat{Worker: "w1"}))
		Must(s.Label(ctx, Labels(Home+"trains", "other")))
		Want(t, "beside a crawl", Must(s.Retrain(ctx)), control.Retrained{Pending: true})
		Want(t, "once its lease ran out", Must(s.Retrain(ctx)), control.Retrained{Version: before + 1})
	})
}
