package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// vocabulary is the words that a document has inside its lines, in lower case. It tells which hyphens are real.
type vocabulary map[string]bool

func (d *Document) vocabulary() vocabulary {
	words := vocabulary{}
	for _, items := range d.pages {
		for _, l := range items {
			for word := range strings.FieldsFuncSeq(l.text, func(c rune) bool { return !isInWord(c) }) {
				if strings.Contains(word, "-") {
					words[strings.ToLower(word)] = true
				}
			}
		}
	}
	return words
}

func isInWord(c rune) bool { return c == '-' || unicode.IsLetter(c) }

func (v vocabulary) rowsOf(table [][]cell) [][]Cell {
	rows := make([][]Cell, len(table))
	for i, row := range table {
		for _, c := range row {
			rows[i] = append(rows[i], Cell{v.join(c.lines), c.columns, c.rows})
		}
	}
	return rows
}

// join makes one text of a paragraph's lines.
func (v vocabulary) join(lines []line) []Span {
	var pieces []Span
	for i, l := range lines {
		pieces = append(pieces, l.spans...)
		if i+1 == len(lines) {
			break
		}
		last, next := &pieces[len(pieces)-1], lines[i+1]
		switch {
		case v.isBrokenWord(l.text, next.text):
			last.Text = strings.TrimSuffix(last.Text, "-")
		case !isUnbroken(l.text, next.text):
			pieces = append(pieces, spaceBetween(*last, next.spans[0], 1))
		}
	}
	var joined line
	joined.setText(pieces)
	return joined.spans
}

// isBrokenWord reports whether a line ends in a hyphen that is there only because the line ends.
func (v vocabulary) isBrokenWord(text, next string) bool {
	stem, isHyphenated := strings.CutSuffix(text, "-")
	if !isHyphenated || isAddress(text) {
		return false
	}
	before := stem[len(strings.TrimRightFunc(stem, isInWord)):]
	after := next[:len(next)-len(strings.TrimLeftFunc(next, isInWord))]
	isCompound := strings.Contains(before+after, "-") || v[strings.ToLower(before+"-"+after)]
	isCapitals := len(after) > 1 && strings.ToUpper(before+after) == before+after && unicode.IsUpper(firstRune(after))
	isLower := unicode.IsLower(lastRune(before)) && unicode.IsLower(firstRune(after))
	return (isLower || isCapitals) && utf8.RuneCountInString(before) > 1 && !isCompound
}

// isUnbroken reports whether a line goes on into the next with no space.
func isUnbroken(text, next string) bool {
	last, size := utf8.DecodeLastRuneInString(text)
	switch {
	case strings.ContainsRune("-‐–—", last):
		return len(text) > size && !strings.HasSuffix(text[:len(text)-size], " ")
	case isAddress(text) && strings.ContainsRune("/._=&?", last):
		rest := strings.TrimRight(firstWord(next), ".,)")
		return strings.HasSuffix(text, "://") || strings.ContainsAny(rest, "/._") && !strings.Contains(rest, "://") && !unicode.IsUpper(firstRune(rest))
	}
	return isUnspaced(last) && isUnspaced(firstRune(next))
}

// isAddress reports whether a text ends in a web address.
func isAddress(text string) bool {
	word := text[strings.LastIndexByte(text, ' ')+1:]
	return strings.Contains(word, "://") || strings.HasPrefix(word, "www.")
}
