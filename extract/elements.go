package extract

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// Elements nested deeper than maxDepth are not tracked, though their text and links are read. Inline ones stop at
// half of that, so that a thousand unclosed font tags leave room for the structure that follows them.
const maxDepth = 256

// style is what an element hands down to all that is inside it.
type style struct {
	region  Region
	hidden  bool
	inert   bool // in a template, where even links do not count
	heading bool
	pre     bool
	svg     bool
}

type element struct {
	style
	atom     atom.Atom // 0 for a name that HTML does not define
	name     uint32    // hash of the name
	identity uint32    // hash of the name and the first class
}

// elementStack holds the open elements. It stands in for a DOM.
type elementStack []element

func (s elementStack) top() element {
	if len(s) == 0 {
		return element{}
	}
	return s[len(s)-1]
}

// path hashes the nearest enclosing elements.
func (s elementStack) path() uint32 {
	var h uint32
	for _, e := range s[max(0, len(s)-4):] {
		h = pairHash(h, e.identity)
	}
	return h
}

func (s *elementStack) push(e element) {
	if len(*s) < maxDepth/2 || len(*s) < maxDepth && (IsBlock(e.atom) || e.style != s.top().style) {
		*s = append(*s, e)
	}
}

// close ends the nearest open element of that name, with all inside it. A stray end tag does not reach out of its
// table or template, and that of an inline element does not reach out of its block.
func (s *elementStack) close(a atom.Atom, name uint32) {
	inline := a != 0 && a != atom.Template && a != atom.A && a != atom.Svg && !IsBlock(a)
	for i, e := range slices.Backward(*s) {
		if e.name == name {
			*s = (*s)[:i]
			return
		}
		if e.atom == atom.Template || e.atom == atom.Table && a != atom.Template || inline && !e.hidden && IsBlock(e.atom) {
			return
		}
	}
}

// closeImplied ends the elements whose end tags may be left out before a start tag of the block a.
func (s *elementStack) closeImplied(a atom.Atom) {
	for i, e := range slices.Backward(*s) {
		switch open := e.atom; {
		case endsImplicitly(open, a):
			*s = (*s)[:i]
		case open == atom.Template, open == atom.Table:
			return
		case a == atom.Td, a == atom.Th, a == atom.Tr: // A new cell ends whatever the last one left open.
		case IsBlock(open):
			return
		}
	}
}

func endsImplicitly(open, next atom.Atom) bool {
	switch open {
	case atom.P, atom.Head:
		return true
	case atom.Li, atom.Tr:
		return next == open
	case atom.Dt, atom.Dd:
		return next == atom.Dt || next == atom.Dd
	case atom.Td, atom.Th:
		return next == atom.Td || next == atom.Th || next == atom.Tr
	default:
		return isHeading(open) && (isHeading(next) || next == atom.P || next == atom.Hr || next == atom.Ul)
	}
}

func isHeading(a atom.Atom) bool {
	return a == atom.H1 || a == atom.H2 || a == atom.H3 || a == atom.H4 || a == atom.H5 || a == atom.H6
}

// IsBlock reports whether an element begins and ends a segment.
func IsBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Listing, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Plaintext, atom.Pre, atom.Section, atom.Summary, atom.Table,
		atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	default:
		return isHeading(a)
	}
}

func isVoid(a atom.Atom) bool {
	switch a {
	case atom.Area, atom.Base, atom.Basefont, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Image, atom.Img,
		atom.Input, atom.Isindex, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	default:
		return false
	}
}

// inside returns the style within the element that t opens.
func (s style) inside(t *tag) style {
	switch t.atom {
	case atom.Html, atom.Body: // Pages hide these only until their scripts have run.
		return s
	case atom.Template:
		s.inert = s.inert || !t.shadowRoot
	case atom.Select, atom.Datalist, atom.Rp, atom.Annotation:
		s.hidden = true
	case atom.Pre, atom.Listing, atom.Xmp, atom.Plaintext:
		s.pre = true
	case atom.Svg:
		s.svg = true
	default:
		s.heading = s.heading || isHeading(t.atom)
	}
	s.hidden = s.hidden || s.inert || t.hidden || s.svg && (t.atom == atom.Desc || string(t.name) == "metadata")
	s.region = s.region.enter(t)
	return s
}

// enter returns the region within the element that t opens. An article's own header and footer are part of it, and
// an article in a sidebar is part of the sidebar.
func (r Region) enter(t *tag) Region {
	if t.atom == atom.Main || string(t.role) == "main" {
		return RegionMain
	}
	named := namedRegion(t.role)
	if named == RegionBody && IsBlock(t.atom) {
		named = blockRegion(t)
	}
	switch {
	case named == RegionNav, r == RegionBody, r == RegionMain && named == RegionAside:
		return named
	default:
		return r
	}
}

func blockRegion(t *tag) Region {
	if r := namedRegion(t.name); r != RegionBody {
		return r
	}
	if r := namedRegion(t.id); r != RegionBody {
		return r
	}
	first, _, _ := bytes.Cut(t.class, []byte(" "))
	return namedRegion(first)
}

// namedRegion knows the names of elements, their ARIA roles, and the ids and classes that older pages use for them.
func namedRegion(name []byte) Region {
	switch string(name) {
	case "article":
		return RegionMain
	case "nav", "navigation", "navbar", "menubar", "breadcrumb", "breadcrumbs":
		return RegionNav
	case "header", "banner", "site-header", "masthead":
		return RegionHeader
	case "footer", "contentinfo", "site-footer":
		return RegionFooter
	case "aside", "complementary", "sidebar":
		return RegionAside
	default:
		return RegionBody
	}
}
