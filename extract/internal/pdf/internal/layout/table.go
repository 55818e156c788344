package layout

import (
	"slices"
	"sort"
	"strings"
	"unicode"
)

// cell is one of a table's cells, which may span several columns and rows.
type cell struct {
	lines         []line
	columns, rows int
}

// phrase is the words of a row between two gaps.
type phrase struct {
	Rect
	words       []*word
	first, last int // its columns
}

// tableRow is one printed row. A row of the table may have several.
type tableRow struct {
	*row
	phrases []phrase
}

// tabulator reads one table.
type tabulator struct {
	*sheet
	grid    *grid // or nil
	rows    []tableRow
	borders []float64 // between the columns
}

// tableOf reads words as a table. Rules and white space both part its columns and rows.
func (s *sheet) tableOf(words []*word, g *grid) [][]cell {
	t := tabulator{sheet: s, grid: g}
	for _, r := range rowsOf(words) {
		t.rows = append(t.rows, tableRow{r, t.phrasesOf(r)})
	}
	t.findBorders()
	table := t.cellsOf(t.groupRows())
	if s.rightToLeft {
		for _, row := range table {
			slices.Reverse(row)
		}
	}
	return table
}

// isRuled reports whether a vertical rule runs between two words of a row.
func (t *tabulator) isRuled(a, b *word) bool {
	if t.grid == nil {
		return false
	}
	down := t.grid.down
	for i := sort.Search(len(down), func(i int) bool { return down[i].Left > a.centreX() }); i < len(down) && down[i].Left < b.centreX(); i++ {
		if down[i].Top < a.centreY() && a.centreY() < down[i].Bottom {
			return true
		}
	}
	return false
}

func (t *tabulator) phrasesOf(r *row) []phrase {
	var phrases []phrase
	for i, w := range r.words {
		if i == 0 || t.areApart(&phrases[len(phrases)-1], w) {
			phrases = append(phrases, phrase{Rect: w.Rect})
		}
		p := &phrases[len(phrases)-1]
		p.words = append(p.words, w)
		p.Rect = p.Union(w.Rect)
	}
	return phrases
}

func (t *tabulator) areApart(p *phrase, next *word) bool {
	last := p.words[len(p.words)-1]
	if t.isRuled(last, next) {
		return true
	}
	// A bullet or a currency's sign belongs to what follows it, however far off.
	c := firstRune(last.text())
	isSign := len(last.glyphs) == 1 && len(p.words) == 1 && (isBullet(c) || unicode.Is(unicode.Sc, c))
	return !isSign && next.Left-p.Right >= minGutter*max(last.size, next.size)
}

// findBorders puts a border at each vertical rule, and then wherever the gaps of several rows line up.
func (t *tabulator) findBorders() {
	var gaps []interval
	var phrases []phrase
	for _, r := range t.rows {
		phrases = append(phrases, r.phrases...)
		for i := 1; i < len(r.phrases); i++ {
			gaps = append(gaps, interval{r.phrases[i-1].Right, r.phrases[i].Left})
		}
	}
	minSupport := 1
	if t.grid != nil {
		for _, rule := range t.grid.down {
			t.borders = append(t.borders, rule.Left)
		}
		t.borders = slices.Compact(t.borders)
		gaps = slices.DeleteFunc(gaps, func(gap interval) bool { return t.columnAt(gap.from-ruleSlack) != t.columnAt(gap.to+ruleSlack) })
		minSupport = max(3, len(t.rows)/2)
	}
	const maxColumns = 100
	for len(gaps) > 0 && len(t.borders) < maxColumns {
		x, support := bestBorder(gaps, phrases)
		if support < minSupport {
			break
		}
		t.borders = append(t.borders, x)
		gaps = slices.DeleteFunc(gaps, func(gap interval) bool { return gap.from <= x && x <= gap.to })
	}
	slices.Sort(t.borders)
	t.dropEmptyColumns(phrases)
	for _, r := range t.rows {
		for i := range r.phrases {
			p := &r.phrases[i]
			inset := min(p.width(), r.size) / 2
			p.first, p.last = t.columnAt(p.Left+inset), t.columnAt(p.Right-inset)
		}
	}
}

