package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// distant is a store whose calls take time.
type distant struct {
	store.Store
	commit, others time.Duration
}

func (d distant) Commit(ctx context.Context, batch store.Batch, rank store.Ranker) (store.Receipt, error) {
	time.Sleep(d.commit / 2)
	defer time.Sleep(d.commit / 2)
	return d.Store.Commit(ctx, batch, rank)
}

func (d distant) Queues(ctx context.Context, hosts []string, limit int) ([][]store.Link, error) {
	defer time.Sleep(d.others)
	return d.Store.Queues(ctx, hosts, limit)
}

func (d distant) Heartbeat(ctx context.Context, beat store.Heartbeat) (store.Grant, error) {
	defer time.Sleep(d.others)
	return d.Store.Heartbeat(ctx, beat)
}

func slowly(by time.Duration, answer reply) reply {
	return func(w http.ResponseWriter, r *http.Request) error {
		time.Sleep(by)
		return answer(w, r)
	}
}

// sites are n hosts with one reply, and their seeds.
func sites(n int, answer reply) (r routes, seeds []string) {
	r = routes{}
	for i := range n {
		r[fmt.Sprintf("s%d.test/*", i)] = answer
		seeds = append(seeds, fmt.Sprintf("s%d.test/", i))
	}
	return r, seeds
}

func (w *web) expectNoRepeats() {
	w.Helper()
	seen := map[string]bool{}
	for _, h := range w.asked("") {
		if seen[h.url] {
			w.Errorf("%s was asked for twice", h.url)
		}
		seen[h.url] = true
	}
}

func TestOnlyASteeredBudgetWaitsForAHostsLastCommit(t *testing.T) {
	for _, breadth := range []bool{true, false} {
		onWeb(t, routes{"a.test/": page("/1", "/2"), "a.test/*": page()}, func(w *web) {
			w.store = distant{Store: w.store, commit: time.Second}
			w.expectStop(w.crawl(crawler.Options{Breadth: breadth, MaxPages: 3, Delay: crawler.NoDelay}, "a.test/"), crawler.StopMaxPages, 3)
			hits := w.asked("")
			if pause := hits[3].began.Sub(hits[2].end); (pause < time.Second) != breadth {
				w.Errorf("with Breadth %v, the last pause was %s", breadth, pause)
			}
		})
	}
}

func TestAFarStoreKeepsTheWorkersBusyAndTheBudgetExact(t *testing.T) {
	r, seeds := sites(20, slowly(90*time.Millisecond, endless))
	onWeb(t, r, func(w *web) {
		w.store = distant{w.store, 100 * time.Millisecond, 40 * time.Millisecond}
		options := crawler.Options{Goal: everything, MaxPages: 200, Workers: 4, Delay: crawler.NoDelay}
		w.expectStop(w.crawl(options, seeds...), crawler.StopMaxPages, 200)
		w.expectNoRepeats()
		hits := w.asked("")
		if len(hits) != 200+len(seeds) {
			w.Errorf("%d requests for 200 pages and their robots.txt", len(hits))
		}
		if took := hits[len(hits)-1].end.Sub(hits[0].began); took > 6100*time.Millisecond {
			w.Errorf("five and a half seconds of requests took %s", took)
		}
	})
}

func TestLeasesOutliveASlowCommitAndASlowReader(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		w.store = distant{Store: w.store, commit: 4 * store.LeaseTerm}
		seen := 0
		options := crawler.Options{MaxPages: 5, OnPage: func(crawler.Page) {
			time.Sleep(2 * store.LeaseTerm)
			seen++
		}}
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 5)
		w.expectNoRepeats()
		if seen != 5 {
			w.Errorf("OnPage saw %d pages", seen)
		}
	})
}

func TestASlowReaderSlowsTheCrawl(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		seen, ahead := 0, 0
		options := crawler.Options{Goal: everything, MaxPages: 100, Workers: 1, Delay: crawler.NoDelay, OnPage: func(crawler.Page) {
			time.Sleep(time.Second)
			seen++
			ahead = max(ahead, len(w.asked(""))-seen)
		}}
		result := w.crawl(options, "a.test/")
		if ahead > 20 {
			w.Errorf("the crawl ran %d pages ahead of its reader", ahead)
		}
		if result.Totals.Wanted != 100 || result.Totals.Model != 0 {
			w.Errorf("a crawl that keeps all has %d wanted pages and model %d", result.Totals.Wanted, result.Totals.Model)
		}
	})
}

