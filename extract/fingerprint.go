package extract

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Fingerprint tells whether two pages have the same text, or nearly. Zero means too little text to say.
type Fingerprint struct {
	Exact uint64 // a hash of the whole text
	Near  uint64 // a sketch of the page's own text: near-duplicates differ in at most NearDistance bits
}

// NearDistance is the most bits in which the sketches of near-duplicates differ.
const NearDistance = 3

// Repeats reports whether two pages are duplicates or near-duplicates.
func (f Fingerprint) Repeats(g Fingerprint) bool {
	return f.Exact != 0 && f.Exact == g.Exact || f.Near != 0 && g.Near != 0 && bits.OnesCount64(f.Near^g.Near) <= NearDistance
}

// minSketchSize is the fewest bytes of text from which near-duplicates can be told: about two sentences.
const minSketchSize = 150

// Fingerprint returns the page's fingerprint.
//
// One article must be known under any site's menus, and two articles under one large template must not pass for each
// other. So the sketch is of the page's core, less the text of links, and pages with another name or other headings
// there are never near.
func (d *Doc) Fingerprint() Fingerprint {
	if d.Text == "" || d.IsShell() || d.isFrameset() {
		return Fingerprint{}
	}
	f := Fingerprint{Exact: max(xxhash.Sum64String(d.Text), 1)}
	core := coreOf(d)
	if len(core) == 0 {
		return f
	}
	var s sketch
	longest := slices.MaxFunc(core, func(a, b int) int { return d.Segments[a].size() - d.Segments[b].size() })
	name := d.nameAbove(longest)
	heading := xxhash.Sum64String(name)
	for i := core[0] - 1; i >= 0; i-- { // The heading above the core is part of it.
		if d.Segments[i].Heading && d.Segments[i].Region.IsContent() {
			core = append([]int{i}, core...)
			break
		}
	}
	links := d.Links
	for _, i := range core {
		segment := d.Segments[i]
		if segment.Heading {
			if d.TextOf(segment) != name {
				heading = (heading ^ uint64(segment.Hash)) * golden
			}
			continue
		}
		at := segment.Start
		for ; len(links) > 0 && links[0].Segment <= i; links = links[1:] {
			if l := &links[0]; l.Segment == i && l.Start >= at {
				s.add(d.Text[at:l.Start])
				at = min(l.End, segment.End)
			}
		}
		s.add(d.Text[at:segment.End])
	}
	if d.linkedIn(d.Segments[longest].Region) > s.size { // The pages of a list share their heading and their blurb.
		heading ^= xxhash.Sum64String(d.Title) * golden
	}
	if s.size >= minSketchSize {
		f.Near = max(s.fold()^heading, 1)
	}
	return f
}

// linkedIn measures the text of the links in a region.
func (d *Doc) linkedIn(region Region) (size int) {
	for i := range d.Links {
		if l := &d.Links[i]; l.Region == region {
			size += l.End - l.Start
		}
	}
	return size
}

// nameAbove gives the page's title without that of its site: of the headings that the title holds, the last one above
// a segment. Failing that, it is the title, or else the last heading above.
func (d *Doc) nameAbove(segment int) string {
	var nearest string
	for _, s := range slices.Backward(d.Segments[:segment]) {
		if !s.Heading || !s.Region.IsContent() {
			continue
		}
		if strings.Contains(d.Title, d.TextOf(s)) {
			return d.TextOf(s)
		}
		nearest = cmp.Or(nearest, d.TextOf(s))
	}
	return cmp.Or(d.Title, nearest)
}

// isFrameset reports whether the page shows other pages, and has only a notice of its own, which many such pages share.
func (d *Doc) isFrameset() bool {
	const maxNotice = 250
	return len(d.Text) < maxNotice && slices.ContainsFunc(d.Links, func(l Link) bool { return l.Kind == KindFrame })
}

// sketch is a one-permutation MinHash of every run of eight bytes, with four bins folded into each of 64 bits. Texts of
// Jaccard similarity J differ in about 32(1-J⁴) bits, which parts 99% alike from 90% alike more sharply than a simhash
// does. It needs no words, so it is the same for every script.
type sketch struct {
	bins [256]uint32
	size int
}

func (s *sketch) add(text string) {
	s.size += len(text)
	var window uint64
	for i := range len(text) {
		window = window<<8 | uint64(text[i])
		h := window * golden
		s.bins[h>>56] = max(s.bins[h>>56], uint32(h>>24))
	}
}

// fold lets an empty bin borrow from the last full one, so that a short text sets as many bits as a long one.
func (s *sketch) fold() (folded uint64) {
	var last uint32
	for i := range 2 * len(s.bins) { // The first round only finds what the first bins borrow.
		if bin := s.bins[i%len(s.bins)]; bin != 0 {
			last = bin
		}
		if i >= len(s.bins) {
			folded ^= uint64(pairHash(last, uint32(i))&1) << (i % 64)
		}
	}
	return folded
}
