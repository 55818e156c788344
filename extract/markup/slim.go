package markup

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/scan"
)

// slimmer copies a page, less what no reader of its tree asks for: scripts, styles, comments, drawings and data for
// scripts. They are most of a present-day page, and building a tree costs several times what stepping over them does.
type slimmer struct {
	out       []byte
	whole     bool // see Page.Whole
	isSkipped bool // the next text is that of a script or a style
}

func (s *slimmer) add(kind scan.Kind, z *scan.Scanner) {
	switch {
	case kind == scan.StartTag:
		s.addTag(z)
		isCode := z.Atom == atom.Style || z.Atom == atom.Script && !strings.HasPrefix(z.Attribute("type"), "math/tex")
		s.isSkipped = isCode && !z.SelfClosing && !s.whole
		return
	case kind == scan.Text && s.isSkipped:
	case kind == scan.Comment && bytes.HasPrefix(z.Raw, []byte("<!--")):
		s.out = append(s.out, "<!---->"...) // It keeps two texts from joining into a tag.
	default:
		s.out = append(s.out, z.Raw...)
	}
	s.isSkipped = false
}

func (s *slimmer) addTag(z *scan.Scanner) {
	if z.SelfClosing && isShape(z.Name) && !s.whole {
		return
	}
	s.out = append(s.out, z.Raw[:1+len(z.Name)]...)
	isUnseen := z.Atom == atom.Link || z.Atom == atom.Meta || isShape(z.Name)
	if s.whole || !isUnseen || slices.ContainsFunc(z.Attributes, isItemAttribute) {
		for i := range z.Attributes {
			a := &z.Attributes[i]
			isIconName := string(a.Name) == "title" && z.Atom != atom.A
			if (s.whole || isIconName || isTextAttribute(a.Name) || isItemAttribute(*a)) && len(a.Raw) <= maxBytesOf(a.Name) {
				s.out = append(append(s.out, ' '), a.Raw...)
			}
		}
	}
	if z.SelfClosing {
		s.out = append(s.out, " /"...)
	}
	s.out = append(s.out, '>')
}

func isShape(name []byte) bool {
	switch string(name) {
	case "path", "use", "rect", "circle", "line", "polygon", "polyline", "stop":
		return true
	}
	return false
}

// maxBytesOf bounds the attributes that are read again for each element near theirs. It also leaves out inlined images.
func maxBytesOf(attribute []byte) int {
	switch string(attribute) {
	case "class", "id", "itemprop", "property", "style":
		return 2 << 10
	case "content":
		return 1 << 20
	}
	return 16 << 10
}

// isTextAttribute must know every attribute that package content asks for.
func isTextAttribute(attribute []byte) bool {
	switch string(attribute) {
	case "class", "id", "role", "href", "hidden", "style", "type", "shadowrootmode", "readonly", "disabled", "checked",
		"aria-label", "pubdate", "aria-expanded", "aria-haspopup", "aria-controls", "colspan", "rowspan", "start", "value", "data-lang", "data-language",
		"alttext", "display", "encoding", "alt", "width", "src", "srcset", "data-src", "data-srcset", "data-lazy",
		"data-lazy-src", "data-lazy-srcset", "data-original":
		return true
	}
	return false
}

// isItemAttribute knows those of microdata and RDFa.
func isItemAttribute(a scan.Attribute) bool {
	switch string(a.Name) {
	case "itemscope", "itemtype", "itemprop", "itemid", "itemref", "content", "datetime", "data",
		"typeof", "property", "resource", "about", "prefix":
		return true
	}
	return false
}
