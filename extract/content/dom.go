package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

func attribute(n *html.Node, key string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	return text != "" && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// setText makes a text an element's only child.
func setText(n *html.Node, text string) {
	n.FirstChild, n.LastChild = nil, nil
	n.AppendChild(textNode(text))
}

// textIn returns all the text in an element.
func textIn(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

// shortText returns the trimmed text of a small element. It gives up early on a large one, so it may be asked of every
// element of a page.
func shortText(n *html.Node) (text string, isShort bool) {
	const maxNodes, maxBytes = 24, 200
	nodes := 0
	for inner := range n.Descendants() {
		nodes++
		if inner.Type == html.TextNode && inner.Parent.Namespace != "svg" {
			if len(inner.Data) > 10*maxBytes {
				return "", false
			}
			text += strings.TrimSpace(inner.Data)
		}
		if nodes > maxNodes || len(text) > maxBytes {
			return "", false
		}
	}
	return text, true
}

// find returns the first element of a kind inside n, or nil.
func find(n *html.Node, a atom.Atom) *html.Node {
	for inner := range n.Descendants() {
		if inner.DataAtom == a {
			return inner
		}
	}
	return nil
}

func elementsIn(n *html.Node) (elements []*html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			elements = append(elements, child)
		}
	}
	return elements
}

func firstElementIn(n *html.Node) *html.Node {
	for n = n.FirstChild; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

// elementBefore looks past only a few texts. Where elements were taken out, there may be thousands in a row.
func elementBefore(n *html.Node) *html.Node {
	const maxTexts = 8
	for range maxTexts {
		if n = n.PrevSibling; n == nil || n.Type == html.ElementNode {
			return n
		}
	}
	return nil
}

// isBox reports whether an element begins and ends a segment. That includes the custom elements that hold blocks.
func isBox(n *html.Node) bool {
	if n.DataAtom != 0 {
		return extract.IsBlock(n.DataAtom)
	}
	for child := range n.ChildNodes() {
		if extract.IsBlock(child.DataAtom) {
			return true
		}
	}
	return false
}

// headingLevel is 1 to 6, or 0 for an element that is no heading.
func headingLevel(n *html.Node) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, n.DataAtom)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
