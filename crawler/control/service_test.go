package control

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func TestStatusCountsWhatWasNotKept(t *testing.T) {
	status := must(New(oddCrawl()).Status(t.Context()))
	want(t, "pages, failed, files, redirects", []int{status.Pages, status.Failed, status.Files, status.Redirects}, []int{5, 1, 1, 1})
	want(t, "withheld", status.Withheld, map[string]int{"duplicate": 1, "noindex": 1, "robots.txt": 1, "trap": 0})
	want(t, "out of scope", status.OutOfScope, map[string]int{"depth": 1, "scope": 1})
	want(t, "failures", status.Failures, map[string]int{"HTTP 404": 1})
	if status.Running || status.StopReason == "" || status.Model.Version == 0 || status.Model.FeaturesTotal == 0 {
		t.Errorf("status = %+v; want a stopped crawl with a reason and a model", status)
	}
}

func TestStatusListsWorkersAndFailingHosts(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, webCrawl())
	host := must(crawl.Heartbeat(ctx, store.Heartbeat{Worker: "w1", Want: 1})).Hosts[0]
	host.Failures, host.Trouble = 3, store.Reason{Kind: "timeout"}
	must(crawl.Commit(ctx, store.Batch{Worker: "w1", Paces: []store.Pace{host.Pace}}, func(*store.Link) {}))

	status := must(s.Status(ctx))
	if !status.Running || status.StopReason != "" || len(status.Workers) != 1 || status.Workers[0].Name != "w1" {
		t.Errorf("running = %v, stop reason = %q, workers = %+v", status.Running, status.StopReason, status.Workers)
	}
	if f := status.FailingHosts; len(f) != 1 || f[0].Host != host.Host || f[0].Reason != "timeout" {
		t.Errorf("failing hosts = %+v", f)
	}
	queued := must(crawl.Queue(ctx, host.Host, 1))[0]
	if e := must(s.Explain(ctx, queued.URL)); !strings.Contains(e.Summary, "host is failing (timeout)") {
		t.Errorf("summary = %q", e.Summary)
	}
}

func TestExplainGivesTheRule(t *testing.T) {
	s := New(oddCrawl())
	for typed, words := range map[string]string{
		home + "closed":    "Disallow: /closed",
		home + "hidden":    "noindex",
		home + "gone":      "HTTP 404",
		home + "paper.pdf": "not downloaded",
		home + "deep":      "--max-depth 1",
		"b.test":           "--also-host b.test",
		"A.test/old#top":   "with probability",
	} {
		if e, err := s.Explain(t.Context(), typed); err != nil || !strings.Contains(e.Summary, words) {
			t.Errorf("%s: %q, %v; want %q in it", typed, e.Summary, err, words)
		}
	}
	if _, err := s.Explain(t.Context(), home+"unheard-of"); !errors.As(err, new(MissingError)) {
		t.Errorf("an unknown URL: %v", err)
	}
	if _, err := s.Explain(t.Context(), "mailto:a@a.test"); !errors.As(err, new(InputError)) {
		t.Errorf("no URL: %v", err)
	}
}

func TestExplainNamesTermsAndEvidence(t *testing.T) {
	ctx, s := t.Context(), New(webCrawl())
	best := slices.MaxFunc(export(t, s, Export{}), func(a, b row) int { return int(1e6 * (a.Relevance - b.Relevance)) })
	d := must(s.Detail(ctx, best.URL))
	if top := d.Components[0]; d.Guess != "relevant" || top.Weight <= 0 || top.Terms[0].Weight <= 0 {
		t.Fatalf("guess = %s, components = %+v", d.Guess, d.Components)
	}
	if stem := d.Components[0].Terms[0].Term; !strings.Contains(strings.ToLower(best.Title+" "+best.Text), strings.Fields(stem)[0]) {
		t.Errorf("the page does not hold its strongest term, %q", stem)
	}
	want(t, "components", len(d.Terms), 6)
	if d.InLinksTotal == 0 || d.OutLinksTotal == 0 || d.Text != best.Text {
		t.Errorf("%d in-links, %d out-links, text %q", d.InLinksTotal, d.OutLinksTotal, d.Text)
	}

	link := must(s.Explain(ctx, must(s.Queue(ctx, 1))[0].URL))
	if link.State != "queued" || len(link.Evidence) == 0 || len(link.Referrals) == 0 {
		t.Errorf("the best queued link: %+v", link)
	}
}

func TestSimilarPagesShareASubject(t *testing.T) {
	found := must(New(oddCrawl()).Similar(t.Context(), home+"honey", 10, 0))
	want(t, "neighbours", len(found.Neighbors), 3)
	want(t, "the nearest", found.Neighbors[0].URL, home+"wax")
	if nearest, farthest := found.Neighbors[0].Similarity, found.Neighbors[2].Similarity; nearest >= 1 || farthest >= nearest {
		t.Errorf("similarities run from %v to %v", nearest, farthest)
	}

	s := New(webCrawl())
	quick := must(s.Similar(t.Context(), export(t, s, Export{})[100].URL, 5, 40))
	if len(quick.Neighbors) != 5 || quick.Compared >= quick.Pages {
		t.Errorf("a quick search found %d, among %d of %d", len(quick.Neighbors), quick.Compared, quick.Pages)
	}
}

