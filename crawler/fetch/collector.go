package fetch

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/gocolly/colly/v2"

	"github.com/forage/forage/extract/coding"
)

// A collector is a synchronous Colly collector that serves one call at a time.
//
// It is also that collector's RoundTripper, and keeps the response there. Colly
// is handed no body and no Location, because it would cut and transcode the one,
// and lose the response over a fault in the other.
type collector struct {
	client *Client
	colly  *colly.Collector

	// The call in progress.
	call     call
	url      *url.URL
	response Response
}

func newCollector(client *Client) *collector {
	c := &collector{client: client, colly: &colly.Collector{}}
	c.colly.Init() // NewCollector would let COLLY_* variables override the rest.
	c.colly.UserAgent = client.userAgent
	c.colly.AllowURLRevisit = true
	c.colly.ParseHTTPErrorResponse = true
	c.colly.SetClient(&http.Client{Transport: c})
	return c
}

func (c *collector) visit(ctx context.Context, call call, u *url.URL) (Response, error) {
	c.call, c.url, c.colly.Context = call, u, ctx
	var body io.Reader
	if len(call.body) > 0 {
		body = bytes.NewReader(call.body)
	}
	// Colly gets the origin alone: it would spell the path anew, and refuses some
	// that browsers send. RoundTrip puts the path back.
	err := c.colly.Request(call.method, u.Scheme+"://"+u.Host, body, nil, call.header)
	response := c.response
	*c = collector{client: c.client, colly: c.colly}
	return response, err
}

// RoundTrip implements http.RoundTripper.
func (c *collector) RoundTrip(fromColly *http.Request) (*http.Response, error) {
	request := *fromColly
	request.URL, request.Host = c.url, c.url.Host
	request.Header.Set("Accept-Encoding", coding.Accepted)
	if !c.call.anonymous {
		c.client.identify(&request)
	}
	served, err := c.client.network.roundTrip(&request)
	if err != nil {
		return nil, err
	}
	defer served.Body.Close()
	if c.response, err = c.client.read(c.call, c.url, served); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: served.StatusCode, Body: http.NoBody}, nil
}
