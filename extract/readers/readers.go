// Package readers says what kind of document a response is, and how each kind is read.
//
// The crawl and the file readers both go by its table, so a new kind of document is one more row there.
package readers

import (
	"context"
	"net/http"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/extract/internal/pdf"
)

// The media types that other packages name.
const (
	HTML = "text/html"
	Text = "text/plain"
	PDF  = "application/pdf"
)

const (
	markdownType = "text/markdown"
	sitemapType  = "application/sitemap+xml" // not registered, but a sitemap has no type of its own
)

// MaxPageBytes bounds a page of HTML or text, both as sent and decompressed.
const MaxPageBytes = 16 << 20

var table = []*Reader{
	{Types: []string{HTML, "application/xhtml+xml"}, Extensions: []string{".html", ".htm", ".xhtml", ".shtml"}, MaxBytes: MaxPageBytes, opens: opensAs("!doctype html", "html", "head")},
	{Types: []string{Text}, MaxBytes: MaxPageBytes},
	{Types: []string{markdownType, "text/x-markdown", "text/mdx"}, MaxBytes: MaxPageBytes, convert: convertMarkdown},
	{Types: []string{PDF, "application/x-pdf"}, Extensions: []string{".pdf"}, MaxBytes: pdf.MaxBytes, opens: pdf.Opens, convert: convertPDF},
	{Types: []string{"application/rss+xml"}, MaxBytes: feed.MaxBytes, opens: listsAs(feed.RSS), list: feed.Parse},
	{Types: []string{"application/atom+xml"}, MaxBytes: feed.MaxBytes, opens: listsAs(feed.Atom), list: feed.Parse},
	{Types: []string{"application/feed+json"}, MaxBytes: feed.MaxBytes, opens: listsAs(feed.JSON), list: feed.Parse},
	{Types: []string{sitemapType}, MaxBytes: feed.MaxBytes, opens: listsAs(feed.Sitemap), list: feed.Parse},
}

func convertPDF(ctx context.Context, _ http.Header, body []byte) (html []byte, loss string, err error) {
	return pdf.HTML(ctx, body)
}

// Reader reads one kind of document. One that has neither convert nor list is read by extract.Parse as it is.
type Reader struct {
	Types      []string // its media types; the first is the usual one
	Extensions []string // the endings of file names that promise it
	MaxBytes   int64    // the largest body that is fetched

	// opens knows the document by its first bytes, whatever type it is served as. It may be nil.
	opens func(head []byte) bool
	// convert rewrites a document as HTML in UTF-8. That is stored beside it, and is all that later steps read.
	convert func(ctx context.Context, header http.Header, body []byte) (html []byte, loss string, err error)
	// list reads a document that only names other pages.
	list func(url string, header http.Header, body []byte) (feed.List, error)
}

// For returns the reader of a media type, or nil.
func For(mediaType string) *Reader {
	return find(func(r *Reader) bool { return slices.Contains(r.Types, mediaType) })
}

// ForExtension returns the reader that the ending of a file's name promises, or nil. It wants lower case, as in ".pdf".
func ForExtension(extension string) *Reader {
	return find(func(r *Reader) bool { return slices.Contains(r.Extensions, extension) })
}

func find(is func(*Reader) bool) *Reader {
	if i := slices.IndexFunc(table, is); i >= 0 {
		return table[i]
	}
	return nil
}

// Type is the reader's usual media type.
func (r *Reader) Type() string { return r.Types[0] }

// Opens reports whether a body begins as its documents do, whatever type it was served as.
func (r *Reader) Opens(body []byte) bool {
	return r.opens != nil && r.opens(body[:min(len(body), HeadBytes)])
}

// IsList reports whether its documents only name other pages, and are no pages themselves.
func (r *Reader) IsList() bool { return r.list != nil }

// Converts reports whether its documents are rewritten as HTML.
func (r *Reader) Converts() bool { return r.convert != nil }

// Document is what a Reader makes of a body: a page or a list.
type Document struct {
	Doc  *extract.Doc // nil for a list
	HTML []byte       // what a page that is no HTML was converted to, for store.Response.Rendered; else nil
	Loss string       // names the parts of it that could not be read, if any
	List feed.List
}

// Read reads a body that was served at url. An error says why this one document cannot be read, unless it is that of
// ctx. A list that breaks off gives its entries up to there, with the error.
func (r *Reader) Read(ctx context.Context, url string, header http.Header, body []byte) (Document, error) {
	switch {
	case r.list != nil:
		list, err := r.list(url, header, body)
		return Document{List: list}, err
	case r.convert != nil:
		html, loss, err := r.convert(ctx, header, body)
		if err != nil {
			return Document{}, err
		}
		return Document{Doc: extract.ParseConverted(url, header, html), HTML: html, Loss: loss}, nil
	default:
		return Document{Doc: extract.Parse(url, header, body)}, nil
	}
}
