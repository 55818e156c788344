package markup

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
)

// value is a piece of JSON. Numbers and booleans are texts, and null is empty.
type value struct {
	text     string
	members  []member // of an object, or without names of an array
	isObject bool
	isBroken bool // it has a fault that cannot be mended, or it is cut off
}

type member struct {
	name string
	value
}

// jsonReader reads JSON as sites write it. It puts up with comments, commas too many or too few, single quotes, names
// without quotes, and line breaks, quotes and unknown escapes inside strings. Any other fault breaks only the object
// that it is in.
type jsonReader struct {
	rest  []byte
	depth int
}

// maxJSONDepth is far more than any real item is nested.
const maxJSONDepth = 100

// readJSON gives the objects and arrays of a script, and steps over whatever is around them.
func readJSON(source []byte) (values []value) {
	r := jsonReader{rest: source}
	for {
		start := bytes.IndexAny(r.rest, "{[")
		if start < 0 {
			return values
		}
		r.rest = r.rest[start:]
		if inside, isWrapped := bytes.CutPrefix(r.rest, []byte("[CDATA[")); isWrapped {
			r.rest = inside
			continue
		}
		values = append(values, r.container())
	}
}

// peek skips space and comments, and gives the next byte, or 0 at the end.
func (r *jsonReader) peek() byte {
	for len(r.rest) > 0 {
		switch {
		case r.rest[0] <= ' ':
			r.rest = r.rest[1:]
		case bytes.HasPrefix(r.rest, []byte("\u00a0")):
			r.rest = r.rest[len("\u00a0"):]
		case bytes.HasPrefix(r.rest, []byte("//")):
			_, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		case bytes.HasPrefix(r.rest, []byte("/*")):
			_, r.rest, _ = bytes.Cut(r.rest, []byte("*/"))
		default:
			return r.rest[0]
		}
	}
	return 0
}

// container reads an object or an array.
func (r *jsonReader) container() value {
	v := value{isObject: r.rest[0] == '{'}
	r.rest = r.rest[1:]
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxJSONDepth {
		r.rest = nil
	}
	for {
		switch r.peek() {
		case 0:
			v.isBroken = true
			return v
		case ',':
			r.rest = r.rest[1:]
		case '}', ']':
			r.rest = r.rest[1:]
			return v
		default:
			m, ok := r.member(v.isObject)
			v.members = append(v.members, m)
			v.isBroken = v.isBroken || !ok
		}
	}
}

// member always takes at least one byte.
func (r *jsonReader) member(isNamed bool) (m member, ok bool) {
	m.value, ok = r.value()
	if !isNamed {
		return m, ok
	}
	if r.peek() != ':' {
		return m, false
	}
	r.rest = r.rest[1:]
	m.name = m.text
	switch r.peek() {
	case 0, ',', '}': // A template has left the value out.
		return member{}, true
	}
	m.value, ok = r.value()
	return m, ok
}

func (r *jsonReader) value() (v value, ok bool) {
	switch r.rest[0] {
	case '{', '[':
		return r.container(), true
	case '"', '\'':
		return value{text: r.quoted()}, true
	}
	end := 1
	for end < len(r.rest) && r.rest[end] > ' ' && strings.IndexByte(`,:{}[]"`, r.rest[end]) < 0 {
		end++
	}
	word := string(r.rest[:end])
	r.rest = r.rest[end:]
	switch word {
	case "null", "undefined", "NaN", "None":
		return value{}, true
	case "true", "false", "True", "False":
		return value{text: word}, true
	}
	_, err := strconv.ParseFloat(word, 64)
	return value{text: word}, err == nil
}

// quoted reads a string.
func (r *jsonReader) quoted() string {
	quote, rest := r.rest[0], r.rest[1:]
	var text []byte
	for len(rest) > 0 {
		n := 0
		for n < len(rest)-1 && rest[n] != quote && rest[n] != '\\' {
			n++
		}
		text = append(text, rest[:n]...)
		c := rest[n]
		rest = rest[n+1:]
		switch {
		case c == quote && endsString(rest):
			r.rest = rest
			return string(text)
		case c == '\\' && len(rest) > 0:
			text, rest = appendEscape(text, rest)
		default:
			text = append(text, c)
		}
	}
	r.rest = nil
	return ""
}

// endsString tells, by what follows it, a closing quote from one that should have been escaped, as in "a 9" pan".
func endsString(rest []byte) bool {
	next := bytes.TrimLeft(rest, " \t\u00a0")
	if len(next) == 0 {
		return true
	}
	switch next[0] {
	case ':', '}', ']', '\n', '\r':
		return true
	case '"': // A comma is missing before the next string, or else a quotation ends with this one.
		return len(next) > 1 && (next[1] == '@' || isLetter(rune(next[1])))
	case '/':
		return bytes.HasPrefix(next, []byte("//")) || bytes.HasPrefix(next, []byte("/*"))
	case ',': // The sentence goes on, unless a name without quotes follows.
		after := bytes.TrimLeft(next[1:], " ")
		word := bytes.TrimLeftFunc(after, isLetter)
		return len(word) == len(after) || len(word) == 0 || strings.IndexByte(":]", word[0]) >= 0 || bytes.HasPrefix(after, []byte("null"))
	}
	return false
}

// appendEscape reads what follows a backslash.
func appendEscape(text, rest []byte) (longer, after []byte) {
	switch rest[0] {
	case 'n', 'r':
		return append(text, '\n'), rest[1:]
	case 't', 'b', 'f':
		return append(text, ' '), rest[1:]
	case '"', '\'', '\\', '/', '&':
		return append(text, rest[0]), rest[1:]
	}
	const size = len("u0000")
	var units []uint16
	for len(rest) >= size && rest[0] == 'u' {
		unit, err := strconv.ParseUint(string(rest[1:size]), 16, 16)
		if err != nil {
			break
		}
		units = append(units, uint16(unit))
		rest = rest[size:]
		if len(units) == 2 || !utf16.IsSurrogate(rune(unit)) || !bytes.HasPrefix(rest, []byte(`\u`)) {
			break
		}
		rest = rest[1:]
	}
	if len(units) == 0 {
		return append(text, '\\'), rest
	}
	return append(text, string(utf16.Decode(units))...), rest
}
