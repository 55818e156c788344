package layout

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// row is the words on one baseline from left to right, with those that are raised or lowered from it.
type row struct {
	Rect
	words    []*word
	baseline float64
	size     float64 // of its largest word
}

// rowsOf sorts words into rows, from the top down. The largest go first, so that an exponent finds its base.
func rowsOf(words []*word) []*row {
	words = slices.Clone(words)
	sortBy(words, func(w *word) float64 { return -w.size })
	var rows []*row
	for _, w := range words {
		below := sort.Search(len(rows), func(i int) bool { return rows[i].baseline >= w.baseline })
		var best *row
		for _, r := range rows[max(0, below-1):min(len(rows), below+1)] {
			if r.takes(w) && (best == nil || math.Abs(r.baseline-w.baseline) < math.Abs(best.baseline-w.baseline)) {
				best = r
			}
		}
		if best == nil {
			best = &row{Rect: w.Rect, baseline: w.baseline, size: w.size}
			rows = slices.Insert(rows, below, best)
		}
		best.words = append(best.words, w)
		best.Rect = best.Union(w.Rect)
	}
	for _, r := range rows {
		sortBy(r.words, func(w *word) float64 { return w.Left })
	}
	return rows
}

// scriptScale is the largest size of an exponent or an index, as a share of its base's.
const scriptScale = 0.87

func (r *row) takes(w *word) bool {
	const maxShift, maxRise, minScale = 0.4, 0.6, 0.4
	rise := r.baseline - w.baseline
	switch {
	case w.table != nil || r.words[0].table != nil:
		return false
	case w.size < minScale*r.size || w.size > scriptScale*r.size:
		return math.Abs(rise) <= maxShift*w.size
	default:
		return rise <= maxRise*r.size && -rise <= maxShift*r.size
	}
}

func (r *row) text() string {
	texts := make([]string, len(r.words))
	for i, w := range r.words {
		texts[i] = w.text()
	}
	return strings.Join(texts, " ")
}

// line is a row as text. Its start and end are where reading starts and ends: a right-to-left line is mirrored.
type line struct {
	spans []Span
	text  string

	start, end float64
	firstWord  float64 // the width of its first word
	columnEnd  float64 // where the longest line of its column ends
	baseline   float64
	size       float64

	face        string // the font of all its letters, if they have one
	bold, fixed bool
	rightToLeft bool
	opens       bool // it is the first of a column or of a tag
	role        role
	atEdge      bool // it may be a header or a footer
	furniture   bool // it is one, or a stamp or a number in the margin
	aside       bool // it is content, but of no sentence around it
}

func (s *sheet) lineOf(r *row) line {
	var glyphs []*Glyph
	for _, w := range r.words {
		glyphs = append(glyphs, w.glyphs...)
	}
	l := line{start: r.Left, end: r.Right, firstWord: r.words[0].width(), size: usualSize(r.words), atEdge: r.words[0].edge > 0}
	l.baseline = r.words[slices.IndexFunc(r.words, func(w *word) bool { return w.size == l.size })].baseline
	l.fixed = every(glyphs, func(g *Glyph) bool { return g.Fixed || !isAlphanumeric(firstRune(g.Text)) }) && most(r.words, (*word).isFixed)
	l.bold = every(glyphs, func(g *Glyph) bool { return g.Bold || g.Fixed || !unicode.IsLetter(firstRune(g.Text)) })
	l.bold = l.bold && slices.ContainsFunc(glyphs, func(g *Glyph) bool { return g.Bold })
	l.face = faceOf(glyphs)
	l.rightToLeft = isRightToLeft(glyphs) || s.rightToLeft && slices.ContainsFunc(glyphs, func(g *Glyph) bool { return directionOf(g.Text) == leftward })
	if l.rightToLeft {
		l.start, l.end, l.firstWord = -r.Right, -r.Left, r.words[len(r.words)-1].width()
	}
	l.setText(l.lettersOf(glyphs))
	return l
}

func faceOf(glyphs []*Glyph) (face string) {
	for _, g := range glyphs {
		switch {
		case g.Face == face || !unicode.IsLetter(firstRune(g.Text)):
		case face != "":
			return ""
		default:
			face = g.Face
		}
	}
	return face
}

// addColumn adds words that are read from the top down.
func (s *sheet) addColumn(words []*word) {
	first := len(s.items)
	left, right := math.Inf(1), math.Inf(-1)
	for _, r := range rowsOf(words) {
		if table := r.words[0].table; table != nil {
			s.items = append(s.items, item{table: table})
			continue
		}
		left, right = min(left, r.Left), max(right, r.Right)
		s.addBullet(r)
		s.items = append(s.items, item{line: s.lineOf(r)})
	}
	for i := first; i < len(s.items); i++ {
		l := &s.items[i].line
		l.opens, l.columnEnd = i == first, right
		if l.rightToLeft {
			l.columnEnd = -left
		}
	}
}

// addBullet gives a row the bullet or the box to tick that is drawn before it as a shape, or as a typewriter's "o".
func (s *sheet) addBullet(r *row) {
	const maxGap = 2 // ems
	first := r.words[0]
	if len(r.words) > 1 && first.isFixed() && !r.words[1].isFixed() && first.text() == "o" {
		first.glyphs[0].Text = "•"
	}
	zone := Rect{r.Left - maxGap*first.size, r.baseline - 0.6*first.size, r.Left, r.baseline - 0.1*first.size}
	if s.rightToLeft {
		zone.Left, zone.Right = r.Right, r.Right+maxGap*first.size
	}
	top := sort.Search(len(s.dots), func(i int) bool { return s.dots[i].centreY() >= zone.Top })
	for _, dot := range s.dots[top:] {
		if dot.centreY() > zone.Bottom {
			return
		}
		if zone.Holds(dot.centreX(), dot.centreY()) && dot.height() <= first.size {
			r.words = append(r.words, newWord([]*Glyph{{Run: first.glyphs[0].Run, Rect: dot, Text: "•", baseline: first.baseline}}))
			r.Left, r.Right = min(r.Left, dot.Left), max(r.Right, dot.Right)
			sortBy(r.words, func(w *word) float64 { return w.Left })
			return
		}
	}
}

// asDrawn makes furniture of slanted text, which has no rows.
func asDrawn(glyphs []*Glyph) line {
	var letters []letter
	for i, g := range glyphs {
		if i > 0 && g.Joint != Joined {
			letters = append(letters, letter{Text: " "})
		}
		letters = append(letters, letter{Text: g.Text, Link: g.Link})
	}
	l := line{furniture: true}
	l.setText(letters)
	return l
}

func isAlphanumeric(c rune) bool {
	return c != utf8.RuneError && (unicode.IsLetter(c) || unicode.IsDigit(c))
}
