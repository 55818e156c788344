package extract

import (
	"math/bits"
	"strconv"
	"strings"
)

// paragraphBytes is the length from which a segment is prose, and no label or menu entry.
const paragraphBytes = 200

// layout describes a page by how much it has of each thing, whatever its words.
func layout(c *collector, d *Doc) {
	linked, longestList, lists := 0, 0, map[uint32]int{}
	for i := range d.Links {
		l := &d.Links[i]
		if linked += l.End - l.Start; l.Region.IsContent() {
			lists[l.Path]++
			longestList = max(longestList, lists[l.Path])
		}
	}
	paragraphs, longest := 0, 0
	for _, s := range d.Segments {
		if longest = max(longest, s.End-s.Start); s.End-s.Start > paragraphBytes {
			paragraphs++
		}
	}
	c.amount("bytes of text", len(d.Text))
	c.amount("bytes of title", len(d.Title))
	c.amount("bytes in the longest line", longest)
	c.amount("lines", len(d.Segments))
	c.amount("paragraphs", paragraphs)
	c.amount("headings", strings.Count(d.Headings, "\n"))
	c.amount("links", len(d.Links))
	c.amount("links in one list", longestList)
	c.amount("percent of text in links", 100*linked/(len(d.Text)+1))
}

// amount counts the two overlapping ranges that n is in, so that close amounts share a term.
func (c *collector) amount(unit string, n int) {
	power := bits.Len(uint(n))
	c.named("about", strconv.Itoa(1<<power>>1), unit)
	c.named("about", strconv.Itoa(1<<power), unit)
}

// namedInTitle tells whether the last two parts of a page's path echo its opening words. The page about a person or a
// thing is usually named after it; the pages that belong to that one are not.
func namedInTitle(c *collector, d *Doc, target string) {
	const echo = 4 // letters that must match
	own, opening := placeOf(d.URL), zeroDigits(strings.ToLower(firstOf(d.Title, 30)+" "+firstWords(d, 10)))
	parts := strings.Split(strings.Trim(zeroDigits(strings.ToLower(unescape(target))), "/"), "/")
	for i, which := range []string{"last part", "part before the last"}[:min(2, len(parts))] {
		part, _, _ := strings.Cut(parts[len(parts)-1-i], ".")
		verdict := "is not in the title of a"
		for s := (wordScanner{text: opening}); s.next(); {
			if w := s.word(); len(w) >= echo-1 && strings.Contains(part, w[:min(len(w), echo)]) {
				verdict = "is in the title of a"
			}
		}
		c.named(which, verdict, own.kind())
	}
}
