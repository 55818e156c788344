package fetch

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	cdpfetch "github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/http/httpguts"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
)

// intercept answers one of the browser's requests or aborts it. None is ever let through.
func (t *tab) intercept(ctx context.Context, e *cdpfetch.EventRequestPaused) {
	defer t.update(func() { t.inFlight, t.lastBusy = t.inFlight-1, time.Now() })
	if r, ok := t.answer(ctx, e); ok {
		params := cdpfetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: int64(r.Status), Body: r.Body,
			ResponsePhrase: "-", // Chromium knows no phrase for some statuses, and wants one.
		}
		for name, values := range r.Header {
			params.ResponseHeaders = appendHeader(params.ResponseHeaders, name, values)
		}
		params.ResponseHeaders = appendHeader(params.ResponseHeaders, "Set-Cookie", r.cookies)
		if _, err := chromedp.Call(ctx, cdpfetch.FulfillRequest, params); err == nil {
			return
		}
	}
	// An aborted navigation leaves the page as it was. This fails only if the request has gone.
	_, _ = chromedp.Call(ctx, cdpfetch.FailRequest, cdpfetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: cdpnetwork.ErrorReasonAborted})
}

// appendHeader leaves out what a browser ignores on the wire, but would turn a whole answer down for here.
func appendHeader(entries []*cdpfetch.HeaderEntry, name string, values []string) []*cdpfetch.HeaderEntry {
	for _, value := range values {
		if httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value) {
			entries = append(entries, &cdpfetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "?")})
		}
	}
	return entries
}

// answer fetches only what can change a page's text and links. Frames are not
// loaded, since their text is not the page's and the crawl follows them as links.
func (t *tab) answer(ctx context.Context, e *cdpfetch.EventRequestPaused) (Response, bool) {
	switch e.ResourceType {
	case cdpnetwork.ResourceTypeDocument:
		if e.FrameID != mainFrame(ctx) {
			return Response{}, false
		}
		return t.document(ctx, e.Request)
	case cdpnetwork.ResourceTypeScript, cdpnetwork.ResourceTypeXHR, cdpnetwork.ResourceTypeFetch,
		cdpnetwork.ResourceTypePreflight, cdpnetwork.ResourceTypeOther: // Workers' scripts are Other.
		return t.resource(ctx, e)
	case cdpnetwork.ResourceTypeStylesheet: // Some applications wait for their styles to load, and check their hash.
		if r, ok := t.resource(ctx, e); ok {
			return r, true
		}
		return Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/css"}, "Access-Control-Allow-Origin": {"*"}}}, true
	default:
		return Response{}, false
	}
}

// document shows the page, and ends the tab if that leaves for another, or reloads itself to show a cookie. One that
// only reloads is taken as it stands.
func (t *tab) document(ctx context.Context, request *cdpnetwork.Request) (Response, bool) {
	var earlier int
	t.update(func() { earlier = t.navigations; t.navigations++ })
	if earlier == 0 {
		return asHTML(t.served), true
	}
	url, err := extract.Normalize(request.URL + request.URLFragment)
	if err != nil || request.Method != http.MethodGet || t.client.Refuses(url) {
		return Response{}, false
	}
	changed, fresh := t.keepCookies(ctx)
	if extract.Key(url) != extract.Key(t.url) {
		t.fail(&movedError{url})
	} else if fresh || (changed || t.served.SetCookie) && len(extract.Parse(t.url, t.served.Header, t.served.Body).Text) < maxNotice {
		t.fail(&movedError{t.url})
	}
	return Response{}, false
}

// asHTML has the browser show a page that was sniffed as HTML, whatever it was sent as.
func asHTML(r Response) Response {
	header := r.Header.Clone()
	header.Del("Content-Disposition")
	if contentType := header.Get("Content-Type"); readers.MediaType(contentType) != "application/xhtml+xml" {
		_, parameters, _ := strings.Cut(contentType, ";")
		header.Set("Content-Type", "text/html;"+parameters)
	}
	return Response{Status: http.StatusOK, Header: header, Body: r.Body}
}

func (t *tab) resource(ctx context.Context, e *cdpfetch.EventRequestPaused) (Response, bool) {
	call, ok := callOf(e.Request)
	if !ok {
		return Response{}, false
	}
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return Response{}, false
	}
	t.update(func() {
		t.requests++
		ok = t.requests <= maxPageRequests && t.bytes < maxPageTotalBytes
		if !ok {
			t.loss = fmt.Sprintf("its scripts asked for over %d requests or %d MiB", maxPageRequests, maxPageTotalBytes>>20)
		}
	})
	if url, err := extract.Normalize(call.URL); !ok || err != nil || !t.allows(ctx, url) {
		return Response{}, false
	}
	// Or any site's script could act in the user's name on another.
	call.anonymous = extract.Site(endpointOfURL(call.URL).name) != extract.Site(t.page.Hostname())
	fetch := t.client.do
	if e.ResourceType == cdpnetwork.ResourceTypeScript || e.ResourceType == cdpnetwork.ResourceTypeStylesheet {
		fetch = t.client.script
	}
	r, err := fetch(ctx, call)
	t.update(func() { t.bytes += len(r.Body) })
	return r, err == nil
}

type scriptKey struct {
	url, origin string
	anonymous   bool
}

// script is do with a cache, which spares a site from sending the same scripts and styles for each of its pages. Tabs
// share no cache of the browser's. The caller must not change the response.
func (c *Client) script(ctx context.Context, call Request) (Response, error) {
	key := scriptKey{call.URL, call.header.Get("Origin"), call.anonymous}
	if r, cached := c.browser.scripts.Get(key); cached {
		return r, nil
	}
	r, err := c.do(ctx, call)
	if err != nil || r.Status != http.StatusOK || strings.Contains(r.Header.Get("Cache-Control"), "no-store") {
		return r, err
	}
	size := scriptOverhead + len(key.url) + len(r.Body)
	for name, values := range r.Header {
		size += len(name) + len(strings.Join(values, ""))
	}
	c.browser.scripts.Put(key, Response{Status: r.Status, Header: r.Header, Body: r.Body}, size, time.Now().Add(scriptLifetime))
	return r, nil
}

// callOf turns down icons, prefetches, and the methods that exist to change things.
// POST stays, because many applications read their content with it.
func callOf(request *cdpnetwork.Request) (Request, bool) {
	c := Request{URL: request.URL, Kind: Data, method: request.Method, header: http.Header{}}
	for name, value := range request.Headers {
		if text, ok := value.(string); ok {
			c.header.Set(name, text)
		}
	}
	c.header.Del("User-Agent")
	for _, entry := range request.PostDataEntries {
		c.body = append(c.body, entry.Bytes...)
	}
	switch c.method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost:
		return c, len(c.body) <= maxPostBytes && c.header.Get("Sec-Purpose") == "" && !strings.HasPrefix(c.header.Get("Accept"), "image/")
	default:
		return c, false
	}
}
