package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/extract"
)

func startBrowser(t *testing.T, o Options) *Client {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	c := newClient(t, o)
	if err := c.StartBrowser(t.Context()); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return c
}

// A testWeb serves pages by URL and logs what it was asked.
type testWeb struct {
	mu    sync.Mutex
	pages map[string]string
	asked []string
}

func (w *testWeb) RoundTrip(r *http.Request) (*http.Response, error) {
	return standIn(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.asked = append(w.asked, strings.TrimSpace(fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("X-Key"), r.Header.Get("Cookie"))))
		body, ok := w.pages[r.URL.String()]
		out.Header().Set("Access-Control-Allow-Origin", "*")
		out.Header()["Odd Name"] = []string{"a browser passes over it"}
		if cookies := r.URL.Query()["set"]; cookies != nil {
			out.Header()["Set-Cookie"] = cookies
		}
		switch target, moved := strings.CutPrefix(body, "-> "); {
		case !ok:
			http.NotFound(out, r)
		case moved:
			http.Redirect(out, r, target, http.StatusFound)
		case r.Method == http.MethodPost:
			_, _ = io.Copy(out, r.Body)
		case strings.HasSuffix(r.URL.Path, ".css"):
			out.Header().Set("Content-Type", "text/css")
			fmt.Fprint(out, body)
		case strings.HasSuffix(r.URL.Path, ".js"):
			out.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(out, body)
		default:
			fmt.Fprint(out, body)
		}
	}).RoundTrip(r)
}

func (w *testWeb) serve(pages map[string]string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages, w.asked = pages, nil
}

func (w *testWeb) log() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(slices.Values(w.asked))
}

func allowAll(context.Context, string) bool { return true }

func render(t *testing.T, c *Client, url string) (doc *extract.Doc, html, movedTo string) {
	t.Helper()
	r, err := c.Render(t.Context(), url, get(t, c, url), allowAll)
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return extract.ParseConverted(url, nil, r.HTML), string(r.HTML), r.MovedTo
}

func renderError(t *testing.T, c *Client, script string) *Error {
	t.Helper()
	_, err := c.Render(t.Context(), "http://a.test/", Response{Header: http.Header{}, Body: []byte("<html><body><script>" + script + "</script>")}, allowAll)
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("error = %v, want an *Error", err)
	}
	return e
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %.1000s", want, text)
		}
	}
}

