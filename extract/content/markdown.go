package content

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxNesting is how deep lists and quotations nest. Each level is spelled out on every line inside it.
const maxNesting = 8

// markdownWriter walks a DOM once. Nothing is written for an element until it shows some text, so the boxes whose
// segments were dropped leave no trace.
type markdownWriter struct {
	*page
	links  *linker // nil if links and images are left out
	body   []byte
	blocks []block

	inline     inlineWriter
	style      style
	containers []container // the open quotations and list items
	list       *list       // the innermost open one
	ended      *list       // the one that the last block was in, if it has been closed since
	level      int         // of the open heading
	inCell     bool
	ruleIsDue  bool
}

// container is a quotation or a list item.
type container struct {
	list    *list // nil for a quotation
	number  int
	indent  string // what its lines start with, once it has one
	started bool
}

type list struct {
	ordered bool
	next    int  // the number of its next item
	sign    byte // its bullet, or what follows its numbers; 0 until it has an item
}

func (p *page) markdown(url string, withLinks bool) Text {
	for _, s := range p.segments {
		if s.dropped {
			for _, n := range p.nodes[s.from:s.to] {
				n.Type = html.CommentNode
			}
		}
	}
	w := markdownWriter{page: p, inline: inlineWriter{escapesDollars: p.hasMath}}
	if withLinks {
		w.links = newLinker(url, p.base)
	}
	w.children(p.root)
	w.endParagraph()
	return Text{body: string(w.body), blocks: w.blocks}
}

func (w *markdownWriter) children(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		switch {
		case n.Type == html.TextNode:
			w.text(n.Data)
		case n.Type != html.ElementNode:
		case isBox(n):
			w.endParagraph()
			w.box(n)
			w.endParagraph()
		default:
			w.span(n)
		}
	}
}

func (w *markdownWriter) text(text string) {
	for w.setsMath && !w.style.code {
		before, f, after := cutFormula(text, false)
		if f.tex == "" {
			break
		}
		w.inline.text(before, w.style)
		w.inline.add(tokenRaw, []byte(f.String()), w.style)
		text = after
	}
	w.inline.text(text, w.style)
}

func (w *markdownWriter) span(n *html.Node) {
	outer := w.style
	switch n.DataAtom {
	case atom.Br:
		w.inline.breakLine()
	case atom.Math:
		w.inline.add(tokenRaw, []byte(textIn(n)), w.style)
		return
	case atom.Img:
		if image := w.links.image(n); image != "" {
			w.inline.add(tokenRaw, []byte(image), w.style)
		}
	case atom.Input:
		if attribute(n, "type") == "checkbox" && hasAttribute(n, "disabled") && len(w.inline.tokens) == 0 && w.list != nil && showsText(n.NextSibling) {
			w.inline.add(tokenRaw, []byte(map[bool]string{true: "[x]", false: "[ ]"}[hasAttribute(n, "checked")]), style{})
			w.inline.space()
		}
	case atom.A:
		if target := w.links.target(n); target != "" {
			w.style.marks[markLink], w.style.target = true, target
		}
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		w.style.code = true
	case atom.B, atom.Strong:
		w.emphasise(markBold, w.level == 0)
	case atom.I, atom.Em, atom.Var, atom.Cite, atom.Dfn:
		w.emphasise(markItalic, true)
	case atom.Del, atom.S, atom.Strike:
		w.style.marks[markStruck] = true
	case atom.Sup:
		w.style.marks[markSup] = true
	case atom.Sub:
		w.style.marks[markSub] = true
	default:
	}
	w.children(n)
	if n.DataAtom != atom.A { // The link may have been used up.
		outer.marks[markLink] = w.style.marks[markLink]
	}
	w.style = outer
}

func showsText(n *html.Node) bool { return n != nil && n.Type == html.TextNode && sizeOf(n.Data) > 0 }

// emphasise leaves code whole, since a code span has no styles inside it.
func (w *markdownWriter) emphasise(m mark, wanted bool) {
	w.style.marks[m] = w.style.marks[m] || wanted && !w.style.code
}

func (w *markdownWriter) box(n *html.Node) {
	flat := w.inCell || w.level > 0
	nests := !flat && len(w.containers) < maxNesting
	switch a := n.DataAtom; {
	case a == atom.Pre:
		w.code(n, flat)
	case a == atom.Hr:
		w.ruleIsDue = !flat && len(w.blocks) > 0 && len(w.containers) == 0
	case a == atom.Table && !flat:
		w.table(n)
	case headingLevel(n) > 0 && !flat:
		w.level = headingLevel(n)
		w.children(n)
		w.endHeading(w.anchors[n])
	case a == atom.Ul || a == atom.Ol || a == atom.Menu || a == atom.Dir:
		w.listOf(n)
	case a == atom.Li && nests && w.list != nil:
		w.list.next = numberOr(attribute(n, "value"), w.list.next) + 1
		w.within(n, container{list: w.list, number: w.list.next - 1})
	case nests && (a == atom.Blockquote || isNote(n)):
		w.within(n, container{indent: "> "})
	case a == atom.Summary:
		wasBold := w.style.marks[markBold]
		w.style.marks[markBold] = true
		w.children(n)
		w.style.marks[markBold] = wasBold
	default:
		w.children(n)
	}
}

