package extract

import (
	"bytes"
	"maps"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Parse reads an HTML, XHTML or plain-text page that was served at url. The header may be nil. Parse never fails:
// like a browser, it makes what it can of any bytes.
func Parse(url string, header http.Header, body []byte) *Doc {
	return parseWith(url, header, body, false)
}

func parseWith(url string, header http.Header, body []byte, routes bool) *Doc {
	contentType := header.Get("Content-Type")
	name := charsetOf(header, body)
	body = decode(name, body)
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")

	r := newReader(url)
	if !strings.HasPrefix(name, "utf-") && name != "replacement" {
		r.queries, _ = charset.Lookup(name)
	}
	r.routes = routes
	for _, value := range header.Values("X-Robots-Tag") {
		r.doc.obey(value)
	}
	r.doc.Rights.readHeader(header)
	r.refresh(header.Get("Refresh"))
	if IsPlainText(contentType, body) {
		r.text.writeLines(body, style{})
	} else {
		r.xml = strings.Contains(mediaType, "xml")
		r.readHTML(body)
	}
	if r.language == "" {
		r.language = header.Get("Content-Language")
	}
	return r.finish()
}

// ParseConverted reads HTML in UTF-8 that stands for the body served with header: what a browser made of a page, or
// what a PDF was converted to. Its links keep their routes, which only a browser can follow.
func ParseConverted(url string, header http.Header, html []byte) *Doc {
	converted := http.Header{}
	maps.Copy(converted, header)
	converted.Set("Content-Type", "text/html; charset=utf-8")
	return parseWith(url, converted, html, true)
}

// FromText makes a page of a record that has no markup. Its url may be empty.
func FromText(url, title, text string) *Doc {
	r := newReader(url)
	r.doc.Title = oneLine([]byte(title), maxTitle)
	r.text.writeLines([]byte(text), style{})
	return r.finish()
}

// IsPlainText reports whether Parse reads a body, in UTF-8, as text with no markup. A whole HTML document that is
// served as text/plain is still HTML.
func IsPlainText(contentType string, body []byte) bool {
	if !strings.HasPrefix(strings.ToLower(contentType), "text/plain") {
		return false
	}
	start := bytes.ToLower(bytes.TrimSpace(body[:min(len(body), 256)]))
	return !bytes.HasPrefix(start, []byte("<!doctype html")) && !bytes.HasPrefix(start, []byte("<html"))
}

// reader holds what is known part of the way through a page.
type reader struct {
	doc  *Doc
	text textBuilder
	open elementStack
	xml  bool // <script/> is an empty element

	queries encoding.Encoding // in which the page's links send their queries, or nil for UTF-8
	routes  bool              // see Normalize

	link      int // index of the link whose anchor is being read, or -1
	linkDepth int // how many elements were open, down to its block
	linkTitle []byte

	// As written, since a base element may still follow.
	base, canonical, feed string
	language              string

	seen  map[uint64]struct{} // hashes of the tag pairs and classes that have been noted
	links []Link              // room for doc.Links, which gets a copy at the end
}

// idleReaders keeps the buffers that a page is gathered in, so that a Doc is allocated once, at its final size.
var idleReaders = sync.Pool{New: func() any { return &reader{seen: map[uint64]struct{}{}} }}

func newReader(url string) *reader {
	r := idleReaders.Get().(*reader)
	r.doc, r.link = &Doc{URL: url, Links: r.links}, -1
	return r
}

// release gives the Doc its own links, and keeps the reader unless a huge page has made it huge.
func (r *reader) release() {
	const maxKeptText, maxKeptItems = 1 << 20, 10_000
	links := r.doc.Links
	r.doc.Links = append([]Link(nil), links...)
	if cap(r.text.buf) > maxKeptText || max(cap(links), cap(r.text.segments), len(r.seen)) > maxKeptItems {
		return
	}
	clear(links)
	clear(r.seen)
	*r = reader{text: textBuilder{buf: r.text.buf[:0], segments: r.text.segments[:0]}, open: r.open[:0], seen: r.seen, links: links[:0]}
	idleReaders.Put(r)
}

func (r *reader) finish() *Doc {
	d := r.doc
	r.endLink()
	r.text.endSegment()
	d.Text, d.Segments = string(r.text.buf), append([]Segment(nil), r.text.segments...)
	d.Headings = d.headings()

	base := d.URL
	if r.base != "" {
		if resolved, err := Resolve(d.URL, r.base); err == nil {
			base = resolved
		}
	}
	resolver := newResolver(base)
	resolver.encoding = r.queries
	resolver.routes = r.routes
	r.finishLinks(resolver)
	d.core = coreOf(d)
	d.Language = languageOf(d, r.language)
	if r.canonical != "" {
		d.Canonical, _ = resolver.resolve(r.canonical)
	}
	if r.feed != "" {
		d.Feed, _ = resolver.resolve(r.feed)
	}
	r.release()
	return d
}
