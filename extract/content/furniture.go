package content

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func isMain(b box) bool    { return b.node.DataAtom == atom.Main || attribute(b.node, "role") == "main" }
func isArticle(b box) bool { return b.node.DataAtom == atom.Article }

func isHidden(b box) bool {
	if attribute(b.node, "role") == "tabpanel" || attribute(b.node, "role") == "region" {
		return false
	}
	return slices.ContainsFunc(b.node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" ||
			a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}

func isLandmark(b box) bool {
	switch b.node.DataAtom {
	case atom.Nav, atom.Aside, atom.Footer, atom.Dialog:
		return true
	case atom.Header:
		for n := range b.node.Ancestors() {
			if n.DataAtom == atom.Main || n.DataAtom == atom.Article || n.DataAtom == atom.Section {
				return false
			}
		}
		return true
	}
	switch attribute(b.node, "role") {
	case "navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog", "search", "menu", "menubar", "toolbar", "tooltip":
		return true
	}
	return false
}

var furnitureNames = set("nav navbar navigation menu megamenu breadcrumb breadcrumbs footer cookie cookies consent gdpr modal popup drawer newsletter subscribe share sharing social pagination pager toc advert advertisement ad ads skip login minicart signature dropdown toolbar")
var asideNames = set("sidebar related recommended recommendations comments comment reviews filter filters facet facets author promo tags")

func set(s string) map[string]bool {
	m := map[string]bool{}
	for _, w := range strings.Fields(s) {
		m[w] = true
	}
	return m
}
func isNamedFurniture(b box) bool {
	return slices.ContainsFunc(names(b.node), func(w string) bool { return furnitureNames[w] })
}
func isNamedAside(b box) bool {
	return slices.ContainsFunc(names(b.node), func(w string) bool { return asideNames[w] })
}

// names splits an element's id and classes into words: "siteNav main-menu" has four.
func names(n *html.Node) []string {
	var words []string
	text := attribute(n, "id") + " " + attribute(n, "class")
	if n.DataAtom == 0 {
		text += " " + n.Data
	}
	for name := range strings.FieldsSeq(text) {
		if strings.ContainsAny(name, ":[") || strings.HasPrefix(name, "has-") || strings.HasPrefix(name, "tag-") || strings.HasPrefix(name, "category-") || strings.Contains(name, "with-") || strings.HasPrefix(name, "no-") {
			continue
		}
		start := 0
		for i, c := range name + " " {
			if !unicode.IsLower(c) {
				if i > start {
					words = append(words, strings.ToLower(name[start:i]))
				}
				if start = i; !unicode.IsUpper(c) {
					start++
				}
			}
		}
	}
	return words
}
