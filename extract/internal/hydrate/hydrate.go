// Package hydrate does to HTML what two widespread scripts would, so that their pages need no browser:
// React's, which moves a streamed part from the end of a page into its place, and Cloudflare's, which shows the text
// that was hidden for looking like a mail address.
package hydrate

import (
	"bytes"
	"encoding/hex"
	"html"
	"regexp"
	"sort"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/scan"
)

// stretch is a part of the source.
type stretch struct{ start, end int }

// edit replaces a stretch by a text, or by the streamed part that has an id.
type edit struct {
	stretch
	text, part string
}

type page struct {
	source []byte
	edits  []edit             // by their starts
	parts  map[string]stretch // the content of each streamed part that is not yet in its place
	out    []byte
}

// HTML returns the page as the scripts would leave it. Most pages need nothing, and are returned as they are.
func HTML(source []byte) []byte {
	if !bytes.Contains(source, []byte("$RC(")) && !bytes.Contains(source, []byte("__cf_email__")) {
		return source
	}
	p := page{source: source, parts: map[string]stretch{}, out: make([]byte, 0, len(source))}
	p.read()
	p.write(stretch{0, len(source)}, 0)
	return p.out
}

// React names a part "S:1f", and its place "B:1f", or "P:1f" if nothing is shown there meanwhile. A prefix is optional.
var streamedID = regexp.MustCompile(`^(.*)([SBP]):([0-9a-f]+)$`)

// element is one whose end is awaited.
type element struct {
	depth  int // of elements of its name
	finish func(end stretch)
}

func (p *page) read() {
	var boundaries []int // the edits of the open boundaries of Suspense
	depths, open := map[atom.Atom]int{}, map[atom.Atom][]element{}
	await := func(a atom.Atom, finish func(stretch)) { open[a] = append(open[a], element{depths[a], finish}) }
	z, at := scan.New(p.source), stretch{}
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		at = stretch{at.end, at.end + len(z.Raw)}
		switch {
		case kind == scan.Comment && bytes.HasPrefix(z.Raw, []byte("<!--$")):
			boundaries = append(boundaries, p.addEdit(at))
		case kind == scan.Comment && string(z.Raw) == "<!--/$-->" && len(boundaries) > 0:
			if e := &p.edits[boundaries[len(boundaries)-1]]; e.part != "" {
				e.end = at.end
			}
			boundaries = boundaries[:len(boundaries)-1]
		case kind == scan.EndTag:
			if n := len(open[z.Atom]); n > 0 && open[z.Atom][n-1].depth == depths[z.Atom] {
				open[z.Atom][n-1].finish(at)
				open[z.Atom] = open[z.Atom][:n-1]
			}
			depths[z.Atom]--
		case kind == scan.StartTag && !z.SelfClosing:
			depths[z.Atom]++
			if finish := p.start(z, at, boundaries); finish != nil {
				await(z.Atom, finish)
			}
		}
	}
}

func (p *page) addEdit(at stretch) int {
	p.edits = append(p.edits, edit{stretch: at})
	return len(p.edits) - 1
}

// start reads a start tag, and returns what is to be done at its element's end, if anything.
func (p *page) start(z *scan.Scanner, at stretch, boundaries []int) func(end stretch) {
	if code, _ := hex.DecodeString(z.Attribute("data-cfemail")); len(code) > 1 {
		text := code[1:]
		for i := range text {
			text[i] ^= code[0]
		}
		i := p.addEdit(stretch{at.start, at.start})
		return func(end stretch) { p.edits[i].end, p.edits[i].text = end.end, html.EscapeString(string(text)) }
	}
	id := z.Attribute("id")
	if !strings.Contains(id, ":") {
		return nil
	}
	match := streamedID.FindStringSubmatch(id)
	if match == nil {
		return nil
	}
	name := match[1] + ":" + match[3]
	switch {
	case match[2] == "S":
		i := p.addEdit(stretch{at.start, at.start})
		return func(end stretch) {
			p.parts[name] = stretch{at.end, end.start}
			p.edits[i].end = end.end
		}
	case z.Atom != atom.Template:
	case match[2] == "P":
		p.edits[p.addEdit(stretch{at.start, at.start})].part = name
	case len(boundaries) > 0:
		p.edits[boundaries[len(boundaries)-1]].part = name
	}
	return nil
}

func (p *page) write(s stretch, depth int) {
	const maxDepth = 100
	for i := p.firstEdit(s.start); i < len(p.edits) && p.edits[i].start < s.end; i++ {
		e := p.edits[i]
		part, isThere := p.parts[e.part]
		if e.end > s.end || e.part != "" && (!isThere || depth == maxDepth) {
			continue
		}
		p.out = append(append(p.out, p.source[s.start:e.start]...), e.text...)
		delete(p.parts, e.part)
		p.write(part, depth+1)
		s.start = e.end
		i = max(i, p.firstEdit(e.end)-1)
	}
	p.out = append(p.out, p.source[s.start:s.end]...)
}

func (p *page) firstEdit(from int) int {
	return sort.Search(len(p.edits), func(i int) bool { return p.edits[i].start >= from })
}
