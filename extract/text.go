package extract

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// The most bytes that are kept of a title and of an anchor. Both are copied into the record of every link.
const (
	maxTitle  = 500
	maxAnchor = 200
)

// textBuilder gathers text into segments. What it builds is valid UTF-8, with single spaces and no control characters.
type textBuilder struct {
	buf      []byte
	segments []Segment
	open     bool // the last segment is still growing
	space    bool // a space is due before its next word
}

func (t *textBuilder) write(text []byte, s style) {
	for len(text) > 0 {
		if n := cleanPrefix(text); n > 0 {
			t.separate(s)
			t.buf = append(t.buf, text[:n]...)
			text = text[n:]
			continue
		}
		if blank := indentation(text); blank > 0 {
			t.space = true
			text = text[blank:]
			continue
		}
		c, size := utf8.DecodeRune(text)
		text = text[size:]
		switch {
		case unicode.IsSpace(c):
			t.space = true
		case unicode.IsControl(c), c == '\u00ad', c == '\ufeff': // None of these is drawn.
		default:
			t.separate(s)
			t.buf = utf8.AppendRune(t.buf, c)
		}
	}
}

// indentation measures the white space that most texts between two tags consist of.
func indentation(text []byte) (n int) {
	for n < len(text) && (text[n] == ' ' || text[n] == '\n' || text[n] == '\t') {
		n++
	}
	return n
}

// cleanPrefix measures the start of text that can be copied as it is: printable ASCII, with single spaces inside.
func cleanPrefix(text []byte) int {
	if text[0] <= ' ' {
		return 0
	}
	n := 0
	for n+8 <= len(text) && isClean(binary.LittleEndian.Uint64(text[n:])) {
		n += 7 // The chunks overlap, or two spaces could hide on their border.
	}
	for n < len(text) && text[n]-' ' < 0x7f-' ' {
		if n > 0 && text[n]|text[n-1] == ' ' {
			break
		}
		n++
	}
	if n > 0 && text[n-1] == ' ' {
		n--
	}
	return n
}

func isClean(chunk uint64) bool {
	ascii := chunk &^ highBits
	spaces := between(ascii, ' ', ' ') & highBits
	return between(ascii, ' ', '~')&^chunk&highBits == highBits && spaces&(spaces>>8) == 0
}

// writeLines keeps line breaks, as in plain text and pre.
func (t *textBuilder) writeLines(text []byte, s style) {
	for line := range bytes.Lines(text) {
		t.write(line, s)
		if line[len(line)-1] == '\n' {
			t.endSegment()
		}
	}
}

// separate writes what is due before the next visible character.
func (t *textBuilder) separate(s style) {
	switch {
	case !t.open:
		if len(t.buf) > 0 {
			t.buf = append(t.buf, '\n')
		}
		t.segments = append(t.segments, Segment{Start: len(t.buf), Region: s.region, Heading: s.heading, Code: s.pre})
	case t.space:
		t.buf = append(t.buf, ' ')
	}
	t.open, t.space = true, false
}

func (t *textBuilder) endSegment() {
	if t.open {
		s := &t.segments[len(t.segments)-1]
		s.End, s.Hash = len(t.buf), uint32(xxhash.Sum64(t.buf[s.Start:]))
		t.open = false
	}
}

// oneLine cleans a short text, and cuts it to at most limit bytes.
func oneLine(text []byte, limit int) string {
	if len(text) == 0 {
		return ""
	}
	if len(text) <= limit && cleanPrefix(text) == len(text) {
		return string(text)
	}
	t := textBuilder{buf: make([]byte, 0, min(len(text), limit)), open: true}
	t.write(text, style{})
	line := bytes.TrimPrefix(t.buf, []byte(" "))
	if len(line) > limit {
		for !utf8.RuneStart(line[limit]) {
			limit--
		}
		line = line[:limit]
	}
	return string(line)
}

// AnchorText cleans a text as the anchor of a link is cleaned: to one short line.
func AnchorText(text string) string { return oneLine([]byte(text), maxAnchor) }