func (w *markdownWriter) listOf(n *html.Node) {
	outer := w.list
	w.list = &list{ordered: n.DataAtom == atom.Ol, next: numberOr(attribute(n, "start"), 1)}
	w.children(n)
	w.endParagraph()
	if w.list.sign != 0 {
		w.ended = w.list
	}
	w.list = outer
}

func numberOr(text string, usual int) int {
	const most = 100_000_000 // CommonMark reads nine digits.
	if n, err := strconv.Atoi(text); err == nil && n >= 0 && n < most {
		return n
	}
	return usual
}

func (w *markdownWriter) within(n *html.Node, c container) {
	w.containers = append(w.containers, c)
	w.children(n)
	w.endParagraph()
	w.containers = w.containers[:len(w.containers)-1]
}

// endParagraph only breaks the line in a cell or a heading, which can hold no blocks.
func (w *markdownWriter) endParagraph() {
	switch {
	case w.inCell || w.level > 0:
		w.inline.breakLine()
	case len(w.inline.tokens) > 0:
		w.useUpLink()
		w.emit(strings.Split(w.inline.take("  \n"), "\n"), 0, 0)
	}
}

// useUpLink gives a link that is wrapped around several blocks to the first of them that has text.
func (w *markdownWriter) useUpLink() {
	if w.style.marks[markLink] && w.inline.target == w.style.target && w.inline.plain() != "" {
		w.style.marks[markLink] = false
	}
}

func (w *markdownWriter) endHeading(anchor string) {
	level, title := w.level, w.inline.plain()
	w.level = 0
	w.useUpLink()
	text := w.inline.take(" ")
	if text == "" {
		return
	}
	if strings.HasSuffix(text, "#") { // Those would be read as the heading's closing marks.
		text = text[:len(text)-1] + `\#`
	}
	w.emit([]string{strings.Repeat("#", level) + " " + text}, 0, 0)
	if b := &w.blocks[len(w.blocks)-1]; title != "" {
		b.level, b.title, b.anchor = level, title, anchor
	}
}

func (w *markdownWriter) code(pre *html.Node, flat bool) {
	code := strings.TrimLeft(strings.TrimRight(textIn(pre), " \t\n"), "\n")
	if code == "" {
		return
	}
	lines := strings.Split(code, "\n")
	if flat {
		for _, line := range lines {
			if line = strings.TrimRight(line, " \t"); line != "" {
				w.inline.add(tokenCode, []byte(line), style{})
				w.inline.breakLine()
			}
		}
		return
	}
	fence := strings.Repeat("`", max(3, longestRun(code, '`')+1))
	w.emit(append(append([]string{fence + languageOf(pre)}, lines...), fence), 1, 1)
}

// emit writes a block inside the open containers. Its first head and last tail lines go with every part of it.
func (w *markdownWriter) emit(lines []string, head, tail int) {
	w.separate()
	b := block{start: len(w.body)}
	for i, line := range lines {
		if i > 0 {
			w.body = append(w.body, '\n')
		}
		if i == head {
			b.head = len(w.body) - b.start
		}
		start := len(w.body)
		for j := range w.containers {
			w.body = append(w.body, w.prefix(&w.containers[j])...)
		}
		if w.body = append(w.body, line...); line == "" {
			w.trimLine(start)
		}
		if i >= len(lines)-tail {
			b.tail += 1 + len(w.body) - start
		}
	}
	b.end = len(w.body)
	w.blocks = append(w.blocks, b)
	w.ended = nil
}

func (w *markdownWriter) trimLine(start int) {
	for len(w.body) > start && w.body[len(w.body)-1] == ' ' {
		w.body = w.body[:len(w.body)-1]
	}
}

// separate writes a blank line, unless the block starts an item that may follow the last line directly.
func (w *markdownWriter) separate() {
	if len(w.body) == 0 {
		return
	}
	if w.ruleIsDue {
		w.body = append(w.body, "\n\n---"...)
	}
	w.body = append(w.body, '\n')
	started := 0
	for started < len(w.containers) && w.containers[started].started {
		started++
	}
	if started < len(w.containers) && w.containers[started].list != nil && !w.ruleIsDue {
		item := w.containers[started]
		isNested := started > 0 && w.containers[started-1].list != nil && (!item.list.ordered || item.number == 1)
		if item.list.sign != 0 || isNested {
			return
		}
	}
	w.ruleIsDue = false
	start := len(w.body)
	for _, c := range w.containers[:started] {
		w.body = append(w.body, c.indent...)
	}
	w.trimLine(start)
	w.body = append(w.body, '\n')
}

// prefix is what a container puts before its next line.
func (w *markdownWriter) prefix(c *container) string {
	if c.started || c.list == nil {
		c.started = true
		return c.indent
	}
	signs, marker := "-*", ""
	if c.list.ordered {
		signs, marker = ".)", strconv.Itoa(c.number)
	}
	if c.list.sign == 0 {
		// With the sign of the list just before it, it would be read as part of that one.
		if c.list.sign = signs[0]; w.ended != nil && w.ended.sign == signs[0] {
			c.list.sign = signs[1]
		}
	}
	marker += string(c.list.sign) + " "
	c.started, c.indent = true, strings.Repeat(" ", len(marker))
	return marker
}
