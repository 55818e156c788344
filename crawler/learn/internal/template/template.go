// Package template finds the text that a site repeats on its pages, so that nothing is learned from it.
package template

import (
	"slices"
	"strings"
	"unicode"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

// A segment joins its host's template when this share of the host's sampled pages hold it, and leaves at half that
// share. The gap keeps pages from being read again and again for a segment on the edge.
const (
	joinShare = 0.4
	minPages  = 3
)

// edgeSegments is how many segments at each end of a long page can be template. Menus and footers stand there.
const edgeSegments = 256

// Set holds the text that each host repeats on its pages: menus, footers, notices.
type Set struct {
	Index table.Index // of table.Mix(host, segment)
}

// Has reports whether a host, by its sample.HostKey, repeats a segment.
func (t *Set) Has(host, segment uint32) bool { return t.Index.Find(table.Mix(host, segment)) >= 0 }

// furnitureOf tells the segments that a page's markup calls a menu, banner, footer or sidebar.
func furnitureOf(doc *extract.Doc) func(extract.Segment) bool {
	var content, linked int
	for _, s := range doc.Segments {
		if s.Region.IsContent() {
			content += s.End - s.Start
		}
	}
	for i := range doc.Links {
		linked += doc.Links[i].End - doc.Links[i].Start
	}
	// Where nearly all is furniture the markup may be wrong, as when a header is never closed. But if that is mostly
	// links, the page is a stub beside a long menu.
	marked := content >= len(doc.Text)/20 || content > 0 && linked > len(doc.Text)/2
	return func(s extract.Segment) bool { return marked && !s.Region.IsContent() }
}

// Segments lists the hashes of a page's segments, sorted and each once. Its furniture goes in any case, and is left out.
func Segments(doc *extract.Doc) []uint32 {
	hashes, furniture := make([]uint32, 0, min(len(doc.Segments), 2*edgeSegments)), furnitureOf(doc)
	for i, s := range doc.Segments {
		if (i < edgeSegments || i >= len(doc.Segments)-edgeSegments) && !furniture(s) {
			hashes = append(hashes, s.Hash)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// stampOf spreads a segment's hash over a stamp. Stamps are stored.
func stampOf(segment uint32) uint64 { return (uint64(segment) + 1) * 0x9e3779b97f4a7c15 }

// Stamp identifies the part of the template that a page holds, so a change elsewhere does not make it stale.
func (t *Set) Stamp(url string, segments []uint32) (stamp uint64) {
	host := sample.HostKey(url)
	for _, segment := range segments {
		if t.Has(host, segment) {
			stamp += stampOf(segment)
		}
	}
	return stamp
}

// manySegments is how many segments a page must have for one of them to say little of it.
const manySegments = 20

// Near reports whether two stamps of a page are the same, or differ by just one of its many segments.
func Near(a, b uint64, segments []uint32) bool {
	return a == b || len(segments) >= manySegments && slices.ContainsFunc(segments, func(segment uint32) bool {
		return a-b == stampOf(segment) || b-a == stampOf(segment)
	})
}

// Strip takes out of a page its host's template and its furniture.
func (t *Set) Strip(doc *extract.Doc, segments []uint32) *extract.Doc {
	host := sample.HostKey(doc.URL)
	repeated := func(s extract.Segment) bool {
		if !t.Has(host, s.Hash) {
			return false
		}
		_, listed := slices.BinarySearch(segments, s.Hash)
		return listed
	}
	furniture := furnitureOf(doc)
	shared := func(s extract.Segment) bool { return furniture(s) || repeated(s) }
	sections := sectionHeadings(doc, shared)
	own := doc.Without(func(s extract.Segment) bool { return furniture(s) || repeated(s) && !sections[s.Start] })
	if strings.ContainsFunc(own.Text, unicode.IsLetter) {
		return own
	}
	// Where the pages are one form filled in with numbers, that form is all that there is to go by.
	return doc.Without(furniture)
}

// sectionHeadings finds the shared headings that stand over a page's own text, such as "Ingredients" or "Prerequisites".
// They tell its type. One that is a link, or stands over a link or a heading, belongs to a menu or names the site.
func sectionHeadings(doc *extract.Doc, shared func(extract.Segment) bool) (starts map[int]bool) {
	starts, linked := map[int]bool{}, make([]int, len(doc.Segments))
	for i := range doc.Links {
		if link := &doc.Links[i]; link.Segment >= 0 {
			linked[link.Segment] += link.End - link.Start
		}
	}
	isPlain := func(i int) bool { return 2*linked[i] < doc.Segments[i].End-doc.Segments[i].Start }
	for i := 1; i < len(doc.Segments); i++ {
		head, body := doc.Segments[i-1], doc.Segments[i]
		if head.Heading && !body.Heading && shared(head) && !shared(body) && isPlain(i-1) && isPlain(i) {
			starts[head.Start] = true
		}
	}
	return starts
}

// Next learns the templates of the hosts in a sample. Copies of one page count once.
func (t *Set) Next(pages []*sample.Page) Set {
	var hosts, segments table.Tallies
	for _, p := range pages {
		if !p.Repeat {
			hosts.Add(p.Host, 0, 1)
		}
	}
	var next Set
	for _, p := range pages {
		size := hosts.Get(p.Host).Pages
		if p.Repeat || size < minPages {
			continue
		}
		for _, segment := range p.Features.Segments {
			key, share := table.Mix(p.Host, segment), float32(joinShare)
			if t.Index.Find(key) >= 0 {
				share /= 2
			}
			segments.Add(key, 0, 1)
			if segments.Get(key).Pages >= max(minPages, share*size) {
				next.Index.Add(key)
			}
		}
	}
	for _, key := range t.Index.Keys { // hosts that have left the sample keep their templates, while there is room
		if len(next.Index.Keys) < maxSegments && segments.Index.Find(key) < 0 {
			next.Index.Add(key)
		}
	}
	return next
}

const maxSegments = 100_000
