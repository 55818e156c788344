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

var hurried = crawler.Options{Delay: crawler.NoDelay}

func TestHostsArePacedByDefaultAndAcrossRuns(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless, "b.test/*": endless}, func(w *web) {
		began := time.Now()
		w.expectStop(w.crawl(crawler.Options{MaxPages: 10, Breadth: true}, "a.test/", "b.test/"), crawler.StopMaxPages, 10)
		if took := time.Since(began); took > 7*time.Second {
			w.Errorf("two hosts were not fetched side by side: %s", took)
		}
		w.expectStop(w.crawl(crawler.Options{MaxPages: 14, Breadth: true}, "a.test/", "b.test/"), crawler.StopMaxPages, 14)
		if pause := min(w.shortestPause("a.test"), w.shortestPause("b.test")); pause < time.Second {
			w.Errorf("a pause of only %s", pause)
		}
	})
}

func TestRobots(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": moved("/rules.txt"),
		"a.test/rules.txt":  text("User-agent: *\nDisallow: /closed\nCrawl-delay: 3\n"),
		"a.test/":           page("/closed", "/go", "/open"),
		"a.test/go":         moved("/closed/too"),
		"a.test/*":          page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Delay: crawler.NoDelay, PerHost: 4}, "a.test/"), crawler.StopExhausted, 2)
		w.expect("a.test/closed", store.Withheld, "robots.txt")
		w.expect("a.test/closed/too", store.Withheld, "robots.txt")
		if len(w.asked("a.test/closed")) > 0 || len(w.asked("a.test/robots.txt")) != 1 {
			w.Errorf("requests: %v", w.hits)
		}
		if w.hits = w.hits[1:]; w.shortestPause("a.test") < 3*time.Second {
			w.Errorf("Crawl-delay was cut to %s", w.shortestPause("a.test"))
		}
	})
}

func TestARobotsRedirectKeepsThePaceOfTheHostThatItLeadsTo(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": moved("http://hub.test/a.txt"), "b.test/robots.txt": moved("http://hub.test/b.txt"),
		"c.test/robots.txt": moved("http://cdn.test/c.txt"), "d.test/robots.txt": moved("http://cdn.test/d.txt"),
		"hub.test/robots.txt": text("User-agent: *\nCrawl-delay: 3\n"), "hub.test/": page("/1", "/2"), "hub.test/*": page(),
		"hub.test/b.txt": text("User-agent: *\nDisallow: /\n"),
		"a.test/":        page(), "b.test/": page(), "c.test/": page(), "d.test/": page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{}, "a.test/", "b.test/", "c.test/", "d.test/", "hub.test/"), crawler.StopExhausted, 6)
		if hub, cdn := w.shortestPause("hub.test"), w.shortestPause("cdn.test"); hub < 3*time.Second || cdn < time.Second {
			w.Errorf("pauses of %s and %s", hub, cdn)
		}
	})
}

func TestARobotsFileThatHostsShareIsReadOnce(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": moved("http://www.a.test/robots.txt"), "a.test/": moved("http://www.a.test/"),
		"old.test/robots.txt": moved("http://www.a.test/robots.txt"), "old.test/*": page(),
		"www.a.test/robots.txt": text("User-agent: *\nCrawl-delay: 3\nDisallow: /closed"), "www.a.test/": page("http://old.test/closed"),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{}, "a.test/"), crawler.StopExhausted, 1)
		if len(w.asked("www.a.test/robots.txt")) != 1 || w.shortestPause("www.a.test") < 3*time.Second {
			w.Errorf("requests: %v", w.hits)
		}
	})
}

func TestRobotsRedirectsThatGoWrong(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": found("/robots.txt"), "a.test/": page(),
		"b.test/robots.txt": found("/down"), "b.test/down": status(503), "b.test/": page(),
		"c.test/robots.txt": inTurn(found("/robots.txt"), text("User-agent: *\nDisallow: /")), "c.test/": page(),
		"d.test/robots.txt": found("http://e.test/d.txt"), "d.test/": page(), "e.test/robots.txt": status(429, "Retry-After", "9000"),
	}, func(w *web) {
		options := crawler.Options{MaxTime: 5 * time.Minute}
		w.expectStop(w.crawl(options, "a.test/", "b.test/", "c.test/", "d.test/", "e.test/"), crawler.StopHostsFailing, 1)
		w.expectAsked("a.test/robots.txt", 6, 6)
		w.expectAsked("b.test/", 2, 20)
		w.expectAsked("e.test/", 1, 1)
	})
}

func TestAHugeCrawlDelaySetsTheHostAside(t *testing.T) {
	onWeb(t, routes{"a.test/robots.txt": text("User-agent: *\nCrawl-delay: 86400\n"), "a.test/": page(), "b.test/": page()}, func(w *web) {
		result := w.crawl(hurried, "a.test/", "b.test/")
		w.expectStop(result, crawler.StopHostsFailing, 1)
		if w.expect("a.test/", store.Queued, ""); !strings.Contains(result.Reason, "24h") {
			w.Error(result.Reason)
		}
	})
}