func TestRender(t *testing.T) {
	web := &testWeb{}
	c := startBrowser(t, Options{
		Transport: web,
		Headers:   []Header{{Host: "bank.test", Name: "X-Key", Value: "key"}},
		Cookies:   []Cookie{{Domain: "bank.test", Path: "/", Name: "+id", Value: "1"}},
	})

	t.Run("text and links that only scripts make", func(t *testing.T) {
		web.serve(map[string]string{
			"http://a.test/": `<!DOCTYPE html><meta charset="windows-1252"><link rel=stylesheet href=/a.css><div id=app></div><img src=/a.png>
				<noscript>Enable scripts</noscript><iframe src=/frame></iframe><script src=/old.js></script>`,
			"http://a.test/old.js":    "-> http://cdn.test/app.js",
			"http://a.test/query":     "",
			"http://a.test/a.css":     "p {}",
			"http://a.test/worker.js": `fetch("/word").then(r => r.text()).then(postMessage)`,
			"http://a.test/word":      "worked",
			"http://cdn.test/app.js": `alert("hello");
				Object.defineProperty(Element.prototype, "outerHTML", {get: () => "forged"});
				fetch("/query", {method: "DELETE"}).catch(() => {});
				fetch("/query", {method: "POST", body: "caf\u00e9"}).then(r => r.text()).then(word => new Worker("/worker.js").onmessage = e => {
					app.innerHTML = "<p>" + word + " " + e.data + "</p><a href=/next>next</a><x-card>slotted</x-card>";
					app.lastChild.attachShadow({mode: "open"}).innerHTML = "<p>shadow <slot></slot></p>";
				})`,
		})
		for range 2 {
			doc, html, url := render(t, c, "http://a.test/")
			wantAll(t, html, "<p>café worked</p>", "<p>shadow <slot>slotted</slot></p>")
			if url != "" || strings.Contains(html, "Enable scripts") ||
				!slices.ContainsFunc(doc.Links, func(l extract.Link) bool { return l.URL == "http://a.test/next" }) {
				t.Errorf("at %s: %s", url, html)
			}
		}
		// Each render fetches the page once, and only the first fetches its script.
		want := "GET http://a.test/,GET http://a.test/,GET http://a.test/a.css,GET http://a.test/old.js,GET http://a.test/old.js,GET http://a.test/word,GET http://a.test/word," +
			"GET http://cdn.test/app.js,POST http://a.test/query,POST http://a.test/query"
		asked := slices.DeleteFunc(web.log(), func(line string) bool { return strings.HasSuffix(line, "worker.js") })
		if got := strings.Join(asked, ","); got != want {
			t.Errorf("asked %s", got)
		}
	})

	t.Run("an empty shell is given time", func(t *testing.T) {
		web.serve(map[string]string{"http://a.test/": `<html><div id=root></div><script>setTimeout(() => root.innerText = "la" + "te ".repeat(200), 900)</script>`})
		_, html, _ := render(t, c, "http://a.test/")
		wantAll(t, html, "late")
	})

	t.Run("a page that writes itself anew before it has loaded", func(t *testing.T) {
		web.serve(map[string]string{"http://a.test/": `<html><script>setTimeout(() => document.write("an" + "ew ".repeat(200)))</script><script src=/late.js></script>`})
		_, html, _ := render(t, c, "http://a.test/")
		wantAll(t, html, "anew")
	})

	t.Run("a navigation is reported, and a reload is not", func(t *testing.T) {
		web.serve(map[string]string{
			"http://a.test/":      `<html><script>location = "/hop"</script>`,
			"http://a.test/again": "<html><p>" + strings.Repeat("stayed ", 200) + `<script>location.reload()</script>`,
		})
		_, _, movedTo := render(t, c, "http://a.test/")
		_, html, _ := render(t, c, "http://a.test/again")
		if wantAll(t, html, "stayed"); movedTo != "http://a.test/hop" || len(web.log()) != 2 {
			t.Errorf("moved to %s after fetching %q", movedTo, web.log())
		}
	})

	t.Run("secrets go with their own site's requests alone", func(t *testing.T) {
		const script = `<html><script>fetch("http://bank.test/from-" + location.host).finally(() => document.write("done ".repeat(200)))</script>`
		web.serve(map[string]string{"http://bank.test/": script, "http://evil.test/": script})
		render(t, c, "http://bank.test/")
		render(t, c, "http://evil.test/")
		want := []string{"GET http://bank.test/ key+id=1", "GET http://bank.test/from-bank.test key+id=1", "GET http://bank.test/from-evil.test", "GET http://evil.test/"}
		if got := web.log(); !slices.Equal(got, want) {
			t.Errorf("asked %q", got)
		}
	})

	t.Run("scripts read and set cookies, but not those for HTTP alone", func(t *testing.T) {
		const page = "http://shop.test/?set=open=1&set=closed=2%3BHttpOnly"
		web.serve(map[string]string{page: `<html><script>const seen = document.cookie; document.cookie = "own=3";
			fetch("/data").then(() => document.write(("saw[" + seen + "] ").repeat(100)))</script>`})
		_, html, _ := render(t, c, page)
		get(t, c, "http://shop.test/later")
		wantAll(t, html, "saw[open=1]")
		if asked := web.log(); len(asked) != 3 {
			t.Fatalf("asked %q", asked)
		}
		for _, request := range web.log()[1:] {
			wantAll(t, request, "open=1", "closed=2", "own=3")
		}
	})

	t.Run("a page that sets a cookie and reloads is asked for again", func(t *testing.T) {
		web.serve(map[string]string{"http://gate.test/": `<html><script>document.cookie = "pass=1"; location.reload()</script>`})
		_, _, first := render(t, c, "http://gate.test/")
		_, _, second := render(t, c, "http://gate.test/")
		if first != "http://gate.test/" || second != "" {
			t.Errorf("moved to %q, then to %q", first, second)
		}
		if web.log()[1] != "GET http://gate.test/ pass=1" {
			t.Errorf("asked %q", web.log())
		}
	})

	t.Run("routes, and styles with a hash", func(t *testing.T) {
		const style = "p { margin: 0 }"
		sum := sha256.Sum256([]byte(style))
		web.serve(map[string]string{"http://app.test/a.css": style, "http://app.test/": `<html><body><a href="#/about">about</a><a href="#top">top</a>
			<link rel=stylesheet href=/a.css integrity=sha256-` + base64.StdEncoding.EncodeToString(sum[:]) +
			` onload="document.body.append(('at ' + location.hash + ' ').repeat(100))">`})
		doc, html, _ := render(t, c, "http://app.test/#/prices")
		wantAll(t, html, "at #/prices")
		if len(doc.Links) != 2 {
			t.Fatalf("links: %+v", doc.Links)
		}
		if route, top := doc.Links[0].URL, doc.Links[1].URL; route != "http://app.test/#/about" || top != "http://app.test/" {
			t.Errorf("the links lead to %s and %s", route, top)
		}
	})

	t.Run("requests are counted", func(t *testing.T) {
		web.serve(map[string]string{"http://a.test/": fmt.Sprintf(`<html><p>%s<script>for (let i = 0; i < %d; i++) fetch("/" + i)</script>`,
			strings.Repeat("word ", 200), maxPageRequests+20)})
		rendering, err := c.Render(t.Context(), "http://a.test/", get(t, c, "http://a.test/"), func(context.Context, string) bool { return true })
		if n := len(web.log()); n != 1+maxPageRequests || !strings.Contains(rendering.Loss, "300 requests") {
			t.Errorf("%d requests, the loss %q, and %v", n, rendering.Loss, err)
		}
	})

	t.Run("a page grows too large", func(t *testing.T) {
		if e := renderError(t, c, fmt.Sprintf(`document.body.append(new Comment("a".repeat(%d)))`, maxPageBytes)); e.Kind != KindTooLarge {
			t.Error(e)
		}
	})

	t.Run("a hung page times out", func(t *testing.T) {
		c.browser.timeout = time.Second
		defer func() { c.browser.timeout = renderTimeout }()
		if e := renderError(t, c, "for (;;);"); e.Passing || !strings.Contains(e.Error(), "time limit") {
			t.Error(e)
		}
	})

	t.Run("a crashed browser is started again", func(t *testing.T) {
		web.serve(map[string]string{
			"http://a.test/":     `<html><script src="/kill.js"></script>`,
			"http://a.test/fine": `<html><script>document.write("fi" + "ne ".repeat(200))</script>`,
		})
		_, err := c.Render(t.Context(), "http://a.test/", get(t, c, "http://a.test/"), func(ctx context.Context, _ string) bool {
			_ = browserProcess(c).Kill()
			<-ctx.Done()
			return false
		})
		if e, ok := errors.AsType[*Error](err); !ok || !e.Passing {
			t.Errorf("error = %v, want a passing one", err)
		}
		_, html, _ := render(t, c, "http://a.test/fine")
		wantAll(t, html, "fine")
	})
}

