// Package fetch makes the crawl's requests, one at a time and exactly as asked:
// pacing, retries, redirects and robots.txt are the caller's business.
//
// It promises that no request reaches a private address that the user did not
// name, that no response costs more than the stated limits in time or memory,
// and that the user's headers and cookies go to their own host alone. The
// requests of a rendered page are under the same promises.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/forage/forage/extract/readers"
)

// Options configure a Client. The zero value is safe to crawl with.
type Options struct {
	// UserAgent replaces Forage's name, version and address.
	UserAgent string
	// Contact is the operator's email address or URL, which the User-Agent carries.
	Contact string
	// Proxy is an http, https or socks5 URL. If it is empty, HTTP_PROXY,
	// HTTPS_PROXY, ALL_PROXY and NO_PROXY apply.
	Proxy string
	// Transport replaces the network, and the proxy with it.
	Transport http.RoundTripper
	// AllowPrivate turns the address guard off.
	AllowPrivate bool
	// UntrustedSeeds keeps the guard on for the URLs given to Trust, as when they come from an agent.
	UntrustedSeeds bool `json:",omitempty"`
	Headers        []Header
	Cookies        []Cookie
	// LogsIn says which hosts, with their ports, may be sent Cookies. Nil means each cookie's own.
	LogsIn func(host string) bool `json:"-"`
	// Workers bounds the requests in flight; more callers wait their turn.
	Workers int
	// PerHost is how many connections to one host are kept for reuse.
	PerHost int
	// Browser is the program that renders pages. If it is empty, Chromium or
	// Chrome is looked for.
	Browser string
	// Browsers is shared with other clients, if it is not nil.
	Browsers *Browsers `json:"-"`
	// Log gets a line for each request, at the debug level and with no secret.
	Log *slog.Logger `json:"-"`
}

// Kind says what a request is for, which sets its limits.
type Kind uint8

// The kinds of request.
const (
	Page Kind = iota
	Robots
	Sitemap
	Data // anything, as an API or a rendered page's script gives it
)

// A Request asks for one normalised URL.
type Request struct {
	URL  string
	Kind Kind
	// Before is the header of an earlier answer. If that has a validator, this one may be 304.
	Before http.Header
	// Reads says which documents a Page may be; any other is a file. Nil means HTML, Markdown and plain text.
	Reads func(*readers.Reader) bool
	// Room waits until there is memory for a large document of so many bytes. It may be nil.
	Room func(ctx context.Context, bytes int64) error

	// A rendered page's own requests also have these.
	method    string
	header    http.Header
	body      []byte
	anonymous bool // keeps back cookies and the user's headers
}

// A Response is a server's answer, whatever its status.
type Response struct {
	Status int
	// Header holds no cookies, credentials or content coding.
	Header http.Header
	// Body is decompressed, in the server's own charset. The body of a
	// robots.txt, or of a status other than 2xx, is cut at its limit.
	Body []byte
	// Loss says so if a robots.txt was cut.
	Loss string
	// Location is a redirect's target, resolved and normalised. It is empty if
	// the target is missing or no web address.
	Location   string
	RetryAfter time.Duration
	// SetCookie reports that the answer set a cookie, so that asking again may
	// get another one.
	SetCookie bool
	// FileType is the media type of something that is no page. Body is then empty.
	FileType string
	// Reader reads the Body of a Page that succeeded and is no file.
	Reader  *readers.Reader
	Elapsed time.Duration

	cookies []string // as they were set, for a rendered page
}

// A Client is safe for concurrent use.
type Client struct {
	guard      *guard
	untrusted  bool
	network    *network // nil if Options.Transport replaces it
	transport  http.RoundTripper
	secrets    secrets
	jar        *jar
	logsIn     func(host string) bool
	collectors chan *collector
	browser    *browser
	log        *slog.Logger
}

