package content

import (
	neturl "net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

func (p *page) markdown(url string) string {
	if !slices.ContainsFunc(p.segments, func(s segment) bool { return !s.dropped }) {
		return ""
	}
	p.prune()
	if resolved, err := extract.Resolve(url, p.base); err == nil {
		url = resolved
	}
	prepare(p.root, url, 0)
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithSkipEmptyRows(true),
			table.WithHeaderPromotion(true)),
	))
	c.Register.UnEscaper(escapeBracket, converter.PriorityEarly)
	text, err := c.ConvertNode(p.root)
	if err != nil {
		return ""
	}
	return string(text)
}

// escapeBracket has every [ escaped. The converter would search the rest of the line for a ], once for each.
func escapeBracket(text []byte, i int) int {
	if text[i] == '[' {
		return 1
	}
	return -1
}

// prune takes the dropped segments out of the DOM, with the boxes that hold nothing else. A box with no text, such as
// a picture, stays if the text on both sides of it does. Cells are only emptied, so that columns stay in line.
func (p *page) prune() {
	kept := p.sum(func(*segment) int { return 1 })
	for _, s := range p.segments {
		if s.dropped {
			for _, n := range s.nodes {
				n.Data = ""
			}
		}
	}
	for _, b := range p.boxes {
		between := b.start == b.end && b.start > 0 && b.end < len(p.segments) && kept[b.end+1]-kept[b.start-1] == 2
		if kept.in(b) > 0 || between {
			continue
		}
		if b.node.DataAtom == atom.Td || b.node.DataAtom == atom.Th {
			b.node.FirstChild, b.node.LastChild = nil, nil
		} else {
			b.node.Parent.RemoveChild(b.node)
		}
	}
}

// maxNesting is how deep lists, quotations and tables may nest. The converter copies all that is inside at each level.
const maxNesting = 8

// prepare makes a tree safe to convert.
func prepare(n *html.Node, url string, nesting int) {
	switch n.DataAtom {
	case atom.Noscript, atom.Template: // The converter would drop what is left of these.
		n.DataAtom, n.Data = atom.Span, "span"
	case atom.Ul, atom.Ol, atom.Blockquote, atom.Table:
		if nesting++; nesting > maxNesting || n.DataAtom == atom.Table && isRagged(n) {
			n.DataAtom, n.Data = atom.Div, "div"
		}
	default:
	}
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "href", "src":
			a.Val = absolute(url, a.Val)
		case "colspan", "rowspan": // The converter makes a cell for each one spanned.
			if len(a.Val) > 1 {
				a.Val = "9"
			}
		default:
			a.Val = clean(a.Val, false)
		}
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.TextNode {
			joinTexts(child)
		}
		prepare(child, url, nesting)
	}
}

// joinTexts gives a text node the texts that follow it, across the empty elements that the converter drops.
// The converter would copy all that it has joined for each one more.
func joinTexts(first *html.Node) {
	parts := []string{first.Data}
	for n := first.NextSibling; n != nil; n = first.NextSibling {
		if n.Type == html.TextNode {
			parts = append(parts, n.Data)
		} else if !slices.Contains([]atom.Atom{atom.Input, atom.Meta, atom.Link}, n.DataAtom) {
			break
		}
		n.Parent.RemoveChild(n)
	}
	first.Data = strings.Join(parts, "")
}

// isRagged reports whether a table would be mostly padding once every row is as long as its longest.
func isRagged(table *html.Node) bool {
	rows, cells, widest, width := 0, 0, 0, 0
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			cells, width = cells+1, width+1
			widest = max(widest, width)
		default:
		}
	}
	return rows*widest > 10*cells
}

// absolute returns "" for all but http and https, so that no link can run a script where the Markdown is shown.
func absolute(base, ref string) string {
	url, err := extract.Resolve(base, ref)
	if _, fragment, _ := strings.Cut(ref, "#"); err == nil && fragment != "" {
		if plain, err := neturl.PathUnescape(fragment); err == nil {
			url += "#" + (&neturl.URL{Fragment: plain}).EscapedFragment()
		}
	}
	return url
}
