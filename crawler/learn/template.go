package learn

import (
	"slices"
	"strings"
	"unicode"

	"github.com/forage/forage/extract"
)

// A segment joins its host's template when this share of the host's sampled pages hold it, and leaves at half that
// share. The gap keeps pages from being read again and again for a segment on the edge.
const (
	templateShare    = 0.4
	templateMinPages = 3
)

// edgeSegments is how many segments at each end of a long page can be template. Menus and footers stand there.
const edgeSegments = 256

// templates holds the text that each host repeats on its pages: menus, footers, notices.
type templates struct {
	Index index // of mix(host, segment)
}

func hostKey(url string) uint32 { return hash(extract.Host(url)) }

func (t *templates) has(host, segment uint32) bool { return t.Index.find(mix(host, segment)) >= 0 }

// segmentsOf lists the hashes of a page's segments, sorted and each once.
func segmentsOf(doc *extract.Doc) []uint32 {
	hashes := make([]uint32, 0, min(len(doc.Segments), 2*edgeSegments))
	for i, s := range doc.Segments {
		if i < edgeSegments || i >= len(doc.Segments)-edgeSegments {
			hashes = append(hashes, s.Hash)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// stamp identifies the part of the template that a page holds, so a change elsewhere does not make it stale.
func (t *templates) stamp(url string, segments []uint32) (stamp uint64) {
	host := hostKey(url)
	for _, segment := range segments {
		if t.has(host, segment) {
			stamp += (uint64(segment) + 1) * golden
		}
	}
	return stamp
}

// strip takes out of a page its host's template, and what its markup calls a menu, banner, footer or sidebar.
func (t *templates) strip(doc *extract.Doc, segments []uint32) *extract.Doc {
	host := hostKey(doc.URL)
	repeated := func(s extract.Segment) bool {
		if !t.has(host, s.Hash) {
			return false
		}
		_, listed := slices.BinarySearch(segments, s.Hash)
		return listed
	}
	var content int
	for _, s := range doc.Segments {
		if s.Region.IsContent() {
			content += s.End - s.Start
		}
	}
	if content >= len(doc.Text)/20 { // or else the markup is wrong, as when a header is never closed
		doc = doc.Without(func(s extract.Segment) bool { return !s.Region.IsContent() })
	}
	// Where the pages are one form filled in with numbers, that form is all that there is to go by.
	if own := doc.Without(repeated); strings.ContainsFunc(own.Text, unicode.IsLetter) {
		return own
	}
	return doc
}

// next learns the templates of the hosts in a sample. Copies of one page count once.
func (t *templates) next(pages []*page) templates {
	var hosts, segments tallies
	for _, p := range pages {
		if !p.repeat {
			hosts.add(p.host, 0)
		}
	}
	var next templates
	for _, p := range pages {
		size := hosts.get(p.host).Pages
		if p.repeat || size < templateMinPages {
			continue
		}
		for _, segment := range p.features.Segments {
			key, share := mix(p.host, segment), float32(templateShare)
			if t.Index.find(key) >= 0 {
				share /= 2
			}
			segments.add(key, 0)
			if segments.get(key).Pages >= max(templateMinPages, share*size) {
				next.Index.add(key)
			}
		}
	}
	for _, key := range t.Index.Keys { // hosts that have left the sample keep their templates, while there is room
		if len(next.Index.Keys) < maxTemplateSegments && segments.Index.find(key) < 0 {
			next.Index.add(key)
		}
	}
	return next
}

const maxTemplateSegments = 100_000
