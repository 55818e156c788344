package layout

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// direction is how a glyph takes part in the order of a line.
type direction uint8

const (
	neutral direction = iota
	rightward
	leftward
	number
)

func directionOf(text string) direction {
	properties, _ := bidi.LookupString(text)
	switch properties.Class() {
	case bidi.L:
		return rightward
	case bidi.R, bidi.AL:
		return leftward
	case bidi.EN, bidi.AN:
		return number
	default:
		return neutral
	}
}

// IsRightToLeft reports whether a text starts with a letter of such a script.
func IsRightToLeft(text string) bool { return text != "" && directionOf(text) == leftward }

func isRightToLeft(glyphs []*Glyph) bool {
	var counts [number + 1]int
	for _, g := range glyphs {
		counts[directionOf(g.Text)]++
	}
	return counts[leftward] > counts[rightward]
}

// inLogicalOrder undoes what the Unicode bidirectional algorithm did to a line: it takes letters from left to right.
func inLogicalOrder(letters []letter, rightToLeft bool) []letter {
	if rightToLeft {
		slices.Reverse(letters)
		restoreRuns(letters)
		mendBrackets(letters)
		return letters
	}
	for start := 0; start < len(letters); start++ {
		if directionOf(letters[start].Text) != leftward {
			continue
		}
		end := start + 1
		for i := end; i < len(letters) && directionOf(letters[i].Text) != rightward; i++ {
			if directionOf(letters[i].Text) == leftward {
				end = i + 1
			}
		}
		inLogicalOrder(letters[start:end], true)
		start = end
	}
	return letters
}

// restoreRuns turns the numbers and the left-to-right phrases of a reversed line round again.
func restoreRuns(letters []letter) {
	for start := 0; start < len(letters); start++ {
		if d := directionOf(letters[start].Text); d != rightward && d != number {
			continue
		}
		end := start + 1
		for i := end; i < len(letters) && directionOf(letters[i].Text) != leftward; i++ {
			d := directionOf(letters[i].Text)
			inNumber := i == end || i == end+1 && strings.ContainsAny(letters[end].Text, ".,:/-٫٬")
			if d == rightward || d == number && inNumber {
				end = i + 1
			}
		}
		slices.Reverse(letters[start:end])
		start = end - 1
	}
}

// mendBrackets makes brackets face the words that they touch. In right-to-left text they are drawn mirrored, and
// files disagree on whether a glyph then stands for its shape or for its meaning.
func mendBrackets(letters []letter) {
	const opening, closing = "([{", ")]}"
	isWord := func(i int) bool {
		return i >= 0 && i < len(letters) && !unicode.IsSpace(firstRune(letters[i].Text)) && !strings.ContainsAny(letters[i].Text, ".,:;،؛")
	}
	for i := range letters {
		text := letters[i].Text
		kind := max(strings.Index(opening, text), strings.Index(closing, text))
		switch {
		case kind < 0 || isWord(i-1) == isWord(i+1):
		case isWord(i + 1):
			letters[i].Text = opening[kind : kind+1]
		default:
			letters[i].Text = closing[kind : kind+1]
		}
	}
}
