package inspect_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

func TestStatusCountsWhatWasNotKept(t *testing.T) {
	status := Must(New(OddCrawl()).Status(t.Context()))
	Want(t, "pages, failed, files, redirects", []int{status.Pages, status.Failed, status.Files, status.Redirects}, []int{5, 1, 1, 1})
	Want(t, "withheld", status.Withheld, map[string]int{"duplicate": 1, "noindex": 1, "robots.txt": 1, "trap": 0})
	Want(t, "out of scope", status.OutOfScope, map[string]int{"depth": 1, "scope": 1})
	Want(t, "failures", status.Failures, map[string]int{"HTTP 404": 1})
	if status.Running || status.StopReason == "" || status.Model.Version == 0 || status.Model.FeaturesTotal == 0 {
		t.Errorf("status = %+v; want a stopped crawl with a reason and a model", status)
	}
}

func TestStatusListsWorkersAndFailingHosts(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, WebCrawl())
	host := Must(crawl.Heartbeat(ctx, store.Heartbeat{Worker: "w1", Want: 1})).Hosts[0]
	host.Failures, host.Trouble = 3, store.Reason{Kind: "timeout"}
	Must(crawl.Commit(ctx, store.Batch{Worker: "w1", Paces: []store.Pace{host.Pace}}, func(*store.Link) {}))

	status := Must(s.Status(ctx))
	if !status.Running || status.StopReason != "" || len(status.Workers) != 1 || status.Workers[0].Name != "w1" {
		t.Errorf("running = %v, stop reason = %q, workers = %+v", status.Running, status.StopReason, status.Workers)
	}
	if f := status.FailingHosts; len(f) != 1 || f[0].Host != host.Host || f[0].Reason != "timeout" {
		t.Errorf("failing hosts = %+v", f)
	}
	queued := Must(crawl.Queue(ctx, host.Host, 1))[0]
	if e := Must(s.Explain(ctx, queued.URL)); !strings.Contains(e.Summary, "host is failing (timeout)") {
		t.Errorf("summary = %q", e.Summary)
	}
}

func TestExplainGivesTheRule(t *testing.T) {
	s := New(OddCrawl())
	for typed, words := range map[string]string{
		Home + "closed":     "Disallow: /closed",
		Home + "hidden":     "noindex",
		Home + "gone":       "HTTP 404",
		Home + "paper.docx": "not downloaded",
		Home + "deep":       "--max-depth 1",
		"b.test":            "--also-host b.test",
		"A.test/old#top":    "with probability",
	} {
		if e, err := s.Explain(t.Context(), typed); err != nil || !strings.Contains(e.Summary, words) {
			t.Errorf("%s: %q, %v; want %q in it", typed, e.Summary, err, words)
		}
	}
	if _, err := s.Explain(t.Context(), Home+"unheard-of"); !errors.As(err, new(inspect.MissingError)) {
		t.Errorf("an unknown URL: %v", err)
	}
	if _, err := s.Explain(t.Context(), "mailto:a@a.test"); !errors.As(err, new(control.InputError)) {
		t.Errorf("no URL: %v", err)
	}
}

func TestExplainNamesTermsAndEvidence(t *testing.T) {
	ctx, s := t.Context(), New(WebCrawl())
	best := slices.MaxFunc(Rows(t, s, export.Request{}), func(a, b Row) int { return int(1e6 * (a.Relevance - b.Relevance)) })
	d := Must(s.Detail(ctx, best.URL))
	if top := d.Components[0]; d.Guess != "relevant" || top.Weight <= 0 || top.Terms[0].Weight <= 0 {
		t.Fatalf("guess = %s, components = %+v", d.Guess, d.Components)
	}
	if stem := d.Components[0].Terms[0].Term; !strings.Contains(strings.ToLower(best.Title+" "+best.Text), strings.Fields(stem)[0]) {
		t.Errorf("the page does not hold its strongest term, %q", stem)
	}
	Want(t, "components", len(d.Terms), 6)
	if d.InLinksTotal == 0 || d.OutLinksTotal == 0 || d.Text != best.Text {
		t.Errorf("%d in-links, %d out-links, text %q", d.InLinksTotal, d.OutLinksTotal, d.Text)
	}

	link := Must(s.Explain(ctx, Must(s.Queue(ctx, 1))[0].URL))
	if link.State != "queued" || len(link.Evidence) == 0 || len(link.Referrals) == 0 {
		t.Errorf("the best queued link: %+v", link)
	}
}