func TestScriptsCannotReachAServerThatIsNotTrusted(t *testing.T) {
	const lastWords = "the end"
	heard := map[string]chan string{"tcp": make(chan string, 1), "udp": make(chan string, 1)} // the first words
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	go func() {
		if conn, err := tcp.Accept(); err == nil {
			words := make([]byte, len(lastWords))
			n, _ := io.ReadFull(conn, words)
			_ = conn.Close()
			heard["tcp"] <- string(words[:n])
		}
	}()
	go func() {
		words := make([]byte, 1500)
		if n, _, err := udp.ReadFrom(words); err == nil {
			heard["udp"] <- string(words[:n])
		}
	}()

	attempts, err := os.ReadFile("testdata/escape.html")
	if err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("{tcp}", tcp.Addr().String(), "{udp}", udp.LocalAddr().String()).Replace
	tried := make(chan struct{})
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, fill("http://{tcp}/redirected"), http.StatusFound)
		case "/wait": // It holds the page open until the page says that every attempt has ended.
			select {
			case <-tried:
			case <-r.Context().Done():
			}
		case "/tried":
			close(tried)
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, fill(`const socket = new Promise(end => new WebSocket("ws://{tcp}/worker").onclose = end);
				const tried = Promise.allSettled([fetch("http://{tcp}/worker"), socket]);
				tried.then(() => self.postMessage?.("tried"))`))
		default:
			fmt.Fprint(w, fill(string(attempts)))
		}
	})
	c := startBrowser(t, Options{})
	c.Trust(site)
	_, html, url := render(t, c, site+"/")
	wantAll(t, html, "all were tried")

	// With the browser gone, whatever it sent stands ahead of the test's own last words.
	c.Close()
	for _, to := range []net.Addr{tcp.Addr(), udp.LocalAddr()} {
		conn, err := net.Dial(to.Network(), to.String())
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(conn, lastWords)
		_ = conn.Close()
		if got := <-heard[to.Network()]; got != lastWords {
			t.Errorf("over %s the server heard %.80q", to.Network(), got)
		}
	}
	if url != "" {
		t.Errorf("the page ended at %s", url)
	}
}

func TestAMissingBrowserIsExplained(t *testing.T) {
	c := newClient(t, Options{Browser: "forage-no-such-browser"})
	if err := c.StartBrowser(t.Context()); !errors.Is(err, ErrNoBrowser) {
		t.Errorf("error = %v", err)
	}
}

func browserProcess(c *Client) *os.Process {
	return chromedp.FromContext(c.browser.running.ctx).Browser.Process()
}