// New checks the options and returns a client. It makes no request.
func New(o Options) (*Client, error) {
	o.UserAgent = userAgent(o.UserAgent, o.Contact)
	o.Workers = cmp.Or(max(o.Workers, 0), 32)
	o.PerHost = max(o.PerHost, 1)
	if !httpguts.ValidHeaderFieldValue(o.UserAgent) {
		return nil, errors.New("the user agent or the contact holds a control character: remove it")
	}
	secrets, err := newSecrets(o)
	if err != nil {
		return nil, err
	}
	c := &Client{
		guard:      newGuard(o.AllowPrivate),
		untrusted:  o.UntrustedSeeds,
		transport:  o.Transport,
		secrets:    secrets,
		jar:        newJar(o.Cookies),
		logsIn:     o.LogsIn,
		collectors: make(chan *collector, o.Workers),
		log:        cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
	if c.transport == nil {
		if c.network, err = newNetwork(o, c.guard); err != nil {
			return nil, err
		}
		c.transport = c.network
	}
	c.browser = newBrowser(o)
	for range o.Workers {
		c.collectors <- newCollector(c, o.UserAgent)
	}
	return c, nil
}

// Close drops idle connections and ends the browser, if one runs.
func (c *Client) Close() {
	c.browser.close()
	if c.network != nil {
		c.network.close()
	}
}

// Trust notes a URL that the user gave. Its very host and port may be private,
// and if it is https, its site gets none of the user's secrets over http.
func (c *Client) Trust(url string) {
	if u, err := parseAsWritten(url); err == nil {
		c.guard.trust(u, !c.untrusted)
	}
}

// Refuses reports whether a URL is private by its spelling alone, and not
// trusted. It looks nothing up.
func (c *Client) Refuses(url string) bool { return c.guard.refuses(endpointOfURL(url)) }

// IsPrivate reports whether a URL's host is this machine or a private address, by its spelling alone.
func IsPrivate(url string) bool { return isPrivateName(endpointOfURL(url).name) }

// Get makes one request and follows no redirect. Any HTTP status is a Response.
// The error is ctx's own if ctx ended, and otherwise an *Error.
func (c *Client) Get(ctx context.Context, r Request) (Response, error) {
	r.method = http.MethodGet
	r.header = make(http.Header, 4)
	if r.Kind == Page {
		r.header.Set("Accept", "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.5")
	}
	if tag := r.Before.Get("ETag"); tag != "" {
		r.header.Set("If-None-Match", tag)
	}
	if date := r.Before.Get("Last-Modified"); date != "" {
		r.header.Set("If-Modified-Since", date)
	}
	if r.Reads == nil {
		r.Reads = func(reader *readers.Reader) bool { return reader.MaxBytes <= maxPageBytes }
	}
	return c.do(ctx, r)
}

func (c *Client) do(ctx context.Context, call Request) (Response, error) {
	u, err := parseAsWritten(call.URL)
	if err != nil {
		return Response{}, &Error{Kind: kindBadURL, Err: err}
	}
	if c.guard.refuses(endpointOf(u.Scheme, u.Host)) {
		return Response{}, privateError(u.Host)
	}
	var collector *collector
	select {
	case collector = <-c.collectors:
		defer func() { c.collectors <- collector }()
	case <-ctx.Done():
		return Response{}, ctx.Err()
	}

	start := time.Now()
	response, err := collector.visit(ctx, call, u)
	response.Elapsed = time.Since(start)
	if err != nil && ctx.Err() != nil {
		return Response{}, ctx.Err()
	}
	if err != nil {
		failure := c.secrets.redact(describe(err))
		c.log.DebugContext(ctx, "request", "url", c.secrets.hide(call.URL), "error", failure.Error(), "took", response.Elapsed)
		return Response{}, failure
	}
	if c.log.Enabled(ctx, slog.LevelDebug) {
		c.log.DebugContext(ctx, "request", "url", c.secrets.hide(call.URL), "status", response.Status, "bytes", len(response.Body), "took", response.Elapsed)
	}
	return response, nil
}