func TestSimilarPagesShareASubject(t *testing.T) {
	found := Must(New(OddCrawl()).Similar(t.Context(), Home+"honey", 10, 0))
	Want(t, "neighbours", len(found.Neighbors), 3)
	Want(t, "the nearest", found.Neighbors[0].URL, Home+"wax")
	if nearest, farthest := found.Neighbors[0].Similarity, found.Neighbors[2].Similarity; nearest >= 1 || farthest >= nearest {
		t.Errorf("similarities run from %v to %v", nearest, farthest)
	}

	s := New(WebCrawl())
	quick := Must(s.Similar(t.Context(), Rows(t, s, export.Request{})[100].URL, 5, 40))
	if len(quick.Neighbors) != 5 || quick.Compared >= quick.Pages {
		t.Errorf("a quick search found %d, among %d of %d", len(quick.Neighbors), quick.Compared, quick.Pages)
	}
}

func TestHubsAndAuthorities(t *testing.T) {
	top := Must(New(OddCrawl()).Hubs(t.Context(), 10, false))
	Want(t, "the best hub", top.Hubs[0].URL, Home)
	Want(t, "the best authority", top.Authorities[0].URL, Home+"honey")
	// The home page links to three pages, and two of those link to the third: AAᵀ has the leading eigenvector (2, 1, 1).
	if value := top.Hubs[0].Value; math.Abs(value-0.5) > 1e-4 {
		t.Errorf("the best hub's value is %v, want 0.5", value)
	}
}

func TestEmptyCrawlAnswersEverything(t *testing.T) {
	ctx, s := t.Context(), New(store.Memory())
	Want(t, "pages", len(Rows(t, s, export.Request{})), 0)
	Want(t, "model", Must(s.Status(ctx)).Model.Version, 0)
	Want(t, "harvest", Must(s.Harvest(ctx)).Points, []inspect.Point{{}})
	Want(t, "listing", Must(s.Browse(ctx, inspect.Selection{}, 0, 10)), inspect.Listing{})
	Want(t, "question", Must(s.Question(ctx, teach.Asker{})), nil)
	Want(t, "hubs", Must(s.Hubs(ctx, 5, true)), inspect.Hubs{})
	Want(t, "retraining", Must(s.Retrain(ctx)), control.Retrained{})
	if _, err := s.Export(ctx, new(bytes.Buffer), export.Request{What: export.Model}); !errors.As(err, new(inspect.MissingError)) {
		t.Errorf("exporting the model: %v", err)
	}
}

func TestBrowseListsWhatExportWritesNewestFirst(t *testing.T) {
	s := New(WebCrawl())
	all := Rows(t, s, export.Request{})
	for seed := range 12 {
		sel := rapid.Custom(func(t *rapid.T) inspect.Selection {
			return inspect.Selection{
				Filter: tabular.Filter{
					Labels:   rapid.SampledFrom([][]string{nil, {"Relevant"}, {"other"}}).Draw(t, "labels"),
					MinScore: rapid.SampledFrom([]float64{0, 0.1, 0.6}).Draw(t, "least"),
					MaxScore: rapid.SampledFrom([]*float64{nil, new(0.95)}).Draw(t, "most"),
				},
				Site: rapid.SampledFrom([]string{"", "www." + control.SiteOf(all[0].URL)}).Draw(t, "site"),
			}
		}).Example(seed)
		var chosen []string
		for _, r := range all {
			p := r.Relevance
			if sel.Labels != nil {
				p = r.Score
			}
			if (sel.Labels == nil || strings.EqualFold(sel.Labels[0], r.Label)) && p >= sel.MinScore &&
				(sel.MaxScore == nil || p <= *sel.MaxScore) && (sel.Site == "" || sel.Site == "www."+control.SiteOf(r.URL)) {
				chosen = append(chosen, r.URL)
			}
		}
		Want(t, "export", list.Map(Rows(t, s, export.Request{Selection: sel}), URLOf), chosen)

		var listed []string
		for before := 0; ; {
			listing := Must(s.Browse(t.Context(), sel, before, 16+seed))
			listed = append(listed, list.Map(listing.Pages, func(p inspect.Page) string { return p.URL })...)
			if before = listing.Before; before == 0 {
				break
			}
		}
		slices.Reverse(listed)
		Want(t, "listing", listed, chosen)
	}
}

