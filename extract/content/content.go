// Package content finds what a page is about, without its menus, footers and other furniture, and writes it as text
// or Markdown, whole or in chunks.
//
// It reads the tree of package markup, so it runs at export and never in a crawl.
package content

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/markup"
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
	lines  []string // its segments, as plain text
}

// block is a paragraph, heading, table or piece of code in a Text.
type block struct {
	start, end int
	level      int    // of a heading, else 0
	title      string // of a heading, as plain text
	anchor     string // of a heading: the fragment that leads to it
	// A table's header and the fences of code take this many bytes. Each part of the block needs them again.
	head, tail int
}

func (t Text) String() string { return t.body }

// Words counts the words of the text, without any of Markdown's marks or link targets.
func (t Text) Words() (words int) {
	for _, line := range t.lines {
		for range wordsOf(line) {
			words++
		}
	}
	return words
}

// Options say how a main text is written, and overrule the choice of it. Selectors need a markup.Page that is Whole.
type Options struct {
	Form Form
	Keep []markup.Selector // elements that are always in it
	Drop []markup.Selector // elements that never are, but for what is to be kept inside them
}

// Main returns the main text of a page, less what its site repeats. The receiver may be nil.
// It takes the page's tree, so whatever else reads that should come first.
func (t *Templates) Main(source *markup.Page, o Options) Text {
	r := idleReaders.Get().(*pageReader)
	defer r.release()
	source.Root() // Building the tree also reads the tags, which saves the records a pass.
	passages := source.Passages()
	r.overrule(source, o)
	root := source.TakeRoot()
	if root == nil {
		root = flatten(extract.ParseConverted(source.URL, nil, source.Source))
	}
	p := r.read(root)
	p.choose(t.of(source.URL))
	p.restorePassages(passages)
	p.restoreKept()
	return p.write(source.URL, o.Form)
}

// Whole writes a page that has no markup, and so no menus to tell its text from. In Markdown, its text stays text.
func Whole(d *extract.Doc, form Form) Text {
	return new(pageReader).read(flatten(d)).write(d.URL, form)
}

func (p *page) write(url string, form Form) (t Text) {
	if form == Plain {
		t = p.plain()
	} else {
		t = p.markdown(url, form == Markdown)
	}
	for i := range p.segments {
		if s := &p.segments[i]; !s.dropped {
			t.lines = append(t.lines, s.text)
		}
	}
	return t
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
			b.level, b.title, b.anchor = s.heading, oneLine(s.text), p.anchors[s.headingNode]
		}
		body = append(body, s.text...)
		blocks = append(blocks, b)
	}
	return Text{body: string(body), blocks: blocks}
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
