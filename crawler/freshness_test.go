package crawler_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

var (
	freshPages = flag.Int("fresh.pages", 200, "the pages that the web of TestFreshness begins with")
	freshDays  = flag.Int("fresh.days", 30, "the days that it runs for")
	freshSeed  = flag.Uint64("fresh.seed", 1, "the seed of its changes")
)

// The kinds of site, and the ten sites of the changing web.
const (
	dated   = "true dates"
	undated = "no sitemap"
	lying   = "dates of now"
)

var siteKinds = []string{dated, dated, dated, dated, dated, undated, undated, undated, undated, lying}

const (
	sectionPages = 50      // in one listing
	postEvery    = 3 * day // on each site, on average
)

// meanStay draws the mean time between a page's changes, which then come at random.
func meanStay(dice *rand.Rand) time.Duration {
	switch percent := dice.IntN(100); {
	case percent < 2:
		return day
	case percent < 10:
		return 7 * day
	case percent < 30:
		return 30 * day
	}
	return 365 * day
}

// changingPage has a version for each time in its history. The first is when it appears.
type changingPage struct {
	history []time.Time
	seen    int // versions that the crawl has been shown
}

func (p *changingPage) versionsAt(now time.Time) int {
	return sort.Search(len(p.history), func(i int) bool { return p.history[i].After(now) })
}

type changingSite struct {
	kind  string
	pages []*changingPage // in the order of their appearance
}

// freshness is what a crawl made of the sites of one kind, or of all.
type freshness struct {
	requests, changes int
	everything        int // the requests of asking each day for every page and listing, the sitemap and robots.txt
	seenInADay        int // by the first pass after them
	stale, pageDays   int // just after each pass
}

// changingWeb answers in the network's place, and knows what the crawl has seen.
type changingWeb struct {
	mu      sync.Mutex
	sites   map[string]*changingSite
	results map[string]*freshness
}

func newChangingWeb(start time.Time) *changingWeb {
	dice := rand.New(rand.NewPCG(*freshSeed, 0))
	end := start.Add(time.Duration(*freshDays) * day)
	after := func(at time.Time, mean time.Duration) time.Time {
		return at.Add(time.Duration(dice.ExpFloat64() * float64(mean)))
	}
	newPage := func(appears time.Time) *changingPage {
		p, stay := &changingPage{history: []time.Time{appears}}, meanStay(dice)
		from := slices.MaxFunc([]time.Time{appears, start}, time.Time.Compare)
		for at := after(from, stay); at.Before(end); at = after(at, stay) {
			p.history = append(p.history, at)
		}
		return p
	}
	w := &changingWeb{sites: map[string]*changingSite{}, results: map[string]*freshness{dated: {}, undated: {}, lying: {}}}
	for i, kind := range siteKinds {
		site := &changingSite{kind: kind}
		for range *freshPages / len(siteKinds) {
			site.pages = append(site.pages, newPage(start.Add(-100*day-time.Hour)))
		}
		for at := after(start, postEvery); at.Before(end); at = after(at, postEvery) {
			site.pages = append(site.pages, newPage(at))
		}
		w.sites[fmt.Sprintf("site%d.test", i)] = site
	}
	return w
}

func (w *changingWeb) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	site, now := w.sites[r.URL.Host], time.Now()
	w.results[site.kind].requests++
	pages := site.pages[:sort.Search(len(site.pages), func(i int) bool { return site.pages[i].history[0].After(now) })]
	out := httptest.NewRecorder()
	out.Header().Set("Content-Type", "text/html")
	var n int
	_, _ = fmt.Sscanf(r.URL.Path[strings.LastIndexByte(r.URL.Path, '/'):], "/%d", &n)
	switch path := r.URL.Path; {
	case path == "/":
		writeListing(out, r, "section", 0, sections(len(pages)))
	case strings.HasPrefix(path, "/section/"):
		writeListing(out, r, "page", n*sectionPages, min((n+1)*sectionPages, len(pages)))
	case strings.HasPrefix(path, "/page/"):
		pages[n].serve(out, r, now)
	case path == "/sitemap.xml" && site.kind != undated:
		site.writeSitemap(out, r, pages, now)
	default:
		out.WriteHeader(http.StatusNotFound)
	}
	response := out.Result()
	response.Request = r
	return response, nil
}

func sections(pages int) int { return (pages + sectionPages - 1) / sectionPages }

