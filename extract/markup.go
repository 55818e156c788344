package extract

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"
)

// The most that is noted of a page's markup. Generated class names would otherwise have no end.
const (
	maxTagPairs   = 500
	maxClasses    = 1000
	maxTypes      = 50
	maxNameLength = 60
)

// robotsToken is the name by which robots meta tags and X-Robots-Tag address Forage.
const robotsToken = "forage"

func (r *reader) noteMarkup(parent, e element, t *tag) {
	m := &r.doc.Markup
	if parent.atom != 0 && e.atom != 0 && len(m.TagPairs) < maxTagPairs && r.isNew(uint64(parent.atom)<<32|uint64(e.atom)) {
		m.TagPairs = append(m.TagPairs, parent.atom.String()+">"+e.atom.String())
	}
	// Most elements have the very classes of an earlier one.
	if len(t.class) > 0 && len(m.Classes) < maxClasses && r.isNew(^xxhash.Sum64(t.class)) {
		for class := range bytes.FieldsSeq(t.class) {
			if len(m.Classes) < maxClasses && len(class) <= maxNameLength && r.isNew(xxhash.Sum64(class)) {
				m.Classes = append(m.Classes, string(class))
			}
		}
	}
	for name := range bytes.FieldsSeq(t.itemType) {
		m.addType(name)
	}
	if t.atom == atom.Meta {
		r.meta(t)
	} else if t.atom == atom.Html && len(t.lang) > 0 {
		r.language = string(t.lang)
	}
}

// isNew reports whether a hash comes for the first time on this page.
func (r *reader) isNew(hash uint64) bool {
	_, known := r.seen[hash]
	if !known {
		r.seen[hash] = struct{}{}
	}
	return !known
}

// classHash goes by the first class and not by its digits, so that "row-1 odd" and "row-2 even" are alike.
func classHash(class []byte) uint32 {
	end := 0
	for end < len(class) && class[end] != ' ' && !isDigit(class[end]) {
		end++
	}
	return hashBytes(class[:end])
}

func (r *reader) meta(t *tag) {
	if hasToken(t.metaName, "robots") || hasToken(t.metaName, robotsToken) {
		r.doc.obey(string(t.content))
	}
	if hasToken(t.metaName, "tdm-reservation") {
		r.doc.Rights.setMining(string(t.content))
	}
	if string(t.property) == "og:type" {
		r.doc.Markup.addType(t.content)
	}
	switch strings.ToLower(string(t.httpEquiv)) {
	case "refresh":
		r.refresh(string(t.content))
	case "content-language":
		if r.language == "" {
			r.language = string(t.content)
		}
	}
}

// obey reads a list of robots directives. After "name:", they are for that crawler alone.
func (d *Doc) obey(directives string) {
	ours := true
	for item := range strings.FieldsFuncSeq(strings.ToLower(directives), func(c rune) bool { return c == ',' || c == ';' }) {
		if name, rest, ok := strings.Cut(item, ":"); ok {
			switch name, item = strings.TrimSpace(name), rest; {
			case strings.HasPrefix(name, "max-"): // Its value may be "none".
				_, item, _ = strings.Cut(strings.TrimSpace(rest), " ")
			case name == "unavailable_after", strings.Contains(name, " "): // A date, or a list with no commas.
				item = name
			default:
				ours = name == robotsToken || name == "robots" || name == "*"
			}
		}
		for word := range strings.FieldsSeq(item) {
			d.NoIndex = d.NoIndex || ours && (word == "noindex" || word == "none")
			d.NoFollow = d.NoFollow || ours && (word == "nofollow" || word == "none")
			if ours && word == "noai" {
				d.Rights.stated |= AITrain
			}
		}
	}
}

// linkedData picks the types out of JSON-LD. It does not decode it: much of what sites serve is not valid JSON.
func (r *reader) linkedData(data []byte) {
	for len(r.doc.Markup.Types) < maxTypes {
		var found bool
		if _, data, found = bytes.Cut(data, []byte(`"@type"`)); !found {
			return
		}
		value := bytes.TrimLeft(data[:min(len(data), 200)], ": \t\r\n")
		if bytes.HasPrefix(value, []byte("[")) {
			value, _, _ = bytes.Cut(value, []byte("]"))
		} else {
			value, _, _ = bytes.Cut(value, []byte(","))
			value, _, _ = bytes.Cut(value, []byte("}"))
		}
		for i, part := range bytes.Split(value, []byte(`"`)) {
			if i%2 == 1 {
				r.doc.Markup.addType(part)
			}
		}
	}
}

// addType notes a type by its last name, so that "https://schema.org/Recipe" is "Recipe".
func (m *Markup) addType(name []byte) {
	short := oneLine(name[bytes.LastIndexAny(name, "/#:")+1:], maxNameLength)
	if short != "" && len(m.Types) < maxTypes && !slices.Contains(m.Types, short) {
		m.Types = append(m.Types, short)
	}
}
