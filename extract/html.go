package extract

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tag is a start tag, with the attributes that Forage reads.
type tag struct {
	atom        atom.Atom
	name        []byte
	selfClosing bool
	attributes  int

	id, class, role, lang, itemType []byte
	href, src, rel, alt, title      []byte
	metaName, property, httpEquiv   []byte
	content, mediaType              []byte

	hasHref, hidden, shadowRoot bool
}

// tagName reads the name from a tag's raw text, in place, since the tokenizer's own method copies it.
func tagName(raw []byte) []byte {
	name := bytes.TrimPrefix(raw[1:], []byte("/"))
	for i, c := range name {
		if c <= ' ' || c == '/' || c == '>' {
			return name[:i]
		}
		if isLetter(c) {
			name[i] |= 0x20
		}
	}
	return name
}

func (t *tag) read(z *html.Tokenizer) {
	t.name = tagName(z.Raw())
	t.atom = atom.Lookup(t.name)
	for more := true; more; t.attributes++ {
		var key, value []byte
		key, value, more = z.TagAttr()
		t.set(key, value)
	}
}

func (t *tag) set(key, value []byte) {
	switch string(key) {
	case "id":
		t.id = value
	case "class":
		t.class = value
	case "role":
		t.role = value
	case "lang", "xml:lang":
		t.lang = value
	case "itemtype", "typeof":
		t.itemType = value
	case "href":
		t.href, t.hasHref = value, true
	case "src":
		t.src = value
	case "rel":
		t.rel = value
	case "alt":
		t.alt = value
	case "title", "aria-label":
		t.title = value
	case "name":
		t.metaName = value
	case "property":
		t.property = value
	case "content":
		t.content = value
	case "type":
		t.mediaType = value
	case "http-equiv":
		t.httpEquiv = value
	case "shadowrootmode":
		t.shadowRoot = true
	case "hidden":
		t.hidden = t.hidden || string(value) != "until-found"
	case "style":
		t.hidden = t.hidden || bytes.Contains(value, []byte("display:none")) || bytes.Contains(value, []byte("display: none"))
	}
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
	z := html.NewTokenizer(bytes.NewReader(body))
	z.AllowCDATA(r.xml)
	raw := rawNone
	for {
		kind := z.Next()
		body = body[len(z.Raw()):]
		switch kind {
		case html.ErrorToken:
			return
		case html.TextToken:
			r.readText(z, raw)
		case html.StartTagToken, html.SelfClosingTagToken:
			t := tag{selfClosing: kind == html.SelfClosingTagToken}
			if t.read(z); t.attributes > manyAttributes {
				z = r.tokenizerAfter(&t, body)
			}
			raw = r.rawTextAfter(z, &t)
			r.startTag(&t)
			continue
		case html.EndTagToken:
			r.endTag(tagName(z.Raw()))
		case html.CommentToken, html.DoctypeToken:
		}
		raw = rawNone
	}
}

// A tokenizer that has met a tag with so many attributes keeps a table of that size, and clears it for every later tag.
const manyAttributes = 256

// tokenizerAfter is a new tokenizer that has just read a start tag.
func (r *reader) tokenizerAfter(t *tag, rest []byte) *html.Tokenizer {
	z := html.NewTokenizer(io.MultiReader(strings.NewReader("<"+string(t.name)+">"), bytes.NewReader(rest)))
	z.AllowCDATA(r.xml)
	z.Next()
	return z
}

// rawTextAfter also tells the tokenizer where to read on as markup. Forage runs no scripts here, so what a page offers
// in their place is its text.
func (r *reader) rawTextAfter(z *html.Tokenizer, t *tag) rawText {
	s := r.open.top().style
	if t.atom == atom.Noscript || t.atom == atom.Noframes || t.selfClosing && (r.xml || s.svg || t.atom != atom.Script) {
		z.NextIsNotRawText()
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

func (r *reader) readText(z *html.Tokenizer, raw rawText) {
	switch s := r.open.top().style; {
	case raw == rawTitle:
		r.doc.Title = oneLine(z.Text(), maxTitle)
	case raw == rawLinkedData:
		r.linkedData(z.Raw())
	case raw == rawSkip:
	case s.hidden:
		r.describeLink(z.Text())
	case s.pre:
		r.text.writeLines(z.Text(), s)
	case r.xml || bytes.IndexByte(z.Raw(), '&') >= 0:
		r.text.write(z.Text(), s)
	default:
		r.text.write(z.Raw(), s) // With no entity to decode, this saves two passes.
	}
}

func (r *reader) startTag(t *tag) {
	if IsBlock(t.atom) {
		r.open.closeImplied(t.atom)
		r.afterClose()
	}
	if t.atom == atom.A && r.link >= 0 {
		r.endTag(t.name)
	}
	parent := r.open.top()
	e := element{style: parent.inside(t), atom: t.atom, name: hashBytes(t.name)}
	e.identity = pairHash(e.name, classHash(t.class))
	if !e.hidden {
		r.breakAt(t.atom)
	}
	if !e.inert {
		r.noteMarkup(parent, e, t)
		r.noteLinks(t, e.region)
	}
	if !isVoid(t.atom) && !t.selfClosing {
		r.open.push(e)
	}
}

func (r *reader) endTag(name []byte) {
	a := atom.Lookup(name)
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
