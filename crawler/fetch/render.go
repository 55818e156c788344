package fetch

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

// A Rendering is a page once its scripts have run: its HTML, in UTF-8, or else the URL that they sent the browser to,
// which is its own if they set a cookie and reloaded it.
type Rendering struct {
	HTML    []byte
	MovedTo string
	Loss    string // why HTML may lack some of the page, if it may
}

// movedError ends a tab whose page leaves for another.
type movedError struct{ to string }

func (e *movedError) Error() string { return "the page moved to " + e.to }

// Render runs an HTML page that Get has fetched, until its scripts have settled. Before each request that they make,
// allows is asked about its normalised URL, from another goroutine. Errors are as Get's.
func (c *Client) Render(ctx context.Context, url string, served Response, allows func(ctx context.Context, url string) bool) (Rendering, error) {
	u, err := parseAsWritten(url)
	if err != nil {
		return Rendering{}, &Error{Kind: kindBadURL, Err: err}
	}
	select {
	case c.browser.tabs <- struct{}{}:
		defer func() { <-c.browser.tabs }()
	case <-ctx.Done():
		return Rendering{}, ctx.Err()
	}
	p, err := c.browser.start(ctx)
	if err == nil {
		t := &tab{client: c, url: url, page: u, served: served, allows: allows, slots: make(chan struct{}, maxTabRequests)}
		var html []byte
		if html, err = t.run(ctx, p); err == nil {
			return Rendering{HTML: html, Loss: t.status().loss}, nil
		}
	}
	if ctx.Err() != nil {
		return Rendering{}, ctx.Err()
	}
	if moved, ok := errors.AsType[*movedError](err); ok {
		return Rendering{MovedTo: moved.to}, nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return Rendering{}, e
	}
	return Rendering{}, c.secrets.redact(&Error{Kind: kindRender, Passing: true, Err: err})
}

// A tab renders one page, in a browser context that shares nothing with any other.
type tab struct {
	client   *Client
	url      string
	page     *url.URL // the same, parsed
	served   Response
	allows   func(context.Context, string) bool
	lent     []Cookie // as they were before the page ran
	fail     context.CancelCauseFunc
	slots    chan struct{} // for requests in flight
	handlers sync.WaitGroup

	mu sync.Mutex
	tabStatus
	closed bool
	// What the page has used of its limits.
	asked, requests, navigations, bytes int
}

type tabStatus struct {
	shown    bool
	parsed   bool // it has run its scripts
	inFlight int
	lastBusy time.Time
	loss     string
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
		fail(&Error{Kind: kindRender, Err: errors.New("the page's scripts were still running at the time limit")})
	}).Stop()

	html, err := t.load(ctx)
	switch {
	case err == nil:
		t.keepCookies(ctx)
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
	t.lendCookies(ctx)
	result, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: t.url})
	if err != nil {
		return nil, err
	}
	if result.ErrorText != "" {
		return nil, &Error{Kind: kindRender, Err: errors.New("the browser would not show the page: " + result.ErrorText)}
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
			t.commit()
		}
	case *page.EventDomContentEventFired:
		t.parsed, t.lastBusy = true, time.Now()
	case *page.EventFrameStoppedLoading: // A navigation that was refused stops the parser for good.
		if e.FrameID == mainFrame(ctx) && t.shown {
			t.parsed = true
		}
	case *page.EventDocumentOpened: // So does a script that writes the page anew, and then neither event need come.
		if e.Frame.ParentID == "" {
			t.parsed, t.lastBusy = true, time.Now()
		}
	case *page.EventJavascriptDialogOpening:
		t.handlers.Go(func() {
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		})
	case *inspector.EventTargetCrashed:
		t.fail(&Error{Kind: kindRender, Err: errors.New("the page crashed its tab, most likely for want of memory")})
	}
}

func (t *tab) commit() {
	if t.shown {
		t.fail(&Error{Kind: kindRender, Err: errors.New("the page's scripts left it for something that is no web page")})
	}
	t.shown, t.parsed, t.lastBusy = true, false, time.Now()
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
		if !overdue && (before.inFlight > 0 || !before.parsed) {
			continue // It is waiting for an answer, or still running.
		}
		html, err := snapshot(ctx)
		after := t.status()
		if after.shown != before.shown || (err != nil && after.inFlight > 0 && !overdue) {
			continue // It has only just been shown, or is trying to leave.
		}
		if err != nil {
			return nil, err
		}
		quiet := time.Since(after.lastBusy)
		if after.inFlight > 0 {
			quiet = 0
		}
		if overdue && (after.inFlight > 0 || !after.parsed) {
			t.update(func() { t.loss = cmp.Or(t.loss, "it was still loading at the time limit") })
		}
		if overdue || quiet > maxQuiet || (quiet > settleStep && html == last && !isShell(t.url, html)) {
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
		Expression: fmt.Sprintf("(%s)(%d)", snapshotScript, maxPageBytes), ContextID: world.ExecutionContextID,
	})
	if err != nil {
		return "", err
	}
	var html *string
	if result.ExceptionDetails != nil || json.Unmarshal(result.Result.Value, &html) != nil {
		return "", &Error{Kind: kindRender, Err: errors.New("the rendered page cannot be read")}
	}
	if html == nil || len(*html) > maxPageBytes {
		return "", &Error{Kind: KindTooLarge, Err: fmt.Errorf("the rendered page is over the limit of %d MiB", maxPageBytes>>20)}
	}
	return *html, nil
}
