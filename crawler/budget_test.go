package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func TestThePageBudgetIsExact(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		options := crawler.Options{MaxPages: 37, Delay: crawler.NoDelay, PerHost: 16}
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 37)
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 37)
		if len(w.hits) != 1+37 {
			w.Errorf("%d requests for robots.txt and 37 pages", len(w.hits))
		}
	})
}

func TestWiderSettingsQueueWhatNowQualifies(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless, "a.test/": page("/2", "http://b.test/"), "b.test/": page()}, func(w *web) {
		depth := 2
		options := crawler.Options{Scope: scope.Rules{Mode: scope.Host, MaxDepth: &depth}}
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 4)
		depth = 3
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 8)
		options.Scope.Mode = scope.Web
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 9)
	})
}

func TestTheSiteBudget(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless, "shop.a.test/*": endless, "b.test/*": endless}, func(w *web) {
		options := crawler.Options{Scope: scope.Rules{MaxSitePages: 5}}
		w.expectStop(w.crawl(options, "a.test/", "shop.a.test/", "b.test/"), crawler.StopExhausted, 10)
		options.Scope.MaxSitePages = 7
		w.expectStop(w.crawl(options, "a.test/", "shop.a.test/", "b.test/"), crawler.StopExhausted, 14)
	})
}

func TestMaxTime(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{MaxTime: 5500 * time.Millisecond}, "a.test/"), crawler.StopMaxTime, 5)
	})
}

func TestMinLinkScoreLeavesPoorLinksQueued(t *testing.T) {
	onWeb(t, routes{"a.test/": page("/good", "/poor"), "a.test/*": page()}, func(w *web) {
		steer := func(l *store.Link) float32 { return 0.2 + 0.6*float32(strings.Count(l.URL, "good")) }
		w.expectStop(w.crawl(crawler.Options{MinLinkScore: 0.5, Steer: steer}, "a.test/"), crawler.StopMinLinkScore, 2)
		w.expect("a.test/poor", store.Queued, "")
	})
}

func TestLabelledURLsAreFetchedAsExamplesOnly(t *testing.T) {
	onWeb(t, routes{"a.test/": page("/1"), "a.test/1": page(), "b.test/old": moved("/example"), "b.test/example": page("/more")}, func(w *web) {
		labels := []store.Label{{URL: "http://b.test/old", Label: "relevant"}, {URL: "http://a.test/1", Label: "other"}}
		if err := w.store.PutLabels(w.Context(), labels); err != nil {
			w.Fatal(err)
		}
		for range 2 {
			w.expectStop(w.crawl(crawler.Options{}, "a.test/"), crawler.StopExhausted, 2)
		}
		if len(w.asked("b.test/example")) != 1 || len(w.asked("b.test/more")) != 0 {
			w.Errorf("requests: %v", w.hits)
		}
	})
}

func TestARunningCrawlFollowsTheUser(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless, "b.test/": page()}, func(w *web) {
		ctx := w.Context()
		go func() {
			time.Sleep(4500 * time.Millisecond)
			_ = w.store.PutNote(ctx, store.NotePaused, []byte("paused"))
			time.Sleep(time.Second)
			before := len(w.asked(""))
			if time.Sleep(5 * time.Minute); len(w.asked("")) != before {
				w.Error("it fetched while paused")
			}
			_, _ = w.store.Add(ctx, []store.Addition{{URL: "http://b.test/", Score: 0.9, Given: 0.9}})
			_ = scope.Edit(ctx, w.store, func(e *scope.Edits) { e.Blocked = []string{"a.test"} })
			_ = w.store.PutNote(ctx, store.NotePaused, nil)
		}()
		w.expectStop(w.crawl(crawler.Options{}, "a.test/"), crawler.StopExhausted, 5)
		w.expect("b.test/", store.Stored, "")
	})
}

// Another worker may hear of the change first, go through the links, and leave its note.
func TestAnUnblockedHostIsFetchedAgainWhateverOtherWorkersHaveNoted(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless, "b.test/*": endless}, func(w *web) {
		ctx, asked := w.Context(), make(chan int, 1)
		go func() {
			time.Sleep(2 * time.Second)
			open, _ := w.store.Note(ctx, "admitted")
			_ = scope.Edit(ctx, w.store, func(e *scope.Edits) { e.Blocked = []string{"a.test"} })
			time.Sleep(5 * time.Second)
			asked <- len(w.asked("a.test/"))
			_ = w.store.PutNote(ctx, "admitted", open)
			_ = scope.Edit(ctx, w.store, func(e *scope.Edits) { e.Blocked = nil })
		}()
		w.crawl(crawler.Options{Goal: everything, MaxTime: 12 * time.Second}, "a.test/", "b.test/")
		w.expectAsked("a.test/", <-asked+3, 12)
	})
}

func TestRevisit(t *testing.T) {
	edition, bodies := 1, 0
	versioned := func(changes bool) reply {
		return func(w http.ResponseWriter, r *http.Request) error {
			tag := `"1"`
			if changes {
				tag = fmt.Sprintf(`"%d"`, edition)
			}
			if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
				return status(http.StatusNotModified)(w, r)
			}
			bodies++
			return text("<html><p>"+filler(r.URL.Path+tag)+`</p><a href="/news">news</a>`)(w, r)
		}
	}
	onWeb(t, routes{"a.test/": versioned(false), "a.test/news": versioned(true)}, func(w *web) {
		options := crawler.Options{MaxPages: 2, Revisit: time.Hour}
		w.crawl(options, "a.test/")
		w.crawl(options, "a.test/")
		time.Sleep(2 * time.Hour)
		if w.crawl(options, "a.test/"); bodies != 2 || len(w.asked("a.test/news")) != 2 {
			w.Errorf("%d bodies were sent for two pages that did not change; requests: %v", bodies, w.hits)
		}
		time.Sleep(2 * time.Hour)
		edition++
		since := time.Now()
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 2)
		records, _ := w.store.ScanPages(w.Context(), 0, 2, 0)
		same, changed := records[0].Page, records[1].Page
		if same.ChangedAt.After(since) || same.FetchedAt.Before(since) {
			w.Errorf("the page that did not change: %+v", same)
		}
		if changed.ChangedAt.Before(since) {
			w.Errorf("the page that changed: %+v", changed)
		}
	})
}