func TestRetryAfterHoldsForTheWholeHostAndOutlivesARestart(t *testing.T) {
	onWeb(t, routes{
		"a.test/":  page("/1", "/2"),
		"a.test/*": inTurn(status(http.StatusTooManyRequests, "Retry-After", "40"), page()),
	}, func(w *web) {
		ctx, cancel := context.WithTimeout(w.Context(), 5*time.Second)
		defer cancel()
		w.expectStop(w.crawlUntil(ctx, hurried, "a.test/"), crawler.StopInterrupted, 1)
		refusal := len(w.hits) - 1
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 3)
		if pause := w.hits[refusal+1].began.Sub(w.hits[refusal].end); pause < 40*time.Second {
			w.Errorf("asked again after %s", pause)
		}
	})
}

func TestRetryAfterHoldsForTheTwinInALaterRun(t *testing.T) {
	onWeb(t, routes{"a.test/*": status(http.StatusTooManyRequests, "Retry-After", "600"), "www.a.test/*": page()}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopHostsFailing, 0)
		w.expectStop(w.crawl(hurried, "www.a.test/"), crawler.StopHostsFailing, 0)
		w.expectAsked("www.a.test/", 0, 0)
		time.Sleep(10 * time.Minute)
		w.routes["a.test/*"] = page()
		w.crawl(hurried, "www.a.test/")
		w.expect("www.a.test/", store.Stored, "")
	})
}

func TestARateLimitThatSaysForbidden(t *testing.T) {
	limited := during(0, 30*time.Second, status(http.StatusForbidden, "Retry-After", "30"), page())
	onWeb(t, routes{"a.test/": page("/1", "/2", "/3"), "a.test/*": limited}, func(w *web) {
		if w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 4); len(w.hits) != 6 {
			w.Errorf("requests: %v", w.hits)
		}
	})
}

func TestPagesThatAskToBeLeftAlone(t *testing.T) {
	onWeb(t, routes{
		"a.test/":       page("/hidden", "/end", `/paid" rel="nofollow`, "/paper.docx", "/photo", "http://127.0.0.2/admin"),
		"a.test/hidden": marked(`<meta name="robots" content="noindex">`, "/behind"),
		"a.test/end":    marked(`<meta name="robots" content="nofollow">`, "/beyond"),
		"a.test/photo":  text("\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", 600)),
		"a.test/*":      page(),
		"127.0.0.2/*":   page(),
	}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 3)
		w.expect("a.test/hidden", store.Withheld, "noindex")
		w.expect("a.test/behind", store.Stored, "")
		w.expect("a.test/beyond", store.Outside, "nofollow")
		w.expect("a.test/paid", store.Outside, "nofollow")
		w.expect("a.test/paper.docx", store.File, "")
		w.expect("a.test/photo", store.File, "image/png")
		w.expect("127.0.0.2/admin", store.Outside, "private address")
	})
}

func TestRedirects(t *testing.T) {
	gate := func(w http.ResponseWriter, r *http.Request) error {
		if _, err := r.Cookie("ok"); err != nil {
			return status(http.StatusFound, "Location", "/door")(w, r)
		}
		return page()(w, r)
	}
	onWeb(t, routes{
		"a.test/":      page("/old", "/new", "/ping", "/gated", "/far"),
		"a.test/old":   moved("/new"),
		"a.test/new":   page(),
		"a.test/ping":  status(http.StatusFound, "Location", "/pong"),
		"a.test/pong":  status(http.StatusFound, "Location", "/ping"),
		"a.test/gated": gate,
		"a.test/door":  status(http.StatusFound, "Location", "/gated", "Set-Cookie", "ok=1"),
		"a.test/*":     func(w http.ResponseWriter, r *http.Request) error { return moved(r.URL.Path+"x")(w, r) },
	}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 3)
		w.expect("a.test/gated", store.Stored, "")
		w.expect("a.test/far"+strings.Repeat("x", 11), store.Failed, "too many redirects")
		if len(w.asked("a.test/new")) != 1 || len(w.asked("a.test/p")) > 12 {
			w.Errorf("requests: %v", w.hits)
		}
	})
}

func TestARedirectInAnOldCharset(t *testing.T) {
	onWeb(t, routes{"a.test/": moved("/caf\xe9"), "a.test/caf%E9": page()}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 1)
	})
}

