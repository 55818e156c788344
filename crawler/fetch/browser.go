package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/crawler/internal/cache"
)

// browser is a client's use of a chromium.
type browser struct {
	*chromium
	scripts *cache.Cache[scriptKey, Response]
	timeout time.Duration // for one page
	close   func()
}

// Browsers lets clients with the same browser and user agent share one running copy. Their tabs still share nothing.
// The zero value is ready, and is safe for concurrent use.
type Browsers struct{ shared sync.Map }

// A chromium is one headless browser, started on demand and again after it dies. It ends with its last client.
//
// It has no network of its own. What a tab asks for is intercepted and fetched by
// the Client, and whatever escapes interception runs into a dead end. It is driven
// through a pipe, so it opens no port and exits when this process does, however
// that comes about.
type chromium struct {
	options []chromedp.ExecAllocatorOption
	tabs    chan struct{}

	mu      sync.Mutex
	running *process
	clients int
}

type process struct {
	ctx  context.Context // chromedp's; done once the process has gone
	stop func()
}

func newBrowser(o Options) *browser {
	c := newChromium(o)
	if o.Browsers != nil {
		first, _ := o.Browsers.shared.LoadOrStore([2]string{o.Browser, o.UserAgent}, c)
		c, _ = first.(*chromium)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clients++
	return &browser{chromium: c, scripts: cache.New[scriptKey, Response](maxScriptBytes), timeout: renderTimeout, close: sync.OnceFunc(c.leave)}
}

func newChromium(o Options) *chromium {
	options := []chromedp.ExecAllocatorOption{
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.UserAgent(o.UserAgent), chromedp.WindowSize(1280, 2400),
		chromedp.Flag("disable-features", strings.Join(strings.Fields(disabledFeatures), ",")),
	}
	if o.Browser != "" {
		options = append(options, chromedp.ExecPath(o.Browser))
	}
	for flag := range strings.FieldsSeq(browserFlags) {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	return &chromium{options: append(options, deadEnd()...), tabs: make(chan struct{}, maxTabs)}
}

// browserFlags keep Chromium quiet and small. They leave the sandbox on: chromedp
// turns it off for root alone, who cannot use it.
const browserFlags = `
	disable-background-networking disable-component-update disable-domain-reliability disable-sync
	disable-default-apps disable-extensions disable-breakpad disable-client-side-phishing-detection
	metrics-recording-only no-pings password-store=basic use-mock-keychain disable-dev-shm-usage
	disable-background-timer-throttling disable-backgrounding-occluded-windows disable-renderer-backgrounding
	block-new-web-contents deny-permission-prompts blink-settings=imagesEnabled=false js-flags=--max-old-space-size=512`

// disabledFeatures would change a page's URL, talk to the network unasked, or draw
// parts of a window that nobody sees, in a process of their own.
const disabledFeatures = `
	HttpsUpgrades HttpsFirstBalancedModeAutoEnable BackForwardCache Prerender2
	MediaRouter OptimizationHints Translate WebRtcHideLocalIpsWithMdns
	WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess`

// deadEnd stops what interception does not see: WebSockets, service workers,
// preconnects, WebRTC and the browser's own errands. All must go through a proxy,
// loopback too, and no name or address resolves, the proxy's included.
func deadEnd() []chromedp.ExecAllocatorOption {
	return []chromedp.ExecAllocatorOption{
		chromedp.ProxyServer("http://dead-end.invalid"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("disable-quic", true),
		// Chrome reads the first of these, and its headless shell the second.
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	}
}

// StartBrowser starts the browser unless it is running, so that a missing one is
// known before any work is done. It runs until Close.
func (c *Client) StartBrowser(ctx context.Context) error {
	_, err := c.browser.start(ctx)
	return err
}

func (b *chromium) start(ctx context.Context) (*process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.clients == 0 {
		return nil, errors.New("the client is closed")
	}
	if b.running != nil {
		if b.running.ctx.Err() == nil {
			return b.running, nil
		}
		b.running.stop()
		b.running = nil
	}

	allocator, release := chromedp.NewExecAllocator(context.Background(), b.options...)
	silent := func(string, ...any) {} // chromedp would log each event that it does not know.
	root, cancel := chromedp.NewContext(allocator, chromedp.WithLogf(silent), chromedp.WithErrorf(silent))
	p := &process{root, sync.OnceFunc(func() { cancel(); release() })}
	defer context.AfterFunc(ctx, p.stop)()
	if err := chromedp.Do(root); err != nil {
		p.stop()
		return nil, startError(ctx, err)
	}
	b.running = p
	return p, nil
}

// ErrNoBrowser is in the error of a browser that is missing or does not start. Options.Browser may name another.
var ErrNoBrowser = errors.New(`install Chromium ("apt install chromium") or Google Chrome`)

func startError(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("no browser was found to render pages: %w", ErrNoBrowser)
	case strings.Contains(err.Error(), "sandbox"):
		return fmt.Errorf("the browser cannot set up its sandbox; install the system's package for it (chromium-sandbox), or allow user namespaces: %w", err)
	default:
		return fmt.Errorf("the browser did not start (%w): %w", err, ErrNoBrowser)
	}
}

func (b *chromium) leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clients--
	if b.clients == 0 && b.running != nil {
		b.running.stop()
	}
}
