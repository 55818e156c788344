package fetch

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http2"
)

// trust has a client accept a test server's certificate, which is for *.example.com and 127.0.0.1.
func trust(c *Client, server *httptest.Server) {
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	n := c.network
	for _, transport := range []*http.Transport{n.direct.usual, n.direct.http1, n.proxied.usual, n.proxied.http1} {
		transport.TLSClientConfig.RootCAs = roots
	}
}

// tlsSite is a server that a client takes every name to lead to. It answers with the protocol that it was asked in.
type tlsSite struct {
	*httptest.Server
	client                              *Client
	lookUps, accepted, open, handshakes atomic.Int32
}

func serveTLS(t testing.TB, prepare func(*httptest.Server)) *tlsSite {
	s := &tlsSite{client: newClient(t, Options{AllowPrivate: true})}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto, " ", r.RequestURI)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		s.accepted.Add(map[http.ConnState]int32{http.StateNew: 1}[state])
		s.open.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	s.TLS = &tls.Config{VerifyConnection: func(state tls.ConnectionState) error {
		if !state.DidResume {
			s.handshakes.Add(1)
		}
		return nil
	}}
	prepare(s.Server)
	s.StartTLS()
	t.Cleanup(s.Close)
	trust(s.client, s.Server)
	s.client.network.dialer.lookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		s.lookUps.Add(1)
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	return s
}

func (s *tlsSite) urlOf(host int) string {
	return strings.Replace(s.URL, "127.0.0.1", fmt.Sprintf("h%d.example.com", host), 1) + "/"
}

// refuseHTTP2 turns every stream down, as IIS does where it must renegotiate.
func refuseHTTP2(_ *http.Server, conn *tls.Conn, _ http.Handler) {
	in := bufio.NewReader(conn)
	_, _ = in.Discard(len(http2.ClientPreface))
	frames := http2.NewFramer(conn, in)
	_ = frames.WriteSettings()
	for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
		if frame.Header().Type == http2.FrameHeaders {
			_ = frames.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeHTTP11Required)
		}
	}
}

func TestServersThatBrowsersRead(t *testing.T) {
	for name, tc := range map[string]struct {
		prepare func(*httptest.Server)
		want    string
	}{
		"HTTP/2": {func(s *httptest.Server) { s.EnableHTTP2 = true }, "HTTP/2.0"},
		"key exchange by RSA": {func(s *httptest.Server) {
			s.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}}
		}, "HTTP/1.1"},
		"HTTP/2 offered and refused": {func(s *httptest.Server) {
			s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
			s.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": refuseHTTP2}
		}, "HTTP/1.1"},
	} {
		s := serveTLS(t, tc.prepare)
		for _, target := range []string{"/a|b?c", "/"} {
			if got := string(get(t, s.client, s.URL+target).Body); got != tc.want+" "+target {
				t.Errorf("%s: the server saw %q", name, got)
			}
		}
		s.client.Close()
	}
}

func TestAnUnknownAuthorityIsRefusedWithAdvice(t *testing.T) {
	s := serveTLS(t, func(s *httptest.Server) { s.Config.ErrorLog = quiet })
	wantAll(t, getError(t, newClient(t, Options{AllowPrivate: true}), s.URL).Error(), kindCertificate, "SSL_CERT_FILE")
}

// Hosts are taken in turn, as a wide crawl takes them, and there are more than the pool holds.
func TestConnectionsNamesAndSessionsAreReusedWithinBounds(t *testing.T) {
	const hosts, size, rounds = 12, 8, 3
	for _, http2 := range []bool{false, true} {
		s := serveTLS(t, func(s *httptest.Server) { s.EnableHTTP2 = http2 })
		pool := s.client.network.pool
		pool.size = size
		for i := range hosts * rounds {
			get(t, s.client, s.urlOf(i%hosts))
			eventually(t, "the connections past the pool's size to close", func() bool { return s.open.Load() <= size })
		}
		// On a busy machine net/http drops a sound connection now and then.
		const needed, slack = hosts + (hosts-size)*(rounds-1), 4
		if s.lookUps.Load() != hosts || s.handshakes.Load() != hosts {
			t.Errorf("HTTP/2 %v: %d look-ups and %d full handshakes", http2, s.lookUps.Load(), s.handshakes.Load())
		}
		if s.accepted.Load() > needed+slack {
			t.Errorf("HTTP/2 %v: %d connections", http2, s.accepted.Load())
		}
		s.client.Close()
		eventually(t, "the rest to close", func() bool {
			pool.mu.Lock()
			defer pool.mu.Unlock()
			return s.open.Load() == 0 && len(pool.open) == 0
		})
	}
}

