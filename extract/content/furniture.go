package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func isMain(b *box) bool { return b.node.DataAtom == atom.Main || attribute(b.node, "role") == "main" }

func isFooter(b *box) bool {
	return b.node.DataAtom == atom.Footer || attribute(b.node, "role") == "contentinfo"
}

// isNote finds warnings, tips and the like, which some sites mark up as asides.
func isNote(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Aside, atom.Div, atom.Section:
		return attribute(n, "role") == "note" && !hasClass(n, "footnote") ||
			hasClass(n, "admonition", "admonitionblock", "theme-admonition", "callout", "markdown-alert", "note", "warning", "caution", "tip", "important")
	default:
		return false
	}
}

// isLandmark goes by what HTML and ARIA define, and not by names that a site made up. Within the page's own text,
// a header, a footer and an aside may be part of it.
func (p *page) isLandmark(b *box) bool {
	switch role := attribute(b.node, "role"); role {
	case "navigation", "dialog", "alertdialog", "search", "menu", "menubar", "toolbar", "tooltip":
		return true
	case "banner", "complementary", "contentinfo":
		return !b.own
	}
	switch b.node.DataAtom {
	case atom.Nav, atom.Dialog:
		return true
	case atom.Aside:
		return !b.own && !isNote(b.node) && !isFootnote(b.node) && !p.isBetweenParagraphs(b)
	case atom.Header, atom.Footer:
		outer := b.node.Parent.DataAtom
		return !b.own && outer != atom.Section && outer != atom.Blockquote && outer != atom.Figure
	default:
		return false
	}
}

func isFootnote(n *html.Node) bool {
	return strings.HasPrefix(attribute(n, "role"), "doc-") || containsAny(attribute(n, "class"), "footnote", "citation")
}

// isTeaser finds a box by the line that opens it. The whole line must match: "Related work" is a section of a paper.
func (p *page) isTeaser(b *box) bool {
	if b.end-b.start < 2 || p.segments[b.start].size > headlineSize {
		return false
	}
	first, rest, _ := strings.Cut(strings.ToLower(strings.TrimRight(p.segments[b.start].text, ":.…")), " ")
	switch first {
	case "related", "similar", "recommended", "popular", "recent", "latest", "sponsored", "trending":
		return slices.Contains([]string{"posts", "articles", "stories", "products", "items", "topics", "discussions", "for you"}, rest)
	case "you", "customers", "people":
		return strings.Contains(rest, "also ")
	}
	return slices.Contains([]string{
		"recently viewed", "customer reviews", "frequently bought together", "about the author", "leave a reply", "leave a comment",
	}, first+" "+rest)
}

// role is what a word in an element's class or id suggests that it is.
type role uint8

const (
	roleNone role = iota
	roleConsent
	roleControl
	roleAside
	roleComment
	roleDetail // of a card or a post; a box that has a statement is none
)

// limit is the share of a page's prose from which the boxes of one name are taken for its content.
func (r role) limit() float64 {
	return [...]float64{roleControl: 0.2, roleAside: 0.6, roleComment: 0.4, roleDetail: 0.3}[r]
}

func roleOf(name string) role {
	switch name {
	case "cookie", "cookies", "consent", "gdpr", "onetrust":
		return roleConsent
	case "nav", "navbar", "navigation", "navheader", "navfooter", "menu", "megamenu", "dropdown", "toolbar", "breadcrumb",
		"breadcrumbs", "footer", "modal", "popup", "drawer", "newsletter", "subscribe", "share", "sharing", "social",
		"pagination", "pager", "toc", "ad", "ads", "advert", "advertisement", "skip", "login", "minicart", "signature":
		return roleControl
	case "sidebar", "related", "recommended", "recommendations", "recent", "upsell", "sponsored", "reviews", "feedback",
		"filters", "facet", "facets", "author", "disclaimer", "form":
		return roleAside
	case "comment", "comments":
		return roleComment
	case "actions", "button", "buttons", "reply", "vote", "voting", "reactions", "rating", "badge", "cart", "user", "avatar",
		"profile", "stats", "extras", "catlinks", "printfooter":
		return roleDetail
	}
	return roleNone
}

func (b *box) hasRole(r role) bool {
	return slices.ContainsFunc(b.names, func(name string) bool { return roleOf(name) == r })
}

// namesOf splits what an element is called into words, and returns those that suggest a role.
func namesOf(n *html.Node) (names []string) {
	class := attribute(n, "class")
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Main, atom.Pre, atom.H1, atom.H2, atom.H3:
		return nil
	case 0, atom.Footer, atom.Form:
		names = appendNames(appendNames(names, n.Data), attribute(n, "id"))
	case atom.Div, atom.Ul, atom.Ol, atom.Table, atom.Td:
		// Elsewhere an id is mostly made from a heading, as in "social-insects".
		if !strings.HasPrefix(class, "sect") && !strings.HasPrefix(class, "refsect") {
			names = appendNames(names, attribute(n, "id"))
		}
	default:
	}
	switch attribute(n, "role") {
	case "button", "listbox", "radiogroup", "status", "tablist":
		names = append(names, "button")
	}
	for name := range strings.FieldsSeq(class) {
		names = appendNames(names, name)
	}
	return names
}

// isVariant finds the boxes that a page may have twice: for another size of screen, or as a slide of an endless show.
func isVariant(n *html.Node) bool {
	return containsAny(attribute(n, "class"), "mobile", "desktop", "hidden", "-none", "slide", "clone", "carousel", "marquee", "sticky")
}

// describesOther knows the classes that tell what an element has, or is about, and not what it is.
func describesOther(name string) bool {
	first, _, _ := strings.Cut(name, "-")
	return first == "has" || first == "no" || first == "tag" || first == "category" ||
		strings.Contains(name, "with-") || strings.IndexByte(name, ':') >= 0 || strings.IndexByte(name, '[') >= 0
}

// appendNames reads "siteNav" and "main-menu" as two words each.
func appendNames(names []string, name string) []string {
	var buffer [16]byte
	word := buffer[:0]
	for i := 0; i <= len(name); i++ {
		c := byte(' ')
		if i < len(name) {
			c = name[i]
		}
		if c-'a' >= 26 {
			if len(word) > 1 && roleOf(string(word)) != roleNone && !describesOther(name) {
				names = append(names, string(word))
			}
			word = word[:0]
		}
		if c|0x20-'a' < 26 && len(word) < len(buffer) {
			word = append(word, c|0x20)
		}
	}
	return names
}
