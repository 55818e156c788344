package content

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func isMain(b box) bool { return b.node.DataAtom == atom.Main || attribute(b.node, "role") == "main" }

func isFooter(b box) bool {
	return b.node.DataAtom == atom.Footer || attribute(b.node, "role") == "contentinfo"
}

func isInContent(n *html.Node) bool {
	for outer := range n.Ancestors() {
		if outer.DataAtom == atom.Main || outer.DataAtom == atom.Article {
			return true
		}
	}
	return false
}

// isLandmark goes by what HTML and ARIA define, and not by names that a site made up.
func isLandmark(b box) bool {
	switch attribute(b.node, "role") {
	case "navigation", "banner", "complementary", "dialog", "alertdialog", "search", "menu", "menubar", "toolbar", "tooltip":
		return true
	}
	switch b.node.DataAtom {
	case atom.Nav, atom.Aside, atom.Dialog:
		return true
	case atom.Header:
		return !isInContent(b.node) && b.node.Parent.DataAtom != atom.Section
	default:
		return isFooter(b)
	}
}

// isHidden spares the panels of tabs and accordions, which are one click from being seen.
func isHidden(b box) bool {
	if role := attribute(b.node, "role"); role == "tabpanel" || role == "region" {
		return false
	}
	return slices.ContainsFunc(b.node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" && a.Val != "until-found" ||
			a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}

// isConsent finds cookie notices, which can be longer than the page under them. A page about cookies is none.
func (p *page) isConsent(b box) bool {
	return slices.ContainsFunc(b.names, func(name string) bool {
		return name == "cookie" || name == "cookies" || name == "consent" || name == "gdpr" || name == "onetrust"
	}) && !isInContent(b.node) && !slices.ContainsFunc(p.segments[b.start:b.end], isTitle)
}

// isTeaser finds a box by the line that opens it. The whole line must match: "Related work" is a section of a paper.
func (p *page) isTeaser(b box) bool {
	if b.end-b.start < 2 || p.segments[b.start].size > headlineSize {
		return false
	}
	first, rest, _ := strings.Cut(strings.ToLower(strings.TrimRight(p.segments[b.start].text, ":.…")), " ")
	switch first {
	case "related", "similar", "recommended", "popular":
		return slices.Contains([]string{"posts", "articles", "stories", "products", "items", "topics", "discussions", "for you"}, rest)
	case "you", "customers", "people":
		return strings.Contains(rest, "also ")
	}
	return slices.Contains([]string{
		"recently viewed", "customer reviews", "frequently bought together", "about the author", "leave a reply", "leave a comment",
	}, first+" "+rest)
}

func isControlName(name string) bool {
	switch name {
	case "nav", "navbar", "navigation", "menu", "megamenu", "dropdown", "toolbar", "breadcrumb", "breadcrumbs", "footer",
		"modal", "popup", "drawer", "newsletter", "subscribe", "share", "sharing", "social", "pagination", "pager", "toc",
		"ad", "ads", "advert", "advertisement", "skip", "login", "minicart", "signature":
		return true
	}
	return false
}

func isAsideName(name string) bool {
	switch name {
	case "sidebar", "related", "recommended", "recommendations", "reviews", "filters", "facet", "facets", "author", "promo",
		"tags", "form":
		return true
	}
	return false
}

func isCommentName(name string) bool { return name == "comment" || name == "comments" }

// namesOf splits what an element is called into words: "siteNav main-menu" has four.
func namesOf(n *html.Node) []string {
	called := attribute(n, "class")
	switch n.DataAtom {
	case 0:
		called += " " + n.Data + " " + attribute(n, "id")
	case atom.Div, atom.Ul, atom.Ol, atom.Table, atom.Td, atom.Form:
		// Elsewhere an id is mostly made from a heading, as in "social-insects".
		if called != "section" {
			called += " " + attribute(n, "id")
		}
	default:
	}
	var words []string
	for name := range strings.FieldsSeq(called) {
		if !describesOther(name) {
			words = appendWords(words, name)
		}
	}
	return words
}

// describesOther knows the classes that tell what an element has, or is about, and not what it is.
func describesOther(name string) bool {
	first, _, _ := strings.Cut(name, "-")
	return first == "has" || first == "no" || first == "tag" || first == "category" ||
		strings.Contains(name, "with-") || strings.ContainsAny(name, ":[")
}

func appendWords(words []string, name string) []string {
	start := -1
	for i, c := range name + " " {
		if start >= 0 && !unicode.IsLower(c) {
			words, start = append(words, strings.ToLower(name[start:i])), -1
		}
		if start < 0 && unicode.IsLetter(c) {
			start = i
		}
	}
	return words
}

// isUnread reports whether an element holds nothing that a reader reads: code, media, controls, and text that is there
// for screen readers alone.
func isUnread(n *html.Node, c context) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Title, atom.Svg, atom.Iframe, atom.Noembed, atom.Select, atom.Datalist,
		atom.Textarea, atom.Rp, atom.Annotation, atom.Video, atom.Audio, atom.Canvas:
		return true
	case atom.Template:
		return attribute(n, "shadowrootmode") == ""
	case atom.Label:
		return c.heading == 0
	case atom.Button: // The questions of a FAQ are buttons too, but longer.
		return c.heading == 0 && !holdsText(n, phraseSize)
	default:
		class := attribute(n, "class")
		return n.DataAtom != atom.Body && n.DataAtom != atom.Html && slices.ContainsFunc(
			[]string{"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "offscreen"},
			func(name string) bool { return strings.Contains(class, name) }) && !strings.Contains(class, "not-sr-only")
	}
}

func holdsText(n *html.Node, size int) bool {
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			if size -= sizeOf(inner.Data); size <= 0 {
				return true
			}
		}
	}
	return false
}
