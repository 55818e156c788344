// Package layout finds the structure of a printed document from where its glyphs lie.
//
// A page is read in four steps:
//
//  1. Glyphs that touch become words (words.go).
//  2. The author's tags, where there are any, and grids of rules claim their words (tags.go, grids.go).
//  3. The rest is cut at its gutters, again and again, into columns and tables (gutters.go, regions.go, table.go).
//  4. The words of each column become lines (lines.go, text.go).
//
// The lines of all pages then lose their headers and footers (running.go), and are joined into blocks (blocks.go).
//
// Positions are in points, with y growing down the page. Most lengths that the rules name are in ems: multiples of the
// size of the font at that place. They come from the conventions of typesetting.
package layout

import (
	"cmp"
	"math"
	"slices"
)

// Rect is a box on a page.
type Rect struct{ Left, Top, Right, Bottom float64 }

func (r Rect) width() float64   { return r.Right - r.Left }
func (r Rect) height() float64  { return r.Bottom - r.Top }
func (r Rect) centreX() float64 { return (r.Left + r.Right) / 2 }
func (r Rect) centreY() float64 { return (r.Top + r.Bottom) / 2 }

// Holds reports whether a point is in the box.
func (r Rect) Holds(x, y float64) bool {
	return r.Left <= x && x <= r.Right && r.Top <= y && y <= r.Bottom
}

// Union is the smallest box that holds both.
func (r Rect) Union(o Rect) Rect {
	return Rect{min(r.Left, o.Left), min(r.Top, o.Top), max(r.Right, o.Right), max(r.Bottom, o.Bottom)}
}

// Turn is the direction in which text runs, in quarter turns clockwise.
type Turn uint8

// Slanted text runs along neither edge of the page.
const Slanted Turn = 4

// upright turns a point so that text of this direction runs to the right.
func (t Turn) upright(x, y float64) (float64, float64) {
	for range t % Slanted {
		x, y = y, -x
	}
	return x, y
}

func (t Turn) uprightRect(r Rect) Rect {
	left, top := t.upright(r.Left, r.Top)
	right, bottom := t.upright(r.Right, r.Bottom)
	return Rect{min(left, right), min(top, bottom), max(left, right), max(top, bottom)}
}

func (t Turn) uprightRects(rects []Rect) []Rect {
	turned := make([]Rect, len(rects))
	for i, r := range rects {
		turned[i] = t.uprightRect(r)
	}
	return turned
}

// Run is what the glyphs that one operator drew have in common.
type Run struct {
	X, Y        float64 // a point on its baseline
	Size        float64
	Turn        Turn
	Face        string // its font's name
	Bold, Fixed bool
	Pale        bool // light grey, or translucent
	Artifact    bool // the file marks it as no part of the content
	Mark        int  // its marked-content id, by which tags refer to it, or -1
}

// Joint is what the file has between a glyph and the one drawn before it.
type Joint uint8

// The joints.
const (
	Unknown Joint = iota
	Joined
	Spaced
)

// Glyph is one drawn shape, which may stand for several letters.
type Glyph struct {
	*Run
	Rect
	Text  string
	Joint Joint
	Link  string

	order    int // in which it was drawn
	baseline float64
}

// Page is what a page shows.
type Page struct {
	Bounds Rect
	Glyphs []Glyph // in the order in which they are drawn
	Rules  []Rect  // horizontal and vertical lines
	Dots   []Rect  // small shapes, which may be bullets
	Plots  []Rect  // shapes of many slanting lines
	Tags   *Tag    // or nil
}

// Document gathers pages. Its zero value is empty.
type Document struct {
	pages [][]item
	size  int
}

// Size counts the lines and the cells that the document holds.
func (d *Document) Size() int { return d.size }

// item is a line or a table, in reading order.
type item struct {
	line
	table [][]cell
}

