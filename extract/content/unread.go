package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// isUnread reports whether an element holds nothing that a reader reads: scripts, media, controls, line numbers,
// permalink marks, and text that is there for screen readers alone.
func isUnread(n *html.Node, c context) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body:
		return false
	case atom.Script, atom.Style, atom.Title, atom.Svg, atom.Iframe, atom.Noembed, atom.Select, atom.Datalist,
		atom.Rp, atom.Video, atom.Audio, atom.Canvas, atom.Link, atom.Meta:
		return true
	case atom.Textarea:
		return !hasAttribute(n, "readonly")
	case atom.Template:
		return attribute(n, "shadowrootmode") == ""
	case atom.Button:
		if c.code || !isInSentence(n) && !asksOrTitles(n, c) {
			return true
		}
	case atom.A:
		if isPermalink(n, c) {
			return true
		}
	case atom.Td:
		if isGutter(n) {
			return true
		}
	default:
	}
	class := attribute(n, "class")
	switch {
	case class == "" && !c.code:
		return false
	case isForScreenReaders(class):
		return !strings.Contains(class, "not-sr-only")
	case containsAny(class, "editsection", "material-icons", "material-symbols"): // The last two spell an icon's name.
		_, isShort := shortText(n)
		return isShort
	}
	return isLineNumber(n, class, c)
}

func isForScreenReaders(class string) bool {
	return containsAny(class, "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "offscreen")
}

// iconName is what a screen reader would say of the icon in a table's cell, such as "Yes" for a tick.
func iconName(cell *html.Node, c context) string {
	if !c.cell || cell.DataAtom != atom.Td {
		return ""
	}
	const maxNodes = 24
	nodes := 0
	for n := range cell.Descendants() {
		nodes++
		if nodes > maxNodes || n.DataAtom == atom.Button {
			break
		}
		name := cmp.Or(attribute(n, "aria-label"), attribute(n, "title"))
		if n.DataAtom == atom.Title || isForScreenReaders(attribute(n, "class")) {
			name = textIn(n)
		}
		if name = oneLine(name); name != "" {
			return name
		}
	}
	return ""
}

func isInSentence(n *html.Node) bool {
	return showsText(n.PrevSibling) && n.NextSibling != nil && n.NextSibling.Type == html.TextNode && strings.TrimSpace(n.NextSibling.Data) != ""
}

// asksOrTitles tells the button that unfolds an answer or a section from one that acts.
func asksOrTitles(button *html.Node, c context) bool {
	text, isShort := shortText(button)
	alone := elementBefore(button) == nil && (button.PrevSibling == nil || strings.TrimSpace(button.PrevSibling.Data) == "")
	return !isShort || sizeOf(text) >= phraseSize || strings.HasSuffix(text, "?") || c.heading > 0 && alone
}

// isPermalink finds the mark beside a heading that links to it, and the arrow that leads back from a footnote.
func isPermalink(a *html.Node, c context) bool {
	if !strings.Contains(attribute(a, "href"), "#") {
		return false
	}
	text, isShort := shortText(a)
	switch text = strings.Trim(text, "\u200b\ufe0e\ufe0f"); {
	case !isShort:
		return false
	case text == "":
		return c.heading > 0
	case text == "¶", text == "🔗", text == "↩", text == "⚓":
		return true
	case c.heading > 0 || containsAny(attribute(a, "class"), "headerlink", "permalink", "anchor", "hash-link", "self-link"):
		return sizeOf(text) == 0 || strings.EqualFold(text, "permalink") || strings.HasPrefix(text, "Section titled")
	}
	return false
}

// isLineNumber wants both a sign in the markup and nothing but digits, since code has numbers of its own.
func isLineNumber(n *html.Node, class string, c context) bool {
	marked := containsAny(class, "lineno", "line-num", "linenum", "lineNum", "line-no", "gutter", "hljs-ln-n", "blob-num") ||
		c.code && (hasClass(n, "ln", "lnt") || containsAny(attribute(n, "style"), "user-select:none", "user-select: none"))
	return marked && n.DataAtom != atom.Pre && n.DataAtom != atom.Code && (c.code || n.DataAtom == atom.Td || precedesCode(n)) && isOnlyDigits(n)
}

// isGutter finds the cell that numbers the lines of the code in the next.
func isGutter(td *html.Node) bool {
	return td.FirstChild != nil && elementBefore(td) == nil && precedesCode(td) && isOnlyDigits(td) && find(td, atom.Pre) != nil
}

func precedesCode(n *html.Node) bool {
	for outer := n; outer != nil && outer.Parent != nil; outer = outer.Parent {
		if before := elementBefore(outer); before != nil && before.DataAtom == atom.Pre { // Some themes draw it from behind.
			return true
		}
		for next := outer.NextSibling; next != nil; next = next.NextSibling {
			if next.Type == html.ElementNode {
				return startsWithCode(next)
			}
		}
	}
	return false
}

func startsWithCode(n *html.Node) bool {
	for n != nil && n.DataAtom != atom.Pre && n.DataAtom != atom.Code {
		n = firstElementIn(n)
	}
	return n != nil
}

func isOnlyDigits(n *html.Node) bool {
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode && strings.Trim(inner.Data, "0123456789 \t\n\u00a0.:") != "" {
			return false
		}
	}
	return true
}

func isHidden(n *html.Node) bool {
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			if a.Val != "until-found" {
				return true
			}
		case "style":
			if containsAny(strings.ToLower(strings.ReplaceAll(a.Val, " ", "")), "display:none", "visibility:hidden") {
				return true
			}
		}
	}
	return false
}

// isFolded tells the panels of tabs and accordions, which are one click from being seen, from what is hidden for good.
func isFolded(n *html.Node) bool {
	if role := attribute(n, "role"); role == "tabpanel" || role == "region" || n.DataAtom == atom.Dd {
		return true
	}
	for _, near := range []*html.Node{n, n.Parent} {
		called := strings.ToLower(attribute(near, "class") + " " + attribute(near, "id") + " " + attribute(near, "itemprop"))
		if containsAny(called, "accordion", "collaps", "answer", "faq", "tab-", "tabs", "spoiler", "toggle", "expand", "read-more", "readmore", "solution") {
			return true
		}
	}
	// The control that unfolds it stands just before it, perhaps in a heading.
	for control := elementBefore(n); control != nil; control = firstElementIn(control) {
		if hasAttribute(control, "aria-expanded") && !hasAttribute(control, "aria-haspopup") || hasAttribute(control, "aria-controls") {
			return true
		}
		if text, _ := shortText(control); strings.HasSuffix(text, "?") {
			return true
		}
	}
	return false
}
