package crawler_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const miningFile = "/.well-known/tdmrep.json"

func reservingSites() routes {
	return routes{
		"a.test/robots.txt":   text("User-agent: *\nContent-Signal: /signal ai-train=no\nContent-Usage: /search search=n\n"),
		"a.test" + miningFile: moved("/tdm.json"),
		"a.test/tdm.json":     text(`[{"location": "/mined", "tdm-reservation": 1}]`),
		"a.test/":             page("/signal", "/search", "/mined", "/noai"),
		"a.test/noai":         marked(`<meta name="robots" content="noai">`, "/behind"),
		"a.test/*":            page(),
		"b.test" + miningFile: status(http.StatusInternalServerError),
		"b.test/":             page(),
	}
}

// reserved gives what the stored page at a URL is reserved against.
func (w *web) reserved(url string) extract.Uses {
	records, err := w.store.Pages(context.Background(), []store.ID{w.link(url).ID}, 0)
	if err != nil {
		w.Fatal(err)
	}
	return records[0].Page.Reserved
}

func TestReservationsAreRecorded(t *testing.T) {
	onWeb(t, reservingSites(), func(w *web) {
		result := w.crawl(hurried, "a.test/")
		w.expectStop(result, crawler.StopExhausted, 6)
		for path, want := range map[string]extract.Uses{"": 0, "signal": extract.AITrain, "search": extract.Search, "noai": extract.AITrain} {
			if got := w.reserved("a.test/" + path); got != want {
				w.Errorf("/%s is reserved against %q", path, got)
			}
		}
		if result.Reserved != 3 {
			w.Errorf("counted %d", result.Reserved)
		}
		w.expectAsked("a.test"+miningFile, 0, 0)
	})
}

func TestAPurposeStoresNothingThatIsReservedAgainstIt(t *testing.T) {
	onWeb(t, reservingSites(), func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Purpose: extract.AITrain}, "a.test/", "b.test/"), crawler.StopExhausted, 4)
		for _, path := range []string{"signal", "mined", "noai"} {
			w.expect("a.test/"+path, store.Withheld, "reserved")
		}
		w.expectAsked("a.test/signal", 0, 0)
		w.expectAsked("a.test/mined", 0, 0)
		w.expectAsked("a.test"+miningFile, 1, 1)
		if pause := w.shortestPause("a.test"); pause < crawler.DefaultDelay {
			w.Errorf("a pause of only %s", pause)
		}
	})
}

func TestARevisitFindsANewReservation(t *testing.T) {
	unchanged := func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Etag", `"1"`)
		if r.Header.Get("If-None-Match") != "" {
			return status(http.StatusNotModified)(w, r)
		}
		return page()(w, r)
	}
	onWeb(t, routes{"a.test/robots.txt": inTurn(text(""), text("Content-Signal: ai-input=no")), "a.test/": unchanged}, func(w *web) {
		w.crawl(hurried, "a.test/")
		time.Sleep(time.Hour)
		options := crawler.Options{Revisit: crawler.RevisitAll}
		w.crawl(options, "a.test/")
		if got := w.reserved("a.test/"); got != extract.AIInput {
			w.Errorf("it is reserved against %q after %v", got, w.hits)
		}
		time.Sleep(time.Hour)
		options.Purpose = extract.AIInput
		w.crawl(options, "a.test/")
		if counts, err := w.store.Counts(t.Context()); err != nil || counts.Gone != 1 {
			w.Errorf("a purpose left it stored: %+v, %v", counts, err)
		}
	})
}
