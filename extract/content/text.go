package content

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendClean adds text to a line as a browser would draw it: with single spaces, and nothing that is not drawn.
func appendClean(line []byte, text string) []byte {
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (text[i]-'!' < 0x7f-'!' || text[i] == ' ' && i > start && text[i-1] != ' ') {
			i++
		}
		if line = append(line, text[start:i]...); i == len(text) {
			break
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch {
		case unicode.IsSpace(c):
			line = appendSpace(line)
		case isDrawn(c):
			line = utf8.AppendRune(line, c)
		}
	}
	return line
}

func appendSpace(line []byte) []byte {
	if n := len(line); n > 0 && line[n-1] != ' ' && line[n-1] != '\n' {
		return append(line, ' ')
	}
	return line
}

func isDrawn(c rune) bool { return c != '\u00ad' && c != '\ufeff' && !unicode.IsControl(c) }

// cleanCode keeps the lines, tabs and spaces of code.
func cleanCode(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\n' || c == '\t':
			return c
		case unicode.IsSpace(c):
			return ' '
		case isDrawn(c):
			return c
		}
		return -1
	}, text)
}

// sizeOf counts letters and digits, and an ideograph as three, which is about what it says.
func sizeOf(text string) (size int) {
	for _, c := range text {
		switch {
		case c < utf8.RuneSelf:
			if uint32(c|0x20-'a') < 26 || uint32(c-'0') < 10 {
				size++
			}
		case c >= 0x2e80 && unicode.IsLetter(c):
			size += 3
		case unicode.IsLetter(c) || unicode.IsDigit(c):
			size++
		}
	}
	return size
}

// startsWord guesses whether a style sheet sets two neighbouring elements apart, as in <b>Posts</b><b>12</b>.
func startsWord(before []byte, text string) bool {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(last) && (unicode.IsUpper(first) || unicode.IsDigit(first)) || unicode.IsDigit(last) && unicode.IsUpper(first)
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"'”’»)]`))
	return strings.ContainsRune(".!?。！？؟।", last)
}

// shifted writes the text of a sup or sub element so that it cannot be read as part of what comes before it: 10⁴, H₂O,
// e^(-kt). Marks and the endings of ordinals stay as they are.
func shifted(text string, raised bool) string {
	const usual = "0123456789+-−=()"
	forms, sign := []rune("₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"), "_"
	if raised {
		forms, sign = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"), "^"
	}
	switch text {
	case "st", "nd", "rd", "th", "TM", "er", "re", "ème":
		return text
	}
	switch {
	case sizeOf(text) == 0 && strings.Trim(text, "+-−") != "", strings.HasPrefix(text, "["):
		return text
	case strings.Trim(text, usual) == "":
		return strings.Map(func(c rune) rune { return forms[utf8.RuneCountInString(usual[:strings.IndexRune(usual, c)])] }, text)
	case utf8.RuneCountInString(text) == 1:
		return sign + text
	}
	return sign + "(" + text + ")"
}