func TestAPageThatSetsACookieAndReloads(t *testing.T) {
	gate := func(w http.ResponseWriter, r *http.Request) error {
		if _, err := r.Cookie("ok"); err != nil {
			w.Header().Set("Set-Cookie", "ok=1")
			return text("<html><meta http-equiv=refresh content=0>One moment")(w, r)
		}
		return page("/inside")(w, r)
	}
	onWeb(t, routes{"a.test/": gate, "a.test/inside": page()}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 2)
	})
}

// The door remembers only the last page that was asked for, so it must be the next request.
func TestARedirectIsFollowedBeforeTheHostsOtherLinks(t *testing.T) {
	var wanted string
	gate := func(w http.ResponseWriter, r *http.Request) error {
		if _, err := r.Cookie("ok"); err != nil {
			wanted = r.URL.Path
			return status(http.StatusFound, "Location", "/door")(w, r)
		}
		return page()(w, r)
	}
	door := func(w http.ResponseWriter, r *http.Request) error {
		return status(http.StatusFound, "Location", wanted, "Set-Cookie", "ok=1")(w, r)
	}
	onWeb(t, routes{"a.test/": page(numbered("/", 5)...), "a.test/door": door, "a.test/*": gate}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Breadth: true}, "a.test/"), crawler.StopExhausted, 6)
	})
}

func TestASeedThatOnlyRefreshesIsARedirect(t *testing.T) {
	onWeb(t, routes{
		"a.test/":    text(`<html><meta http-equiv=refresh content="0; url=http://en.a.test/"><p>Go <a href="http://en.a.test/">here</a>.`),
		"en.a.test/": page("/more"), "en.a.test/more": page(),
		"b.test/": text(`<html><meta http-equiv=refresh content="9; url=/en"><a href="/de">Deutsch</a>`), "b.test/*": page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Scope: scope.Rules{Mode: scope.Host}}, "a.test/", "b.test/"), crawler.StopExhausted, 5)
		w.expect("a.test/", store.Redirected, "")
		w.expect("b.test/", store.Stored, "")
	})
}

func TestSeedsThatRedirect(t *testing.T) {
	onWeb(t, routes{
		"a.test/": moved("http://en.a.test/"), "en.a.test/": page("/more", "http://de.a.test/"), "en.a.test/more": page(),
		"b.test/": moved("http://c.test/"), "c.test/": page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Scope: scope.Rules{Mode: scope.Host}}, "a.test/", "b.test/"), crawler.StopExhausted, 2)
		w.expect("de.a.test/", store.Outside, "scope")
		if len(w.notices) != 1 || !strings.Contains(w.notices[0], "--also-host c.test") {
			w.Errorf("notices: %q", w.notices)
		}
	})
}

func TestSitemapsOnAFinishedCrawl(t *testing.T) {
	onWeb(t, routes{
		"a.test/robots.txt": text("Sitemap: /index.xml\n"),
		"a.test/index.xml":  text("<sitemapindex><sitemap><loc>http://a.test/map.txt</loc></sitemap></sitemapindex>"),
		"a.test/map.txt":    text("http://a.test/orphan\nhttp://b.test/outside\n"),
		"a.test/":           page(),
		"a.test/orphan":     page(),
	}, func(w *web) {
		options := crawler.Options{Scope: scope.Rules{Mode: scope.Host}}
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 1)
		options.Sitemaps = true
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopExhausted, 2)
		w.expect("b.test/outside", store.Outside, "scope")
		w.expect("a.test/sitemap.xml", store.Read, "")
	})
}

func TestASitemapAsASeed(t *testing.T) {
	onWeb(t, routes{"a.test/post-sitemap.xml": text("<urlset><url><loc>http://a.test/post</loc></url></urlset>"), "a.test/post": page()}, func(w *web) {
		w.crawl(hurried, "a.test/post-sitemap.xml")
		w.expect("a.test/post", store.Stored, "")
	})
}

func TestAWrongGuessAtASitemapCostsNoPage(t *testing.T) {
	onWeb(t, routes{"a.test/sitemap.xml": moved("/about"), "a.test/": page("/1"), "a.test/1": page("/about"), "a.test/about": page()}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Sitemaps: true}, "a.test/"), crawler.StopExhausted, 3)
	})
}

func TestABranchingTrapEnds(t *testing.T) {
	for name, body := range map[string]string{
		"text":    "<p>" + filler("same"),
		"noindex": "<meta name=robots content=noindex><p>" + filler("same"),
		"shell":   "<script src=/app.js></script>",
	} {
		same := text("<html>" + body + `<a href="a/">one</a> <a href="b/">other</a>`)
		onWeb(t, routes{"a.test/*": same}, func(w *web) {
			if result := w.crawl(crawler.Options{MaxTime: time.Minute}, "a.test/"); result.Stop != crawler.StopExhausted || len(w.hits) > 20 {
				w.Errorf("%s: %d requests, until %s", name, len(w.hits), result.Reason)
			}
			w.expect("a.test/a/b/a/b/", store.Trap, "repeating pages")
		})
	}
}

func TestASessionIDOfAnUnknownNameEnds(t *testing.T) {
	session := 0
	forum := func(w http.ResponseWriter, r *http.Request) error {
		session++
		body := []byte("<html><p>" + filler(r.URL.Path))
		for _, link := range numbered("/", 8) {
			body = fmt.Appendf(body, `<a href="%s?visit=%d">link</a> `, link, session)
		}
		return text(string(body))(w, r)
	}
	onWeb(t, routes{"a.test/*": forum}, func(w *web) {
		result := w.crawl(crawler.Options{Goal: everything, Delay: crawler.NoDelay, MaxPages: 200}, "a.test/")
		if result.Stop != crawler.StopExhausted {
			w.Errorf("%d requests, until %s", len(w.hits), result.Reason)
		}
	})
}

func TestCanonicalNeverCostsAPage(t *testing.T) {
	onWeb(t, routes{
		"a.test/list":     page("/list?p=2", "/lost"),
		"a.test/list?p=2": marked(`<link rel="canonical" href="/list">`),
		"a.test/lost":     marked(`<link rel="canonical" href="/">`),
	}, func(w *web) {
		options, repeats := hurried, map[string]string{}
		options.OnPage = func(p crawler.Page) { repeats[p.URL] = p.DuplicateOf }
		w.expectStop(w.crawl(options, "a.test/list"), crawler.StopExhausted, 3)
		if repeats["http://a.test/list?p=2"] != "http://a.test/list" || repeats["http://a.test/lost"] != "" {
			w.Errorf("duplicates: %v", repeats)
		}
	})
}

func TestPagesOfAListAreNoRepeats(t *testing.T) {
	for name, head := range map[string]string{"one introduction": "", "one canonical": `<link rel="canonical" href="/list?cat=5&page=1">`} {
		list := func(w http.ResponseWriter, r *http.Request) error {
			var n int
			if _, err := fmt.Sscanf(r.URL.RawQuery, "cat=5&page=%d", &n); err != nil || n > 10 {
				return status(http.StatusNotFound)(w, r)
			}
			return text(fmt.Sprintf(`<html>%s<p>%s %[2]s</p><a href="/item">%s</a> <a href="?cat=5&page=%d">next</a>`,
				head, filler("introduction"), filler(r.URL.RawQuery)[:60], n+1))(w, r)
		}
		t.Run(name, func(t *testing.T) {
			onWeb(t, routes{"a.test/*": list}, func(w *web) {
				w.expectStop(w.crawl(hurried, "a.test/list?cat=5&page=1"), crawler.StopExhausted, 10)
			})
		})
	}
}

func TestManySmallSitemapsDoNotHoldUpThePages(t *testing.T) {
	crawler.RationSitemaps(t, 100_000, 16)
	index := []byte("<sitemapindex>")
	for n := range 200 {
		index = fmt.Appendf(index, "<sitemap><loc>http://a.test/day%d</loc></sitemap>", n)
	}
	listing := func(w http.ResponseWriter, r *http.Request) error {
		if strings.HasSuffix(r.URL.Path, "/story") {
			return page()(w, r)
		}
		return text("http://a.test"+r.URL.Path+"/story")(w, r)
	}
	onWeb(t, routes{"a.test/": page(), "a.test/sitemap.xml": text(string(index) + "</sitemapindex>"), "a.test/*": listing}, func(w *web) {
		result := w.crawl(crawler.Options{Delay: crawler.NoDelay, Sitemaps: true, MaxPages: 25}, "a.test/")
		if w.expectStop(result, crawler.StopMaxPages, 25); len(w.hits) > 55 {
			w.Errorf("%d requests for 25 pages", len(w.hits))
		}
	})
}

func TestHugeSitemapsDoNotHoldUpThePages(t *testing.T) {
	crawler.RationSitemaps(t, 1000, 64)
	index := []byte("<sitemapindex>")
	for n := range 50 {
		index = fmt.Appendf(index, "<sitemap><loc>http://a.test/map%d</loc></sitemap>", n)
	}
	listing := func(w http.ResponseWriter, r *http.Request) error {
		if strings.Contains(r.URL.Path, "/page") {
			return page()(w, r)
		}
		for n := range 500 {
			fmt.Fprintf(w, "http://a.test%s/page%d\n", r.URL.Path, n)
		}
		return nil
	}
	onWeb(t, routes{"a.test/": page(), "a.test/sitemap.xml": text(string(index) + "</sitemapindex>"), "a.test/*": listing}, func(w *web) {
		result := w.crawl(crawler.Options{Sitemaps: true, MaxPages: 3, Breadth: true}, "a.test/")
		if w.expectStop(result, crawler.StopMaxPages, 3); len(w.hits) > 10 {
			w.Errorf("%d requests for three pages", len(w.hits))
		}
	})
}
