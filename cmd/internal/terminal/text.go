// Package terminal writes for people. Text from a page stays text, and progress fits the screen.
package terminal

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Clean makes text safe to print on one line. Line breaks and tabs become spaces. Other control characters, which
// could start an escape sequence, are dropped, and so are the marks that reorder what follows them.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// Fit cleans text and cuts it to at most that many columns, with an ellipsis where it was cut.
func Fit(text string, columns int) string {
	text = Clean(text)
	used, cut := 0, 0
	for i, r := range text {
		if used < columns {
			cut = i
		}
		if used += runeWidth(r); used > columns {
			if columns < 1 {
				return ""
			}
			return text[:cut] + "…"
		}
	}
	return text
}

func runeWidth(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Number writes n with commas between thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes n and a noun that takes an s in the plural: "1 page", "1,200 pages".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:+,=@%-]+$`)

// ShellWord quotes text so that it stays one word, and only text, when it is pasted into a shell.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
