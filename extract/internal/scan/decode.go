package scan

import (
	"bytes"

	"golang.org/x/net/html"
)

// Text returns a Text token decoded, with its lines ended by newlines alone.
func (s *Scanner) Text() []byte {
	text := normalize(s.text, s.escapes&zeros != 0)
	if s.escapes&entities == 0 || bytes.IndexByte(text, '&') < 0 {
		return text
	}
	s.buffer = unescape(s.buffer[:0], text, false)
	return s.buffer
}

// Value returns the attribute's value decoded. Unlike all else, it stays good after the next token.
func (a *Attribute) Value() []byte {
	value := normalize(a.RawValue, true)
	if bytes.IndexByte(value, '&') < 0 {
		return value
	}
	return unescape(make([]byte, 0, len(value)), value, true)
}

func normalize(text []byte, replaceZeros bool) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if replaceZeros && bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, []byte("\ufffd"))
	}
	return text
}

func unescape(out, text []byte, inAttribute bool) []byte {
	for {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(out, text...)
		}
		end := start + 1
		for end < len(text) && (isLetter(text[end]) || text[end]-'0' < 10 || text[end] == '#' && end == start+1) {
			end++
		}
		if end < len(text) && text[end] == ';' {
			end++
		}
		out = appendReference(append(out, text[:start]...), text[start:end], text[end:], inAttribute)
		text = text[end:]
	}
}

// appendReference decodes what may be a character reference. In an attribute, a name counts only if it is whole and is
// not that of a query's parameter, as in "?a=1&copy=2".
func appendReference(out, reference, after []byte, inAttribute bool) []byte {
	switch string(reference) {
	case "&amp;", "&":
		return append(out, '&')
	case "&nbsp;":
		return append(out, "\u00a0"...)
	case "&quot;":
		return append(out, '"')
	case "&lt;":
		return append(out, '<')
	case "&gt;":
		return append(out, '>')
	}
	last, isName := reference[len(reference)-1], reference[1] != '#'
	if inAttribute && isName && last != ';' && len(after) > 0 && after[0] == '=' {
		return append(out, reference...)
	}
	decoded := html.UnescapeString(string(reference))
	if inAttribute && isName && len(decoded) > 1 && decoded[len(decoded)-1] == last {
		return append(out, reference...)
	}
	return append(out, decoded...)
}
