package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func softNotFound(w http.ResponseWriter, _ *http.Request) error {
	_, err := fmt.Fprint(w, "<html><title>Page not found</title><h1>Page not found</h1><p>There is nothing here.")
	return err
}

func (w *web) stored(url string) store.Page {
	w.Helper()
	records, err := w.store.Pages(w.Context(), []store.ID{store.IDOf("http://" + url)}, 0)
	if err != nil || records[0].Page.Seq == 0 {
		w.Fatalf("%s is not stored: %v", url, err)
	}
	return records[0].Page
}

func TestWhatARevisitWithdraws(t *testing.T) {
	temporarily := func(to string) reply { return status(http.StatusFound, "Location", to) }
	for name, tc := range map[string]struct {
		reply    reply
		loggedIn bool
		gone     string // the kind of reason
	}{
		"410":                  {reply: status(410), gone: "HTTP 410"},
		"404":                  {reply: status(404), gone: "HTTP 404"},
		"a soft 404":           {reply: softNotFound, gone: "not found"},
		"noindex":              {reply: marked(`<meta name="robots" content="noindex">`), gone: "noindex"},
		"301":                  {reply: moved("/new"), gone: store.ReasonMoved},
		"302":                  {reply: temporarily("/new"), gone: store.ReasonMoved},
		"403":                  {reply: status(403), gone: "HTTP 403"},
		"a login":              {reply: temporarily("/login?next=old"), gone: "login"},
		"404 once":             {reply: inTurn(status(404), page())},
		"302 once":             {reply: inTurn(temporarily("/new"), page())},
		"500 to the last":      {reply: status(500)},
		"a challenge":          {reply: status(403, "Cf-Mitigated", "challenge")},
		"a lapsed login":       {reply: temporarily("/login?next=old"), loggedIn: true},
		"403 when logged in":   {reply: status(403), loggedIn: true},
		"a way round a cookie": {reply: inTurn(temporarily("/gate"), temporarily("/gate"), page())},
	} {
		t.Run(name, func(t *testing.T) {
			r := routes{"a.test/": page("/old"), "a.test/*": page(), "a.test/gate": temporarily("/old")}
			onWeb(t, r, func(w *web) {
				options := crawler.Options{Revisit: time.Hour, Scope: scope.Rules{LoggedIn: tc.loggedIn}}
				w.crawl(options, "a.test/")
				time.Sleep(2 * time.Hour)
				r["a.test/old"] = tc.reply
				w.crawl(options, "a.test/")
				if got := w.stored("a.test/old").Gone.Kind; got != tc.gone {
					t.Errorf("gone for %q, want %q", got, tc.gone)
				}

				time.Sleep(2 * time.Hour)
				delete(r, "a.test/old")
				if gone := w.crawl(options, "a.test/").Totals.Gone; gone != 0 {
					t.Errorf("%d are gone after the page came back", gone)
				}
			})
		})
	}
}

func TestAMovedPageLeavesItsRoomInTheBudget(t *testing.T) {
	r := routes{"a.test/": page("/old"), "a.test/*": page()}
	onWeb(t, r, func(w *web) {
		options := crawler.Options{Revisit: crawler.RevisitAll, MaxPages: 2}
		w.crawl(options, "a.test/")
		time.Sleep(time.Second)
		r["a.test/old"] = moved("/new")
		w.crawl(options, "a.test/")
		w.expect("a.test/new", store.Stored, "")
	})
}

// damaged is a store that cannot read the responses that it has.
type damaged struct{ store.Store }

func (d damaged) Pages(ctx context.Context, ids []store.ID, with store.Parts) ([]store.Record, error) {
	if with&store.WithResponse != 0 && len(ids) == 1 {
		return nil, store.ErrDamaged
	}
	return d.Store.Pages(ctx, ids, with)
}

