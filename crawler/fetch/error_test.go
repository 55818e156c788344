package fetch

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

var quiet = log.New(io.Discard, "", 0)

func wantError(t *testing.T, name string, got *Error, want Error) {
	t.Helper()
	want.Err = got.Err
	if *got != want {
		t.Errorf("%s: got %+v (%v), want %+v", name, *got, got, want)
	}
	if strings.Contains(got.Error(), "hunter2") || len(got.Error()) > 400 {
		t.Errorf("%s: %q is not fit to show", name, got)
	}
}

func closedPort(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(nil)
	server.Close()
	return server.Listener.Addr().String()
}

func TestErrorsOfServers(t *testing.T) {
	raw := func(answer string) string { return serveRaw(t, func(string) string { return answer }) }
	selfSigned := httptest.NewUnstartedServer(nil)
	selfSigned.Config.ErrorLog = quiet
	selfSigned.StartTLS()
	defer selfSigned.Close()
	const ok = "HTTP/1.1 200 OK\r\n"
	c := newClient(t, Options{AllowPrivate: true, Headers: []Header{{"a.test", "X-Key", "hunter2hunter2"}}})
	for name, tc := range map[string]struct {
		url  string
		want Error
	}{
		"refused":      {"http://" + closedPort(t), Error{Kind: KindConnect, Passing: true, Blame: BlameHost, Connect: true}},
		"certificate":  {selfSigned.URL, Error{Kind: kindCertificate, Blame: BlameHost}},
		"no TLS there": {strings.Replace(serve(t, http.NotFound), "http", "https", 1), Error{Kind: KindTLS, Blame: BlameHost}},
		"hung up":      {raw(""), Error{Kind: KindConnection, Passing: true, Blame: BlameHost}},
		"cut short":    {raw(ok + "Content-Length: 99\r\n\r\n<html>"), Error{Kind: KindConnection, Passing: true}},
		"not HTTP":     {raw("hunter2hunter2" + strings.Repeat("x", 9000) + "\r\n\r\n"), Error{Kind: kindBadResponse}},
		"huge header":  {raw(ok + "A: " + strings.Repeat("a", maxHeaderBytes) + "\r\n\r\n"), Error{Kind: KindTooLarge}},
		"huge length":  {raw(ok + "Content-Length: 999999999\r\n\r\n" + strings.Repeat("a", 1024)), Error{Kind: KindTooLarge}},
		"no URL":       {"ftp://a.test/", Error{Kind: kindBadURL}},
	} {
		wantError(t, name, getError(t, c, tc.url), tc.want)
	}
}

func TestErrorsOfProxies(t *testing.T) {
	answers := func(status int) string {
		return strings.TrimPrefix(serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }), "http://")
	}
	for _, tc := range []struct {
		scheme, proxy, url string
		want               Error
	}{
		{"http", closedPort(t), "http://a.test/", Error{Passing: true, Blame: BlameNetwork}},
		{"http", closedPort(t), "https://a.test/", Error{Passing: true, Blame: BlameNetwork}},
		{"socks5", closedPort(t), "https://a.test/", Error{Passing: true, Blame: BlameNetwork}},
		{"http", answers(407), "http://a.test/", Error{Blame: BlameNetwork}},
		{"http", answers(407), "https://a.test/", Error{Blame: BlameNetwork}},
		{"http", answers(403), "https://a.test/", Error{Blame: BlameHost}},
		{"http", answers(502), "https://a.test/", Error{Passing: true, Blame: BlameHost}},
	} {
		c := newClient(t, Options{Proxy: tc.scheme + "://ann:hunter2@" + tc.proxy})
		tc.want.Kind, tc.want.Connect = kindProxy, true
		wantError(t, fmt.Sprint(tc), getError(t, c, tc.url), tc.want)
	}
	for _, proxy := range []string{"ftp://ann:hunter2@p.test", "http://ann:hunter2/x@p.test", "ann:12/hunter2@p.test", "http://ann:hunter2@", "http://ann:hunter2%@p.test"} {
		if _, err := New(Options{Proxy: proxy}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", proxy, err)
		}
	}
}

func TestErrorsOfDialling(t *testing.T) {
	unreachable := os.NewSyscallError("connect", syscall.ENETUNREACH)
	for name, tc := range map[string]struct {
		to   string
		err  error
		want Error
	}{
		"unknown name":    {"", &net.DNSError{Name: "a.test", IsNotFound: true}, Error{Kind: KindNoSuchHost, Blame: BlameHost}},
		"lookup fails":    {"", &net.DNSError{Name: "a.test", IsTimeout: true}, Error{Kind: kindLookup, Passing: true, Blame: BlameHost}},
		"no answer":       {"192.0.2.1", os.ErrDeadlineExceeded, Error{Kind: KindTimeout, Passing: true, Blame: BlameHost}},
		"no route":        {"192.0.2.1", unreachable, Error{Kind: kindNetwork, Passing: true, Blame: BlameNetwork}},
		"no IPv6 to hand": {"2001:db8::1", unreachable, Error{Kind: KindConnect, Passing: true, Blame: BlameHost}},
	} {
		tc.want.Connect = true
		wantError(t, name, describe(&net.OpError{Op: "dial", Addr: &net.TCPAddr{IP: net.ParseIP(tc.to)}, Err: tc.err}), tc.want)
	}
}
