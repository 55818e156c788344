package dashboard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres/pgtest"
)

// endless is a real HTTP server and a real HTTPS one. Under any name they serve pages without end, and count requests.
type endless struct {
	transport *http.Transport

	mu       sync.Mutex
	requests map[string]int // by host

	reports atomic.Int64 // of progress, from all the crawls that it serves
}

func newEndless(t *testing.T) *endless {
	e := &endless{requests: map[string]int{}}
	plain, secure := httptest.NewServer(e), httptest.NewTLSServer(e)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	e.transport = secure.Client().Transport.(*http.Transport).Clone()
	e.transport.TLSClientConfig.ServerName = "example.com" // the name in httptest's certificate
	e.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		server := plain
		if strings.HasSuffix(address, ":443") {
			server = secure
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	t.Cleanup(e.transport.CloseIdleConnections)
	return e
}

func (e *endless) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	e.requests[r.Host]++
	e.mu.Unlock()
	n, err := strconv.Atoi(r.URL.Path[1:])
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, "<title>Bees %d of %s</title><p>", n, r.Host)
	for i := range 30 {
		fmt.Fprintf(w, "honey %c%c%c ", 'a'+(n+i)%26, 'a'+(n/26+i*i)%26, 'a'+(len(r.Host)+i*n)%26)
	}
	fmt.Fprintf(w, `<a href="/%d">bees</a> <a href="/%d">more bees</a>`, 2*n, 2*n+1)
}

func (e *endless) counts() map[string]int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.requests)
}

// reportEvery is how often a crawl tells of its progress.
const reportEvery = 100 * time.Millisecond

// hosted is a process that crawls and serves its dashboard.
type hosted struct {
	address string
	store   store.Store
	stops   chan crawler.Stop
}

func (e *endless) host(t *testing.T, at control.Location, change func(*session.Spec)) hosted {
	t.Helper()
	stops := make(chan crawler.Stop, 10)
	events := service.Events{Stopped: func(result crawler.Result) error {
		stops <- result.Stop
		return nil
	}}
	events.Progress = func(crawler.Progress) { e.reports.Add(1) }
	crawl := must(new(service.Service).Open(t.Context(), at, func(spec *session.Spec) error {
		spec.Goal.Topic, spec.Embedding, spec.Scope.Mode = "bees", embedding.None, "host"
		spec.Delay, spec.Fetch.Transport, spec.Breadth = 100*time.Millisecond, e.transport, true
		spec.Fetch.Proxy = "" // where a saved crawl marks that it had a Transport
		change(spec)
		return nil
	}, events))
	server := must(Listen(must(ParseOptions("0", ""))))
	h, done := hosted{server.URL(), crawl.Store, stops}, make(chan error)
	go func() { done <- server.Host(t.Context(), crawl) }()
	t.Cleanup(func() {
		if err := errors.Join(<-done, crawl.Close()); err != nil {
			t.Error(err)
		}
	})
	return h
}

func (h hosted) awaitStop(t *testing.T, want crawler.Stop) {
	t.Helper()
	await(t, "the crawl to stop", func() bool { return len(h.stops) > 0 })
	if got := <-h.stops; got != want {
		t.Fatalf("the crawl stopped for %v, want %v", got, want)
	}
}

func (b tab) enter(field, text string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS(fmt.Sprintf("input[aria-label=%q]", field))))
	b.press(text + "\r")
}

func (b tab) click(selector string) {
	b.Helper()
	await(b, selector, func() bool {
		return evaluate[bool](b, fmt.Sprintf(`(() => { const e = document.querySelector(%q); e?.click(); return Boolean(e) })()`, selector))
	})
}

func TestTheDashboardOutlivesTheBudget(t *testing.T) {
	b, web := openTab(t), newEndless(t)
	h := web.host(t, control.Location{Dir: t.TempDir()}, func(s *session.Spec) { s.Seeds, s.MaxPages = []string{"http://a.test/1"}, 6 })
	pages := func() int { return must(h.store.Counts(t.Context())).Pages }
	b.do(chromedp.Navigate(h.address + "#teach"))
	page := b.question("")
	h.awaitStop(t, crawler.StopMaxPages)
	b.press("2")
	b.question(page)
	if label := labelOf(h.store, page); label != "other" {
		t.Errorf("the answer in hand was saved as %q", label)
	}

	b.see(".stopped button", "Go on to 12 pages")
	b.click(".stopped button")
	h.awaitStop(t, crawler.StopMaxPages)
	b.press("w")
	b.see(".budget", "12 of 12")
	b.enter("Most pages", "1,000")
	b.see(".budget", "of 1,000")
	await(t, "more pages", func() bool { return pages() > 12 })

	b.enter("Block a site", "a.test")
	h.awaitStop(t, crawler.StopExhausted)
	b.see(".stopped", "unblock a site")
	before := pages()
	b.click(`button[aria-label="Unblock a.test"]`)
	await(t, "pages after the unblocking", func() bool { return pages() > before })
}

func TestAStoppedCrawlSaysHowToGoOn(t *testing.T) {
	b, options := openTab(t), must(ParseOptions("0", ""))
	options.Where = " --dir bees"
	b.do(chromedp.Navigate(serveWith(t, copyOfCrawl(t), options)))
	b.see(".stopped code", "forage crawl --dir bees --max-pages 80")
}

