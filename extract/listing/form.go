package listing

import (
	"strings"

	"github.com/forage/forage/extract"
)

// form counts what a page's content is made of. An entry is a line that is mostly one link to another page of its site.
type form struct {
	text, linked  int // bytes: of all its lines, and of the links to its site's other pages
	unbroken      int // bytes of the longest stretch with no long or headed entry in it
	headings      int
	entries       int
	longEntries   int // those as long as a title
	headedEntries int
	doubled       int // links that repeat an entry's, as "read more" and a picture do
	teasers       int // lines that break off
	dated         int // short lines with a year in them
}

const (
	entryShare = 0.5 // of its line
	titleBytes = 16  // is longer than most tags
	shortBytes = 100
)

func formOf(doc *extract.Doc) (f form) {
	origin, _ := splitOrigin(doc.URL)
	marked := hasContent(doc)
	links := doc.Links
	var stretch int
	var lastEntry string
	for i, s := range doc.Segments {
		var longest *extract.Link
		counts := !marked || s.Region.IsContent()
		for ; len(links) > 0 && links[0].Segment <= i; links = links[1:] {
			l := &links[0]
			if !counts || l.Segment < 0 || l.URL == doc.URL || !strings.HasPrefix(l.URL, origin) {
				continue
			}
			f.linked += l.End - l.Start
			if l.URL == lastEntry {
				f.doubled++
			} else if longest == nil || l.End-l.Start > longest.End-longest.Start {
				longest = l
			}
		}
		if !counts {
			continue
		}
		f.countLine(doc.TextOf(s), s.Heading)
		stretch += s.End - s.Start
		if longest != nil && f.countEntry(s, longest.End-longest.Start) {
			stretch = 0
			lastEntry = longest.URL
		}
		f.unbroken = max(f.unbroken, stretch)
	}
	f.countCards(doc, origin)
	return f
}

// countCards counts the entries whose link has no text, but lies over the whole card and is labelled with its heading.
func (f *form) countCards(doc *extract.Doc, origin string) {
	const most = 100 // that are compared with the headings
	cards, tried := 0, 0
	for i := range doc.Links {
		l := &doc.Links[i]
		if l.Segment >= 0 || l.Anchor == "" || !l.Region.IsContent() || l.URL == doc.URL || !strings.HasPrefix(l.URL, origin) || tried == most {
			continue
		}
		tried++
		for heading := range strings.SplitSeq(doc.Headings, "\n") {
			if heading != "" && strings.HasSuffix(l.Anchor, heading) && !strings.Contains(doc.Title, heading) {
				cards++
				f.linked += len(heading)
				break
			}
		}
	}
	if cards > f.headedEntries { // if not, they are the pictures of entries that have been counted
		f.entries += cards
		f.longEntries += cards
		f.headedEntries += cards
		f.unbroken /= cards + 1
	}
}

// hasContent reports whether the markup leaves anything outside menus and footers. A header that is never closed does not.
func hasContent(doc *extract.Doc) bool {
	for _, s := range doc.Segments {
		if s.Region.IsContent() {
			return true
		}
	}
	return false
}

func (f *form) countLine(line string, heading bool) {
	f.text += len(line)
	if heading {
		f.headings++
	}
	if end := strings.TrimRight(line, " ])"); strings.HasSuffix(end, "…") || strings.HasSuffix(end, "...") {
		f.teasers++
	}
	if len(line) < shortBytes && hasYear(line) {
		f.dated++
	}
}

// countEntry counts a line by the length of its longest link, and reports whether that stands for a page of its own.
func (f *form) countEntry(s extract.Segment, anchorBytes int) bool {
	if float64(anchorBytes) < entryShare*float64(s.End-s.Start) {
		return false
	}
	f.entries++
	if s.Heading {
		f.headedEntries++
	}
	if anchorBytes >= titleBytes {
		f.longEntries++
	}
	return s.Heading || anchorBytes >= titleBytes
}

// hasYear looks for exactly four digits in a row.
func hasYear(line string) bool {
	digits := 0
	for i := range len(line) {
		switch c := line[i]; {
		case c >= '0' && c <= '9':
			digits++
		case digits == 4:
			return true
		default:
			digits = 0
		}
	}
	return digits == 4
}

// splitOrigin cuts a URL before its path.
func splitOrigin(url string) (origin, path string) {
	_, rest, _ := strings.Cut(url, "//")
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		return url[:len(url)-len(rest)+i], rest[i:]
	}
	return url, ""
}
