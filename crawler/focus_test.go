package crawler_test

import (
	"strings"
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

// forBees crawls a generated web from a few articles on bees, and gives the true label of each page in turn.
func forBees(t *testing.T, options crawler.Options) (result crawler.Result, truth []string) {
	t.Helper()
	crawl := store.Memory()
	defer crawl.Close()
	return forBeesIn(t, crawl, options)
}

func forBeesIn(t *testing.T, crawl store.Store, options crawler.Options) (result crawler.Result, truth []string) {
	t.Helper()
	web := replay.Generate(replay.WebOptions{Seed: 3, Words: 120})
	options.Seeds, options.Fetch, options.Delay = web.Examples("beekeeping", 5), fetch.Options{Transport: web}, crawler.NoDelay
	options.OnPage = func(page crawler.Page) {
		if truth = append(truth, web.Label(page.URL)); page.Verdict.Label == "" {
			t.Errorf("%s has no label", page.URL)
		}
	}
	result, err := crawler.Run(t.Context(), crawl, options)
	if err != nil || len(truth) != result.Fetched {
		t.Fatalf("OnPage saw %d of %d pages: %v", len(truth), result.Fetched, err)
	}
	return result, truth
}

func bees(truth []string) int { return strings.Count(strings.Join(truth, " "), "beekeeping") }

func TestSteeringBeatsBreadthFirst(t *testing.T) {
	result, steered := forBees(t, crawler.Options{MaxPages: 120})
	_, breadth := forBees(t, crawler.Options{MaxPages: 120, Breadth: true})
	if bees(steered) < 70 || 2*bees(steered) < 3*bees(breadth) || result.Totals.Model < 5 {
		t.Errorf("%d wanted pages with %d models, against %d breadth first", bees(steered), result.Totals.Model, bees(breadth))
	}
}

func TestMaxRelevant(t *testing.T) {
	if result, _ := forBees(t, crawler.Options{MaxRelevant: 30}); result.Stop != crawler.StopMaxRelevant || result.Totals.Wanted < 30 || result.Totals.Pages > 100 {
		t.Errorf("%+v", result)
	}
}

func TestStopBelowEndsACrawlOnceTheWantedPagesRunOut(t *testing.T) {
	crawl := store.Memory()
	defer crawl.Close()
	result, truth := forBeesIn(t, crawl, crawler.Options{StopBelow: 0.2})
	if result.Stop != crawler.StopBelow || bees(truth) < 100 || len(truth) > 600 {
		t.Errorf("%d wanted pages of %d, until %s", bees(truth), len(truth), result.Reason)
	}
	if again, _ := forBeesIn(t, crawl, crawler.Options{StopBelow: 0.4}); again.Stop != crawler.StopBelow || again.Fetched > 0 {
		t.Errorf("run again, it fetched %d pages, until %s", again.Fetched, again.Reason)
	}
}
