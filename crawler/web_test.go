package crawler_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// reply answers one request, or fails as the network would.
type reply func(w http.ResponseWriter, r *http.Request) error

// routes maps "host/path" to its reply; "host/*" answers the host's other pages.
type routes map[string]reply

type hit struct {
	url        string // without its scheme
	began, end time.Time
}

// web is a few sites in the network's place, with a crawl of them, on a clock that costs nothing to wait for.
type web struct {
	*testing.T
	routes routes
	store  store.Store

	catalogues bool // crawls look for them as they do by default; most tests count their requests without

	mu      sync.Mutex
	hits    []hit
	notices []string
}

// everything is the goal for a test that needs no model, and so spares the training.
var everything = learn.Goal{All: true}

func onWeb(t *testing.T, r routes, test func(*web)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &web{T: t, routes: r, store: store.Memory()}
		defer w.store.Close()
		test(w)
	})
}

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	url, began := r.URL.Host+r.URL.RequestURI(), time.Now()
	answer := w.routes[url]
	if answer == nil && r.URL.Path != "/robots.txt" {
		answer = w.routes[r.URL.Host+"/*"]
	}
	if answer == nil {
		answer = status(http.StatusNotFound)
	}
	time.Sleep(10 * time.Millisecond)
	recorder := httptest.NewRecorder()
	err := answer(recorder, r)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hits = append(w.hits, hit{url, began, time.Now()})
	if err != nil {
		return nil, err
	}
	response := recorder.Result()
	response.Request = r
	return response, nil
}

func (w *web) crawl(options crawler.Options, seeds ...string) crawler.Result {
	w.Helper()
	return w.crawlUntil(w.Context(), options, seeds...)
}

func (w *web) crawlUntil(ctx context.Context, options crawler.Options, seeds ...string) crawler.Result {
	w.Helper()
	for _, seed := range seeds {
		options.Seeds = append(options.Seeds, "http://"+seed)
	}
	options.Fetch.Transport = w
	options.NoSitemaps = options.NoSitemaps || !w.catalogues && !options.Refresh
	options.OnNotice = func(notice string) { w.notices = append(w.notices, notice) }
	result, err := crawler.Run(ctx, w.store, options)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

func (w *web) asked(prefix string) []hit {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.hits), func(h hit) bool { return !strings.HasPrefix(h.url, prefix) })
}

func (w *web) expectAsked(prefix string, least, most int) {
	w.Helper()
	if hits := w.asked(prefix); len(hits) < least || len(hits) > most {
		w.Errorf("%d requests for %s, want %d to %d: %v", len(hits), prefix, least, most, hits)
	}
}

func (w *web) shortestPause(host string) time.Duration {
	hits, shortest := w.asked(host+"/"), time.Duration(1<<62)
	for i := 1; i < len(hits); i++ {
		shortest = min(shortest, hits[i].began.Sub(hits[i-1].end))
	}
	return shortest
}

func (w *web) link(url string) store.Link {
	w.Helper()
	links, err := w.store.Links(w.Context(), []store.ID{store.IDOf("http://" + url)})
	if err != nil {
		w.Fatal(err)
	}
	return links[0]
}

// expect checks a link's state and, if one is given, the kind of its reason.
func (w *web) expect(url string, state store.State, kind string) {
	w.Helper()
	if link := w.link(url); link.State != state || kind != "" && link.Reason.Kind != kind {
		w.Errorf("%s is %v for %+v, want %v for %q", url, link.State, link.Reason, state, kind)
	}
}

func (w *web) expectStop(result crawler.Result, stop crawler.Stop, pages int) {
	w.Helper()
	if result.Stop != stop || result.Totals.Pages != pages {
		w.Errorf("stopped with %d pages because %s; want stop %d with %d", result.Totals.Pages, result.Reason, stop, pages)
	}
}

// page is a page whose text is its own.
func page(links ...string) reply { return marked("", links...) }

func marked(head string, links ...string) reply {
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<head>%s<title>Page</title></head><p>%s</p>", head, filler(r.URL.String()))
		for _, link := range links {
			fmt.Fprintf(w, `<a href="%s">link</a> `, link)
		}
		return nil
	}
}

func filler(seed string) string {
	hash := fnv.New64a()
	hash.Write([]byte(seed))
	dice := rand.New(rand.NewPCG(hash.Sum64(), 0))
	words := make([]string, 40)
	for i := range words {
		words[i] = fmt.Sprintf("%ca%co%c", 'b'+dice.IntN(12), 'k'+dice.IntN(10), 'k'+dice.IntN(10))
	}
	return strings.Join(words, " ")
}

// endless is a site on which every page leads to two more.
func endless(w http.ResponseWriter, r *http.Request) error {
	n := 1
	_, _ = fmt.Sscanf(r.URL.Path, "/%d", &n)
	return page(fmt.Sprintf("/%d", 2*n), fmt.Sprintf("/%d", 2*n+1))(w, r)
}

func text(body string) reply {
	return func(w http.ResponseWriter, _ *http.Request) error {
		_, err := w.Write([]byte(body))
		return err
	}
}

func status(code int, header ...string) reply {
	return func(w http.ResponseWriter, _ *http.Request) error {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
		return nil
	}
}

func moved(to string) reply { return status(http.StatusMovedPermanently, "Location", to) }

func refused(http.ResponseWriter, *http.Request) error {
	return &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
}

func noSuchHost(_ http.ResponseWriter, r *http.Request) error {
	return &net.OpError{Op: "dial", Err: &net.DNSError{Name: r.URL.Host, IsNotFound: true}}
}

// inTurn gives each reply once, and the last for ever.
func inTurn(replies ...reply) reply {
	return func(w http.ResponseWriter, r *http.Request) error {
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next(w, r)
	}
}

// during gives one reply for a stretch of the test's clock, which starts in the year 2000, and another outside it.
func during(from, to time.Duration, inside, outside reply) reply {
	return func(w http.ResponseWriter, r *http.Request) error {
		if age := time.Since(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)); age >= from && age < to {
			return inside(w, r)
		}
		return outside(w, r)
	}
}
