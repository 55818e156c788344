package layout

import (
	"slices"
	"sort"
)

// ruleSlack is how far apart, in points, two rules may be and still meet, or be one.
const ruleSlack = 2.5

// addRules sorts rules by their direction, and joins those that are drawn in pieces.
func (s *sheet) addRules(rules []Rect) {
	var across, down []Rect
	for _, r := range rules {
		if r.width() >= r.height() {
			across = append(across, r)
		} else {
			down = append(down, r.transposed())
		}
	}
	s.across, s.down = joinRules(across), joinRules(down)
	for i, r := range s.down {
		s.down[i] = r.transposed()
	}
}

func (r Rect) transposed() Rect { return Rect{r.Top, r.Left, r.Bottom, r.Right} }

// joinRules takes horizontal rules, and returns them from the top down, with no thickness.
func joinRules(rules []Rect) []Rect {
	sortBy(rules, Rect.centreY)
	var joined []Rect
	for len(rules) > 0 {
		y := rules[0].centreY()
		n := sort.Search(len(rules), func(i int) bool { return rules[i].centreY() > y+ruleSlack })
		sortBy(rules[:n], func(r Rect) float64 { return r.Left })
		for i, r := range rules[:n] {
			if last := len(joined) - 1; i > 0 && r.Left <= joined[last].Right+ruleSlack {
				joined[last].Right = max(joined[last].Right, r.Right)
			} else {
				joined = append(joined, Rect{r.Left, y, r.Right, y})
			}
		}
		rules = rules[n:]
	}
	const minLength = 4 // points: anything shorter is a dot or a corner
	return slices.DeleteFunc(joined, func(r Rect) bool { return r.width() < minLength })
}

// acrossBetween gives the horizontal rules between two heights.
func acrossBetween(rules []Rect, top, bottom float64) []Rect {
	first := sort.Search(len(rules), func(i int) bool { return rules[i].Top >= top })
	end := sort.Search(len(rules), func(i int) bool { return rules[i].Top > bottom })
	return rules[first:max(first, end)]
}

// grid is rules that meet.
type grid struct {
	Rect
	across, down []Rect
}

// findGrids lists the sets of rules that meet, from the smallest up. One with a plot in it is a chart's.
func (s *sheet) findGrids() {
	const maxRules = 1000 // More make a drawing.
	if len(s.across) > maxRules || len(s.down) > maxRules {
		return
	}
	rules := slices.Concat(s.across, s.down)
	parent := make([]int, len(rules))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for i, a := range s.across {
		for j, d := range s.down {
			if (Rect{a.Left - ruleSlack, d.Top - ruleSlack, a.Right + ruleSlack, d.Bottom + ruleSlack}).Holds(d.Left, a.Top) {
				parent[root(i)] = root(len(s.across) + j)
			}
		}
	}
	byRoot := map[int]*grid{}
	var grids []*grid
	for i, r := range rules {
		g := byRoot[root(i)]
		if g == nil {
			g = &grid{Rect: r}
			byRoot[root(i)], grids = g, append(grids, g)
		}
		g.Rect = g.Union(r)
		if i < len(s.across) {
			g.across = append(g.across, r)
		} else {
			g.down = append(g.down, r)
		}
	}
	s.grids = slices.DeleteFunc(grids, func(g *grid) bool {
		isPlotted := func(plot Rect) bool { return g.Holds(plot.centreX(), plot.centreY()) && 3*plot.width() > g.width() }
		return !g.isDivided() || slices.ContainsFunc(s.plots, isPlotted)
	})
	sortBy(s.grids, func(g *grid) float64 { return g.width() * g.height() })
}

func (s *sheet) isInGrid(r Rect) bool {
	return slices.ContainsFunc(s.grids, func(g *grid) bool { return g.Holds(r.centreX(), r.centreY()) })
}

// turnedHeads makes one word of each line that is turned on its side to fit a narrow column.
func (s *sheet) turnedHeads(glyphs []*Glyph, upright Turn) []*word {
	var heads []*word
	for _, r := range rowsOf(uprightWords(glyphs)) {
		head := *r.words[0].glyphs[0]
		head.Text = s.lineOf(r).text
		head.Rect = upright.uprightRect((Slanted - head.Turn).uprightRect(r.Rect))
		head.baseline = head.Bottom - descent*head.Size
		heads = append(heads, newWord([]*Glyph{&head}))
	}
	return heads
}

// isDivided tells a grid from a frame: it has a rule inside it in each direction.
func (g *grid) isDivided() bool {
	const margin = 2 * ruleSlack
	inner := Rect{g.Left + margin, g.Top + margin, g.Right - margin, g.Bottom - margin}
	isInside := func(r Rect) bool { return inner.Holds(r.centreX(), r.centreY()) }
	return slices.ContainsFunc(g.across, isInside) && slices.ContainsFunc(g.down, isInside)
}

// withGrids puts tables in the place of the words that lie in grids.
func (s *sheet) withGrids(words []*word) []*word {
	for _, g := range s.grids {
		inside, outside := partition(words, func(w *word) bool { return g.Holds(w.centreX(), w.centreY()) })
		if len(inside) == 0 || slices.ContainsFunc(inside, func(w *word) bool { return w.table != nil }) {
			continue
		}
		if table := s.tableOf(inside, g); isFilled(table) {
			words = outside
			words = append(words, &word{Rect: g.Rect, baseline: g.Top, size: usualSize(inside), table: table})
		}
	}
	return words
}

// isFilled tells a table from a chart, which has few words, and from the ruled columns of a newspaper, which have many.
func isFilled(table [][]cell) bool {
	const minShare, maxLines = 0.25, 30
	all, filled, fullRows := 0, 0, 0
	for _, row := range table {
		n := count(row, func(c cell) bool { return len(c.lines) > 0 })
		all, filled = all+len(row), filled+n
		if n > 1 {
			fullRows++
		}
		if count(row, func(c cell) bool { return len(c.lines) > maxLines }) > 1 {
			return false
		}
	}
	return fullRows > 0 && len(table) > 1 && float64(filled) >= minShare*float64(all)
}
