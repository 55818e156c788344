// Package content finds what a page is about, without its menus, footers and other furniture, and writes it as text
// or Markdown, whole or in chunks.
//
// It builds a DOM and costs several times what extract.Parse does, so it runs at export and never in a crawl.
// It takes HTML in UTF-8 (see extract.UTF8).
package content

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// Form is how a text is written.
type Form uint8

// The forms.
const (
	Plain        Form = iota // one segment a line
	Markdown                 // CommonMark, with GitHub's tables and struck text, and TeX between dollar signs
	BareMarkdown             // that, without link targets and images
)

// Text is a page's main text in one form. It is empty only if the page shows no text.
type Text struct {
	body   string
	blocks []block
}

// block is a paragraph, heading, table or piece of code in a Text.
type block struct {
	start, end int
	level      int    // of a heading, else 0
	title      string // of a heading, as plain text
	// A table's header and the fences of code take this many bytes. Each part of the block needs them again.
	head, tail int
}

func (t Text) String() string { return t.body }

// Find returns the main text of the page at url, less what its site repeats. The receiver may be nil.
func (t *Templates) Find(url string, source []byte, form Form) Text {
	r := idleReaders.Get().(*pageReader)
	defer r.release()
	p := r.read(r.parse(url, source))
	p.choose(t.of(url))
	return p.write(url, form)
}

func (r *pageReader) parse(url string, source []byte) *html.Node {
	r.slimmed = slim(r.slimmed[:0], source)
	root, err := html.ParseWithOptions(bytes.NewReader(r.slimmed), html.ParseOptionEnableScripting(false))
	if err != nil { // The page is nested too deep for a DOM.
		return flatten(extract.ParseConverted(url, nil, source))
	}
	return root
}

// Whole writes a page that has no markup, and so no menus to tell its text from. In Markdown, its text stays text.
func Whole(d *extract.Doc, form Form) Text {
	return new(pageReader).read(flatten(d)).write(d.URL, form)
}

func (p *page) write(url string, form Form) Text {
	if form == Plain {
		return p.plain()
	}
	return p.markdown(url, form == Markdown)
}

func (p *page) plain() Text {
	var body []byte
	var blocks []block
	for i := range p.segments {
		s := &p.segments[i]
		if s.dropped || s.text == "" {
			continue
		}
		if len(body) > 0 {
			body = append(body, '\n')
		}
		b := block{start: len(body), end: len(body) + len(s.text)}
		if s.heading > 0 {
			b.level, b.title = s.heading, oneLine(s.text)
		}
		body = append(body, s.text...)
		blocks = append(blocks, b)
	}
	return Text{string(body), blocks}
}

// flatten makes a paragraph of each segment, or a nav of one that the markup marks as furniture.
func flatten(d *extract.Doc) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	for _, s := range d.Segments {
		paragraph := &html.Node{Type: html.ElementNode, DataAtom: atom.P}
		if !s.Region.IsContent() {
			paragraph.DataAtom = atom.Nav
		}
		paragraph.AppendChild(textNode(d.TextOf(s)))
		root.AppendChild(paragraph)
	}
	return root
}
