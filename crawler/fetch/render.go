package fetch

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdpfetch "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/forage/forage/extract"
)

//go:embed snapshot.js
var snapshotScript string

// Render runs a page that Get has fetched, and returns its HTML, in UTF-8, once its
// scripts have settled. For plain text, which has nothing to run, html is nil.
//
// If the page moves on to another, navigate is asked first, from another
// goroutine: it waits for the host's turn and says whether the URL may be fetched.
// finalURL is where the page ended up. Errors are as Get's.
func (c *Client) Render(ctx context.Context, url string, served Response, navigate func(ctx context.Context, url string) bool) (html []byte, finalURL string, err error) {
	if !isHTML(served) {
		return nil, url, nil
	}
	select {
	case c.browser.tabs <- struct{}{}:
		defer func() { <-c.browser.tabs }()
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	p, err := c.browser.start(ctx)
	if err == nil {
		t := newTab(c, url, served, navigate)
		if html, err = t.run(ctx, p); err == nil {
			return html, t.status().url, nil
		}
	}
	if ctx.Err() != nil {
		return nil, "", ctx.Err()
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return nil, "", e
	}
	return nil, "", c.secrets.redact(&Error{Kind: KindRender, Passing: true, Err: err})
}

func isHTML(r Response) bool {
	declared := mediaType(r.Header.Get("Content-Type"))
	head := r.Body[:min(len(r.Body), sniffBytes)]
	return declared == "text/html" || declared == "application/xhtml+xml" || opensHTML(head) ||
		(declared != "text/plain" && strings.HasPrefix(http.DetectContentType(head), "text/html"))
}

// A tab renders one page, in a browser context that shares nothing with any other.
type tab struct {
	client   *Client
	served   Response
	navigate func(context.Context, string) bool
	fail     context.CancelCauseFunc
	slots    chan struct{} // for requests in flight
	handlers sync.WaitGroup

	mu sync.Mutex
	tabStatus
	closed bool
	// site is the page's own, whose cookies and headers its requests may carry.
	// It is empty once the page has left that site.
	site string
	// What the page has used of its limits.
	asked, requests, navigations, bytes int
}

type tabStatus struct {
	url      string
	commits  int  // documents shown so far
	parsed   bool // the last of them has run its scripts
	inFlight int
	lastBusy time.Time
}

func newTab(c *Client, url string, served Response, navigate func(context.Context, string) bool) *tab {
	return &tab{
		client: c, served: served, navigate: navigate, slots: make(chan struct{}, maxTabRequests),
		tabStatus: tabStatus{url: url}, site: siteOfURL(url),
	}
}

func (t *tab) status() tabStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tabStatus
}

func (t *tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *tab) run(caller context.Context, p *process) ([]byte, error) {
	target, closeTab := chromedp.NewContext(p.ctx, chromedp.WithNewBrowserContext(), chromedp.WithRuntimeDisabled())
	defer closeTab()
	// A browser that cannot even open a tab has hung: the next page starts another.
	watchdog := time.AfterFunc(renderTimeout, p.stop)
	abandon := context.AfterFunc(caller, closeTab)
	err := chromedp.Do(target)
	watchdog.Stop()
	if !abandon() || err != nil {
		return nil, fmt.Errorf("the browser did not open a tab: %w", errors.Join(err, caller.Err()))
	}

	ctx, fail := context.WithCancelCause(target)
	t.fail = fail
	defer func() {
		fail(nil)
		t.update(func() { t.closed = true })
		t.handlers.Wait()
	}()
	defer context.AfterFunc(caller, func() { fail(nil) })()
	defer time.AfterFunc(t.client.browser.timeout, func() {
		fail(&Error{Kind: KindRender, Err: errors.New("the page's scripts were still running at the time limit")})
	}).Stop()

	html, err := t.load(ctx)
	switch {
	case err == nil:
		return html, nil
	case p.ctx.Err() != nil:
		return nil, errors.New("the browser crashed, and is started again for the next page")
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, err
	}
}