// sheet is a page's text of one direction, turned upright, while it is being read.
type sheet struct {
	across, down []Rect // the rules
	dots, plots  []Rect
	grids        []*grid
	rightToLeft  bool
	items        []item
}

// Add reads the next page. It changes the page's glyphs, and keeps none of them.
func (d *Document) Add(p Page) {
	turnVerticalWriting(p.Glyphs)
	var byTurn [Slanted + 1][]*Glyph
	for i := range p.Glyphs {
		g := &p.Glyphs[i]
		g.order = i
		byTurn[g.Turn] = append(byTurn[g.Turn], g)
	}
	directions := byTurn[:Slanted]
	slices.SortStableFunc(directions, func(a, b []*Glyph) int { return len(b) - len(a) })
	var items []item
	for i := range directions {
		glyphs := directions[i]
		if len(glyphs) == 0 {
			continue
		}
		read := p.read(glyphs, directions[i+1:])
		// A little text in another direction is a label on an axis, or a note along the edge.
		const minShare = 0.1
		if float64(len(glyphs)) < minShare*float64(len(p.Glyphs)) {
			for i := range read {
				read[i].aside = true
			}
		}
		items = append(items, read...)
	}
	if slanted := byTurn[Slanted]; len(slanted) > 0 {
		items = append(items, item{line: asDrawn(slanted)})
	}
	for i := range items {
		d.size += 1 + len(slices.Concat(items[i].table...))
	}
	d.pages = append(d.pages, items)
}

// read lays out glyphs of one direction. It takes from the other directions what lies in its tables.
func (p *Page) read(glyphs []*Glyph, others [][]*Glyph) []item {
	turn := glyphs[0].Turn
	s := sheet{rightToLeft: isRightToLeft(glyphs), dots: turn.uprightRects(p.Dots), plots: turn.uprightRects(p.Plots)}
	sortBy(s.dots, Rect.centreY)
	s.addRules(turn.uprightRects(p.Rules))
	s.findGrids()
	words, stamps := splitStamps(uprightWords(glyphs))
	for i := range others {
		var turned []*Glyph
		turned, others[i] = partition(others[i], func(g *Glyph) bool { return s.isInGrid(turn.uprightRect(g.Rect)) })
		words = append(words, s.turnedHeads(turned, turn)...)
	}
	markEdges(words, turn.uprightRect(p.Bounds))
	if !s.followTags(p.Tags, words) {
		s.arrange(s.withGrids(words), 0)
	}
	s.addFurniture(stamps)
	return s.items
}

// splitStamps takes out watermarks, which are pale and far larger than the text that they lie under.
func splitStamps(words []*word) (text, stamps []*word) {
	const minScale = 2.5
	usual := usualSize(words)
	return partition(words, func(w *word) bool { return !w.glyphs[0].Pale || w.size < minScale*usual })
}

func (s *sheet) addFurniture(words []*word) {
	for _, r := range rowsOf(words) {
		l := s.lineOf(r)
		l.furniture = true
		s.items = append(s.items, item{line: l})
	}
}

func partition[T any](all []T, is func(T) bool) (those, others []T) {
	for _, one := range all {
		if is(one) {
			those = append(those, one)
		} else {
			others = append(others, one)
		}
	}
	return those, others
}

func count[T any](all []T, is func(T) bool) (n int) {
	for _, one := range all {
		if is(one) {
			n++
		}
	}
	return n
}

// most reports whether something is true of more than half.
func most[T any](all []T, is func(T) bool) bool { return 2*count(all, is) > len(all) }

func every[T any](all []T, is func(T) bool) bool { return count(all, is) == len(all) }

func sortBy[T any](all []T, key func(T) float64) {
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}

// tally finds the commonest of some measures.
type tally[T cmp.Ordered] map[T]int

func (t tally[T]) commonest() (best T) {
	greatest := 0
	for value, n := range t {
		if n > greatest || n == greatest && value > best {
			best, greatest = value, n
		}
	}
	return best
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }
