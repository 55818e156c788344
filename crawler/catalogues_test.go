package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

func typed(mediaType, body string) reply {
	return func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", mediaType)
		_, err := w.Write([]byte(body))
		return err
	}
}

// listOf makes a sitemap, or with the element "sitemap" an index of them.
func listOf(element string, urls ...string) reply {
	root := map[string]string{"url": "urlset", "sitemap": "sitemapindex"}[element]
	var entries strings.Builder
	for _, url := range urls {
		fmt.Fprintf(&entries, "<%s><loc>http://%s</loc></%[1]s>", element, url)
	}
	return typed("application/xml", fmt.Sprintf("<%s>%s</%[1]s>", root, &entries))
}

func declaring(feed string) reply {
	return typed("text/html", fmt.Sprintf(`<link rel=alternate type=application/rss+xml href=%q><title>Home</title><p>Welcome <a href="http://b.test/">B</a>`, feed))
}

func onCataloguedWeb(t *testing.T, r routes, test func(*web)) {
	t.Helper()
	onWeb(t, r, func(w *web) {
		w.catalogues = true
		test(w)
	})
}

func onBees() crawler.Options { return crawler.Options{Goal: learn.Goal{Topic: "bees"}} }

func catalogued() routes {
	return routes{
		"a.test/":            declaring("/feed"),
		"a.test/sitemap.xml": listOf("url", "a.test/mapped"),
		"a.test/feed":        typed("application/rss+xml", "<rss><channel><item><title>Hives</title><link>http://a.test/fed</link></item></channel></rss>"),
		"a.test/mapped":      typed("text/html", "<title>Engines</title><p>Pistons and valves."),
		"a.test/fed":         typed("text/html", "<title>Gears</title><p>Clutches and axles."),
		"b.test/":            typed("text/html", "<title>Tyres</title><p>Treads and rims."),
	}
}

func TestACrawlThatSteersReadsItsSeedsCatalogues(t *testing.T) {
	onCataloguedWeb(t, catalogued(), func(w *web) {
		w.crawl(onBees(), "a.test/")
		w.expect("a.test/mapped", store.Stored, "")
		w.expect("a.test/fed", store.Stored, "")
		w.expectAsked("b.test/sitemap", 0, 0) // it gave no wanted page
	})
}

func TestNoCatalogueIsSoughtWhereItIsNotWanted(t *testing.T) {
	depth := 3
	for name, change := range map[string]func(*crawler.Options){
		"turned off":    func(o *crawler.Options) { o.NoSitemaps = true },
		"breadth first": func(o *crawler.Options) { o.Breadth = true },
		"to a depth":    func(o *crawler.Options) { o.Scope.MaxDepth = &depth },
	} {
		t.Run(name, func(t *testing.T) {
			onCataloguedWeb(t, catalogued(), func(w *web) {
				options := onBees()
				change(&options)
				w.crawl(options, "a.test/")
				w.expectAsked("a.test/sitemap", 0, 0)
				w.expectAsked("a.test/feed", 0, 0)
			})
		})
	}
}

func TestAFeedOutsideTheScopeIsNotRead(t *testing.T) {
	onCataloguedWeb(t, routes{"a.test/": declaring("http://c.test/feed")}, func(w *web) {
		options := onBees()
		options.Scope.Mode = scope.Host
		w.crawl(options, "a.test/")
		w.expectAsked("c.test/", 0, 0)
	})
}

func TestAFeedOnAnotherHostIsUnderThePatterns(t *testing.T) {
	for pattern, asked := range map[string]int{`a\.test/$`: 0, `[ac]\.test/`: 1} {
		onCataloguedWeb(t, routes{"a.test/": declaring("http://c.test/feed.xml")}, func(w *web) {
			options := onBees()
			options.Scope.Allow = []string{pattern}
			w.crawl(options, "a.test/")
			w.expectAsked("c.test/feed.xml", asked, asked)
		})
	}
}

func TestASitemapIsSoughtInItsOtherPlaces(t *testing.T) {
	for _, place := range []string{"a.test/sitemap_index.xml", "a.test/docs/sitemap.xml"} {
		r := routes{"a.test/docs/": declaring(""), place: listOf("url", "a.test/docs/1"), "a.test/docs/1": typed("text/html", "<p>One")}
		onCataloguedWeb(t, r, func(w *web) {
			w.crawl(onBees(), "a.test/docs/")
			w.expect("a.test/docs/1", store.Stored, "")
		})
	}
}

func TestAnEndlessSitemapCostsAFewRequests(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) error {
		name := "a.test" + strings.TrimSuffix(r.URL.Path, ".xml")
		return listOf("sitemap", name+"1.xml", name+"2.xml")(w, r)
	}
	onCataloguedWeb(t, routes{"a.test/": declaring(""), "a.test/*": endless}, func(w *web) {
		w.expectStop(w.crawl(onBees(), "a.test/"), crawler.StopExhausted, 1)
		w.expectAsked("a.test/sitemap", 2, 10)
	})
}

func TestALyingSitemapCostsAFewRequests(t *testing.T) {
	var dead []string
	for i := range 300 {
		dead = append(dead, fmt.Sprintf("a.test/bees/%c%c", 'a'+i/26, 'a'+i%26))
	}
	onCataloguedWeb(t, routes{"a.test/": declaring(""), "a.test/sitemap.xml": listOf("url", dead...)}, func(w *web) {
		w.crawl(onBees(), "a.test/")
		w.expectAsked("a.test/bees/", 1, 12)
	})
}