func writeListing(out http.ResponseWriter, r *http.Request, kind string, from, to int) {
	fmt.Fprintf(out, "<title>%s</title><main><h1>%[1]s</h1><ul>", r.URL)
	for i := from; i < to; i++ {
		fmt.Fprintf(out, `<li><a href="/%s/%d">The %[1]s numbered %d</a>`, kind, i)
	}
}

func (p *changingPage) serve(out http.ResponseWriter, r *http.Request, now time.Time) {
	p.seen = p.versionsAt(now)
	tag := fmt.Sprintf(`"%d"`, p.seen)
	out.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		out.WriteHeader(http.StatusNotModified)
		return
	}
	fmt.Fprintf(out, "<title>%s</title><main><p>%s<p>This is version %d.</main>", r.URL, filler(r.URL.String()), p.seen)
}

func (s *changingSite) writeSitemap(out http.ResponseWriter, r *http.Request, pages []*changingPage, now time.Time) {
	fmt.Fprint(out, "<urlset>")
	for i, p := range pages {
		date := p.history[p.versionsAt(now)-1]
		if s.kind == lying {
			date = now
		}
		fmt.Fprintf(out, "<url><loc>http://%s/page/%d</loc><lastmod>%s</lastmod></url>", r.URL.Host, i, date.Format(time.RFC3339))
	}
	fmt.Fprint(out, "</urlset>")
}

// score follows a pass that began at a time, a day after the one before. A new page counts as a change.
func (w *changingWeb) score(began time.Time) {
	for _, site := range w.sites {
		result, pages := w.results[site.kind], 0
		for _, p := range site.pages {
			earlier, versions := p.versionsAt(began.Add(-day)), p.versionsAt(began)
			result.changes += versions - earlier
			result.seenInADay += max(min(p.seen, versions)-earlier, 0)
			pages += min(versions, 1)
			if p.seen < versions {
				result.stale++
			}
		}
		result.pageDays += pages
		result.everything += pages + sections(pages) + len([]string{"/", "/sitemap.xml", "/robots.txt"})
	}
}

// keepFresh crawls a changing web whole, and then refreshes it each day. The first crawl's requests are not counted.
func keepFresh(t *testing.T) (results map[string]*freshness) {
	synctest.Test(t, func(t *testing.T) {
		start, crawl := time.Now(), store.Memory()
		defer crawl.Close()
		w := newChangingWeb(start)
		run := func(options crawler.Options) {
			for host := range w.sites {
				options.Seeds = append(options.Seeds, "http://"+host+"/")
			}
			options.Goal, options.Fetch.Transport, options.Delay, options.Sitemaps = everything, w, crawler.NoDelay, true
			if result, err := crawler.Run(t.Context(), crawl, options); err != nil || result.Stop != crawler.StopExhausted {
				t.Fatal(result.Reason, err)
			}
		}
		run(crawler.Options{})
		for _, result := range w.results {
			result.requests = 0
		}
		for days := range *freshDays {
			began := start.Add(time.Duration(days+1) * day)
			time.Sleep(time.Until(began))
			run(crawler.Options{Refresh: true})
			w.score(began)
		}
		results = w.results
	})
	all := &freshness{}
	for _, r := range results {
		all.requests += r.requests
		all.everything += r.everything
		all.changes += r.changes
		all.seenInADay += r.seenInADay
		all.stale += r.stale
		all.pageDays += r.pageDays
	}
	results["all"] = all
	return results
}

// TestFreshness compares a daily refresh with asking for everything each day, which misses no change.
// docs/measurements.md has its figures at full size.
func TestFreshness(t *testing.T) {
	results := keepFresh(t)
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
	for _, kind := range []string{dated, undated, lying, "all"} {
		r := results[kind]
		t.Logf("%-12s  requests %6d of %6d (%4.1f%%)  seen within a day %5.1f%% of %5d changes  stale pages %4.2f%%",
			kind, r.requests, r.everything, percent(r.requests, r.everything), percent(r.seenInADay, r.changes), r.changes, percent(r.stale, r.pageDays))
	}
	if r := results[dated]; r.seenInADay < r.changes || r.requests > r.everything/3 {
		t.Error("with true dates, a refresh must see every change at once, for a third of the requests")
	}
	for _, kind := range []string{undated, lying} {
		if r := results[kind]; r.seenInADay < r.changes/2 || r.requests > r.everything*2/3 {
			t.Errorf("with %s, a refresh must see half of the changes at once, for two thirds of the requests", kind)
		}
	}
}
