package fetch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func newClient(t testing.TB, o Options) *Client {
	t.Helper()
	c, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// serveRaw answers each connection with bytes that net/http would not write.
func serveRaw(t *testing.T, answer func(requestLine string) string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			lines := bufio.NewScanner(conn)
			lines.Scan()
			requestLine := lines.Text()
			for lines.Scan() && lines.Text() != "" {
				continue
			}
			_, _ = io.WriteString(conn, answer(requestLine))
			_ = conn.Close()
		}
	}()
	return "http://" + listener.Addr().String()
}

// standIn answers with a handler and no socket.
type standIn http.HandlerFunc

func (s standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s(w, r)
	return w.Result(), nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func get(t testing.TB, c *Client, url string) Response {
	t.Helper()
	r, err := c.Get(t.Context(), Request{URL: url})
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return r
}

func getError(t *testing.T, c *Client, url string) *Error {
	t.Helper()
	r, err := c.Get(t.Context(), Request{URL: url})
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%s: got status %d and error %v, want an *Error", url, r.Status, err)
	}
	return e
}

func TestURLIsSentAsWritten(t *testing.T) {
	server := serveRaw(t, func(line string) string { return "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + line })
	direct := newClient(t, Options{AllowPrivate: true})
	proxied := newClient(t, Options{Proxy: server})
	for _, target := range []string{"/", "/a?", "/list?b=2&a", "/?/topic/1/", "/100%", "/a|b%2Fc^", "/%7e~%7E", "/a//b", "//a", "/q?x=%zz&y=[1]|'", "/a;b=(c)*"} {
		if got, want := string(get(t, direct, server+target).Body), "GET "+target+" HTTP/1.1"; got != want {
			t.Errorf("direct: sent %q, want %q", got, want)
		}
		if got, want := string(get(t, proxied, "http://a.test"+target).Body), "GET http://a.test"+target+" HTTP/1.1"; got != want {
			t.Errorf("proxied: sent %q, want %q", got, want)
		}
	}
}

func TestHTTPSIsTunnelledAndTheProxysPasswordStaysOutside(t *testing.T) {
	origin := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Host, " ", r.RequestURI, r.Header.Get("Proxy-Authorization"))
	}))
	defer origin.Close()
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI != "a.example.com:443" || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, _ := net.Dial("tcp", origin.Listener.Addr().String())
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	})
	c := newClient(t, Options{Proxy: strings.Replace(proxy, "://", "://ann:secret@", 1)})
	trust(c, origin)
	if got := string(get(t, c, "https://a.example.com/a|b?c").Body); got != "a.example.com /a|b?c" {
		t.Errorf("the origin saw %q", got)
	}
}

func TestEveryStatusIsAResponseAndNoRedirectIsFollowed(t *testing.T) {
	for _, tc := range []struct {
		status         int
		location, want string
	}{
		{200, "/ignored", ""}, {203, "", ""}, {404, "", ""}, {503, "", ""},
		{301, "../b c?utm_source=x#top", "http://a.test/b%20c"},
		{302, "HTTPS://B.test:443", "https://b.test/"},
		{307, "http://[oops", ""}, {302, "mailto:a@b.test", ""}, {301, "", ""},
	} {
		var asked []string
		c := newClient(t, Options{Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
			asked = append(asked, r.URL.String())
			w.Header().Set("Location", tc.location)
			w.WriteHeader(tc.status)
			fmt.Fprint(w, "body")
		})})
		r := get(t, c, "http://a.test/dir/a")
		if r.Status != tc.status || string(r.Body) != "body" {
			t.Errorf("%+v: got %d with %q", tc, r.Status, r.Body)
		}
		if r.Location != tc.want || len(asked) != 1 {
			t.Errorf("%+v: it leads to %q, after %q", tc, r.Location, asked)
		}
	}
}

