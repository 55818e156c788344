package content

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mark is a style that a stretch of text is wrapped in.
type mark uint8

// The marks, outermost first.
const (
	markLink mark = iota
	markBold
	markItalic
	markStruck
	markSup
	markSub
	numMarks
)

// spellings has each mark's HTML element, and the delimiters that may stand for it where they are read rightly.
var spellings = [numMarks]struct {
	element    string
	delimiters []string
}{
	markBold:   {"b", []string{"**", "__"}},
	markItalic: {"i", []string{"*", "_"}},
	markStruck: {"del", []string{"~~"}},
	markSup:    {"sup", nil},
	markSub:    {"sub", nil},
}

// style is the marks that are in force.
type style struct {
	marks  [numMarks]bool
	target string // of the link
	code   bool
}

type tokenKind uint8

const (
	tokenText  tokenKind = iota // is escaped
	tokenCode                   // is put in backticks
	tokenRaw                    // is Markdown already
	tokenBreak                  // between two lines
	tokenOpen
	tokenClose
)

type token struct {
	kind    tokenKind
	mark    mark
	text    []byte
	partner int // of an opening token, its closing one
}

// inlineWriter gathers one paragraph. It opens marks only once there is text for them and closes them before white
// space, and it spells them last, when their neighbours are known. Those are what CommonMark's rules turn on.
type inlineWriter struct {
	tokens []token
	open   []int // the tokens of the open marks, outermost first
	target string
	gap    gap
	// escapesDollars is set on a page with formulas, where a price could pass for the start of one.
	escapesDollars bool
}

// gap is what is due before the next text.
type gap uint8

const (
	noGap gap = iota
	spaceGap
	lineGap
)

func (w *inlineWriter) space()     { w.gap = max(w.gap, spaceGap) }
func (w *inlineWriter) breakLine() { w.gap = lineGap }

// text adds a page's text, whose white space is closed up.
func (w *inlineWriter) text(text string, s style) {
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsSpace(first) {
		w.space()
	}
	clean := appendClean(nil, strings.TrimLeft(text, " \t\n"))
	words := bytes.TrimSuffix(clean, []byte(" "))
	if len(words) == 0 {
		return
	}
	if s.code {
		w.add(tokenCode, words, s)
	} else {
		w.add(tokenText, words, s)
	}
	if len(words) < len(clean) {
		w.space()
	}
}

func (w *inlineWriter) add(kind tokenKind, text []byte, s style) {
	kept := 0
	for kept < len(w.open) && w.holds(w.tokens[w.open[kept]].mark, s) {
		kept++
	}
	w.closeTo(kept)
	var opens []mark
	for m := range numMarks {
		if s.marks[m] && !slices.ContainsFunc(w.open, func(i int) bool { return w.tokens[i].mark == m }) {
			opens = append(opens, m)
		}
	}
	switch last := len(w.tokens) - 1; {
	case last < 0 || w.gap == noGap:
	case w.gap == lineGap:
		w.tokens = append(w.tokens, token{kind: tokenBreak})
	case kind == tokenCode && w.tokens[last].kind == tokenCode && len(opens) == 0:
		w.push(tokenCode, []byte(" "))
	default:
		w.push(tokenText, []byte(" "))
	}
	w.gap = noGap
	for _, m := range opens {
		w.open = append(w.open, len(w.tokens))
		w.tokens = append(w.tokens, token{kind: tokenOpen, mark: m})
		if m == markLink {
			w.target = s.target
		}
	}
	w.push(kind, text)
}

func (w *inlineWriter) holds(m mark, s style) bool {
	return s.marks[m] && (m != markLink || s.target == w.target)
}

func (w *inlineWriter) push(kind tokenKind, text []byte) {
	if last := len(w.tokens) - 1; last >= 0 && w.tokens[last].kind == kind {
		w.tokens[last].text = append(w.tokens[last].text, text...)
	} else {
		w.tokens = append(w.tokens, token{kind: kind, text: text})
	}
}

func (w *inlineWriter) closeTo(depth int) {
	for _, i := range slices.Backward(w.open[depth:]) {
		w.tokens[i].partner = len(w.tokens)
		closer := token{kind: tokenClose, mark: w.tokens[i].mark}
		if closer.mark == markLink {
			w.tokens[i].text, closer.text = []byte("["), []byte("]("+w.target+")")
		}
		w.tokens = append(w.tokens, closer)
	}
	w.open = w.open[:depth]
}

// plain is the paragraph so far, with no markup.
func (w *inlineWriter) plain() string {
	var text []byte
	for _, t := range w.tokens {
		if t.kind == tokenBreak {
			text = append(text, ' ')
		} else if t.kind == tokenText || t.kind == tokenCode || t.kind == tokenRaw && t.text[0] == '$' {
			text = append(text, t.text...)
		}
	}
	return oneLine(string(text))
}

