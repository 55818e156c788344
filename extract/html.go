package extract

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/hydrate"
	"github.com/forage/forage/extract/internal/scan"
)

// tag is a start tag, with the attributes that Forage reads.
type tag struct {
	atom        atom.Atom
	name        []byte
	selfClosing bool

	id, class, role, lang, itemType []byte
	href, src, rel, alt, title      []byte
	metaName, property, httpEquiv   []byte
	content, mediaType              []byte
	style, hiddenValue, shadowMode  []byte

	hasHref, hidden, shadowRoot bool
}

func (t *tag) read(s *scan.Scanner) {
	*t = tag{atom: s.Atom, name: s.Name, selfClosing: s.SelfClosing}
	var seen uint32 // Of two attributes with one name, the first counts.
	for i := range s.Attributes {
		a := &s.Attributes[i]
		field, bit := t.field(a.Name)
		if seen&bit != 0 || field == nil {
			continue
		}
		seen |= bit
		*field = a.Value()
	}
	t.hasHref, t.shadowRoot = seen&hrefBit != 0, seen&shadowBit != 0
	t.hidden = seen&hiddenBit != 0 && string(t.hiddenValue) != "until-found" ||
		len(t.style) > 0 && (bytes.Contains(t.style, []byte("display:none")) || bytes.Contains(t.style, []byte("display: none")))
}

// The bits of the attributes that count even without a value.
const (
	hrefBit = 1 << iota
	hiddenBit
	shadowBit
)

// field gives the place for an attribute that Forage reads, and a bit that is its name's alone.
func (t *tag) field(name []byte) (*[]byte, uint32) {
	switch string(name) {
	case "href":
		return &t.href, hrefBit
	case "hidden":
		return &t.hiddenValue, hiddenBit
	case "shadowrootmode":
		return &t.shadowMode, shadowBit
	case "id":
		return &t.id, 1 << 3
	case "class":
		return &t.class, 1 << 4
	case "role":
		return &t.role, 1 << 5
	case "lang":
		return &t.lang, 1 << 6
	case "xml:lang":
		return &t.lang, 1 << 7
	case "itemtype":
		return &t.itemType, 1 << 8
	case "typeof":
		return &t.itemType, 1 << 9
	case "src":
		return &t.src, 1 << 10
	case "data":
		return &t.src, 1 << 21
	case "rel":
		return &t.rel, 1 << 11
	case "alt":
		return &t.alt, 1 << 12
	case "title":
		return &t.title, 1 << 13
	case "aria-label":
		return &t.title, 1 << 14
	case "name":
		return &t.metaName, 1 << 15
	case "property":
		return &t.property, 1 << 16
	case "content":
		return &t.content, 1 << 17
	case "type":
		return &t.mediaType, 1 << 18
	case "http-equiv":
		return &t.httpEquiv, 1 << 19
	case "style":
		return &t.style, 1 << 20
	}
	return nil, 0
}

// rawText says what to do with the text of an element that holds no markup.
type rawText uint8

const (
	rawNone rawText = iota
	rawSkip
	rawTitle
	rawLinkedData
)

func (r *reader) readHTML(body []byte) {
	z := scan.New(hydrate.HTML(body))
	z.AllowCDATA = r.xml
	raw := rawNone
	var t tag
	for {
		switch z.Next() {
		case scan.End:
			return
		case scan.Text:
			r.readText(z, raw)
		case scan.StartTag:
			t.read(z)
			raw = r.rawTextAfter(z, &t)
			r.startTag(&t)
			continue
		case scan.EndTag:
			r.endTag(z.Atom, z.Name)
		case scan.Comment:
		}
		raw = rawNone
	}
}

// rawTextAfter also tells the scanner where to read on as markup. Forage runs no scripts here, so what a page offers
// in their place is its text.
func (r *reader) rawTextAfter(z *scan.Scanner, t *tag) rawText {
	s := r.open.top().style
	if t.atom == atom.Noscript || t.atom == atom.Noframes || t.selfClosing && (r.xml || s.svg || t.atom != atom.Script) {
		z.NextIsMarkup()
		return rawNone
	}
	switch t.atom {
	case atom.Title:
		if r.doc.Title == "" && !s.svg && !s.inert {
			return rawTitle
		}
		return rawSkip
	case atom.Script:
		if bytes.EqualFold(t.mediaType, []byte("application/ld+json")) {
			return rawLinkedData
		}
		r.doc.Markup.Scripts++
		return rawSkip
	case atom.Style, atom.Iframe, atom.Noembed, atom.Textarea:
		return rawSkip
	default:
		return rawNone
	}
}

func (r *reader) readText(z *scan.Scanner, raw rawText) {
	switch s := r.open.top().style; {
	case raw == rawTitle:
		r.doc.Title = oneLine(z.Text(), maxTitle)
	case raw == rawLinkedData:
		r.linkedData(z.Raw)
	case raw == rawSkip:
	case s.hidden:
		r.describeLink(z.Text())
	case s.pre:
		r.text.writeLines(z.Text(), s)
	case r.xml || bytes.IndexByte(z.Raw, '&') >= 0:
		r.text.write(z.Text(), s)
	default:
		r.text.write(z.Raw, s) // With no entity to decode, this saves two passes.
	}
}

func (r *reader) startTag(t *tag) {
	if IsBlock(t.atom) {
		r.open.closeImplied(t.atom)
		r.afterClose()
	}
	if t.atom == atom.A && r.link >= 0 {
		r.endTag(t.atom, t.name)
	}
	parent := r.open.top()
	e := element{style: parent.inside(t), atom: t.atom, name: hashBytes(t.name)}
	e.identity = pairHash(e.name, classHash(t.class))
	if !e.hidden {
		r.breakAt(t.atom)
	}
	if e.pre && IsLineOfCode(string(t.class)) {
		r.text.endSegment()
	}
	if !e.inert {
		r.noteMarkup(parent, e, t)
		r.noteLinks(t, e.region)
	}
	if !isVoid(t.atom) && !t.selfClosing {
		r.open.push(e)
	}
}

func (r *reader) endTag(a atom.Atom, name []byte) {
	if a == atom.Body || a == atom.Html { // Browsers read on as if still inside.
		return
	}
	if !r.open.top().hidden {
		r.breakAt(a)
	}
	if a == atom.A {
		r.endLink()
	}
	if isHeading(a) && isHeading(r.open.top().atom) { // Any of the six ends any other.
		name = []byte(r.open.top().atom.String())
	}
	r.open.close(a, hashBytes(name))
	r.afterClose()
}

// IsLineOfCode reports whether a highlighter's class makes a line of a span, which then needs no line break after it.
func IsLineOfCode(class string) bool {
	for name := range strings.FieldsSeq(class) {
		if name == "line" || name == "codeLine" || strings.HasSuffix(name, "-line") || strings.HasSuffix(name, "_line") {
			return true
		}
	}
	return false
}

// ConvertedClass marks the main element of a document that Forage has rewritten as HTML. All in it but a nav is content.
const ConvertedClass = "forage-converted"

// afterClose ends a link that was left open inside the block that has just ended.
func (r *reader) afterClose() {
	if len(r.open) < r.linkDepth {
		r.endLink()
	}
}

// breakAt parts the text on the two sides of a tag, as far as a browser would draw it apart.
func (r *reader) breakAt(a atom.Atom) {
	switch {
	case a == atom.Br || IsBlock(a):
		r.text.endSegment()
	case a == atom.Button || a == atom.Label || a == atom.Img || a == atom.Input || a == atom.Svg:
		r.text.space = true
	}
}
