package content

import (
	"strings"
	"unicode"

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
	text    string
	nodes   []*html.Node
	size    int // in letters and digits
	linked  int // how many of those are in links
	dropped bool
}

// context is what the elements around a text say about it.
type context struct {
	link    bool
	heading bool
	pre     bool
	cell    bool
}

// box is an element that holds whole segments.
type box struct {
	node       *html.Node
	start, end int // in page.segments
}

type pageReader struct {
	page
	open segment
	text strings.Builder
}

// readPage also takes out of the DOM what a reader never sees.
func readPage(root *html.Node) *page {
	r := pageReader{page: page{root: root}}
	r.children(root, context{})
	r.endSegment()
	r.boxes = append(r.boxes, box{root, 0, len(r.segments)})
	return &r.page
}

func (r *pageReader) children(parent *html.Node, c context) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		switch {
		case n.Type == html.TextNode:
			r.write(n, c)
		case n.Type != html.ElementNode || isUnseen(n):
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
		c.heading = true
	case atom.Pre:
		c.pre = true
	case atom.Td, atom.Th:
		c.cell = true
	case atom.Base:
		if r.base == "" {
			r.base = attribute(n, "href")
		}
	case atom.Br:
		r.text.WriteByte('\n')
	case atom.Img, atom.Button, atom.Label:
		r.text.WriteByte(' ')
	default:
	}
	isBox := !c.pre && (extract.IsBlock(n.DataAtom) || n.DataAtom == 0 && strings.Contains(n.Data, "-") && hasBlocks(n)) || n.DataAtom == atom.Pre
	if !isBox {
		r.children(n, c)
		if c.pre && extract.IsBlock(n.DataAtom) {
			r.text.WriteByte('\n')
		}
		return
	}
	r.endSegment()
	start := len(r.segments)
	r.children(n, c)
	r.endSegment()
	r.boxes = append(r.boxes, box{n, start, len(r.segments)})
}

func hasBlocks(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if extract.IsBlock(child.DataAtom) {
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
	n.Data = clean(n.Data, c.pre)
	r.text.WriteString(n.Data)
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
	if s.text = tidy(r.text.String(), s.pre); s.text != "" {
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

func isUnseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Title, atom.Svg, atom.Iframe, atom.Noembed, atom.Select, atom.Datalist,
		atom.Textarea, atom.Rp, atom.Annotation, atom.Video, atom.Audio, atom.Canvas:
		return true
	case atom.Template:
		return attribute(n, "shadowrootmode") == ""
	default:
		return false
	}
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
