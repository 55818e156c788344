package dashboard

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// tab is a page of a real Chromium, which can reach loopback only.
type tab struct {
	testing.TB
	ctx context.Context
}

// chromium is the one browser that the tests share, since starting it costs more than most of them do.
var chromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1300, 900), chromedp.StartTimeout(time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeChromium = func() {
		cancel()
		release()
	}
	return ctx, chromedp.Do(ctx)
})

var closeChromium = func() {}

func TestMain(m *testing.M) {
	m.Run()
	closeChromium()
}

// openTab opens a window that shares no storage with any other.
func openTab(t testing.TB) tab {
	t.Helper()
	if testing.Short() {
		t.Skip("a short run starts no browser")
	}
	browser, err := chromium()
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip("the dashboard's browser tests need Chromium on PATH")
	}
	if err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	t.Cleanup(cancel)
	b := tab{t, ctx}
	b.do()
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// press sends each key with its text, as a keyboard does. chromedp.KeyEvent sends the text apart, so it would be typed
// even after the page has handled the key.
func (b tab) press(keys string) {
	b.Helper()
	for _, r := range keys {
		event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(r), Text: string(r)}
		if r == '\r' {
			event.Key, event.WindowsVirtualKeyCode = "Enter", 13
		}
		if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event); err != nil {
			b.Fatal(err)
		}
	}
}

func evaluate[T any](b tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent)`, selector))
}

// see waits until an element that the selector matches holds the text.
func (b tab) see(selector, text string) {
	b.Helper()
	await(b, fmt.Sprintf("%q in %s", text, selector), func() bool {
		return slices.ContainsFunc(b.texts(selector), func(shown string) bool { return strings.Contains(shown, text) })
	})
}

// question waits until Teach is ready with another page than the last, and gives its URL.
func (b tab) question(last string) (shown string) {
	b.Helper()
	await(b, "the next question", func() bool {
		shown = strings.Join(b.texts(".teach:not([aria-busy]) .question .url"), "")
		return shown != "" && shown != last
	})
	return shown
}

// pageCounter counts the requests for a generated web's pages, as each begins.
type pageCounter struct {
	web   *replay.Web
	pages atomic.Int64
}

func (c *pageCounter) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.web.Label(r.URL.String()) != "" {
		c.pages.Add(1)
	}
	return c.web.RoundTrip(r)
}

func TestTeachingByKeyboardDuringACrawl(t *testing.T) {
	b, s := openTab(t), store.Memory()
	web := replay.Generate(replay.WebOptions{Pages: 2000, Words: 30})
	options := crawlOf(web)
	options.Delay, options.Scope.Mode = 100*time.Millisecond, "host"
	served := &pageCounter{web: web}
	var paused atomic.Bool
	options.Fetch.Transport = served
	options.OnProgress = func(p crawler.Progress) { paused.Store(p.Waiting == "paused") }
	crawled := make(chan error)
	go func() {
		_, err := crawler.Run(t.Context(), s, options)
		crawled <- err
	}()
	t.Cleanup(func() {
		if err := <-crawled; err != nil {
			t.Error(err)
		}
	})
	totals := func() store.Totals { return must(s.Counts(t.Context())).Totals }

	b.do(chromedp.Navigate(serve(t, s)))
	await(t, "some pages", func() bool { return totals().Pages >= 40 })
	b.see(".chart .training title", "Model 1,")

	// With fetching paused, only the labels can bring a new model and another queue.
	b.do(chromedp.Focus(chromedp.CSS("#pause")))
	b.press("\r")
	b.see("#state", "Paused")
	b.press("t")
	page := b.question("")
	await(t, "the fetches under way", func() bool { return paused.Load() && int(served.pages.Load()) == totals().Pages })
	before := totals()
	b.see(".teach .state", fmt.Sprintf("Model %d is up to date", before.Model))
	queue := b.texts(".teach .rows .name small")

	b.press("1")
	next := b.question(page)
	if got := labelOf(s, page); got != "relevant" {
		t.Fatalf("1 labelled the page %q", got)
	}
	b.press("u")
	if again := b.question(next); again != page || labelOf(s, page) != "" {
		t.Fatalf("after undo, %s is shown, and %s has the label %q", again, page, labelOf(s, page))
	}
	b.press("s")
	skipped, page := page, b.question(page)
	b.press("n")
	b.press("wax works\ry") // its letters are also the keys of views and of skip
	named, page := page, b.question(page)
	if labelOf(s, skipped) != "" || labelOf(s, named) != "wax works" {
		t.Fatalf("the skipped page has the label %q, and the named one %q", labelOf(s, skipped), labelOf(s, named))
	}
	for range 6 {
		b.press("2")
		page = b.question(page)
	}

	await(t, "a new model on the page", func() bool {
		shown, now := strings.Join(b.texts(".teach .state"), ""), totals()
		return now.Model > before.Model && shown == fmt.Sprintf("Model %d is up to date", now.Model)
	})
	await(t, "a changed queue", func() bool { return !slices.Equal(queue, b.texts(".teach .rows .name small")) })
	b.see(".teach .note", "You have labelled 7 pages")
	if now := totals(); now.Pages != before.Pages || len(queue) == 0 {
		t.Errorf("pages went from %d to %d during the pause; the queue was %q", before.Pages, now.Pages, queue)
	}

	b.do(chromedp.Focus(chromedp.CSS("#pause")))
	b.press("\r")
	b.see("#state", "Crawling")
	await(t, "more pages", func() bool { return totals().Pages > before.Pages })

	b.press("w")
	b.see(".watch td", "Block")
	newSeed := web.Seeds(web.Subjects()[0], 4)[3]
	b.do(chromedp.Focus(chromedp.CSS(`input[aria-label="Add seeds"]`)))
	b.press(newSeed + "\r")
	await(t, "the added seed", func() bool { return must(s.Links(t.Context(), []store.ID{store.IDOf(newSeed)}))[0].Seq != 0 })
	b.do(chromedp.Focus(chromedp.CSS(`input[aria-label="Block a site"]`)))
	b.press(newSeed + "\r")
	b.see("tr.blocked", extract.Host(newSeed))
}

const markup = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`

