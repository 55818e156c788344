// Package content finds what a page is about, without its menus, footers and other furniture, and writes it as text
// or Markdown.
//
// It builds a DOM and costs many times what extract.Parse does, so it runs at export and never in a crawl.
// Main and Markdown take HTML in UTF-8 (see extract.UTF8), and return "" if the page has no main text.
package content

import (
	"bytes"
	"net/http"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// Main returns the main text of the page at url, one segment a line, less what its site repeats. The receiver may be nil.
func (t *Templates) Main(url string, html []byte) string {
	p := t.find(url, html)
	var lines []string
	for _, s := range p.segments {
		if !s.dropped {
			lines = append(lines, s.text)
		}
	}
	return strings.Join(lines, "\n")
}

// Markdown is Main with the text's headings, lists, tables, code, links and images.
func (t *Templates) Markdown(url string, html []byte) string {
	return t.find(url, html).markdown(url)
}

// PlainMarkdown writes a page that has no markup as paragraphs, so that its text stays text where Markdown is shown.
func PlainMarkdown(d *extract.Doc) string { return readPage(flatten(d)).markdown(d.URL) }

func (t *Templates) find(url string, source []byte) *page {
	root, err := html.ParseWithOptions(bytes.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil { // The page is nested too deep for a DOM.
		root = flatten(extract.Parse(url, http.Header{"Content-Type": {"text/html; charset=utf-8"}}, source))
	}
	p := readPage(root)
	p.choose(t.of(url))
	return p
}

// flatten makes a paragraph of each segment that the markup does not mark as furniture.
func flatten(d *extract.Doc) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	for _, s := range d.Segments {
		if s.Region.IsContent() {
			paragraph := &html.Node{Type: html.ElementNode, Data: "p", DataAtom: atom.P}
			paragraph.AppendChild(&html.Node{Type: html.TextNode, Data: d.TextOf(s)})
			root.AppendChild(paragraph)
		}
	}
	return root
}
