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
	for n := range p.root.Descendants() {
		prepare(n, url)
	}
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithSkipEmptyRows(true)),
	)).ConvertNode(p.root)
	if err != nil {
		return ""
	}
	return string(text)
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

// prepare makes an element safe to convert. Links become absolute, and those that are not http or https go, so that
// none can run a script where the Markdown is shown.
func prepare(n *html.Node, url string) {
	if n.DataAtom == atom.Noscript { // The converter would drop it.
		n.DataAtom, n.Data = atom.Span, "span"
	}
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "href", "src":
			_, fragment, _ := strings.Cut(a.Val, "#")
			if a.Val, _ = extract.Resolve(url, a.Val); a.Val != "" && fragment != "" {
				a.Val += "#" + (&neturl.URL{Fragment: fragment}).EscapedFragment()
			}
		case "colspan", "rowspan": // The converter makes a cell for each one spanned.
			if len(a.Val) > 1 {
				a.Val = "9"
			}
		default:
			a.Val = clean(a.Val, false)
		}
	}
}
