package content

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// page is a DOM, seen as a row of segments and the boxes that span them.
type page struct {
	root     *html.Node
	base     string // the base element's href
	segments []segment
	boxes    []box // each after all that are inside it; the last is the whole page
}

// segment is a run of text between two block boundaries.
type segment struct {
	context
	text    string // a br breaks it into lines
	nodes   []*html.Node
	size    int // in letters and digits
	linked  int // how many of those are in links
	dropped bool
}

// context is what the elements around a text say about it.
type context struct {
	heading atom.Atom // h1 to h6, or 0
	link    bool
	code    bool // in pre
	cell    bool
}

// box is an element that holds whole segments.
type box struct {
	node       *html.Node
	start, end int // in page.segments
	names      []string
}

type pageReader struct {
	page
	open  segment
	text  strings.Builder
	apart bool // the next text is in an element that directly follows another
}

// readPage also takes out of the DOM what a reader never sees.
func readPage(root *html.Node) *page {
	r := pageReader{page: page{root: root}}
	r.children(root, context{})
	r.endSegment()
	r.boxes = append(r.boxes, box{node: root, end: len(r.segments)})
	return &r.page
}

func (r *pageReader) children(parent *html.Node, c context) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		switch {
		case n.Type == html.TextNode:
			r.write(n, c)
		case n.Type != html.ElementNode || isUnread(n, c):
			parent.RemoveChild(n)
		default:
			r.element(n, c)
		}
		n = next
	}
}

func (r *pageReader) element(n *html.Node, c context) {
	switch n.DataAtom {
	case atom.A:
		c.link = attribute(n, "href") != ""
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.heading = n.DataAtom
	case atom.Pre:
		c.code = true
	case atom.Td, atom.Th:
		c.cell = true
	case atom.Base:
		if r.base == "" {
			r.base = attribute(n, "href")
		}
	case atom.Br:
		r.text.WriteByte('\n')
	case atom.Img, atom.Button:
		r.text.WriteByte(' ')
	default:
	}
	if n.DataAtom != atom.Pre && (c.code || !isBox(n)) {
		r.apart = r.apart || n.PrevSibling != nil && n.PrevSibling.Type == html.ElementNode && !c.code && n.Parent.DataAtom != atom.Code
		r.children(n, c)
		if c.code && extract.IsBlock(n.DataAtom) {
			r.text.WriteByte('\n')
		}
		return
	}
	r.endSegment()
	start := len(r.segments)
	r.children(n, c)
	r.endSegment()
	r.boxes = append(r.boxes, box{n, start, len(r.segments), namesOf(n)})
}

// isBox includes the custom elements that hold blocks.
func isBox(n *html.Node) bool {
	return extract.IsBlock(n.DataAtom) || n.DataAtom == 0 && hasChild(n, extract.IsBlock)
}

func hasChild(n *html.Node, is func(atom.Atom) bool) bool {
	for child := range n.ChildNodes() {
		if is(child.DataAtom) {
			return true
		}
	}
	return false
}

func (r *pageReader) write(n *html.Node, c context) {
	s := &r.open
	size := sizeOf(n.Data)
	if s.size == 0 {
		s.context = c
	}
	s.nodes, s.size = append(s.nodes, n), s.size+size
	if c.link {
		s.linked += size
	}
	n.Data = clean(n.Data, c.code)
	if r.apart && startsWord(r.text.String(), n.Data) {
		n.Data = " " + n.Data
	}
	r.apart = false
	r.text.WriteString(n.Data)
}

// startsWord guesses whether a style sheet sets two neighbouring elements apart, as in <b>Posts</b><b>12</b>.
func startsWord(before, text string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(last) && (unicode.IsUpper(first) || unicode.IsDigit(first)) || unicode.IsDigit(last) && unicode.IsUpper(first)
}

// clean drops what is not drawn, and turns white space into plain spaces, though not the lines and tabs of code.
func clean(text string, pre bool) string {
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c) && (!pre || c != '\n' && c != '\t'):
			return ' '
		case c == '\u00ad', c == '\ufeff', unicode.IsControl(c) && !unicode.IsSpace(c):
			return -1
		}
		return c
	}, text)
}

func (r *pageReader) endSegment() {
	s := r.open
	if s.text = tidy(r.text.String(), s.code); s.text != "" {
		r.segments = append(r.segments, s)
	}
	r.open = segment{}
	r.text.Reset()
}

// tidy closes up white space, though not in code.
func tidy(text string, pre bool) string {
	if text = strings.TrimRightFunc(text, unicode.IsSpace); pre || text == "" {
		return strings.TrimLeft(text, "\n")
	}
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// sizeOf counts an ideograph as three letters, which is about what it says.
func sizeOf(text string) (size int) {
	for _, c := range text {
		if c >= 0x2e80 && unicode.IsLetter(c) {
			size += 3
		} else if unicode.IsLetter(c) || unicode.IsDigit(c) {
			size++
		}
	}
	return size
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