// bestBorder finds the place that lies in most gaps and cuts fewest phrases. Its support is the difference.
func bestBorder(gaps []interval, phrases []phrase) (x float64, support int) {
	type step struct {
		x      float64
		change int
	}
	steps := make([]step, 0, 2*len(gaps)+2*len(phrases))
	for _, gap := range gaps {
		steps = append(steps, step{gap.from, 1}, step{gap.to, -1})
	}
	for _, p := range phrases {
		steps = append(steps, step{p.Left, -1}, step{p.Right, 1})
	}
	sortBy(steps, func(s step) float64 { return s.x })
	level := 0
	for i, s := range steps[:len(steps)-1] {
		level += s.change
		if level > support && steps[i+1].x > s.x {
			x, support = (s.x+steps[i+1].x)/2, level
		}
	}
	return x, support
}

func (t *tabulator) columnAt(x float64) int { return sort.SearchFloat64s(t.borders, x) }

func (t *tabulator) dropEmptyColumns(phrases []phrase) {
	used := make([]bool, len(t.borders)+1)
	for _, p := range phrases {
		used[t.columnAt(p.centreX())] = true
	}
	var borders []float64
	for i, x := range t.borders {
		if used[i] && slices.Contains(used[i+1:], true) {
			borders = append(borders, x)
		}
	}
	t.borders = borders
}

// rulesBetween gives the horizontal rules between two printed rows.
func (t *tabulator) rulesBetween(above, below tableRow) []Rect {
	top, bottom := above.baseline, below.baseline-below.size/3
	if t.grid != nil {
		return acrossBetween(t.grid.across, top, bottom)
	}
	both := above.Union(below.Rect)
	those, _ := partition(acrossBetween(t.across, top, bottom), func(r Rect) bool {
		return min(r.Right, both.Right)-max(r.Left, both.Left) > both.width()/2
	})
	return those
}

// groupRows finds the printed rows that make each row of the table.
func (t *tabulator) groupRows() [][]tableRow {
	var ruled [][]tableRow
	for i, r := range t.rows {
		if i == 0 || len(t.rulesBetween(t.rows[i-1], r)) > 0 {
			ruled = append(ruled, nil)
		}
		ruled[len(ruled)-1] = append(ruled[len(ruled)-1], r)
	}
	var groups [][]tableRow
	for i, rows := range ruled {
		// Where rules part most rows, or set off a header, they alone count, unless figures are stacked between them.
		const minRuled, maxHeaderLines = 4, 4
		isHeader := i == 0 && len(ruled) > 1 && len(rows) <= maxHeaderLines && !slices.ContainsFunc(rows, tableRow.spans)
		isOne := len(ruled) >= minRuled && (t.grid != nil || 2*len(rows) < len(t.rows)) || isHeader
		if isOne && count(rows, tableRow.isRecord) < 2 {
			groups = append(groups, rows)
			continue
		}
		for j, r := range rows {
			if j == 0 || !r.goesOnFrom(groups[len(groups)-1]) {
				groups = append(groups, nil)
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], r)
		}
	}
	return groups
}

func (r tableRow) spans() bool {
	return slices.ContainsFunc(r.phrases, func(p phrase) bool { return p.last > p.first })
}

// isRecord reports whether a printed row is a name and its figures, or several figures.
func (r tableRow) isRecord() bool {
	return (len(r.phrases) > 2 || len(r.phrases) == 2 && r.phrases[0].first == 0) && most(r.phrases[1:], phrase.isFigure)
}

func (p phrase) isFigure() bool {
	letters, digits := 0, 0
	for _, w := range p.words {
		letters += count(w.glyphs, func(g *Glyph) bool { return unicode.IsLetter(firstRune(g.Text)) })
		digits += count(w.glyphs, func(g *Glyph) bool { return unicode.IsDigit(firstRune(g.Text)) })
	}
	return digits > letters
}