func TestHubsAndAuthorities(t *testing.T) {
	top := must(New(oddCrawl()).Hubs(t.Context(), 10, false))
	want(t, "the best hub", top.Hubs[0].URL, home)
	want(t, "the best authority", top.Authorities[0].URL, home+"honey")
	// The home page links to three pages, and two of those link to the third: AAᵀ has the leading eigenvector (2, 1, 1).
	if value := top.Hubs[0].Value; math.Abs(value-0.5) > 1e-4 {
		t.Errorf("the best hub's value is %v, want 0.5", value)
	}
}

func TestLabelShowsAtOnceAndRetrains(t *testing.T) {
	ctx := t.Context()
	s, _ := serviceOn(t, oddCrawl())
	before := must(s.Status(ctx)).Model.Version
	done := must(s.Label(ctx, []Label{{"a.test/old", " Sweet  things "}, {home + "wax", "SWEET things"}, {home + "closed", "Other"}, {"http://c.test/", "other"}}))
	want(t, "outcome", done, Labelled{Labels: 4, New: []string{"Sweet things"}, Waiting: 1, Lost: onSite("closed")})
	for _, url := range onSite("honey", "wax") {
		page := byURL(export(t, s, Export{}))[url]
		want(t, url, []any{page.Label, page.Score, page.LabelSource}, []any{"Sweet things", 1, "user"})
	}

	want(t, "retraining", must(s.Retrain(ctx)), Retrained{Version: before + 1})
	want(t, "retraining again", must(s.Retrain(ctx)), Retrained{Version: before + 1})
	if n := must(s.Status(ctx)).Labels["Sweet things"]; n < 2 {
		t.Errorf("status counts %d pages with the new label", n)
	}

	want(t, "labels removed", must(s.Label(ctx, []Label{{URL: home + "wax"}, {URL: home}})).Removed, 1)
	want(t, "source after that", byURL(export(t, s, Export{}))[home+"wax"].LabelSource, "model")
}

func TestLabelReplacesOneGivenBeforeARedirectWasKnown(t *testing.T) {
	s, crawl := serviceOn(t, oddCrawl())
	check(t, crawl.PutLabels(t.Context(), []store.Label{{URL: home + "old", Label: "sweet"}}))
	want(t, "labels", must(s.Labels(t.Context())), []Label{{home + "honey", "sweet"}})
	must(s.Label(t.Context(), []Label{{URL: home + "honey"}}))
	want(t, "labels after taking it back", must(s.Labels(t.Context())), []Label{})
}

func TestServiceFollowsAChangeOfTargets(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, oddCrawl())
	must(s.Label(ctx, []Label{{home + "trains", "rail"}}))
	must(s.Retrain(ctx))
	want(t, "targets", must(s.Status(ctx)).Targets, []string{"rail", "relevant"})

	check(t, learn.SaveGoal(ctx, crawl, learn.Goal{Seeds: []string{home}, Targets: []string{"rail"}}))
	want(t, "targets under a new goal", must(s.Status(ctx)).Targets, []string{"rail"})
	must(s.Label(ctx, []Label{{home + "wax", "relevant"}}))
	must(s.Retrain(ctx))
	want(t, "whether /wax is wanted", must(crawl.Pages(ctx, []store.ID{store.IDOf(home + "wax")}, 0))[0].Page.Verdict.Wanted, false)
}

func TestOneBadLabelRecordsNone(t *testing.T) {
	s, crawl := serviceOn(t, oddCrawl())
	for _, bad := range []Label{{"http://", "x"}, {home, "a\x1b[2Jb"}, {home, strings.Repeat("x", 300)}} {
		if _, err := s.Label(t.Context(), []Label{{home + "wax", "fine"}, bad}); !errors.As(err, new(InputError)) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	want(t, "labels", len(must(crawl.Labels(t.Context()))), 0)
}

func TestTooManyLabelsRecordNone(t *testing.T) {
	s, crawl := serviceOn(t, oddCrawl())
	var titles []Label
	for i := range classify.MaxLabels {
		titles = append(titles, Label{fmt.Sprint(home, i), fmt.Sprint("title ", i)})
	}
	if _, err := s.Label(t.Context(), titles); !errors.As(err, new(InputError)) {
		t.Errorf("a column of titles: %v", err)
	}
	want(t, "labels", len(must(crawl.Labels(t.Context()))), 0)
}

func TestAnExampleThatIsTakenBackIsNotFetched(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, oddCrawl())
	urls := []string{home + "deep", home + "unlinked", "http://b.test/"}
	must(s.Label(ctx, mapped(urls, func(url string) Label { return Label{url, "other"} })))
	want(t, "examples that wait", must(crawl.Counts(ctx)).Pending, 3)
	must(s.Label(ctx, mapped(urls, func(url string) Label { return Label{URL: url} })))
	want(t, "examples that wait after that", must(crawl.Counts(ctx)).Pending, 0)

	crawlOn(crawl, oddOptions(), oddSite{})
	states := mapped(urls, func(url string) string { return must(s.Explain(ctx, url)).Reason })
	want(t, "why they were not fetched", states, []string{"depth", "example", "scope"})
}

