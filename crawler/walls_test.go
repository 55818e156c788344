package crawler_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func found(to string) reply { return status(http.StatusFound, "Location", to) }

// sentTo redirects to an address that ends with the way back.
func sentTo(gate string) reply {
	return func(w http.ResponseWriter, r *http.Request) error {
		return found(gate+url.QueryEscape(r.URL.String()))(w, r)
	}
}

func TestBeingShutOutDoesNotUseUpTheQueue(t *testing.T) {
	for name, refusal := range map[string]reply{
		"a ban":                 status(403),
		"a charge":              status(402),
		"a ban with a cookie":   status(403, "Set-Cookie", "visitor=1"),
		"a session that ended":  found("/login?next=1"),
		"a maintenance page":    found("/back-soon"),
		"a consent wall":        sentTo("http://consent.a.test/?continue="),
		"a challenge":           status(202, "X-Amzn-Waf-Action", "challenge"),
		"a ban with status 200": text("<html><title>Request Rejected</title>Please consult your administrator."),
	} {
		site := routes{
			"a.test/": page(numbered("/", 60)...), "a.test/*": during(0, time.Hour, refusal, page()),
			"a.test/back-soon": page(), "consent.a.test/*": page(),
		}
		t.Run(name, func(t *testing.T) {
			onWeb(t, site, func(w *web) {
				options := crawler.Options{Goal: everything, Delay: crawler.NoDelay, Scope: scope.Rules{LoggedIn: true}}
				for range 2 {
					result := w.crawl(options, "a.test/")
					if result.Stop != crawler.StopHostsFailing {
						w.Errorf("it stopped because %s", result.Reason)
					}
					if result.Totals.Queued < 40 || result.Totals.Pages > 2 {
						w.Errorf("the queue was used up: %+v", result.Totals)
					}
				}
				if asked := len(w.asked("a.test/")); asked > 120 {
					w.Errorf("%d requests", asked)
				}
				time.Sleep(time.Hour)
				want := 60 // those that were given up too, since the login may be a fresh one
				if name == "a maintenance page" {
					want = 40
				}
				if result := w.crawl(options, "a.test/"); result.Stop != crawler.StopExhausted || result.Fetched != want {
					w.Errorf("%d more pages, and %s", result.Fetched, result.Reason)
				}
			})
		})
	}
}

func TestManyHonestRedirectsAreNoWall(t *testing.T) {
	for name, redirect := range map[string]reply{
		"retired pages": found("/"), "dead links": found("/404.html"), "members' pages": found("/login"),
		"merged pages": moved("/view"), "a viewer": sentTo("/view?doc="),
	} {
		onWeb(t, routes{"a.test/": page(numbered("/old/", 30)...), "a.test/*": func(w http.ResponseWriter, r *http.Request) error {
			if !strings.HasPrefix(r.URL.Path, "/old/") {
				return page()(w, r)
			}
			return redirect(w, r)
		}}, func(w *web) {
			if result := w.crawl(hurried, "a.test/"); result.Stop != crawler.StopExhausted {
				w.Errorf("%s: %s", name, result.Reason)
			}
		})
	}
}

func TestLogInFormsSpendNoBudget(t *testing.T) {
	onWeb(t, routes{"a.test/": page(numbered("/member/", 30)...), "a.test/*": sentTo("/login?next=")}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 1)
		if w.expect("a.test/member/7", store.Failed, "login"); len(w.asked("a.test/login")) > 0 {
			w.Error("the form was fetched")
		}
	})
}

func TestAConsentFormInAnyLanguageIsNoPage(t *testing.T) {
	form := text("<html><title>Evästeet</title><p>Käytämme evästeitä.<form><button>Hyväksy</button></form>")
	onWeb(t, routes{"a.test/": page("/news"), "a.test/news": found("/portti?paluu=%2Fnews"), "a.test/*": form}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 1)
		w.expect("a.test/portti?paluu=%2Fnews", store.Failed, "consent")
	})
}

func TestSeedsThatOnlyLookWalled(t *testing.T) {
	onWeb(t, routes{
		"a.test/": moved("/blog/passwordless-login/"), "a.test/*": page(),
		"b.test/": inTurn(found("/cas/login?gateway=true"), page()), "b.test/*": found("/"),
		"c.test/": moved("/research/consent"), "c.test/*": page(),
		"d.test/": text("<html><title>Access denied</title>" + strings.Repeat("<p>"+filler("an essay"), 5)),
	}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/", "b.test/", "c.test/", "d.test/"), crawler.StopExhausted, 4)
	})
}

func TestASeedThatWasClosedIsReportedAndAskedForAgain(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": inTurn(text("User-agent: *\nDisallow: /\n"), text("")), "a.test/": page(),
		"b.test/": inTurn(found("/users/sign_in"), page()),
		"c.test/": inTurn(sentTo("/consent?return="), page()), "c.test/*": page(),
		"d.test/": inTurn(moved("/typo"), page()),
	}, func(w *web) {
		seeds := []string{"a.test/", "b.test/", "c.test/", "d.test/"}
		w.expectStop(w.crawl(hurried, seeds...), crawler.StopExhausted, 0)
		if w.expect("b.test/", store.Failed, "login"); len(w.notices) != len(seeds) {
			w.Errorf("notices: %q", w.notices)
		}
		w.expectStop(w.crawl(hurried, seeds...), crawler.StopExhausted, 4)
	})
}

func TestALabelledPageThatSaysNoIndexStillTeaches(t *testing.T) {
	onWeb(t, routes{"a.test/": page("/hidden"), "a.test/hidden": marked(`<meta name="robots" content="noindex">`)}, func(w *web) {
		if err := w.store.PutLabels(w.Context(), []store.Label{{URL: "http://a.test/hidden", Label: "course"}}); err != nil {
			w.Fatal(err)
		}
		w.expectStop(w.crawl(hurried, "a.test/", "a.test/hidden"), crawler.StopExhausted, 1)
		if examples, err := w.store.Examples(w.Context(), 0, 10); err != nil || len(examples) != 1 {
			w.Errorf("%d examples, %v", len(examples), err)
		}
	})
}
