package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// How far a font's letters reach above and below the baseline, in ems. Lines that are set solid do not overlap.
const ascent, descent = 0.7, 0.15

// word is some glyphs that touch. It may instead be a table that is already read, which keeps its place among words.
type word struct {
	Rect
	glyphs   []*Glyph
	baseline float64
	size     float64
	edge     int // which of the groups at the page's edges it is in, or 0; see markEdges
	table    [][]cell
}

// uprightWords turns glyphs of one direction upright, and groups them.
func uprightWords(glyphs []*Glyph) []*word {
	for _, g := range glyphs {
		g.Rect = g.Turn.uprightRect(g.Rect)
		_, g.baseline = g.Turn.upright(g.X, g.Y)
	}
	var words []*word
	start := 0
	for i := 1; i <= len(glyphs); i++ {
		if i == len(glyphs) || !touch(glyphs[i-1], glyphs[i]) {
			words = append(words, newWord(glyphs[start:i:i]))
			start = i
		}
	}
	for i := 1; i < len(words); i++ {
		words[i-1].settleInitial(words[i])
	}
	return words
}

func touch(a, b *Glyph) bool {
	const maxGap, maxShift = 0.25, 0.1
	gap := max(a.Left, b.Left) - min(a.Right, b.Right)
	return b.Joint != Spaced && a.Mark == b.Mark && a.Size == b.Size && gap < maxGap*a.Size && near(a.baseline, b.baseline, maxShift*a.Size)
}

func newWord(glyphs []*Glyph) *word {
	first := glyphs[0]
	w := &word{Rect: first.Rect, glyphs: glyphs, size: first.Size}
	for _, g := range glyphs {
		w.Rect = w.Union(g.Rect)
	}
	w.setBaseline(first.baseline)
	return w
}

func (w *word) setBaseline(y float64) {
	w.baseline, w.Top, w.Bottom = y, y-ascent*w.size, y+descent*w.size
}

// settleInitial makes a drop cap an ordinary letter of the line that it opens.
func (w *word) settleInitial(next *word) {
	const minScale = 2
	isBeside := near(next.Left, w.Right, next.size) && next.baseline > w.Top && next.baseline < w.baseline-next.size/2
	if len(w.glyphs) > 1 || w.size < minScale*next.size || !isBeside || !unicode.IsUpper(firstRune(w.text())) {
		return
	}
	g := w.glyphs[0]
	g.Run, g.baseline, g.Right = next.glyphs[0].Run, next.baseline, next.Left
	*w = *newWord(w.glyphs)
}

// text is the word's letters in the order in which they were drawn.
func (w *word) text() string {
	var text strings.Builder
	for _, g := range w.glyphs {
		text.WriteString(g.Text)
	}
	return text.String()
}

func (w *word) isFixed() bool { return w.table == nil && w.glyphs[0].Fixed }

// usualSize is the size of most of the glyphs.
func usualSize(words []*word) float64 {
	sizes := tally[float64]{}
	for _, w := range words {
		sizes[w.size] += max(1, len(w.glyphs))
	}
	return sizes.commonest()
}

// turnVerticalWriting treats Chinese or Japanese that runs down the page as text that is turned by a quarter.
func turnVerticalWriting(glyphs []Glyph) {
	down := 0
	for i := 1; i < len(glyphs); i++ {
		a, b := &glyphs[i-1], &glyphs[i]
		isBelow := near(a.centreX(), b.centreX(), a.Size/4) && near(b.centreY()-a.centreY(), a.Size, a.Size/2)
		if isBelow && b.Turn == 0 && isUnspaced(firstRune(b.Text)) {
			down++
		}
	}
	if 2*down <= len(glyphs) {
		return
	}
	for i := range glyphs {
		g := &glyphs[i]
		turned := *g.Run
		turned.Turn, turned.X = 1, g.centreX()
		g.Run = &turned
	}
}

// isUnspaced reports whether a character is of a script that is written without spaces between words.
func isUnspaced(c rune) bool {
	const thai = 0xe00
	isPunctuation := c >= 0x3000 && c <= 0x303f || c >= 0xff00 && c <= 0xff60 || c == 'ー'
	return c >= thai && (isPunctuation || unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func firstRune(text string) rune {
	c, _ := utf8.DecodeRuneInString(text)
	return c
}

func lastRune(text string) rune {
	c, _ := utf8.DecodeLastRuneInString(text)
	return c
}