// markupSite is a page whose title, text, anchors and URL hold markup.
type markupSite struct{}

func (markupSite) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "text/html")
	if r.URL.Path == "/robots.txt" {
		w.WriteHeader(http.StatusNotFound)
	}
	fmt.Fprintf(w, `<title>T %s</title><p>Bees %[1]s <a href="/next?%[1]s">A %[1]s</a> <a href="javascript:alert(1)">run</a>
		<img src="/pixel.png"><script src="/page.js"></script>`, html.EscapeString(markup))
	return w.Result(), nil
}

func TestMarkupStaysText(t *testing.T) {
	b, s := openTab(t), store.Memory()
	options := crawler.Options{Seeds: []string{"http://a.test/" + markup + "?q=" + markup}, MaxPages: 1, Delay: crawler.NoDelay}
	options.Fetch.Transport = markupSite{}
	must(crawler.Run(t.Context(), s, options))
	address := serve(t, s)
	inert := func(view string) {
		t.Helper()
		found := evaluate[[]string](b, `[
			...[...document.querySelectorAll('main img, main script, main [onerror]')].map((e) => e.outerHTML),
			...[...document.links].map((a) => a.href).filter((href) => !href.startsWith('http://')),
			...performance.getEntriesByType('resource').map((r) => r.name).filter((name) => !name.startsWith(location.origin)),
			...(document.title === 'run' ? ['a script ran'] : [])]`)
		if len(found) > 0 {
			t.Errorf("%s holds %q", view, found)
		}
	}

	b.do(chromedp.Navigate(address))
	b.see(".watch .row", "A "+markup)
	inert("Watch")
	b.press("t")
	b.see(".question h1", "T "+markup)
	b.see(".question .text", "Bees "+markup)
	inert("Teach")
	b.press("b")
	b.see(".browse .row", "T "+markup)
	inert("Browse")
	b.press("j\r")
	b.see(".page h1", "T "+markup)
	b.see(".page .text", "Bees "+markup)
	b.see(".page .url", "%3Cscript%3E")
	b.press("n")
	b.press(markup + "\ry")
	b.see(".facts .badge", markup)
	inert("the page")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"#page?url="+url.QueryEscape("javascript:"+markup)))
	b.see(".page h1", "Nothing to show")
	inert("a refused address")

	const tryMarkup = `(() => { try { document.body.innerHTML = '<b>'; return false } catch { return true } })()`
	if !evaluate[bool](b, tryMarkup) {
		t.Error("the content policy lets a string become markup")
	}
}
