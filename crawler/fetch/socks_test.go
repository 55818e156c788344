package fetch

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

// serveSOCKS is a SOCKS5 proxy (RFCs 1928 and 1929) that itself answers for a.test, with what it was told.
func serveSOCKS(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			answerSOCKS(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func answerSOCKS(conn net.Conn) {
	in := bufio.NewReader(conn)
	field := func(skip int) string {
		_, _ = in.Discard(skip)
		size, _ := in.ReadByte()
		text := make([]byte, size)
		_, _ = io.ReadFull(in, text)
		return string(text)
	}
	field(1)
	fmt.Fprint(conn, "\x05\x02")
	if field(1) != "ann" || field(0) != "hunter2" {
		fmt.Fprint(conn, "\x01\x01")
		return
	}
	fmt.Fprint(conn, "\x01\x00")
	host := field(4)
	_, _ = in.Discard(2)
	if host != "a.test" {
		fmt.Fprint(conn, "\x05\x04\x00\x01\x00\x00\x00\x00\x00\x00")
		return
	}
	fmt.Fprint(conn, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	if r, err := http.ReadRequest(in); err == nil {
		fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\n", r.RequestURI, r.Header.Get("Proxy-Authorization"))
	}
}

func TestASOCKSProxyIsGivenTheNameAndThePassword(t *testing.T) {
	proxy := serveSOCKS(t)
	c := newClient(t, Options{Proxy: "socks5://ann:hunter2@" + proxy})
	if got := string(get(t, c, "http://a.test/a|b").Body); got != "/a|b" {
		t.Errorf("the host was asked for %q", got)
	}
	wantError(t, "a dead host", getError(t, c, "http://b.test/"), Error{Kind: kindProxy, Passing: true, Blame: BlameHost, Connect: true})

	e := getError(t, newClient(t, Options{Proxy: "socks5://ann:hunter3@" + proxy}), "http://a.test/")
	if wantError(t, "a wrong password", e, Error{Kind: kindProxy, Blame: BlameNetwork, Connect: true}); strings.Contains(e.Error(), "hunter") {
		t.Error(e)
	}
}