func TestASlowPageIdlesNoOtherHost(t *testing.T) {
	var requests atomic.Int32
	r, seeds := sites(10, func(w http.ResponseWriter, r *http.Request) error {
		if requests.Add(1)%30 == 0 {
			time.Sleep(20 * time.Second)
		}
		return endless(w, r)
	})
	pages := map[int]int{}
	for _, budget := range []int{0, 1000} {
		onWeb(t, r, func(w *web) {
			requests.Store(0)
			alike := func(*store.Link) float32 { return 0.5 } // so that no host waits for another's better link
			pages[budget] = w.crawl(crawler.Options{MaxPages: budget, MaxTime: 12 * time.Second, Steer: alike}, seeds...).Totals.Pages
		})
	}
	if 10*pages[1000] < 8*pages[0] {
		t.Errorf("%d pages with a budget, and %d without", pages[1000], pages[0])
	}
}

func TestNoLinkIsScoredInsideATransaction(t *testing.T) {
	onWeb(t, routes{"a.test/*": page("/1", "/2", "/3", "/4", "/old"), "a.test/old": moved("/new")}, func(w *web) {
		var scored atomic.Int32
		steer := func(link *store.Link) float32 {
			scored.Add(1)
			stack := make([]byte, 1<<14)
			if strings.Contains(string(stack[:runtime.Stack(stack, false)]), ").Update(") {
				w.Errorf("%s was scored under the write lock", link.URL)
			}
			return 1 / float32(1+link.InLinks)
		}
		w.expectStop(w.crawl(crawler.Options{Steer: steer}, "a.test/"), crawler.StopExhausted, 6)
		if scored.Load() == 0 {
			w.Error("no link was scored")
		}
	})
}

func TestAPauseDoesNotCountTowardMaxTime(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		go func() {
			time.Sleep(2500 * time.Millisecond)
			_ = w.store.PutNote(w.Context(), store.NotePaused, []byte("paused"))
			time.Sleep(time.Minute)
			_ = w.store.PutNote(w.Context(), store.NotePaused, nil)
		}()
		w.expectStop(w.crawl(crawler.Options{MaxTime: 5 * time.Second}, "a.test/"), crawler.StopMaxTime, 5)
	})
}

func TestABlockedHostIsNotAskedForSeedsOrExamples(t *testing.T) {
	onWeb(t, routes{"a.test/": page(), "b.test/*": page()}, func(w *web) {
		if err := w.store.PutLabels(w.Context(), []store.Label{{URL: "http://b.test/example", Label: "relevant"}}); err != nil {
			w.Fatal(err)
		}
		if err := scope.Edit(w.Context(), w.store, func(e *scope.Edits) { e.Blocked = []string{"b.test"} }); err != nil {
			w.Fatal(err)
		}
		w.expectStop(w.crawl(crawler.Options{Sitemaps: true}, "a.test/", "b.test/"), crawler.StopExhausted, 1)
		if hits := w.asked("b.test"); len(hits) > 0 {
			w.Errorf("requests: %v", hits)
		}
	})
}

// counting is a store that counts the URLs that are added to it.
type counting struct {
	store.Store
	added *int
}

func (c counting) Add(ctx context.Context, additions []store.Addition) ([]store.Added, error) {
	*c.added += len(additions)
	return c.Store.Add(ctx, additions)
}

func TestALongListOfSeedsIsQueuedOnce(t *testing.T) {
	seeds := make([]string, 10_001)
	for i := range seeds {
		seeds[i] = fmt.Sprint("a.test/", i)
	}
	onWeb(t, routes{"a.test/*": page()}, func(w *web) {
		added := 0
		w.store = counting{w.store, &added}
		for run, list := range [][]string{seeds, seeds, slices.Concat(seeds, []string{"a.test/new"})} {
			added = 0
			w.expectStop(w.crawl(crawler.Options{Goal: everything, MaxPages: run + 1}, list...), crawler.StopMaxPages, run+1)
			if unchanged := run == 1; (added == 0) != unchanged {
				w.Errorf("run %d added %d seeds", run, added)
			}
		}
	})
}