func TestCollyKeepsNoOpinionsOfItsOwn(t *testing.T) {
	t.Setenv("COLLY_USER_AGENT", "intruder")
	t.Setenv("COLLY_ALLOWED_DOMAINS", "elsewhere.test")
	t.Setenv("COLLY_IGNORE_ROBOTSTXT", "no")
	const latin1 = "caf\xe9"
	var asked []string
	c := newClient(t, Options{UserAgent: "Forage/1", Workers: 1, Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.UserAgent()+" "+r.URL.Path)
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		fmt.Fprint(w, latin1)
	})})
	for range 2 {
		if body := get(t, c, "http://a.test/map.xml.gz").Body; string(body) != latin1 {
			t.Errorf("body = %q, want it as served", body)
		}
	}
	if got := strings.Join(asked, ", "); got != "Forage/1 /map.xml.gz, Forage/1 /map.xml.gz" {
		t.Errorf("asked %s", got)
	}
}

func TestValidatorsAreSent(t *testing.T) {
	const date = "Mon, 02 Jan 2006 15:04:05 GMT"
	c := newClient(t, Options{Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == `"v1"` && r.Header.Get("If-Modified-Since") == date {
			w.Header().Set("Content-Encoding", "gzip")
			w.WriteHeader(http.StatusNotModified)
		}
	})})
	r, err := c.Get(t.Context(), Request{URL: "http://a.test/", Before: http.Header{"Etag": {`"v1"`}, "Last-Modified": {date}}})
	if err != nil || r.Status != http.StatusNotModified {
		t.Errorf("got %d, %v", r.Status, err)
	}
}

func TestCancellingOneRequestLeavesTheNext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hang" {
			cancel()
			<-r.Context().Done()
		}
	})
	c := newClient(t, Options{AllowPrivate: true, Workers: 1})
	if _, err := c.Get(ctx, Request{URL: server + "/hang"}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	get(t, c, server+"/")
}

func TestWorkersBoundRequestsAndConnectionsAreReused(t *testing.T) {
	var mu sync.Mutex
	var inFlight, most int
	full := make(chan struct{}) // No request is answered until three are under way.
	connections := map[string]bool{}
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		inFlight++
		if inFlight == 3 && most < 3 {
			close(full)
		}
		most = max(most, inFlight)
		connections[r.RemoteAddr] = true
		mu.Unlock()
		<-full
		mu.Lock()
		inFlight--
		mu.Unlock()
		fmt.Fprint(w, r.Host)
	})
	c := newClient(t, Options{Proxy: proxy, Workers: 3})
	var wg sync.WaitGroup
	for i := range 100 {
		wg.Go(func() {
			host := fmt.Sprintf("h%d.test", i)
			if r, err := c.Get(t.Context(), Request{URL: "http://" + host + "/"}); err != nil || string(r.Body) != host {
				t.Errorf("%s: got %q, %v", host, r.Body, err)
			}
		})
	}
	wg.Wait()
	if most != 3 || len(connections) > 20 {
		t.Errorf("%d requests at once over %d connections", most, len(connections))
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		value, date string
		want        time.Duration
	}{
		{"7", "", 7 * time.Second}, {"1.5", "", 1500 * time.Millisecond},
		{"-3", "", 0}, {"NaN", "", 0}, {"soon", "", 0}, {"", "", 0},
		{"99999999999999999999", "", maxRetryAfter}, {"1e999", "", maxRetryAfter},
		{"Wed, 01 Jan 2020 12:02:00 GMT", "", 2 * time.Minute},
		{"Wednesday, 01-Jan-20 12:02:00 GMT", "", 2 * time.Minute},
		{"Wed, 01 Jan 2020 11:00:00 GMT", "", 0},
		{"Wed, 01 Jan 2020 11:00:30 GMT", "Wed, 01 Jan 2020 11:00:00 GMT", 30 * time.Second},
		{"Fri, 31 Dec 9999 23:59:59 GMT", "", maxRetryAfter},
	} {
		if got := retryAfter(http.Header{"Retry-After": {tc.value}, "Date": {tc.date}}, now); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}
