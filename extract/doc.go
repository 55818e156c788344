// Package extract turns the bytes of a page into what Forage knows about it: its text, its links with their
// context, and the terms of its six components. It also owns the rules for URLs.
//
// It reads a body once, builds no DOM, and touches neither the network nor the disk.
package extract

import "strings"

// MaxLinks is the most links that are read from one page.
const MaxLinks = 20_000

// maxLinkBytes lowers that for a page with a very long URL or base, of which each of its links gets a copy.
const maxLinkBytes = 16 << 20

// Doc is one page, read.
type Doc struct {
	URL      string
	Title    string
	Headings string // h1 to h6, one a line
	Text     string // all that is visible, one segment a line
	Language string // an ISO 639-1 code, or empty if unknown

	Segments []Segment // the lines of Text, in order
	Links    []Link    // http and https links, normalised, in order; a URL may repeat

	Canonical string // the normalised rel=canonical URL, if any
	Feed      string // the first RSS, Atom or JSON feed that it declares, if any
	NoIndex   bool
	NoFollow  bool
	Rights    Rights

	TooManyLinks bool // the page has more than are read, and Links holds only the first of them

	Markup Markup

	core []int // see coreOf; nil unless the Doc is as it was parsed
}

// Segment is a run of text between two block boundaries: a paragraph, a list item, a cell.
type Segment struct {
	Start, End int    // byte offsets in Doc.Text
	Hash       uint32 // of the text alone, so the same footer has the same hash on every page
	Region     Region
	Heading    bool
	Code       bool // in pre
}

// Link is one link on a page, with its place there.
type Link struct {
	URL        string
	Anchor     string // the link's text, or else its image's alt text or its title
	Start, End int    // byte offsets of the anchor in Doc.Text
	Segment    int    // index in Doc.Segments, or -1 if the link stands in no text
	Path       uint32 // hash of the nearest enclosing tags and their classes; links of one list share it
	Region     Region
	Kind       LinkKind
	NoFollow   bool
}

// Region is the part of a page's layout that the markup puts something in.
type Region uint8

// The regions of a page.
const (
	RegionBody   Region = iota // the markup does not say
	RegionMain                 // main or article
	RegionNav                  // menus and breadcrumbs
	RegionHeader               // the site's banner
	RegionFooter
	RegionAside
)

// IsContent reports whether the region may hold what the page is about.
func (r Region) IsContent() bool { return r == RegionBody || r == RegionMain }

// LinkKind is the markup that made a link.
type LinkKind uint8

// The kinds of link.
const (
	KindAnchor LinkKind = iota // a, area, and link rel=next or prev
	KindFrame
	KindRefresh // meta refresh
)

// Markup is what a page's tags say about its type.
type Markup struct {
	TagPairs []string // "parent>child", each once
	Classes  []string // class names, each once
	Types    []string // schema.org and Open Graph types
	Scripts  int
}

// InLink is a link to a page, seen from the page that it leads to.
type InLink struct {
	URL    string // of the page that the link is on
	Title  string // of that page
	Anchor string
}

// TextOf is the text of one of the page's segments.
func (d *Doc) TextOf(s Segment) string { return d.Text[s.Start:s.End] }

// Without returns the page less some segments, their headings and their links. It calls drop once for each segment,
// in order, and returns d itself if none is dropped.
func (d *Doc) Without(drop func(Segment) bool) *Doc {
	out := *d
	out.core = nil
	out.Segments = make([]Segment, 0, len(d.Segments))
	moved := make([]int, len(d.Segments))
	for i, s := range d.Segments {
		moved[i] = -1
		if !drop(s) {
			moved[i] = len(out.Segments)
			out.Segments = append(out.Segments, s)
		}
	}
	if len(out.Segments) == len(d.Segments) {
		return d
	}

	var text strings.Builder
	text.Grow(len(d.Text))
	for i, s := range out.Segments {
		if i > 0 {
			text.WriteByte('\n')
		}
		out.Segments[i].Start = text.Len()
		text.WriteString(d.TextOf(s))
		out.Segments[i].End = text.Len()
	}
	out.Text = text.String()
	out.Headings = out.headings()

	out.Links = make([]Link, 0, len(d.Links))
	for _, l := range d.Links {
		switch {
		case l.Segment < 0:
			l.Start = min(l.Start, len(out.Text))
			l.End = l.Start
		case moved[l.Segment] < 0:
			continue
		default:
			shift := func(segment int) int { return out.Segments[moved[segment]].Start - d.Segments[segment].Start }
			last := l.Segment // a card is one link around several segments
			for last+1 < len(moved) && moved[last+1] >= 0 && d.Segments[last+1].Start < l.End {
				last++
			}
			l.Start, l.End = l.Start+shift(l.Segment), min(l.End, d.Segments[last].End)+shift(last)
			l.Segment = moved[l.Segment]
		}
		out.Links = append(out.Links, l)
	}
	return &out
}

func (d *Doc) headings() string {
	var lines []string
	for _, s := range d.Segments {
		if s.Heading {
			lines = append(lines, d.TextOf(s))
		}
	}
	return strings.Join(lines, "\n")
}