func (t *tab) load(ctx context.Context) ([]byte, error) {
	if err := chromedp.Listen(ctx, func(event any) { t.hear(ctx, event) }); err != nil {
		return nil, err
	}
	_, err := chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	if err != nil {
		return nil, err
	}
	if _, err := chromedp.Call(ctx, cdpfetch.Enable, cdpfetch.EnableParams{}); err != nil {
		return nil, err
	}
	result, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: t.status().url})
	if err != nil {
		return nil, err
	}
	if result.ErrorText != "" {
		return nil, &Error{Kind: KindRender, Err: errors.New("the browser would not show the page: " + result.ErrorText)}
	}
	return t.settle(ctx)
}

// hear must not wait: it runs in the loop that reads the browser's messages.
func (t *tab) hear(ctx context.Context, event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	switch e := event.(type) {
	case *cdpfetch.EventRequestPaused:
		// A page that floods is left waiting, so that it costs no goroutines.
		if t.asked++; t.asked <= 10*maxPageRequests {
			t.inFlight++
			t.handlers.Go(func() { t.intercept(ctx, e) })
		}
	case *page.EventFrameNavigated:
		if e.Frame.ParentID == "" {
			t.commit(e.Frame.URL)
		}
	case *page.EventDomContentEventFired:
		t.parsed, t.lastBusy = true, time.Now()
	case *page.EventFrameStoppedLoading: // A navigation that was refused stops the parser for good.
		if e.FrameID == mainFrame(ctx) && t.commits > 0 {
			t.parsed = true
		}
	case *page.EventJavascriptDialogOpening:
		t.handlers.Go(func() {
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		})
	case *inspector.EventTargetCrashed:
		t.fail(&Error{Kind: KindRender, Err: errors.New("the page crashed its tab, most likely for want of memory")})
	}
}

func (t *tab) commit(url string) {
	t.parsed, t.lastBusy = false, time.Now()
	if t.commits++; t.commits == 1 {
		return
	}
	var err error
	if t.url, err = extract.Normalize(url); err != nil {
		t.fail(&Error{Kind: KindRender, Err: errors.New("the page's scripts left it for something that is no web page")})
	}
}

func mainFrame(ctx context.Context) cdp.FrameID {
	return cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID)
}

// settle waits until the page has stopped asking and changing, and returns it. One
// that never stops is taken as it stands.
func (t *tab) settle(ctx context.Context) ([]byte, error) {
	var last string
	for start := time.Now(); ; {
		select {
		case <-time.After(settleStep):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		before, overdue := t.status(), time.Since(start) > t.client.browser.timeout/2
		if (before.inFlight > 0 && !overdue) || (before.inFlight == 0 && !before.parsed) {
			continue // It is waiting for an answer, or still running.
		}
		html, err := snapshot(ctx)
		after := t.status()
		if after.commits != before.commits || (err != nil && after.inFlight > 0 && !overdue) {
			continue // It is moving to another page.
		}
		if err != nil {
			return nil, err
		}
		quiet := time.Since(after.lastBusy)
		if after.inFlight > 0 {
			quiet = 0
		}
		if overdue || quiet > maxQuiet || (quiet > settleStep && html == last && !isShell(after.url, html)) {
			return []byte(html), nil
		}
		last = html
	}
}

func isShell(url, html string) bool {
	return extract.Parse(url, http.Header{"Content-Type": {"text/html; charset=utf-8"}}, []byte(html)).IsShell()
}

// snapshot runs in a world of its own, where the page cannot have redefined anything.
func snapshot(ctx context.Context) (string, error) {
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: mainFrame(ctx), WorldName: "forage"})
	if err != nil {
		return "", err
	}
	result, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("(%s)(%d)", snapshotScript, MaxPageBytes), ContextID: world.ExecutionContextID,
	})
	if err != nil {
		return "", err
	}
	var html *string
	if result.ExceptionDetails != nil || json.Unmarshal(result.Result.Value, &html) != nil {
		return "", &Error{Kind: KindRender, Err: errors.New("the rendered page cannot be read")}
	}
	if html == nil || len(*html) > MaxPageBytes {
		return "", &Error{Kind: KindTooLarge, Err: fmt.Errorf("the rendered page is over the limit of %d MiB", MaxPageBytes>>20)}
	}
	return *html, nil
}
