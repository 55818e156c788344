package crawler_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/internal/search"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func results(urlsAndTitles ...string) reply {
	return func(w http.ResponseWriter, _ *http.Request) error {
		list := []search.Result{}
		for pair := range slices.Chunk(urlsAndTitles, 2) {
			list = append(list, search.Result{URL: pair[0], Title: pair[1]})
		}
		return json.NewEncoder(w).Encode(map[string][]search.Result{"results": list})
	}
}

var searching = crawler.Options{Search: "http://search.test", Goal: learn.Goal{Topic: "honey bees, but not wasps"}}

func TestResultsAreAdmittedAndScoredLikeAnyLink(t *testing.T) {
	r := routes{"a.test/*": page(), "search.test/*": inTurn(results(
		"http://a.test/1", "Gearboxes <a href='http://a.test/forged'>", "http://a.test/2", "Honey bees", "http://a.test/denied", "Bees", "http://localhost/", "Bees",
	), results())}
	onWeb(t, r, func(w *web) {
		options := searching
		options.Scope = scope.Rules{Deny: []string{"denied"}}
		w.expectStop(w.crawl(options), crawler.StopExhausted, 2)
		if first := w.asked("a.test/")[1].url; first != "a.test/2" || w.link("a.test/2").Seed {
			t.Errorf("%s came first", first)
		}
		log, err := search.Load(w.Context(), w.store)
		if err != nil || len(log) != len(w.asked("search.test/")) {
			t.Fatalf("the log is %+v, %v", log, err)
		}
		if log[0].Text != "honey bees" {
			t.Errorf("it searched for %q", log[0].Text)
		}
		if log[0].Results != 4 || log[0].Queued != 2 {
			t.Errorf("%d of %d results were queued", log[0].Queued, log[0].Results)
		}
		if pause := w.shortestPause("search.test"); len(log) < 2 || pause < 2*time.Second {
			t.Errorf("%d queries, %s apart", len(log), pause)
		}
		w.expect("a.test/forged", store.Unknown, "")
	})
}

func TestItSearchesAgainWhenTheQueueRunsPoor(t *testing.T) {
	r := routes{"cars.test/*": endless, "a.test/*": page(), "search.test/*": inTurn(results("http://cars.test/", "Bees"), results("http://a.test/bees", "Honey bees"))}
	onWeb(t, r, func(w *web) {
		options := searching
		options.MaxPages = 60
		w.expectStop(w.crawl(options), crawler.StopMaxPages, 60)
		if w.expect("a.test/bees", store.Stored, ""); w.stored("a.test/bees").Seq < 20 {
			t.Error("it searched again before the queue had shown its worth")
		}
	})
}

func TestAFailingSearchServerIsNamedAndHoldsUpNoOtherWork(t *testing.T) {
	for cause, tc := range map[string]struct {
		server  reply
		queries int
	}{
		"cannot be reached": {refused, 3},
		"limits the rate":   {status(429, "Retry-After", "600"), 1},
		"JSON turned off":   {status(403), 1},
		"found nothing":     {results(), 1},
	} {
		for _, seeds := range [][]string{nil, {"a.test/"}} {
			onWeb(t, routes{"a.test/": page("/1"), "a.test/1": page(), "search.test/*": tc.server}, func(w *web) {
				result := w.crawl(searching, seeds...)
				w.expectStop(result, crawler.StopExhausted, 2*len(seeds))
				if !strings.Contains(result.Reason, cause) {
					t.Errorf("%s: it stopped because %s", cause, result.Reason)
				}
				if len(w.notices) != 1 || !strings.Contains(w.notices[0], cause) {
					t.Errorf("%s: the notices are %q", cause, w.notices)
				}
				if asked := len(w.asked("search.test/")); seeds == nil && asked != tc.queries {
					t.Errorf("%s: %d queries", cause, asked)
				}
			})
		}
	}
}

func TestSearchingIsBounded(t *testing.T) {
	n := 0
	fresh := func(w http.ResponseWriter, r *http.Request) error {
		n++
		return results(fmt.Sprint("http://a.test/", n), "Honey bees")(w, r)
	}
	titled := func(w http.ResponseWriter, r *http.Request) error {
		_, err := fmt.Fprintf(w, "<html><title>Honey bees %s</title><p>Honey bees. %s", filler(r.URL.Path)[:30], filler(r.URL.Path))
		return err
	}
	onWeb(t, routes{"a.test/*": titled, "search.test/*": fresh}, func(w *web) {
		w.crawl(searching)
		w.crawl(searching)
		if n <= 3 || n > search.MaxQueries {
			t.Errorf("%d queries, of which the topic alone gives three", n)
		}
	})
}
