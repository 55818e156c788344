package content

import (
	"bytes"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// page is a DOM, seen as a row of segments and the boxes that span them.
type page struct {
	root     *html.Node
	base     string // the base element's href
	title    string // the title element's text
	segments []segment
	boxes    []box                 // each before all that are inside it; the first is the whole page
	nodes    []*html.Node          // the texts and pictures of the segments
	anchors  map[*html.Node]string // of the headings
	hasMath  bool
	setsMath bool // it loads a script that would find TeX in its text
}

// segment is a run of text between two block boundaries. One that holds only pictures has no text.
type segment struct {
	context
	text     string // a br breaks it into lines
	from, to int    // in page.nodes
	size     int    // in letters and digits
	linked   int    // how many of those are in links
	labelled int    // how many name a form's fields
	local    int    // how many are in links within the page
	literal  int    // how many are set as code
	stated   bool   // see isStatement
	suspect  bool   // it is in a box that is named as furniture
	inText   bool   // it stands in running text
	hasKept  bool   // some of it is in an element that the user keeps
	dropped  bool
}

// context is what the elements around a text say about it.
type context struct {
	box         int // the innermost
	heading     int // 1 to 6, or 0
	headingNode *html.Node
	link        bool
	anchor      bool // the link leads to a place on the page
	label       bool
	typed       bool // in a code element
	variant     int  // the innermost box that the page may have twice, or 0; see isVariant
	code        bool // in pre
	cell        bool // in a table of data
	item        bool // in a list
	own         bool // in main or article
	kept        bool // in an element that the user keeps
}

// box is an element that holds whole segments.
type box struct {
	node       *html.Node
	parent     int
	start, end int // in page.segments
	context        // around it
	names      []string
	accepts    bool // it has a button to agree with
}

type pageReader struct {
	page
	open  segment
	line  []byte
	apart bool // the next text is in an element that directly follows another

	// kept has true for the elements that the user keeps, and false for those around them.
	kept map[*html.Node]bool
}

// idleReaders keep their buffers, which are a third of all that a page would allocate.
var idleReaders = sync.Pool{New: func() any { return new(pageReader) }}

// release keeps the reader for another page, without this one's DOM.
func (r *pageReader) release() {
	clear(r.segments)
	clear(r.boxes)
	clear(r.nodes)
	*r = pageReader{page: page{segments: r.segments[:0], boxes: r.boxes[:0], nodes: r.nodes[:0]}}
	idleReaders.Put(r)
}

// read also takes out of the DOM what a reader never sees, and makes each formula a math element with only its TeX.
func (r *pageReader) read(root *html.Node) *page {
	r.root, r.anchors = root, map[*html.Node]string{}
	r.boxes = append(r.boxes, box{node: root, parent: -1})
	r.children(root, context{})
	r.endSegment()
	r.boxes[0].end = len(r.segments)
	return &r.page
}

func (r *pageReader) children(parent *html.Node, c context) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		if n.Type == html.TextNode {
			r.text(n, c)
		} else if n.Type != html.ElementNode || !r.element(n, c) {
			parent.RemoveChild(n)
		}
		n = next
	}
}

// element reports whether n is to stay in the DOM.
func (r *pageReader) element(n *html.Node, c context) bool {
	r.note(n)
	if isDrawnTwice(n) {
		return false
	}
	if f, ok := formulaOf(n); ok && !c.code {
		r.formula(n, f, c)
		return true
	}
	r.noteButton(n, c)
	isKept, isNeeded := r.kept[n]
	if !isNeeded && isUnread(n, c) {
		return false
	}
	inner := c.inside(n)
	inner.kept = c.kept || isKept
	switch {
	case !c.code && isBox(n):
		r.box(n, c, inner)
	case !isNeeded && isHidden(n) && !isFolded(n) && !holdsBoxes(n):
		return false
	default:
		r.inline(n, inner)
	}
	return true
}

func holdsBoxes(n *html.Node) bool {
	_, isShort := shortText(n)
	return !isShort && find(n, atom.P) != nil
}

// noteButton marks the few boxes around a button that accepts something.
func (r *pageReader) noteButton(n *html.Node, c context) {
	const maxLevels = 5
	if n.DataAtom != atom.Button && (n.DataAtom != atom.A || attribute(n, "role") != "button") {
		return
	}
	if text, _ := shortText(n); !extract.MentionsConsent(text) && !strings.EqualFold(text, "ok") {
		return
	}
	for i, level := c.box, 0; i > 0 && level < maxLevels; i, level = r.boxes[i].parent, level+1 {
		r.boxes[i].accepts = true
	}
}

// note takes what an element says of the whole page.
func (r *pageReader) note(n *html.Node) {
	switch n.DataAtom {
	case atom.Base:
		if r.base == "" {
			r.base = attribute(n, "href")
		}
	case atom.Title:
		if r.title == "" {
			r.title = oneLine(textIn(n))
		}
	case atom.Script:
		r.setsMath = r.setsMath || containsAny(attribute(n, "src"), "mathjax", "MathJax", "katex")
	case atom.Listing, atom.Xmp, atom.Plaintext, atom.Textarea:
		if n.DataAtom != atom.Textarea || hasAttribute(n, "readonly") {
			n.DataAtom = atom.Pre
		}
	default:
	}
}

