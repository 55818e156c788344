package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// The network takes a request to its host: directly, through a proxy, or to
// whatever stands in for both.
type network struct {
	standIn  http.RoundTripper
	proxyFor func(*url.URL) (*url.URL, error)
	// Two transports, so that the proxy's exemption from the guard cannot be
	// borrowed by a page that links to the proxy's address.
	direct, proxied *http.Transport
}

func newNetwork(o Options, g *guard) (*network, error) {
	n := &network{standIn: o.Transport, direct: newTransport(o), proxied: newTransport(o)}
	n.proxyFor = httpproxy.FromEnvironment().ProxyFunc()
	if o.Proxy != "" {
		proxy, err := parseProxy(o.Proxy)
		if err != nil {
			return nil, err
		}
		n.proxyFor = func(*url.URL) (*url.URL, error) { return proxy, nil }
	}
	n.direct.DialContext = g.dial
	n.proxied.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
	n.proxied.Proxy = func(r *http.Request) (*url.URL, error) { return n.proxyFor(r.URL) }
	n.proxied.OnProxyConnectResponse = checkTunnel
	// Plain http shares the proxy's connections among all hosts.
	n.proxied.MaxIdleConnsPerHost = o.Workers
	return n, nil
}

// newTransport speaks HTTP/1.1 alone. A polite crawler has nothing to multiplex,
// and net/http does not hold HTTP/2 connections to MaxIdleConns.
func newTransport(o Options) *http.Transport {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols:              protocols,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		TLSHandshakeTimeout:    connectTimeout,
		MaxIdleConns:           idlePerWorker * o.Workers,
		MaxIdleConnsPerHost:    o.PerHost,
		IdleConnTimeout:        idleTimeout,
	}
}

// parseProxy never quotes its argument, which may hold a password.
func parseProxy(raw string) (*url.URL, error) {
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	u, err := url.Parse(raw)
	// A stray "@" means that a password with a "/", "?" or "#" was read as the host.
	if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, errors.New("the proxy is not a URL: write it as http://HOST:PORT, and percent-encode any user name and password")
	}
	switch u.Scheme {
	case "http", "https", "socks5", "socks5h":
		return u, nil
	default:
		return nil, errors.New("the proxy's scheme is not supported: use http, https or socks5")
	}
}

func (n *network) roundTrip(r *http.Request) (*http.Response, error) {
	if n.standIn != nil {
		return n.standIn.RoundTrip(r)
	}
	proxy, err := n.proxyFor(r.URL)
	if err != nil {
		return nil, &Error{Kind: KindProxy, Blame: BlameNetwork, Connect: true, Err: errors.New("the environment's proxy cannot be used: give --proxy")}
	}
	// An http proxy reads a plain http request; any other is tunnelled to the host.
	forwarded := proxy != nil && r.URL.Scheme == "http" && !strings.HasPrefix(proxy.Scheme, "socks")
	if !forwarded {
		r.URL = originForm(r.URL)
	}
	if proxy == nil {
		return n.direct.RoundTrip(r)
	}
	response, err := n.proxied.RoundTrip(r)
	if err == nil && forwarded && response.StatusCode == http.StatusProxyAuthRequired {
		_ = response.Body.Close()
		return nil, proxyRefusal(proxy, response.StatusCode)
	}
	return response, err
}

// originForm leaves the host out of an opaque URL's request line, unless the path
// would then be taken for one.
func originForm(u *url.URL) *url.URL {
	if u.Opaque == "" || strings.HasPrefix(u.RawPath, "//") {
		return u
	}
	short := *u
	short.Opaque = u.RawPath
	return &short
}

func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return proxyRefusal(proxy, response.StatusCode)
}

func proxyRefusal(proxy *url.URL, status int) *Error {
	if status == http.StatusProxyAuthRequired {
		return &Error{Kind: KindProxy, Blame: BlameNetwork, Connect: true,
			Err: fmt.Errorf("%s wants a user name and password (407): give it as %s://USER:PASSWORD@%[1]s", proxy.Host, proxy.Scheme)}
	}
	return &Error{Kind: KindProxy, Blame: BlameHost, Connect: true, Passing: status >= 500 || status == http.StatusTooManyRequests,
		Err: fmt.Errorf("%s did not connect to the host: %d %s", proxy.Host, status, http.StatusText(status))}
}

func (n *network) close() {
	n.direct.CloseIdleConnections()
	n.proxied.CloseIdleConnections()
}
