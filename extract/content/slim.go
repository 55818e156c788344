package content

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/scan"
)

// slim appends a page to out, less what this package never reads: scripts, styles, comments, drawings and data for
// scripts. They are most of a present-day page, and building a DOM costs several times what stepping over them does.
func slim(out, source []byte) []byte {
	z, isSkipped := scan.New(source), false
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		switch {
		case kind == scan.StartTag:
			if z.Atom == atom.Noscript || z.SelfClosing {
				z.NextIsMarkup()
			}
			isSkipped = !z.SelfClosing && (z.Atom == atom.Style || z.Atom == atom.Script && !isTeX(z.Attribute("type")))
			if !z.SelfClosing || !isShape(z.Name) {
				out = appendTag(out, z)
			}
			continue
		case kind == scan.Text && isSkipped:
		case kind == scan.Comment && bytes.HasPrefix(z.Raw, []byte("<!--")):
			out = append(out, "<!---->"...) // It keeps two texts from joining into a tag.
		default:
			out = append(out, z.Raw...)
		}
		isSkipped = false
	}
	return out
}

func isShape(name []byte) bool {
	switch string(name) {
	case "path", "use", "rect", "circle", "line", "polygon", "polyline", "stop":
		return true
	}
	return false
}

func appendTag(out []byte, z *scan.Scanner) []byte {
	out = append(out, z.Raw[:1+len(z.Name)]...)
	if z.Atom != atom.Svg && z.Atom != atom.Link && z.Atom != atom.Meta && !isShape(z.Name) {
		for i := range z.Attributes {
			if a := &z.Attributes[i]; isRead(a.Name) && len(a.Raw) <= maxBytesOf(a.Name) {
				out = append(append(out, ' '), a.Raw...)
			}
		}
	}
	if z.SelfClosing {
		out = append(out, " /"...)
	}
	return append(out, '>')
}

// maxBytesOf bounds the attributes that are read again for each element near theirs. It also leaves out inlined images.
func maxBytesOf(attribute []byte) int {
	switch string(attribute) {
	case "class", "id", "itemprop", "style":
		return 2 << 10
	}
	return 16 << 10
}

// isRead must know every attribute that this package asks for.
func isRead(attribute []byte) bool {
	switch string(attribute) {
	case "class", "id", "role", "itemprop", "href", "hidden", "style", "type", "shadowrootmode", "readonly", "disabled", "checked",
		"aria-expanded", "aria-haspopup", "aria-controls", "colspan", "rowspan", "start", "value", "data-lang", "data-language",
		"alttext", "display", "encoding", "alt", "width", "src", "srcset", "data-src", "data-srcset", "data-lazy",
		"data-lazy-src", "data-lazy-srcset", "data-original":
		return true
	}
	return false
}