func (c context) inside(n *html.Node) context {
	switch n.DataAtom {
	case atom.A:
		href := attribute(n, "href")
		c.link, c.anchor = href != "", strings.HasPrefix(href, "#")
	case atom.Code:
		c.typed = true
	case atom.Label:
		c.label = true
	case atom.Pre:
		c.code = true
	case atom.Table:
		c.cell = holdsData(n)
	case atom.Th:
		c.cell = true
	case atom.Li, atom.Dl:
		c.item = true
	case atom.Main, atom.Article:
		c.own = true
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.heading, c.headingNode = headingLevel(n), n
	case atom.Div:
		c.own = c.own || attribute(n, "role") == "main"
	default:
	}
	return c
}

func (r *pageReader) box(n *html.Node, outer, inner context) {
	r.endSegment()
	inner.box = len(r.boxes)
	r.boxes = append(r.boxes, box{node: n, parent: outer.box, start: len(r.segments), context: outer, names: namesOf(n)})
	if headingLevel(n) > 0 {
		r.anchors[n] = r.anchorOf(n)
	}
	if isVariant(n) {
		inner.variant = inner.box
	}
	if n.DataAtom == atom.Hr {
		r.add(n, inner)
	}
	name, segments := iconName(n, inner), len(r.segments)
	r.children(n, inner)
	if name != "" && segments == len(r.segments) && r.open.from == len(r.nodes) {
		n.AppendChild(textNode(name))
		r.text(n.LastChild, inner)
	}
	r.endSegment()
	r.boxes[inner.box].end = len(r.segments)
	if n.DataAtom == atom.Table && !inner.cell {
		n.DataAtom = atom.Div // It only lays the page out.
	}
}

func (r *pageReader) inline(n *html.Node, c context) {
	r.apart = r.apart || n.PrevSibling != nil && n.PrevSibling.Type == html.ElementNode && !c.code && n.Parent.DataAtom != atom.Code
	before, after := "", ""
	switch n.DataAtom {
	case atom.Br:
		r.breakLine(n, c)
	case atom.Img:
		r.add(n, c)
		r.line = appendSpace(r.line)
	case atom.Rt: // As a browser without ruby would show it.
		n.InsertBefore(textNode("("), n.FirstChild)
		n.AppendChild(textNode(")"))
	case atom.Q:
		n.InsertBefore(textNode("“"), n.FirstChild)
		n.AppendChild(textNode("”"))
	case atom.Del, atom.S, atom.Strike:
		before, after = "~~", "~~"
	case atom.Sup, atom.Sub:
		r.apart = false
	default:
	}
	start, segments := len(r.line), len(r.segments)
	r.children(n, c)
	if c.code && endsLine(n) && !bytes.HasSuffix(r.line[start:], []byte("\n")) {
		n.AppendChild(textNode("\n"))
		r.text(n.LastChild, c)
	}
	isShifted := n.DataAtom == atom.Sup || n.DataAtom == atom.Sub
	if (before != "" || isShifted) && segments == len(r.segments) && start < len(r.line) && !c.code {
		r.rewrite(start, func(text string) string {
			if isShifted {
				return shifted(text, n.DataAtom == atom.Sup)
			}
			return before + text + after
		})
	}
}

// rewrite changes the end of the line, but not the spaces around it. It leaves a long text as it is.
func (r *pageReader) rewrite(start int, change func(string) string) {
	const maxBytes = 1000
	if len(r.line)-start > maxBytes {
		return
	}
	all := string(r.line[start:])
	if text := strings.TrimSpace(all); text != "" {
		r.line = append(r.line[:start], strings.Replace(all, text, change(text), 1)...)
	}
}

func (r *pageReader) breakLine(br *html.Node, c context) {
	if c.code {
		br.AppendChild(textNode("\n"))
	} else if line := bytes.TrimRight(r.line, " \n"); len(line) > 0 {
		r.line = append(r.line[:len(line)], '\n')
	}
}

func (r *pageReader) formula(n *html.Node, f formula, c context) {
	text := f.String()
	n.DataAtom, r.hasMath = atom.Math, true
	setText(n, text)
	r.add(n, c)
	r.open.size += sizeOf(f.tex)
	r.line = append(r.line, text...)
}

// add makes a node part of the open segment, which takes the context of its first words.
func (r *pageReader) add(n *html.Node, c context) {
	if r.open.size == 0 {
		r.open.context = c
	}
	r.open.hasKept = r.open.hasKept || c.kept
	r.nodes = append(r.nodes, n)
}

func (r *pageReader) text(n *html.Node, c context) {
	start := len(r.line)
	if c.code {
		n.Data = cleanCode(n.Data)
		r.line = append(r.line, n.Data...)
	} else {
		if r.apart && startsWord(r.line, n.Data) {
			n.Data = " " + n.Data
		}
		r.line = appendClean(r.line, n.Data)
	}
	r.apart = false
	if len(r.line) == start {
		return
	}
	r.add(n, c)
	size := sizeOf(n.Data)
	r.open.size += size
	if c.link {
		r.open.linked += size
	}
	if c.anchor {
		r.open.local += size
	}
	if c.typed && !c.link {
		r.open.literal += size
	}
	if c.label {
		r.open.labelled += size
	}
}

func (r *pageReader) endSegment() {
	if s := r.open; s.from < len(r.nodes) {
		s.text, s.to = string(bytes.TrimLeft(bytes.TrimRight(r.line, " \t\n"), "\n")), len(r.nodes)
		s.stated = s.isStatement()
		r.segments = append(r.segments, s)
	}
	r.open = segment{from: len(r.nodes)}
	r.line = r.line[:0]
}
