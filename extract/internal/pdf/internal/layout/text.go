package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Script says whether text is raised or lowered.
type Script uint8

// The scripts.
const (
	OnBaseline Script = iota
	Superscript
	Subscript
)

// Span is a piece of text of one kind.
type Span struct {
	Text   string
	Link   string // the address that it links to
	Script Script
}

// letter is the span of one glyph, or a space.
type letter = Span

// lettersOf spells a line's glyphs in the order in which they are read.
func (l *line) lettersOf(glyphs []*Glyph) []letter {
	glyphs = placeAccents(glyphs)
	letters := make([]letter, 0, len(glyphs)*5/4)
	for i, g := range glyphs {
		next := letter{Text: g.Text, Link: g.Link, Script: l.scriptOf(g)}
		if i > 0 {
			if spaces := l.spacesBetween(glyphs[i-1], g); spaces > 0 {
				letters = append(letters, spaceBetween(letters[len(letters)-1], next, spaces))
			}
		}
		letters = append(letters, next)
	}
	return inLogicalOrder(letters, l.rightToLeft)
}

func spaceBetween(a, b letter, spaces int) letter {
	space := letter{Text: strings.Repeat(" ", spaces)}
	if a.Link == b.Link {
		space.Link = a.Link
	}
	if a.Script == b.Script {
		space.Script = a.Script
	}
	return space
}

func (l *line) scriptOf(g *Glyph) Script {
	const minRise, minDrop = 0.2, 0.1
	rise := (l.baseline - g.baseline) / l.size
	switch {
	case g.Size > scriptScale*l.size:
		return OnBaseline
	case rise > minRise:
		return Superscript
	case -rise > minDrop:
		return Subscript
	}
	return OnBaseline
}

// spacesBetween goes by the gap between two neighbours. What the file says of them moves the bar, since letters may
// be spaced out and words set tight. Only code has more than one space.
func (l *line) spacesBetween(a, b *Glyph) int {
	const maxSpaces = 80
	joint := Unknown
	switch b.order - a.order {
	case 1:
		joint = b.Joint
	case -1:
		joint = a.Joint
	}
	gap := b.Left - a.Right
	minGap := [...]float64{Unknown: 0.14, Joined: 0.4, Spaced: -0.1}[joint]
	if joint != Spaced && isUnspaced(lastRune(a.Text)) && isUnspaced(firstRune(b.Text)) {
		minGap = 0.6
	}
	switch {
	case gap <= minGap*max(a.Size, b.Size):
		return 0
	case l.fixed && a.width() > 0:
		return int(max(1, min(maxSpaces, math.Round(gap/a.width()))))
	}
	return 1
}

// combining has the marks that accents stand for when they are drawn over a letter.
var combining = map[string]string{
	"`": "\u0300", "´": "\u0301", "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306",
	"˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328", "ˊ": "\u0301", "ˋ": "\u0300",
}

// dotted gives back the dot that a letter lost to make room for an accent.
var dotted = strings.NewReplacer("ı", "i", "ȷ", "j")

// placeAccents sorts glyphs from left to right, and makes each accent part of the letter that it lies on.
func placeAccents(glyphs []*Glyph) []*Glyph {
	glyphs = attachMarks(glyphs)
	sortBy(glyphs, func(g *Glyph) float64 { return g.centreX() })
	glyphs = slices.CompactFunc(glyphs, isOverprinted)
	for i, accent := range glyphs {
		mark := combining[accent.Text]
		if mark == "" {
			continue
		}
		for _, base := range glyphs[max(0, i-1):min(len(glyphs), i+2)] {
			isUnder := near(base.centreX(), accent.centreX(), base.width()/2)
			if isUnder && combining[base.Text] == "" && unicode.IsLetter(firstRune(base.Text)) {
				base.Text, accent.Text = norm.NFC.String(dotted.Replace(base.Text)+mark), ""
				break
			}
		}
	}
	return slices.DeleteFunc(glyphs, func(g *Glyph) bool { return g.Text == "" })
}

// isOverprinted finds a glyph that is drawn twice, for a shadow or to look bold.
func isOverprinted(a, b *Glyph) bool {
	return a.Text == b.Text && a.Run != b.Run && near(a.Left, b.Left, a.width()/3)
}

// attachMarks joins each combining mark to the glyph drawn before it, or else to the one after it if it lies on that.
// A mark has little or no width, and so no place of its own in a row.
func attachMarks(glyphs []*Glyph) []*Glyph {
	kept := make([]*Glyph, 0, len(glyphs))
	for i, g := range glyphs {
		if !isMark(g) {
			kept = append(kept, g)
			continue
		}
		var base *Glyph
		if len(kept) > 0 {
			base = kept[len(kept)-1]
		}
		const maxStacked = 4
		following := glyphs[i+1 : min(len(glyphs), i+1+maxStacked)]
		if j := slices.IndexFunc(following, func(g *Glyph) bool { return !isMark(g) }); j >= 0 {
			if next := following[j]; base == nil || distance(next, g) < distance(base, g) {
				base = next
			}
		}
		if base == nil {
			kept = append(kept, g)
			continue
		}
		base.Text += g.Text
	}
	return kept
}

func isMark(g *Glyph) bool {
	const firstMark = 0x300
	c := firstRune(g.Text)
	return c >= firstMark && unicode.Is(unicode.Mn, c)
}

// distance is how far a mark's middle is from a glyph.
func distance(base, mark *Glyph) float64 {
	return max(0, base.Left-mark.centreX(), mark.centreX()-base.Right)
}

// setText joins neighbouring letters of one kind.
func (l *line) setText(letters []letter) {
	var text strings.Builder
	for _, one := range letters {
		text.WriteString(one.Text)
	}
	l.text = text.String()
	start, end := 0, 0
	for i, one := range letters {
		end += len(one.Text)
		if i+1 == len(letters) || letters[i+1].Link != one.Link || letters[i+1].Script != one.Script {
			one.Text, start = l.text[start:end], end
			l.spans = append(l.spans, one)
		}
	}
}
