package feed

import (
	"bytes"
	"strings"

	"github.com/forage/forage/extract/internal/scan"
)

// tokens splits XML that may be broken. Markup that is not closed before the next of its kind opens is taken as text,
// so it cannot swallow the entries after it.
type tokens struct {
	rest []byte

	text  []byte       // of a scan.Text, as it is written
	cdata bool         // the text is a CDATA section's
	tag   scan.Scanner // at a scan.StartTag or scan.EndTag; its names are in lower case
}

func (t *tokens) next() scan.Kind {
	if len(t.rest) == 0 {
		return scan.End
	}
	if _, ok := t.section("<!--", "-->"); ok {
		return scan.Comment
	}
	t.text, t.cdata = t.section("<![CDATA[", "]]>")
	if t.cdata {
		return scan.Text
	}
	t.text = t.rest
	if i := bytes.IndexByte(t.rest[1:], '<'); i >= 0 {
		t.text = t.rest[:1+i]
	}
	if t.text[0] == '<' {
		t.tag = *scan.New(t.text)
		if kind := t.tag.Next(); kind != scan.Text && kind != scan.End {
			t.rest = t.rest[len(t.tag.Raw):]
			return kind
		}
	}
	t.rest = t.rest[len(t.text):]
	return scan.Text
}

// section takes a comment or a CDATA section, if one comes next and is closed.
func (t *tokens) section(opener, closer string) (inside []byte, ok bool) {
	rest, ok := bytes.CutPrefix(t.rest, []byte(opener))
	if !ok {
		return nil, false
	}
	inside, _, _ = bytes.Cut(rest, []byte(opener))
	inside, _, ok = bytes.Cut(inside, []byte(closer))
	if ok {
		t.rest = rest[len(inside)+len(closer):]
	}
	return inside, ok
}

// name is the tag's, split after its prefix and colon if it has them.
func (t *tokens) name() (prefix, local string) {
	name := string(t.tag.Name)
	i := strings.IndexByte(name, ':') + 1
	return name[:i], name[i:]
}

// firstElement is the local name of a document's first element, or "".
func firstElement(text []byte) string {
	t := tokens{rest: text}
	for kind := t.next(); kind != scan.End; kind = t.next() {
		if kind == scan.StartTag {
			_, local := t.name()
			return local
		}
	}
	return ""
}