func TestAddressIsTheSameInAnyOrderAndNeverLookedUpBehindAProxy(t *testing.T) {
	lookUps := 0
	lookUp := func(context.Context, string, string) ([]netip.Addr, error) {
		list := []netip.Addr{netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("192.0.2.9"), netip.MustParseAddr("192.0.2.1")}
		if lookUps++; lookUps%2 == 0 {
			slices.Reverse(list)
		}
		return list, nil
	}
	clearProxies(t)
	direct, proxied := newClient(t, Options{}), newClient(t, Options{Proxy: "proxy.test:3128"})
	direct.network.dialer.lookUp, proxied.network.dialer.lookUp = lookUp, lookUp
	for _, url := range []string{"http://a.test/", "https://b.test:8443/"} {
		if got, none := direct.Address(t.Context(), url), proxied.Address(t.Context(), url); got.String() != "192.0.2.1" || none.IsValid() {
			t.Errorf("%s is at %s, and behind a proxy at %s", url, got, none)
		}
	}
	if lookUps != 2 {
		t.Errorf("%d look-ups", lookUps)
	}
}

func TestASilentAddressHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := []netip.Addr{netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("2001:db8::2"), netip.MustParseAddr("192.0.2.1")}
		start := time.Now()
		conn, err := race(t.Context(), alternate(list), func(ctx context.Context, addr netip.Addr) (net.Conn, error) {
			if addr.Is6() {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return &net.TCPConn{}, nil
		})
		if conn == nil || time.Since(start) != headStart {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
	})
}

func clearProxies(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
}

func TestProxyVariables(t *testing.T) {
	clearProxies(t)
	t.Setenv("ALL_PROXY", serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "proxied") }))
	if got := get(t, newClient(t, Options{}), "http://a.test/").Body; string(got) != "proxied" {
		t.Errorf("got %q", got)
	}
	for _, value := range []string{"http://kim:hunter2%@p.test", "socks4://p.test:1080"} {
		t.Setenv("HTTPS_PROXY", value)
		_, err := New(Options{})
		wantAll(t, fmt.Sprint(err), "HTTPS_PROXY")
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestUserAgent(t *testing.T) {
	forage := "Forage/" + Version() + " (+https://" + module
	for _, tc := range []struct{ own, contact, want string }{
		{"", "", forage + ")"}, {"", " ops@a.test ", forage + "; ops@a.test)"}, {"Own/1", "", "Own/1"}, {"Own/1", "x (y)", `Own/1 (x \(y\))`},
	} {
		if got := userAgent(tc.own, tc.contact); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestTheLastContentTypeCounts(t *testing.T) {
	const plain, russian = "text/html", "text/html; charset=koi8-r"
	for _, pair := range [][2]string{{plain, russian}, {russian, plain}, {"image/png", russian}, {russian, "*/*"}} {
		c := answering(t, 200, fixed([]byte("\xcd\xa3\xc4")), "Content-Type", pair[0], "Content-Type", pair[1])
		if r := get(t, c, "http://a.test/"); !slices.Equal(r.Header["Content-Type"], []string{russian}) || string(r.Body) != "\xcd\xa3\xc4" {
			t.Errorf("%q: %+v", pair, r)
		}
	}
}

// BenchmarkWideCrawl takes 4,000 hosts in turn over TLS, five times. The server is another process's work in a real
// crawl, but here its side of each connection is in the memory too.
func BenchmarkWideCrawl(b *testing.B) {
	const hosts, rounds = 4000, 5
	for b.Loop() {
		s := serveTLS(b, func(s *httptest.Server) { s.EnableHTTP2 = true })
		for i := range hosts * rounds {
			get(b, s.client, s.urlOf(i%hosts))
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc+memory.StackInuse)/1e6, "MB")
		b.ReportMetric(float64(s.lookUps.Load()), "look-ups")
		b.ReportMetric(float64(s.accepted.Load()), "connections")
		b.ReportMetric(float64(s.handshakes.Load()), "full-handshakes")
		s.client.Close()
	}
}
