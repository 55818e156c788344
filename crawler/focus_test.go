package crawler_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// forBees crawls a generated web from a few articles on bees, and gives the true label of each page in turn.
func forBees(t *testing.T, options crawler.Options) (result crawler.Result, truth []string) {
	t.Helper()
	crawl := store.Memory()
	defer crawl.Close()
	return forBeesIn(t, crawl, 1500, options)
}

func forBeesIn(t *testing.T, crawl store.Store, pages int, options crawler.Options) (result crawler.Result, truth []string) {
	t.Helper()
	web := replay.Generate(replay.WebOptions{Seed: 3, Pages: pages, Words: 120})
	options.Seeds, options.Fetch, options.Delay = web.Examples("beekeeping", 5), fetch.Options{Transport: web}, crawler.NoDelay
	options.OnPage = func(page crawler.Page) {
		if truth = append(truth, web.Label(page.URL)); page.Verdict.Label == "" {
			t.Errorf("%s has no label", page.URL)
		}
	}
	synctest.Test(t, func(t *testing.T) { // so that no patience runs out on a busy machine
		var err error
		if result, err = crawler.Run(t.Context(), crawl, options); err != nil {
			t.Fatal(err)
		}
	})
	if len(truth) != result.Fetched {
		t.Fatalf("OnPage saw %d of %d pages", len(truth), result.Fetched)
	}
	return result, truth
}

func bees(truth []string) int { return strings.Count(strings.Join(truth, " "), "beekeeping") }

func TestSteeringBeatsBreadthFirst(t *testing.T) {
	result, steered := forBees(t, crawler.Options{MaxPages: 120})
	_, breadth := forBees(t, crawler.Options{MaxPages: 120, Breadth: true})
	if 2*bees(steered) < 3*bees(breadth) {
		t.Errorf("%d wanted pages, against %d breadth first", bees(steered), bees(breadth))
	}
	if result.Totals.Model < 5 {
		t.Errorf("it trained only %d models", result.Totals.Model)
	}
}

func TestMaxRelevant(t *testing.T) {
	result, _ := forBees(t, crawler.Options{MaxRelevant: 30})
	if result.Stop != crawler.StopMaxRelevant {
		t.Fatalf("it stopped because %s", result.Reason)
	}
	if wanted := result.Totals.Wanted; wanted < 30 || wanted > 45 {
		t.Errorf("it stopped at %d wanted pages", wanted)
	}
}

func TestStopBelowEndsACrawlOnceTheWantedPagesRunOut(t *testing.T) {
	crawl := store.Memory()
	defer crawl.Close()
	result, truth := forBeesIn(t, crawl, 600, crawler.Options{StopBelow: 0.2})
	if result.Stop != crawler.StopBelow {
		t.Fatalf("it stopped because %s", result.Reason)
	}
	if last := truth[len(truth)-100:]; bees(last) >= bees(truth[:100]) {
		t.Errorf("it stopped with %d wanted pages among the last hundred, and %d among the first", bees(last), bees(truth[:100]))
	}
	if again, _ := forBeesIn(t, crawl, 600, crawler.Options{StopBelow: 0.4}); again.Stop != crawler.StopBelow || again.Fetched > 0 {
		t.Errorf("run again, it fetched %d pages, until %s", again.Fetched, again.Reason)
	}
}

func TestASlowPageDoesNotHoldUpASteeredBudget(t *testing.T) {
	sites := replay.Generate(replay.WebOptions{Seed: 1, Pages: 6000, Sites: 24, Words: 60})
	var requests atomic.Int32
	serve := func(w http.ResponseWriter, r *http.Request) error {
		if requests.Add(1)%20 == 0 {
			time.Sleep(20 * time.Second)
		}
		sites.ServeHTTP(w, r)
		return nil
	}
	r := routes{}
	for url := range sites.Pages() {
		r[extract.Host(url)+"/*"] = serve
	}
	onWeb(t, r, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Seeds: sites.Examples("beekeeping", 5), MaxPages: 50}), crawler.StopMaxPages, 50)
		hits := slices.SortedFunc(slices.Values(w.hits), func(a, b hit) int { return a.began.Compare(b.began) })
		for i := 1; i < len(hits); i++ {
			if idle := hits[i].began.Sub(hits[i-1].began); idle > 4*time.Second {
				t.Errorf("no request began for %s after %s", idle, hits[i-1].url)
			}
		}
	})
}
