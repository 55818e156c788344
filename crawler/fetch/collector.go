package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/coding"
	"github.com/forage/forage/extract/readers"
)

// A collector is a synchronous Colly collector that serves one call at a time. A call passes, in order:
//
//   - onRequest, which adds the user's headers and the cookies;
//   - RoundTrip, which sends it;
//   - onResponseHeaders, which takes cookies and turns files down before they are downloaded;
//   - onResponse, which gets the body that Colly has read.
//
// Colly's own queue, pacing, robots.txt and set of visited URLs are off: the frontier and the store do those jobs.
type collector struct {
	client *Client
	colly  *colly.Collector
	exchange
}

// An exchange is the call in progress.
type exchange struct {
	call     Request
	url      *url.URL
	deadline *time.Timer
	location string
	body     *body
	response Response
}

func newCollector(client *Client, userAgent string) *collector {
	c := &collector{client: client, colly: &colly.Collector{}}
	c.colly.Init() // NewCollector would let COLLY_* variables override the rest.
	c.colly.UserAgent = userAgent
	c.colly.AllowURLRevisit = true
	c.colly.ParseHTTPErrorResponse = true
	c.colly.MaxBodySize = 0 // The body has limits of its own.
	c.colly.SetClient(&http.Client{Transport: c})
	c.colly.OnRequest(c.onRequest)
	c.colly.OnResponseHeaders(c.onResponseHeaders)
	c.colly.OnResponse(c.onResponse)
	return c
}

func (c *collector) visit(ctx context.Context, call Request, u *url.URL) (Response, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	deadline := time.AfterFunc(call.Kind.timeLimit(), func() { end(context.DeadlineExceeded) })
	defer deadline.Stop()
	c.colly.Context = ctx
	c.exchange = exchange{call: call, url: u, deadline: deadline}
	defer func() { c.exchange = exchange{} }()

	var body io.Reader
	if len(call.body) > 0 {
		body = bytes.NewReader(call.body)
	}
	err := c.colly.Request(call.method, extract.WithoutRoute(call.URL), body, nil, call.header)
	if errors.Is(err, colly.ErrAbortedAfterHeaders) {
		err = nil // It is a file.
	}
	return c.response, err
}

func (c *collector) onRequest(r *colly.Request) {
	*r.URL = *c.url // Colly has spelt "%" and "|" anew, which may name another page than robots.txt was asked about.
	r.Headers.Set("Accept-Encoding", coding.Accepted)
	if !c.call.anonymous {
		c.client.identify(r.URL, *r.Headers)
	}
}

// RoundTrip implements http.RoundTripper.
func (c *collector) RoundTrip(r *http.Request) (*http.Response, error) {
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	served, err := c.client.transport.RoundTrip(r)
	if err != nil {
		return nil, causeOf(r.Context(), err)
	}
	if served.Header == nil {
		served.Header = http.Header{}
	}
	// A redirect is the caller's to follow, and net/http would lose the response over a Location that it cannot parse.
	c.location = served.Header.Get("Location")
	served.Header.Del("Location")
	c.body = &body{wire: wire{ctx: r.Context(), source: served.Body, length: served.ContentLength}}
	served.Body = c.body
	served.Uncompressed = true // Or Colly would gunzip it again, by its header or its name.
	return served, nil
}

func (c *collector) onResponseHeaders(r *colly.Response) {
	header, succeeded := *r.Headers, r.StatusCode/100 == 2
	limit := c.call.Kind.byteLimit()
	if !succeeded {
		limit = maxErrorBytes
	}
	c.body.forgives = func(err error) bool {
		return !succeeded || c.call.Kind == Robots && errors.Is(err, coding.ErrTooLarge) // The status is an answer in itself.
	}
	head := c.body.open(header, limit)
	c.body.onLarge = c.awaitRoom
	c.response = c.client.readHeader(c.call, c.url, r.StatusCode, header, c.location)
	header.Del("Content-Type") // Colly would transcode by it, and ignore the page's own declaration.
	if !succeeded || c.call.Kind != Page {
		return
	}

	mediaType, reader := readers.Identify(readers.Declared(c.call.URL, c.response.Header), head)
	if reader == nil || !c.call.Reads(reader) {
		c.response.FileType = mediaType
		r.Request.Abort()
		return
	}
	c.response.Reader = reader
	c.body.narrow(reader.MaxBytes)
	if reader.MaxBytes > maxPageBytes {
		c.deadline.Reset(largeTimeout)
	}
}

// awaitRoom holds up a large PDF, sitemap or feed until there is memory for it. The wait does not count against the server.
func (c *collector) awaitRoom() error {
	size := c.body.wire.length
	if size < 0 || c.body.isPacked {
		size = c.body.wire.limit
	}
	if c.call.Room == nil || c.body.wire.limit <= maxPageBytes || !c.deadline.Stop() {
		return nil
	}
	defer c.deadline.Reset(largeTimeout)
	return c.call.Room(c.body.wire.ctx, size)
}

func (c *collector) onResponse(r *colly.Response) {
	c.response.Body = r.Body
	if c.body.cut && c.call.Kind == Robots { // Half a rule would be another rule.
		c.response.Body = r.Body[:bytes.LastIndexAny(r.Body, "\r\n")+1]
		c.response.Loss = fmt.Sprintf("its rules past %d KiB were not read", maxRobotsBytes>>10)
	}
}
