package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres/pgtest"
)

// unwell is a web on which down.test refuses connections, and slow.test never answers.
type unwell struct{ rest http.RoundTripper }

func (u unwell) RoundTrip(r *http.Request) (*http.Response, error) {
	switch r.URL.Host {
	case "down.test":
		return nil, errors.New("connection refused")
	case "slow.test":
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second) // the crawl itself would wait for half a minute
		defer cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return u.rest.RoundTrip(r)
}

func TestSeedsAndHostsInTroubleAreMarked(t *testing.T) {
	t.Parallel() // it mostly waits
	run := func(t *testing.T, at control.Location) {
		b, web := openTab(t), newEndless(t)
		h := web.host(t, at, func(s *session.Spec) {
			s.Seeds = []string{"http://a.uni.test/1", "http://b.test/missing", "http://down.test/1", "http://slow.test/1"}
			s.Goal.Topic, s.Goal.All = "", true
			s.Fetch.Transport = unwell{web.transport}
		})
		b.do(chromedp.Navigate(h.address))
		seed := func(url string) string { return fmt.Sprintf(`.seeds a[data-key=%q] + .trouble`, url) }
		b.see(seed("http://b.test/missing"), "404")
		b.see(seed("http://down.test/1"), "its host is failing")
		b.see(seed("http://slow.test/1"), "its host is failing")
		b.see(".watch h3", "2 hosts failing now")
		b.see(".watch td a", "uni.test")
		if marks := b.texts(seed("http://a.uni.test/1")); len(marks) > 0 {
			t.Errorf("a good seed is marked %q", marks)
		}
		must(steer.Block(t.Context(), h.store, "slow.test", true))
		b.see(seed("http://slow.test/1"), "its site is blocked")
		must(steer.Block(t.Context(), h.store, "test", true))
		b.see("tr.blocked", "blocked with test")
	}
	t.Run("in a folder", func(t *testing.T) { run(t, control.Location{Dir: t.TempDir()}) })
	t.Run("on PostgreSQL", func(t *testing.T) { run(t, control.Location{URL: pgtest.Start(t).Database(t)}) })
}

func TestTheBudgetSaysWhatReallyFollows(t *testing.T) {
	b := openTab(t)
	h := newEndless(t).host(t, control.Location{Dir: t.TempDir()}, func(s *session.Spec) { s.Seeds, s.MaxPages = []string{"http://a.test/1"}, 3 })
	h.awaitStop(t, crawler.StopMaxPages)
	b.do(chromedp.Navigate(h.address))
	b.see(".budget", "3 of 3")
	b.enter("Most pages", "2")
	b.see("#toast", "spent already")
	if err := steer.Pause(t.Context(), h.store, true); err != nil {
		t.Fatal(err)
	}
	b.enter("Most pages", "1.500")
	b.see("#toast", "stays paused")
	b.enter("Most pages", "1,5")
	b.see("#toast", "not “1,5”")
	b.see(".budget", "3 of 1,500")
}

// process stands for a dashboard at one port, which can be suspended, killed, and started with another token.
type process struct {
	*httptest.Server
	handler   atomic.Pointer[guard] // nil while it is dead
	suspended sync.RWMutex
}

func newProcess(t *testing.T) *process {
	p := new(process)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.suspended.RLock()
		defer p.suspended.RUnlock()
		handler := p.handler.Load()
		if handler == nil {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *process) start(records store.Records) (address string) {
	options := must(ParseOptions("0", ""))
	p.handler.Store(newGuard(options, routes(newAPI(inspect.New(records), " --dir bees"))))
	return must(url.JoinPath(p.URL, options.token, "/"))
}

func TestAnAnswerOutlivesARestart(t *testing.T) {
	b, crawl, p := openTab(t), copyOfCrawl(t), newProcess(t)
	b.do(chromedp.Navigate(p.start(crawl) + "#teach"))
	page := b.question("")
	p.handler.Store(nil)
	b.see("#trouble", "“forage crawl --dir bees --max-pages 80 --ui” also crawls on")
	b.press("1")
	b.see(".question .notice", "not saved yet")

	address := p.start(crawl)
	b.see("#trouble", "has been started again")
	b.do(chromedp.Navigate(address))
	b.see("#toast", "is saved now")
	if label := labelOf(crawl, page); label != "relevant" {
		t.Errorf("the page has the label %q", label)
	}
}

func TestASuspendedProcessIsNotShownAsWorking(t *testing.T) {
	t.Parallel() // it mostly waits
	b, p := openTab(t), newProcess(t)
	b.do(chromedp.Navigate(p.start(copyOfCrawl(t))))
	b.see("#state", "Stopped")
	func() {
		p.suspended.Lock()
		defer p.suspended.Unlock()
		b.see("#state", "Not answering")
	}()
	b.see("#state", "Stopped")
}

func TestAButtonStaysUnderThePointer(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	b.do(chromedp.Navigate(serve(t, crawl)))
	b.see(".watch td", "Block")
	type target struct {
		X, Y float64
		Name string
	}
	aim := evaluate[target](b, `(() => {
		const button = document.querySelector('button[data-key^="block "]');
		button.scrollIntoView({block: 'center'});
		const box = button.getBoundingClientRect();
		return {x: box.x + box.width / 2, y: box.y + box.height / 2, name: button.dataset.key.slice(6)} })()`)
	mouse := func(kind input.DispatchMouseEventType, buttons int64) {
		event := input.DispatchMouseEventParams{Type: kind, X: aim.X, Y: aim.Y, Buttons: buttons}
		if kind != "mouseMoved" {
			event.Button, event.ClickCount = "left", 1
		}
		if _, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event); err != nil {
			t.Fatal(err)
		}
	}
	mouse("mouseMoved", 0)
	addWholeSite(t.Context(), crawl, "whole.test") // it brings advice, and a new best site
	b.see(".figures strong", "90")
	mouse("mousePressed", 1)
	addWholeSite(t.Context(), crawl, "second.test")
	b.see(".figures strong", "140")
	mouse("mouseReleased", 0)
	b.see("#toast", "Nothing more is fetched from "+aim.Name)
	aim.X, aim.Y = 1, 1
	mouse("mouseMoved", 0)
	b.see(".advice", "Nearly all of")
}

// addWholeSite stores 50 pages of a site, all wanted.
func addWholeSite(ctx context.Context, crawl store.Store, site string) {
	var additions []store.Addition
	var visits []store.Visit
	for i := range 50 {
		url := fmt.Sprint("http://", site, "/", i)
		additions = append(additions, store.Addition{URL: url, Score: 1})
		visits = append(visits, store.Visit{ID: store.IDOf(url), URL: url, State: store.Stored, Page: &store.Page{Verdict: store.Verdict{Label: "relevant", Score: 1, Wanted: true}}})
	}
	must(crawl.Add(ctx, additions))
	must(crawl.Commit(ctx, store.Batch{Visits: visits}, func(*store.Link) {}))
}
