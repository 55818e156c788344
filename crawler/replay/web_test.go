package replay

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/robots"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
)

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ask(t fataler, network http.RoundTripper, url string) []byte {
	t.Helper()
	response, err := network.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil))
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return body
}

var href = regexp.MustCompile(`href="([^"]*)"`)

func linksOf(url string, body []byte) (links []string) {
	for _, match := range href.FindAllSubmatch(body, -1) {
		link, _ := extract.Resolve(url, string(match[1]))
		links = append(links, link)
	}
	return links
}

func TestEveryPageIsReachedFromOneSeedAndNoLinkIsBroken(t *testing.T) {
	for _, o := range []WebOptions{{Pages: 1}, {Pages: 300, Seed: 1}, {Pages: 400, Sites: 1, Words: 1}, {Pages: 200, Sites: 60, Seed: 2}} {
		w := Generate(o)
		unreached, bodies := maps.Collect(w.Pages()), map[string]bool{}
		total := len(unreached)
		queue := w.Seeds("beekeeping", 1)
		for delete(unreached, queue[0]); len(queue) > 0; queue = queue[1:] {
			body := ask(t, w, queue[0])
			bodies[string(body)] = true
			for _, link := range linksOf(queue[0], body) {
				if label, ok := unreached[link]; ok && label == w.Label(link) {
					delete(unreached, link)
					queue = append(queue, link)
				} else if w.Label(link) == "" && !strings.HasSuffix(link, closedPath) {
					t.Fatalf("%+v: %s links to %s, which is no page", o, queue[0], link)
				}
			}
		}
		if len(unreached) > 0 || len(bodies) != total {
			t.Errorf("%+v: of %d pages, %d were not reached and %d were distinct", o, total, len(unreached), len(bodies))
		}
	}
}

func TestSeedDecidesTheWeb(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := WebOptions{Seed: rapid.Uint64().Draw(t, "seed"), Pages: rapid.IntRange(300, 20_000).Draw(t, "pages")}
		a, b := Generate(o), Generate(o)
		url := a.Examples("beekeeping", 1)[0]
		first := ask(t, a, url)
		again := ask(t, b, url)
		o.Seed++
		other := ask(t, Generate(o), url)
		if !bytes.Equal(first, again) || bytes.Equal(first, other) {
			t.Fatalf("%s is not a function of the seed", url)
		}
		if a.Label(url) != "beekeeping" {
			t.Fatalf("%s is on %q", url, a.Label(url))
		}
	})
}

func TestSizeAndShareOfEachSubject(t *testing.T) {
	for _, pages := range []int{1500, 200_000} {
		w := Generate(WebOptions{Pages: pages})
		counts, total := w.Counts(), 0
		for _, n := range counts {
			total += n
		}
		if total < pages*9/10 || total > pages*11/10 {
			t.Errorf("asked for %d pages, got %d", pages, total)
		}
		for _, subject := range w.Subjects() {
			if n := counts[subject]; n < total/25 || n > total/5 {
				t.Errorf("%d of %d pages are on %s", n, total, subject)
			}
			if sites := len(w.Seeds(subject, total)); sites < 2 || sites > len(w.sites)*2/3 {
				t.Errorf("%d of %d sites have a section on %s", sites, len(w.sites), subject)
			}
		}
	}
}

func TestRobotsAndSitemapsAgreeWithThePages(t *testing.T) {
	w := Generate(WebOptions{Pages: 400})
	listed := 0
	for _, s := range w.sites {
		body := ask(t, w, "http://"+s.host+"/robots.txt")
		rules := robots.Parse(body)
		if ok, _ := rules.Allows(closedPath); ok {
			t.Errorf("%s leaves %s open", s.host, closedPath)
		}
		for _, url := range rules.Sitemaps {
			body := ask(t, w, url)
			sitemap, err := feed.Parse(url, nil, body)
			if err != nil || len(sitemap.Pages) != len(slices.Collect(s.pages())) {
				t.Errorf("%s lists %d pages: %v", url, len(sitemap.Pages), err)
			}
			listed++
		}
	}
	if listed == 0 {
		t.Error("no site has a sitemap")
	}
}

// outcome names what became of a request, in fetch's words.
func outcome(r fetch.Response, err error) string {
	if e, ok := errors.AsType[*fetch.Error](err); ok {
		return e.Kind
	}
	if r.FileType != "" {
		return r.FileType
	}
	return http.StatusText(r.Status)
}

func TestFaultyPagesComeWhenAskedAgain(t *testing.T) {
	check := func(t *testing.T, w *Web, o fetch.Options) {
		client, err := fetch.New(o)
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		seen := map[string]bool{}
		for url := range w.Pages() {
			first := outcome(client.Get(t.Context(), fetch.Request{URL: url}))
			seen[first] = true
			if first == "OK" {
				continue
			}
			if second := outcome(client.Get(t.Context(), fetch.Request{URL: url})); second != "OK" {
				t.Errorf("%s: %s, then %s", url, first, second)
			}
		}
		for _, want := range []string{"OK", "Too Many Requests", fetch.KindConnection} {
			if !seen[want] {
				t.Errorf("no %q among %v", want, seen)
			}
		}
	}
	o := WebOptions{Pages: 60, Faults: 0.5}
	t.Run("in process", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := Generate(o)
			check(t, w, fetch.Options{Transport: w})
		})
	})
	t.Run("as a proxy", func(t *testing.T) {
		w := Generate(o)
		proxy := httptest.NewServer(w)
		defer proxy.Close()
		check(t, w, fetch.Options{Proxy: proxy.URL})
	})
}

func TestPitfalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := Generate(WebOptions{Pages: 100, Faults: 0.1})
		client, _ := fetch.New(fetch.Options{Transport: w})
		for kind, want := range map[string]string{
			"gone": "Not Found", "error": "Internal Server Error", "loop": "Moved Permanently", "moved": "Moved Permanently",
			"print": "OK", "missing": "OK", "leaflet": "application/postscript", "trickle": fetch.KindTooSlow, "bomb": fetch.KindTooLarge,
		} {
			url := "http://" + w.sites[0].host + pitfallPath + kind + "/7/"
			if got := outcome(client.Get(t.Context(), fetch.Request{URL: url})); got != want || w.Label(url) != "" {
				t.Errorf("%s: got %s, want %s", kind, got, want)
			}
		}
		for _, kind := range []string{"deeper", "calendar", "basket"} {
			next, seen := httptest.NewRequest(http.MethodGet, "http://"+w.sites[0].host+pitfallPath+kind+"/7/", nil).URL, map[string]bool{}
			for range 20 {
				seen[next.String()] = true
				body := ask(t, w, next.String())
				next, _ = next.Parse(string(href.FindSubmatch(body)[1]))
			}
			if len(seen) != 20 {
				t.Errorf("%s ends after %d pages", kind, len(seen))
			}
		}
	})
}

func BenchmarkWebPage(b *testing.B) {
	w := Generate(WebOptions{Pages: 5_000_000})
	request := httptest.NewRequest(http.MethodGet, w.Examples("beekeeping", 1)[0], nil)
	b.ReportAllocs()
	for b.Loop() {
		response, _ := w.RoundTrip(request)
		_ = response.Body.Close()
	}
}