// take returns the paragraph, with lineBreak between its lines, and starts the next.
func (w *inlineWriter) take(lineBreak string) string {
	w.closeTo(0)
	for i := range w.tokens {
		switch t := &w.tokens[i]; t.kind {
		case tokenText:
			startsLine := (i == 0 || w.tokens[i-1].kind == tokenBreak) && strings.HasSuffix(lineBreak, "\n")
			t.text = w.escape(t.text, startsLine)
			if i+1 < len(w.tokens) && bytes.HasSuffix(t.text, []byte("!")) && bytes.HasPrefix(w.tokens[i+1].text, []byte("[")) && w.tokens[i+1].kind == tokenOpen {
				t.text = append(t.text[:len(t.text)-1], `\!`...)
			}
		case tokenCode:
			if w.tokens[0].kind == tokenOpen && bytes.Contains(t.text, []byte("]:")) { // [`a]: b would define a link.
				t.text = slices.Concat([]byte("<code>"), w.escape(t.text, false), []byte("</code>"))
			} else {
				t.text = codeSpan(t.text)
			}
		case tokenBreak:
			t.text = []byte(lineBreak)
		default:
		}
	}
	var out []byte
	for i := range w.tokens {
		if t := &w.tokens[i]; t.kind == tokenOpen {
			w.spell(i)
			w.open = append(w.open, i)
		} else if t.kind == tokenClose {
			w.open = w.open[:len(w.open)-1]
		}
		out = append(out, w.tokens[i].text...)
	}
	w.tokens, w.gap = w.tokens[:0], noGap
	return string(out)
}

// spell gives a pair of tokens the first delimiter that would be read as meant, or else HTML tags.
func (w *inlineWriter) spell(i int) {
	opener := &w.tokens[i]
	if opener.mark == markLink {
		return
	}
	j := opener.partner
	before, first, last, after := w.lastOf(i-1), w.firstOf(i+1), w.lastOf(j-1), w.firstOf(j+1)
	for _, delimiter := range spellings[opener.mark].delimiters {
		sign := rune(delimiter[0])
		inUse := slices.Contains([]rune{before, first, last, after}, sign) || slices.ContainsFunc(w.open, func(k int) bool { return w.tokens[k].text[0] == delimiter[0] })
		if !inUse && flanks(sign, before, first) && flanks(sign, after, last) {
			opener.text, w.tokens[j].text = []byte(delimiter), []byte(delimiter)
			return
		}
	}
	element := spellings[opener.mark].element
	opener.text, w.tokens[j].text = []byte("<"+element+">"), []byte("</"+element+">")
}

// flanks is CommonMark's test of a delimiter, given the characters outside and inside it. Its versions differ on
// whether a symbol is punctuation, so this holds either way.
func flanks(sign, outside, inside rune) bool {
	if unicode.IsSpace(outside) || unicode.IsPunct(outside) || outside < utf8.RuneSelf && unicode.IsSymbol(outside) {
		return true
	}
	return sign != '_' && !unicode.IsPunct(inside) && !unicode.IsSymbol(inside)
}

func (w *inlineWriter) firstOf(i int) rune { return w.edgeOf(i, utf8.DecodeRune) }
func (w *inlineWriter) lastOf(i int) rune  { return w.edgeOf(i, utf8.DecodeLastRune) }

func (w *inlineWriter) edgeOf(i int, decode func([]byte) (rune, int)) rune {
	switch {
	case i < 0 || i == len(w.tokens):
		return ' '
	case len(w.tokens[i].text) == 0:
		return '<' // It is not spelled yet, and every spelling is punctuation.
	}
	c, _ := decode(w.tokens[i].text)
	return c
}

// escape leaves alone what could not be read as markup where it stands, such as the underscore in snake_case.
func (w *inlineWriter) escape(text []byte, startsLine bool) []byte {
	blockSign := -1
	if digits := len(text) - len(bytes.TrimLeft(text, "0123456789")); startsLine && digits < len(text) {
		rest := text[digits:]
		if digits == 0 && bytes.ContainsAny(rest[:1], "#>-+=|:") || digits > 0 && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] == ' ') {
			blockSign = digits
		}
	}
	if blockSign < 0 && !bytes.ContainsAny(text, "\\*`[]~_<&$") {
		return text
	}
	out := make([]byte, 0, len(text)+8)
	for i, c := range text {
		escaped := i == blockSign
		switch c {
		case '\\', '*', '`', '[', ']', '~':
			escaped = true
		case '_':
			escaped = i == 0 || i+1 == len(text) || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i+1])
		case '$':
			escaped = w.escapesDollars
		case '&':
			escaped = startsEntity(text[i:])
		case '<':
			if !bytes.HasPrefix(text[i:], []byte("< ")) && !bytes.HasPrefix(text[i:], []byte("<= ")) {
				out = append(out, "&lt;"...) // Not every dialect of Markdown lets a backslash stop a tag.
				continue
			}
		}
		if escaped {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return out
}

func isAlphanumeric(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

func startsEntity(text []byte) bool {
	end := 1
	for end < len(text) && (isAlphanumeric(text[end]) || text[end] == '#') {
		end++
	}
	return end > 1 && end < len(text) && text[end] == ';'
}

func codeSpan(code []byte) []byte {
	fence, pad := strings.Repeat("`", longestRun(string(code), '`')+1), ""
	if code[0] == '`' || code[len(code)-1] == '`' || code[0] == ' ' && code[len(code)-1] == ' ' {
		pad = " "
	}
	return slices.Concat([]byte(fence+pad), code, []byte(pad+fence))
}

func longestRun(text string, c byte) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; text[i] != c {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
