package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// The network takes a request to its host, directly or through a proxy.
type network struct {
	proxyFor func(*url.URL) *url.URL
	dialer   *dialer
	pool     *pool
	// Two routes, so that the proxy's exemption from the guard cannot be
	// borrowed by a page that links to the proxy's address.
	direct, proxied route
	needHTTP1       *lru.Cache[string, bool] // hosts that offer HTTP/2, and then turn it down
}

// A route speaks HTTP/2 where a server offers it, and keeps HTTP/1.1 in reserve.
type route struct{ usual, http1 *http.Transport }

func newNetwork(o Options, g *guard) (*network, error) {
	proxyFor, err := ChooseProxy(o.Proxy)
	if err != nil {
		return nil, err
	}
	n := &network{proxyFor: proxyFor, dialer: newDialer(g), pool: &pool{size: poolSize(), open: map[endpoint]int{}}}
	n.needHTTP1, _ = lru.New[string, bool](maxNames) // It fails only for a size below one.

	direct := &http.Transport{
		DialContext:            n.pool.counting(n.dialer.dial),
		TLSClientConfig:        browserTLS(),
		TLSHandshakeTimeout:    connectTimeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns:           2 * n.pool.size, // It also keeps an entry for each HTTP/2 connection that has closed.
		MaxIdleConnsPerHost:    o.PerHost,
		IdleConnTimeout:        idleTimeout,
		// Unless it is probed, an HTTP/2 connection that died in silence would take every later request.
		HTTP2: &http.HTTP2Config{SendPingTimeout: requestTimeout, PingTimeout: connectTimeout, MaxReceiveBufferPerStream: maxUnreadBytes},
	}
	n.direct = newRoute(direct, func(*http.Transport) {})
	n.proxied = newRoute(direct, func(t *http.Transport) {
		t.DialContext = n.pool.counting((&net.Dialer{Timeout: connectTimeout}).DialContext)
		t.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL), nil }
		t.OnProxyConnectResponse = checkTunnel
		t.MaxIdleConnsPerHost = o.Workers // Plain http shares the proxy's connections among all hosts.
	})
	return n, nil
}

func newRoute(base *http.Transport, adapt func(*http.Transport)) route {
	r := route{usual: base.Clone(), http1: base.Clone()}
	adapt(r.usual)
	adapt(r.http1)
	r.usual.ForceAttemptHTTP2 = true
	return r
}

// browserTLS accepts the servers that Chrome and Firefox accept, and no others.
func browserTLS() *tls.Config {
	config := &tls.Config{
		Renegotiation:      tls.RenegotiateFreelyAsClient,
		ClientSessionCache: tls.NewLRUClientSessionCache(maxSessions),
		RootCAs:            extraRoots(),
		// Go leaves out key exchange by RSA, which is all that some older servers have. It is still chosen last.
		CipherSuites: []uint16{
			tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
			tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
		},
	}
	for _, suite := range tls.CipherSuites() {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	return config
}

// extraRoots honours SSL_CERT_FILE on the systems where Go does not. Nil means the system's roots.
func extraRoots() *x509.CertPool {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" {
		return nil
	}
	file, fileErr := os.ReadFile(os.Getenv("SSL_CERT_FILE"))
	roots, err := x509.SystemCertPool()
	if fileErr != nil || err != nil {
		return nil
	}
	roots.AppendCertsFromPEM(file)
	return roots
}

// RoundTrip implements http.RoundTripper.
func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	proxy := n.proxyFor(r.URL)
	// An http proxy reads a plain http request; any other is tunnelled to the host.
	if proxy != nil && r.URL.Scheme == "http" && !strings.HasPrefix(proxy.Scheme, "socks") {
		response, err := n.proxied.http1.RoundTrip(r)
		if err == nil && response.StatusCode == http.StatusProxyAuthRequired {
			_ = response.Body.Close()
			return nil, proxyRefusal(proxy, response.StatusCode)
		}
		return response, err
	}

	way := n.direct
	if proxy != nil {
		way = n.proxied
	}
	r = n.pool.admit(r)
	r.URL = originForm(r.URL)
	if n.needHTTP1.Contains(r.URL.Host) {
		return way.http1.RoundTrip(r)
	}
	response, err := way.usual.RoundTrip(r)
	// So IIS answers where it must renegotiate. net/http gives the error no exported type.
	if err == nil || !strings.Contains(err.Error(), "HTTP_1_1_REQUIRED") {
		return response, err
	}
	n.needHTTP1.Add(r.URL.Host, true)
	if r.Body != nil {
		return nil, err // The body is spent.
	}
	return way.http1.RoundTrip(r)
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

// Address gives the address by which a URL's host is told from others: the lowest, since name servers shuffle them.
// It is invalid if the look-up fails, and where a proxy or Options.Transport would take the request, since then
// nothing is looked up. The answer is kept for the request that follows.
func (c *Client) Address(ctx context.Context, url string) netip.Addr {
	u, err := parseAsWritten(url)
	if err != nil || c.network == nil || c.network.proxyFor(u) != nil {
		return netip.Addr{}
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	list, err := c.network.dialer.resolve(ctx, endpointOf(u.Scheme, u.Host).name)
	if err != nil {
		return netip.Addr{}
	}
	return slices.MinFunc(list, netip.Addr.Compare)
}

func (n *network) close() {
	for _, t := range [...]*http.Transport{n.direct.usual, n.direct.http1, n.proxied.usual, n.proxied.http1} {
		t.CloseIdleConnections()
	}
}