// settleTime is more than the second within which every worker must follow a change.
const settleTime = 2 * time.Second

func TestBlockingAndPausingStopRequests(t *testing.T) {
	t.Parallel() // it mostly waits
	const plain, secure, free = "www.cs.uni.test", "secure.cs.uni.test", "free.uni.test"
	run := func(t *testing.T, at control.Location, workers int) {
		b, web := openTab(t), newEndless(t)
		var h hosted
		for range workers {
			h = web.host(t, at, func(s *session.Spec) {
				s.Seeds = []string{"http://" + plain + "/1", "https://" + secure + "/1", "http://" + free + "/1"}
				s.Goal.Topic, s.Goal.All = "", true // training would be most of the test's cost
			})
		}
		var examples []control.Label
		for i := range 300 {
			examples = append(examples, control.Label{URL: fmt.Sprint("http://", plain, "/", 9000+i), Label: "relevant"})
		}
		must(inspect.New(h.store).Label(t.Context(), examples))
		grow := func(by int, hosts ...string) {
			t.Helper()
			before := web.counts()
			for _, host := range hosts {
				await(t, "requests to "+host, func() bool { return web.counts()[host] >= before[host]+by })
			}
		}
		grow(3, plain, secure, free)
		await(t, "every worker", func() bool { return len(must(h.store.Workers(t.Context()))) == workers })
		b.do(chromedp.Navigate(h.address))
		b.see(".watch td", "Block")

		b.enter("Block a site", "cs.unii.test")
		b.see("#toast", "no link to cs.unii.test")
		b.enter("Block a site", "cs.uni.test")
		b.see("#toast", "Nothing more is fetched from cs.uni.test")
		// Time is told by the other host's requests, 100 ms apart, so that a slow machine is given longer.
		grow(int(settleTime/(100*time.Millisecond)), free)
		before := web.counts()
		grow(10, free)
		if after := web.counts(); after[plain] != before[plain] || after[secure] != before[secure] {
			t.Errorf("with cs.uni.test blocked, the requests went from %v to %v", before, after)
		}
		b.click(`button[aria-label="Unblock cs.uni.test"]`)
		grow(2, plain, secure)

		b.click("#pause")
		b.see("#state", "Paused")
		passes := func(d time.Duration) { // as told by the crawls' reports, for the same reason
			until := web.reports.Load() + int64(workers)*int64(d/reportEvery)
			await(t, "the crawls' reports", func() bool { return web.reports.Load() >= until })
		}
		passes(2 * settleTime)
		before = web.counts()
		passes(time.Second)
		if after := web.counts(); !maps.Equal(after, before) {
			t.Errorf("during a pause, the requests went from %v to %v", before, after)
		}
		b.click("#pause")
		grow(2, plain, secure, free)

		b.do(chromedp.Navigate(h.address + "#browse?site=cs.uni.test"))
		b.see(".browse .row", secure)
		if rows := strings.Join(b.texts(".browse .row"), " "); strings.Contains(rows, free) {
			t.Errorf("the filter cs.uni.test lists %s", rows)
		}
	}
	t.Run("in a folder", func(t *testing.T) {
		t.Parallel()
		run(t, control.Location{Dir: t.TempDir()}, 1)
	})
	t.Run("two workers on PostgreSQL", func(t *testing.T) {
		t.Parallel()
		run(t, control.Location{URL: pgtest.Start(t).Database(t)}, 2)
	})
}

func TestSeedsAreListedAddedAndRemoved(t *testing.T) {
	b, web := openTab(t), newEndless(t)
	h := web.host(t, control.Location{Dir: t.TempDir()}, func(s *session.Spec) {
		s.Seeds, s.Goal.Topic, s.MaxPages = []string{"http://a.test/1"}, "", 4
	})
	h.awaitStop(t, crawler.StopMaxPages)
	isSeed := func(url string) bool { return must(h.store.Links(t.Context(), []store.ID{store.IDOf(url)}))[0].Seed }
	retrained := func(change func()) {
		t.Helper()
		before := must(h.store.Counts(t.Context())).Model
		change()
		await(t, "a new model", func() bool { return must(h.store.Counts(t.Context())).Model > before })
	}
	b.do(chromedp.Navigate(h.address))
	b.see(".seeds", "a.test/1")
	retrained(func() { b.enter("Add seeds", `http://a.test/2, "http://b.test/1?x=a,b";http://c.test/1,`) })
	b.see("#toast", "2 seeds queued. 1 that the crawl had already is now a seed.")
	b.see(".seeds", "c.test/1")
	if got, want := b.texts(".seeds a"), []string{"c.test/1", "b.test/1?x=a,b", "a.test/2", "a.test/1"}; !slices.Equal(got, want) {
		t.Errorf("the seeds are %q, want %q", got, want)
	}

	retrained(func() { b.click(`button[aria-label="Remove http://a.test/1"]`) })
	b.enter("Most pages", "7")
	h.awaitStop(t, crawler.StopMaxPages)
	if isSeed("http://a.test/1") || !isSeed("http://a.test/2") {
		t.Error("after another run, /1 must be no seed, and /2 one")
	}
	b.click(`.seeds a[data-key="http://a.test/2"]`)
	b.see(".facts .badge", "seed")
	b.see(".page .summary", "It is a seed")
}