// goesOnFrom reports whether a printed row only holds more lines of the cells above it.
func (r tableRow) goesOnFrom(group []tableRow) bool {
	const maxLeading, staggered, minWrapped = 1.45, 0.8, 4 // ems
	above := group[len(group)-1]
	leading := (r.baseline - above.baseline) / r.size
	if leading > maxLeading || above.spans() && len(r.phrases) > 1 {
		return false
	}
	stacked, wrapped := 0, 0
	for _, p := range r.phrases {
		over, found := lastInColumn(group, p.first)
		if !found {
			continue
		}
		if over.isFigure() && p.isFigure() {
			return false
		}
		stacked++
		first := firstRune(p.words[0].text())
		isLong := len(over.words) > 1 && over.width() > minWrapped*r.size
		if isLong && (unicode.IsLower(first) || first == '(') || strings.HasSuffix(over.words[len(over.words)-1].text(), "-") {
			wrapped++
		}
	}
	switch {
	case leading < staggered: // Cells of unlike height are centred on each other.
		return true
	case r.phrases[0].first > 0:
		return stacked == len(r.phrases) && (wrapped > 0 || len(r.phrases) == 1 || len(r.phrases) < len(group[0].phrases)-1)
	}
	return stacked > 0 && wrapped == stacked && (len(r.phrases) < len(group[0].phrases) || stacked < len(r.phrases) || wrapped > 1)
}

func lastInColumn(group []tableRow, column int) (phrase, bool) {
	const maxBack = 8
	for _, r := range slices.Backward(group[max(0, len(group)-maxBack):]) {
		if i := slices.IndexFunc(r.phrases, func(p phrase) bool { return p.first <= column && column <= p.last }); i >= 0 {
			return r.phrases[i], true
		}
	}
	return phrase{}, false
}

// area is a cell that is being filled.
type area struct {
	words         []*word
	column, row   int
	columns, rows int
}

// cellsOf shares out the phrases. One that crosses a border joins the cells on both sides of it, and in a grid a cell
// reaches down to the next rule.
func (t *tabulator) cellsOf(groups [][]tableRow) [][]cell {
	var areas []*area
	above := make([]*area, len(t.borders)+1)
	for i, group := range groups {
		crossed := make([]bool, len(above)) // the border to the right of each column
		words := make([][]*word, len(above))
		for _, r := range group {
			for _, p := range r.phrases {
				words[p.first] = append(words[p.first], p.words...)
				for column := p.first; column < p.last; column++ {
					crossed[column] = true
				}
			}
		}
		for column := 0; column < len(above); {
			columns := 1 + slices.Index(crossed[column:], false)
			a := above[column]
			if i == 0 || a.column != column || a.columns != columns || !t.isOpenBelow(a, groups[i-1], group) {
				a = &area{column: column, row: i, columns: columns}
				areas = append(areas, a)
			}
			a.rows++
			for range columns {
				a.words, above[column] = append(a.words, words[column]...), a
				column++
			}
		}
	}
	table := make([][]cell, len(groups))
	for _, a := range areas {
		table[a.row] = append(table[a.row], t.cellOf(a.words, a.columns, a.rows))
	}
	return table
}

// isOpenBelow reports whether the rule of a grid that parts two rows leaves out a cell.
func (t *tabulator) isOpenBelow(a *area, above, below []tableRow) bool {
	if t.grid == nil {
		return false
	}
	left, right := t.grid.Left, t.grid.Right
	if a.column > 0 {
		left = t.borders[a.column-1]
	}
	if last := a.column + a.columns - 1; last < len(t.borders) {
		right = t.borders[last]
	}
	rules := t.rulesBetween(above[len(above)-1], below[0])
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(r Rect) bool { return r.Holds((left+right)/2, r.Top) })
}

func (s *sheet) cellOf(words []*word, columns, rows int) cell {
	c := cell{columns: columns, rows: rows}
	for _, r := range rowsOf(words) {
		c.lines = append(c.lines, s.lineOf(r))
	}
	return c
}
