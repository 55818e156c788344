package content

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Section is a heading and all that is under it, its subsections included.
type Section struct {
	Level  int
	Title  string
	Anchor string // the fragment that leads to it, if the page has one
	Text   string
}

// Sections lists the text's sections, in the order of their headings.
func (t Text) Sections() (sections []Section) {
	var open []int // the sections that have not ended, outermost first
	for _, b := range t.blocks {
		if b.level == 0 {
			continue
		}
		for len(open) > 0 && sections[open[len(open)-1]].Level >= b.level {
			s := &sections[open[len(open)-1]]
			s.Text = strings.TrimRight(s.Text[:len(s.Text)-len(t.body[b.start:])], "\n")
			open = open[:len(open)-1]
		}
		open = append(open, len(sections))
		sections = append(sections, Section{b.level, b.title, b.anchor, t.body[b.start:]})
	}
	return sections
}

// anchorOf finds the fragment that leads to a heading, whose box is the last: on the heading, inside it, on an empty
// element before it, or on a box that it opens. Call it before the heading's permalink is taken out.
func (r *pageReader) anchorOf(heading *html.Node) string {
	const maxLooks = 8 // Headings may be nested thousands deep.
	nameOf := func(n *html.Node) string {
		if n.DataAtom == atom.A {
			return cmp.Or(attribute(n, "id"), attribute(n, "name"))
		}
		return attribute(n, "id")
	}
	anchor, looks := nameOf(heading), 0
	for n := range heading.Descendants() {
		if looks++; anchor != "" || looks > maxLooks {
			break
		}
		anchor = nameOf(n)
	}
	for i, looks := len(r.boxes)-1, 0; anchor == "" && i > 0 && looks < maxLooks; i, looks = r.boxes[i].parent, looks+1 {
		b := &r.boxes[i]
		if b.start < len(r.segments) {
			break
		}
		anchor = nameOf(b.node)
		if before := elementBefore(b.node); before != nil && before.FirstChild == nil && (before.DataAtom == atom.A || before.DataAtom == atom.Span) {
			anchor = cmp.Or(anchor, nameOf(before))
		}
	}
	return anchor
}

// SectionURL is the address of the place on a page that has an anchor. It is the page's own if there is no anchor, or
// if a fragment already names the page.
func SectionURL(page, anchor string) string {
	if anchor == "" || strings.Contains(page, "#") {
		return page
	}
	return page + "#" + (&url.URL{Fragment: anchor}).EscapedFragment()
}