func TestAnExampleIsNoSeed(t *testing.T) {
	ctx, crawl := t.Context(), store.Memory()
	check(t, crawl.PutLabels(ctx, []store.Label{{URL: home + "honey", Label: "bees"}, {URL: home + "trains", Label: "other"}}))
	s := New(crawlOn(crawl, oddOptions(), oddSite{}))
	want(t, "the example's depth", must(s.Explain(ctx, home+"honey")).Page.Depth, 1)
	want(t, "why its link was not fetched", must(s.Explain(ctx, home+"deep")).Reason, "depth")
}

func TestASeedIsExportedAsStatusCountsIt(t *testing.T) {
	s, _ := serviceOn(t, oddCrawl())
	seed := byURL(export(t, s, Export{}))[home]
	want(t, "the seed", []any{seed.Label, seed.Score}, []any{"relevant", 1})
	must(s.Label(t.Context(), []Label{{home, "other"}}))
	want(t, "its label once the user gave another", byURL(export(t, s, Export{}))[home].Label, "other")
}

func TestRetrainLeavesTrainingToALiveCrawlOnly(t *testing.T) {
	s, crawl := serviceOn(t, oddCrawl())
	before := must(s.Status(t.Context())).Model.Version
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		must(crawl.Heartbeat(ctx, store.Heartbeat{Worker: "w1"}))
		must(s.Label(ctx, []Label{{home + "trains", "other"}}))
		want(t, "beside a crawl", must(s.Retrain(ctx)), Retrained{Pending: true})
		want(t, "once its lease ran out", must(s.Retrain(ctx)), Retrained{Version: before + 1})
	})
}

func TestAddCountsEachURLOnce(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, oddCrawl())
	scored := func(url string, relevance float64) corpus.Addition {
		return corpus.Addition{URL: url, Verdict: corpus.Verdict{Relevance: &relevance}}
	}
	added := must(s.Add(ctx, []corpus.Addition{
		scored(home+"low", 0.1), scored(home+"high", 0.2), scored(home+"high", 0.9), scored(home+"zero", 0),
		{URL: "a.test/wax"}, {URL: home + "closed"}, {URL: "http://b.test/x"},
	}))
	want(t, "outcome", added, Added{Queued: 3, Known: 2, OutOfScope: 1, Reasons: map[string]int{"scope": 1}})
	want(t, "queue", mapped(must(crawl.Queue(ctx, "", 10)), func(l store.Link) string { return l.URL }), onSite("high", "low", "zero"))
	want(t, "labels", len(must(crawl.Labels(ctx))), 0)
}

func TestAddingAStoredPageRaisesItsLinks(t *testing.T) {
	ctx := t.Context()
	s, _ := serviceOn(t, webCrawl())
	queue := export(t, s, Export{What: WhatQueue})
	worst := queue[len(queue)-1]
	if added := must(s.Add(ctx, []corpus.Addition{{URL: worst.From}})); added.Known != 1 || added.Raised == 0 {
		t.Errorf("outcome = %+v", added)
	}
	if now := byURL(export(t, s, Export{What: WhatQueue}))[worst.URL].Relevance; now < 0.9 {
		t.Errorf("the worst link went from %v to %v", worst.Relevance, now)
	}
}

func TestSeedsWidenTheScopeAndBlocksNarrowIt(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, oddCrawl())
	for _, bad := range []string{"ftp://d.test", "honey"} {
		if _, err := s.AddSeeds(ctx, []string{"c.test", bad}); !errors.As(err, new(InputError)) {
			t.Errorf("the seed %s: %v", bad, err)
		}
	}
	want(t, "seeds after a refusal", must(scope.Load(ctx, crawl)).Seeds(), []string{home})
	want(t, "queued", must(s.AddSeeds(ctx, []string{"http://b.test/"})).Queued, 1)
	want(t, "head of the queue", len(must(s.Queue(ctx, 5))), 1)

	want(t, "site", must(s.Block(ctx, "https://WWW.B.test/any/page", true)), "b.test")
	want(t, "blocked", must(s.Status(ctx)).Blocked, []string{"b.test"})
	want(t, "head of the queue when blocked", len(must(s.Queue(ctx, 5))), 0)
	must(s.Block(ctx, "b.test", false))
	want(t, "head of the queue when unblocked", len(must(s.Queue(ctx, 5))), 1)
}
