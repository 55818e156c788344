package crawler_test

import (
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

func TestOnlyACrawlWithNoBudgetStopsWhenDry(t *testing.T) {
	t.Parallel()
	web := replay.Generate(replay.WebOptions{Seed: 1, Pages: 700, Sites: 6, Words: 60})
	subject := web.Subjects()[0]
	crawl := func(records store.Store, byDefault bool) crawler.Result {
		options := crawler.Options{Seeds: web.Examples(subject, 5), MaxPages: 650, DefaultBudget: byDefault, Delay: crawler.NoDelay, Workers: 1}
		options.Fetch.Transport = web
		result, err := crawler.Run(t.Context(), records, options)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	records := store.Memory()
	defer records.Close()
	first := crawl(records, true)
	if first.Stop != crawler.StopDry || first.Totals.Wanted < web.Counts()[subject]/2 {
		t.Fatalf("it stopped with %+v of %d because %s", first.Totals, web.Counts()[subject], first.Reason)
	}
	if again := crawl(records, true); again.Totals.Pages < first.Totals.Pages+50 {
		t.Errorf("the same crawl went on from %d pages to only %d", first.Totals.Pages, again.Totals.Pages)
	}
	if given := crawl(records, false); given.Stop == crawler.StopDry {
		t.Errorf("a crawl with a budget stopped at %d pages for being dry", given.Totals.Pages)
	}
}