func TestWordsMatchInAnyForm(t *testing.T) {
	for words, paths := range map[string][]string{
		"KEEPER":        {"honey"},
		"worker builds": {"wax"},
		"the workers":   {"wax"},
		"worker diesel": nil,
		"larvae, honey": {"wax"},
		"rain":          nil,
		"1997":          {"wax"},
		"1851":          nil,
		"what":          {"honey"},
		"???":           nil,
	} {
		Want(t, words, list.Map(Rows(t, New(OddCrawl()), export.Request{Selection: inspect.Selection{Words: words}}), URLOf), OnSite(paths...))
	}
}

func TestHarvestIsExactWhenSmallAndCloseWhenLarge(t *testing.T) {
	for _, pages := range []int{7, 250, 10_000 + 1234} {
		// Every page of the first third is wanted, and then every tenth.
		crawl, wantedBy := store.Memory(), []int{0}
		var additions []store.Addition
		var visits []store.Visit
		for i := range pages {
			url, wanted := fmt.Sprintf("http://a.test/%d", i), i < pages/3 || i%10 == 0
			additions = append(additions, store.Addition{URL: url, Score: 1})
			visits = append(visits, store.Visit{ID: store.IDOf(url), URL: url, State: store.Stored, Page: &store.Page{Verdict: store.Verdict{Wanted: wanted}}})
			if wantedBy = append(wantedBy, wantedBy[i]); wanted {
				wantedBy[i+1]++
			}
		}
		Must(crawl.Add(t.Context(), additions))
		Must(crawl.Commit(t.Context(), store.Batch{Visits: visits}, func(*store.Link) {}))

		h := Must(New(crawl).Harvest(t.Context()))
		Want(t, "last point", h.Points[len(h.Points)-1], inspect.Point{Pages: pages, Wanted: wantedBy[pages]})
		Want(t, "sampled", h.Sampled, pages > 10_000)
		for _, p := range h.Points {
			if off := math.Abs(float64(p.Wanted - wantedBy[p.Pages])); off > 0 && (!h.Sampled || off > float64(pages)/100) {
				t.Errorf("of %d pages, the first %d have %d wanted, not %d", pages, p.Pages, wantedBy[p.Pages], p.Wanted)
			}
		}
	}
}

// withoutWax is OddSite after one of its pages has been withdrawn.
type withoutWax struct{ OddSite }

func (s withoutWax) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Path = strings.Replace(r.URL.Path, "/wax", "/gone", 1)
	return s.OddSite.RoundTrip(r)
}

func TestHarvestLeavesOutPagesThatAreGone(t *testing.T) {
	options := OddOptions()
	options.Goal.All = true
	crawl := CrawlOn(store.Memory(), options, OddSite{})
	options.Revisit = crawler.RevisitAll
	s := New(CrawlOn(crawl, options, withoutWax{}))
	status, points := Must(s.Status(t.Context())), Must(s.Harvest(t.Context())).Points
	Want(t, "gone", status.Gone, 1)
	Want(t, "last point", points[len(points)-1], inspect.Point{Pages: status.Pages, Wanted: status.Wanted})
}
