package crawler_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// beside runs a crawl of its own on the web, and may be called by several goroutines at once.
func (w *web) beside(options crawler.Options, seed string) crawler.Result {
	crawl := store.Memory()
	defer crawl.Close()
	options.Seeds, options.Goal, options.Fetch.Transport = []string{"http://" + seed}, everything, w
	result, err := crawler.Run(w.Context(), crawl, options)
	if err != nil {
		w.Error(err)
	}
	return result
}

func TestRunsShareAHostsPaceAndTakeTurns(t *testing.T) {
	for robots, pause := range map[string]time.Duration{"User-agent: *\nCrawl-delay: 4": 4 * time.Second, "": 0} {
		onWeb(t, routes{"a.test/*": endless, "a.test/robots.txt": text(robots)}, func(w *web) {
			options := crawler.Options{Shared: crawler.NewShared(), Delay: crawler.NoDelay, MaxTime: 40*pause + 2*time.Second}
			var runs sync.WaitGroup
			for i := range 4 {
				runs.Go(func() {
					if pages := w.beside(options, fmt.Sprint("a.test/", 4+i)).Totals.Pages; pages < 3 {
						t.Errorf("with a pause of %s, one of four runs got %d pages", pause, pages)
					}
				})
			}
			runs.Wait()
			slices.SortFunc(w.hits, func(a, b hit) int { return a.began.Compare(b.began) })
			if shortest := w.shortestPause("a.test"); shortest < pause {
				t.Errorf("the host had a pause of %s, want %s", shortest, pause)
			}
			w.expectAsked("a.test/robots.txt", 1, 1)
		})
	}
}

func TestALaterRunObeysTheRetryAfterOfAnother(t *testing.T) {
	onWeb(t, routes{"a.test/*": inTurn(status(429, "Retry-After", "600"), page())}, func(w *web) {
		options := crawler.Options{Shared: crawler.NewShared()}
		w.expectStop(w.beside(options, "a.test/1"), crawler.StopHostsFailing, 0)
		w.expectStop(w.beside(options, "a.test/2"), crawler.StopHostsFailing, 0)
		w.expectAsked("a.test/2", 0, 0)
		time.Sleep(10 * time.Minute)
		w.expectStop(w.beside(options, "a.test/2"), crawler.StopExhausted, 1)
	})
}

func TestARunningCrawlFollowsItsSavedBudget(t *testing.T) {
	for _, pages := range []int{8, 30} {
		onWeb(t, routes{"a.test/*": endless}, func(w *web) {
			time.AfterFunc(5*time.Second, func() {
				if err := crawler.SetBudget(w.Context(), w.store, crawler.Budget{MaxPages: pages}); err != nil {
					t.Error(err)
				}
			})
			w.expectStop(w.crawl(crawler.Options{Goal: everything, MaxPages: 20}, "a.test/1"), crawler.StopMaxPages, pages)
		})
	}
}