func TestARevisitReplacesACopyThatCannotBeRead(t *testing.T) {
	onWeb(t, routes{"a.test/": page()}, func(w *web) {
		options := crawler.Options{Goal: everything, Revisit: crawler.RevisitAll, MaxTime: time.Minute}
		w.crawl(options, "a.test/")
		time.Sleep(time.Hour)
		w.store = damaged{w.store}
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 1)
		if age := time.Since(w.stored("a.test/").FetchedAt); age > time.Minute {
			t.Errorf("the page is %s old", age)
		}
	})
}

func TestWhatRobotsClosedIsAskedForAgain(t *testing.T) {
	r := routes{"a.test/": page("/early", "/late"), "a.test/*": page(), "a.test/robots.txt": text("User-agent: *\nDisallow: /late")}
	onWeb(t, r, func(w *web) {
		w.crawl(crawler.Options{}, "a.test/")
		r["a.test/robots.txt"] = text("User-agent: *\nDisallow: /early")
		w.crawl(crawler.Options{}, "a.test/")
		w.expect("a.test/late", store.Withheld, "robots.txt")

		time.Sleep(25 * time.Hour)
		w.crawl(crawler.Options{}, "a.test/")
		w.expect("a.test/late", store.Stored, "")

		w.crawl(crawler.Options{Revisit: time.Hour}, "a.test/")
		if got := w.stored("a.test/early").Gone.Kind; got != "robots.txt" {
			t.Errorf("a page that is now closed is gone for %q", got)
		}
	})
}

func TestWhatALoginClosedIsAskedForAgain(t *testing.T) {
	r := routes{
		"a.test/": page("/form", "/plain", "/home", "/missing"), "a.test/login": page(), "a.test/plain": status(401),
		"a.test/form": status(302, "Location", "/login"), "a.test/home": page("/notes"), "a.test/notes": status(302, "Location", "/"),
	}
	onWeb(t, r, func(w *web) {
		w.crawl(crawler.Options{}, "a.test/")
		for _, url := range []string{"a.test/form", "a.test/plain", "a.test/notes"} {
			r[url] = page()
		}
		w.expectStop(w.crawl(crawler.Options{Scope: scope.Rules{LoggedIn: true}}, "a.test/"), crawler.StopExhausted, 6)
		if asked := len(w.asked("a.test/missing")); asked != 1 {
			t.Errorf("a page that does not exist was asked for %d times", asked)
		}
	})
}

func TestDeadSeedsAndExamplesAreReportedAndTeachNothing(t *testing.T) {
	r := routes{
		"a.test/": page(), "a.test/soft": softNotFound, "a.test/lost": softNotFound, "down.test/robots.txt": refused,
		"b.test/": page(), "b.test/retired": moved("/"), "c.test/": page(), "c.test/en/index.html": moved("/"),
		"a.test/photo": status(200, "Content-Type", "image/png"),
	}
	onWeb(t, r, func(w *web) {
		labels := []store.Label{{URL: "http://a.test/photo", Label: "relevant"}, {URL: "http://a.test/lost", Label: "other"}}
		if err := w.store.PutLabels(w.Context(), labels); err != nil {
			t.Fatal(err)
		}
		w.crawl(crawler.Options{}, "a.test/", "a.test/soft", "b.test/retired", "c.test/en/index.html", "down.test/")
		said := strings.Join(w.notices, "\n")
		for _, want := range []string{
			"seed http://a.test/soft", "seed http://b.test/retired", "seed http://down.test/", "example http://a.test/photo", "example http://a.test/lost",
		} {
			if !strings.Contains(said, want) {
				t.Errorf("no %q in:\n%s", want, said)
			}
		}
		examples, err := w.store.Examples(w.Context(), 0, 10)
		if len(examples) > 0 || err != nil {
			t.Errorf("%d examples, %v", len(examples), err)
		}
		if home := w.link("b.test/"); home.Seq == 0 || home.Seed {
			t.Errorf("the home of a retired page should be an ordinary page: %+v", home)
		}
		if !w.link("c.test/").Seed {
			t.Error("another name for a home page lost its standing as a seed")
		}
		w.expect("a.test/soft", store.Withheld, "not found")
	})
}
