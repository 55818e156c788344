// Package scan splits HTML into tokens as the HTML Standard does, in place.
//
// The tokenizer of x/net/html reads a byte at a time and copies every attribute. Most of a present-day page is scripts,
// styles and attributes that Forage only steps over, so this one searches for their ends, and decodes nothing until it
// is asked to. A fuzz test holds the two to the same tokens.
package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// Kind is the kind of a token.
type Kind uint8

// The kinds.
const (
	End Kind = iota // of the source; a tag that it cuts off is lost
	Text
	StartTag
	EndTag
	Comment // or a doctype
)

// Scanner reads one source, which it never changes. What it returns is good until the next call of Next.
type Scanner struct {
	Raw []byte // the token as it is written

	// Of a tag.
	Name        []byte // in lower case
	Atom        atom.Atom
	Attributes  []Attribute // a name may repeat, and then the first counts
	SelfClosing bool

	AllowCDATA bool // as in XML

	rest    []byte
	text    []byte // of a Text token
	escapes escapes
	rawIn   atom.Atom // the element whose content is the next token, and holds no markup
	buffer  []byte
}

// escapes says what is decoded in a text.
type escapes uint8

const (
	entities escapes = 1 << iota
	zeros            // NUL is U+FFFD
)

// Attribute is one as it is written.
type Attribute struct {
	Name     []byte // in lower case
	RawValue []byte
	Raw      []byte // all of it
}

// New returns a Scanner at the start of a source.
func New(source []byte) *Scanner { return &Scanner{rest: source} }

// NextIsMarkup has the content of the element that has just started, such as noscript, read as any other.
func (s *Scanner) NextIsMarkup() { s.rawIn = 0 }

// Next reads a token.
func (s *Scanner) Next() Kind {
	if s.rawIn != 0 {
		within := s.rawIn
		s.rawIn = 0
		if n := rawLength(s.rest, within); n > 0 {
			if within == atom.Title || within == atom.Textarea {
				return s.takeText(n, zeros|entities)
			}
			return s.takeText(n, zeros)
		}
	}
	rest := s.rest
	if n := textLength(rest); n > 0 {
		return s.takeText(n, entities)
	}
	switch {
	case len(rest) == 0:
		return End
	case isLetter(rest[1]):
		return s.tag(StartTag, 1)
	case rest[1] == '/' && len(rest) == 2:
		return s.takeText(2, entities)
	case rest[1] == '/' && isLetter(rest[2]):
		return s.tag(EndTag, 2)
	case bytes.HasPrefix(rest, []byte("<!--")):
		s.take(commentLength(rest))
	case s.AllowCDATA && bytes.HasPrefix(rest, []byte("<![CDATA[")):
		text, _, _ := bytes.Cut(rest[len("<![CDATA["):], []byte("]]>"))
		s.takeText(min(len(rest), len(text)+len("<![CDATA[]]>")), zeros|entities)
		s.text = text
		return Text
	default:
		s.take(through(rest, 2, ">"))
	}
	return Comment
}

func (s *Scanner) take(n int) { s.Raw, s.rest = s.rest[:n], s.rest[n:] }

func (s *Scanner) takeText(n int, e escapes) Kind {
	s.take(n)
	s.text, s.escapes = s.Raw, e
	return Text
}

// through is the index just past the first mark at or after from, or the end.
func through(text []byte, from int, mark string) int {
	if i := bytes.Index(text[from:], []byte(mark)); i >= 0 {
		return from + i + len(mark)
	}
	return len(text)
}

func textLength(text []byte) int {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '<' {
			next := bytes.IndexByte(text[i:len(text)-1], '<')
			if next < 0 {
				break
			}
			i += next
		}
		if c := text[i+1]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return i
		}
	}
	return len(text)
}

func commentLength(text []byte) int {
	for end := len("<!--"); end < len(text); {
		end = through(text, end, ">")
		if bytes.HasSuffix(text[:end], []byte("-->")) || bytes.HasSuffix(text[len("<!--"):end], []byte("--!>")) {
			return end
		}
	}
	return len(text)
}

// The classes of a byte in a tag.
const (
	space = 1 << iota
	slash
	closer
	equals
	upper
)

var classes = func() (table [256]uint8) {
	for _, c := range " \n\r\t\f" {
		table[c] = space
	}
	for c := 'A'; c <= 'Z'; c++ {
		table[c] = upper
	}
	table['/'], table['>'], table['='] = slash, closer, equals
	return table
}()

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func skipSpace(text []byte, i int) int {
	for i < len(text) && classes[text[i]] == space {
		i++
	}
	return i
}

// name reads from i up to a byte of one of the classes, though the first byte may be any.
func name(text []byte, i int, stops uint8) (lower []byte, end int) {
	seen := classes[text[i]]
	for end = i + 1; end < len(text) && classes[text[end]]&stops == 0; end++ {
		seen |= classes[text[end]]
	}
	lower = text[i:end]
	if seen&upper != 0 {
		lower = bytes.Clone(lower)
		for j, c := range lower {
			if classes[c] == upper {
				lower[j] |= 0x20
			}
		}
	}
	return lower, end
}

func (s *Scanner) tag(kind Kind, i int) Kind {
	text := s.rest
	s.Name, i = name(text, i, space|slash|closer)
	s.Attributes = s.Attributes[:0]
	for s.SelfClosing = false; i < len(text) && text[i] != '>'; {
		if s.SelfClosing = text[i] == '/'; s.SelfClosing || classes[text[i]] == space {
			i++
		} else {
			i = s.attribute(text, i)
		}
	}
	if i == len(text) {
		s.take(i)
		return End
	}
	s.take(i + 1)
	switch s.Atom = atom.Lookup(s.Name); s.Atom {
	case atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Plaintext, atom.Script, atom.Style, atom.Textarea, atom.Title, atom.Xmp:
		if kind == StartTag {
			s.rawIn = s.Atom
		}
	default:
	}
	return kind
}

// maxAttributes is far above what a real tag has. Those after it are read past.
const maxAttributes = 4096

func (s *Scanner) attribute(text []byte, start int) (end int) {
	var a Attribute
	a.Name, end = name(text, start, space|slash|closer|equals)
	if i := skipSpace(text, end); i < len(text) && text[i] == '=' {
		i = skipSpace(text, i+1)
		if i < len(text) && (text[i] == '"' || text[i] == '\'') {
			n := bytes.IndexByte(text[i+1:], text[i])
			if n < 0 {
				return len(text)
			}
			a.RawValue, end = text[i+1:i+1+n], i+n+2
		} else {
			for end = i; end < len(text) && classes[text[end]]&(space|closer) == 0; {
				end++
			}
			a.RawValue = text[i:end]
		}
	}
	if a.Raw = text[start:end]; len(s.Attributes) < maxAttributes {
		s.Attributes = append(s.Attributes, a)
	}
	return end
}

// Attribute returns the decoded value of one of the tag's attributes, or "".
func (s *Scanner) Attribute(name string) string {
	for i := range s.Attributes {
		if string(s.Attributes[i].Name) == name {
			return string(s.Attributes[i].Value())
		}
	}
	return ""
}
