package layout

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"unicode"
)

// parting is what a gutter parts.
type parting uint8

const (
	nothing     parting = iota // its two sides are read together, as a list's marks and their items are
	columns                    // one side is read after the other
	cells                      // it is in a table
	numbersLeft                // the margin's line numbers from the text
	numbersRight
)

// region is some bands around a gutter.
type region struct {
	gutter
	parts parting
}

// arrange adds words in reading order. It cuts them at their tallest gutters, and arranges each part in turn.
func (s *sheet) arrange(words []*word, depth int) {
	const maxDepth = 8
	if depth == maxDepth {
		s.addColumn(words)
		return
	}
	bands := bandsOf(words)
	done := 0
	for _, r := range s.regionsOf(bands) {
		s.addColumn(wordsIn(bands[done:r.first]))
		s.addRegion(r, wordsIn(bands[r.first:r.end]), depth+1)
		done = r.end
	}
	s.addColumn(wordsIn(bands[done:]))
}

func (s *sheet) addRegion(r region, words []*word, depth int) {
	left, right := r.sides(words)
	if r.parts == numbersLeft || r.parts == columns && s.rightToLeft {
		left, right = right, left
	}
	switch r.parts {
	case cells:
		s.items = append(s.items, item{table: s.tableOf(words, nil)})
	case columns:
		s.arrange(left, depth)
		s.arrange(right, depth)
	default:
		s.arrange(left, depth)
		s.addFurniture(right)
	}
}

// regionsOf gives each band to the tallest gutter that parts something there. It returns regions from the top down.
func (s *sheet) regionsOf(bands []*band) []region {
	const maxTries = 64 // A page has fewer gutters that matter, and each try reads its bands again.
	gutters := guttersOf(bands)
	taken := make([]bool, len(bands))
	var regions []region
	tries := 0
	for _, g := range gutters {
		if tries == maxTries {
			break
		}
		sections := g.sections(bands, taken)
		tries += min(1, len(sections))
		for _, r := range s.weigh(sections, bands) {
			regions = append(regions, r)
			for i := r.first; i < r.end; i++ {
				taken[i] = true
			}
		}
	}
	sortBy(regions, func(r region) float64 { return float64(r.first) })
	return regions
}

// sections cuts a gutter where both of its sides have a wide gap, and around the bands that are taken.
func (g *gutter) sections(bands []*band, taken []bool) []gutter {
	const minGap = 1.9 // ems: more than a blank line leaves
	var sections []gutter
	for i := g.first; i < g.end; i++ {
		if taken[i] {
			continue
		}
		b := bands[i]
		goesOn := i > g.first && !taken[i-1] && b.words[0].edge == bands[i-1].words[0].edge
		if !goesOn || b.Top-bands[i-1].Bottom > minGap*min(b.size, bands[i-1].size) {
			sections = append(sections, gutter{interval: g.interval, first: i})
		}
		sections[len(sections)-1].end = i + 1
	}
	for i := range sections {
		sections[i].measure(bands)
	}
	if !slices.ContainsFunc(sections, func(g gutter) bool { return g.beside > 0 }) {
		return nil
	}
	return sections
}

// weigh says what a gutter parts in each of its sections, and joins neighbours that agree. A section that is too short
// to tell goes with its neighbours.
func (s *sheet) weigh(sections []gutter, bands []*band) []region {
	var joined []region
	for _, g := range sections {
		r := region{g, s.partingAt(g, bands)}
		if n := len(joined); n > 0 && joined[n-1].end == r.first && joined[n-1].takes(r, bands) {
			last := &joined[n-1]
			last.end, last.beside = r.end, last.beside+r.beside
			if last.parts == nothing {
				last.parts = cmp.Or(r.parts, s.partingAt(last.gutter, bands))
			}
			continue
		}
		joined = append(joined, r)
	}
	var regions []region
	for _, r := range joined {
		r.trim(bands)
		if r.parts != nothing {
			regions = append(regions, r)
		}
	}
	return regions
}

func (r *region) takes(next region, bands []*band) bool {
	const maxRowGap = 3.5 // ems
	above, below := bands[r.end-1], bands[next.first]
	isClose := below.Top-above.Bottom < maxRowGap*below.size
	isLone := func(r region) bool { return r.end-r.first == 1 && bands[r.first].words[0].edge == 1 }
	switch {
	case isLone(*r) || isLone(next): // It is a page's header or footer, unless it has all the columns of a table.
		const minGaps = 4 // with the margins
		fits := len(above.gaps) == len(below.gaps) && (len(above.gaps) >= minGaps || below.Top-above.Bottom < 1.5*below.size)
		return isClose && fits && (r.parts == cells || next.parts == cells)
	case r.parts == nothing:
		return isClose && r.beside > 0 && next.beside > 0 || next.parts == columns && r.end-r.first > 2
	case r.parts == cells:
		return isClose && next.parts != columns && below.straddles(r.middle()) && below.size == above.size
	}
	return next.parts == nothing || next.parts == r.parts
}

// trim gives up the lines at a region's ends that are only near it: a table's caption, or the heading that follows
// columns of equal length.
func (r *region) trim(bands []*band) {
	const minGap = 1.2 // ems
	switch r.parts {
	case cells:
		for r.first < r.end && !isTableRow(bands[r.first], bands[min(r.first+1, r.end-1)], r.middle()) {
			r.first++
		}
		for r.first < r.end && !isTableRow(bands[r.end-1], bands[max(r.end-2, r.first)], r.middle()) {
			r.end--
		}
		if r.end-r.first < 2 {
			r.parts = nothing
		}
	case columns:
		for last := r.end - 1; last >= max(r.first+1, r.end-2) && !bands[last].straddles(r.middle()); last-- {
			if above := bands[last-1]; above.straddles(r.middle()) && bands[last].Top-above.Bottom > minGap*above.size {
				r.end = last
			}
		}
	default:
	}
}

// isTableRow reports whether a band at one end of a table belongs to it, given the next band inward.
func isTableRow(b, inner *band, gutter float64) bool {
	const maxGap = 0.8 // ems
	isClose := max(b.Top, inner.Top)-min(b.Bottom, inner.Bottom) < maxGap*b.size
	return b.straddles(gutter) || len(b.gaps) > 2 && !isCaption(b.words[0].text()+" 1") || b.Left > gutter && isClose && b != inner
}

// side is the rows on one side of a gutter.
type side struct {
	rows  []*row
	flows []bool // whether each row, in the column next to the gutter, goes on with the sentence of the one above
	alone bool   // there is no other column
}

func (s *sheet) sideOf(words []*word, isLeft bool) side {
	gaps := gapsBetween(words, minGutter*usualSize(words))
	reach := interval{gaps[0].to, gaps[1].from}
	if isLeft {
		reach = interval{gaps[len(gaps)-2].to, gaps[len(gaps)-1].from}
	}
	// A list's marks, or numbers in the margin, are not the text that the gutter borders on.
	const maxMarks = 2.5 // ems
	if len(gaps) > 2 && reach.width() < maxMarks*words[0].size {
		reach = interval{gaps[0].to, gaps[2].from}
		if isLeft {
			reach = interval{gaps[len(gaps)-3].to, gaps[len(gaps)-1].from}
		}
	}
	next, _ := partition(words, func(w *word) bool { return reach.from <= w.Left && w.Right <= reach.to })
	d := side{rows: rowsOf(words), alone: len(gaps) == 2}
	d.flows = make([]bool, len(d.rows))
	column := rowsOf(next)
	for i := 1; i < len(column); i++ {
		if j := d.rowBeside(column[i]); j >= 0 {
			d.flows[j] = s.flows(column[i-1], column[i], reach)
		}
	}
	return d
}

// flows reports whether a row was broken only because its column was full.
func (s *sheet) flows(above, below *row, column interval) bool {
	const minWidth, longLine, maxLeading, slack = 6, 16, 2.5, 1.5 // ems
	room, next := column.to-above.Right, below.words[0]
	if s.rightToLeft {
		room, next = above.Left-column.from, below.words[len(below.words)-1]
	}
	em := above.size
	if above.width() < minWidth*em || below.baseline-above.baseline > maxLeading*em || room > next.width()+slack*em {
		return false
	}
	first := firstRune(next.text())
	isOneCell := len(gapsBetween(above.words, 2*em)) == 2
	return isOneCell && (above.width() > longLine*em || unicode.IsLetter(first) && !unicode.IsUpper(first))
}

func (d side) flowing() int { return count(d.flows, func(flows bool) bool { return flows }) }

func (d side) isAll(pattern *regexp.Regexp) bool {
	return d.alone && every(d.rows, func(r *row) bool { return pattern.MatchString(r.text()) })
}

// rowBeside is the index of the row that is level with another, or -1.
func (d side) rowBeside(other *row) int {
	tolerance := other.size / 2
	i := sort.Search(len(d.rows), func(i int) bool { return d.rows[i].baseline > other.baseline-tolerance })
	if i == len(d.rows) || d.rows[i].baseline >= other.baseline+tolerance {
		return -1
	}
	return i
}

// numbersLinesOf reports whether the side is only rising numbers that pay no heed to the other side's sentences.
func (d side) numbersLinesOf(text side) bool {
	last, inSentence := -1, 0
	for _, r := range d.rows {
		n, err := strconv.Atoi(r.text())
		beside := text.rowBeside(r)
		if err != nil || n <= last || !d.alone {
			return false
		}
		last = n
		if beside >= 0 && (text.flows[beside] || most(text.rows[beside].words, (*word).isFixed)) {
			inSentence++
		}
	}
	return 2*inSentence >= len(d.rows) && !slices.ContainsFunc(text.rows, func(r *row) bool { return isContentsEntry(r.text()) })
}

// label matches what stands before an item, a heading or a note, or after an equation.
var label = regexp.MustCompile(`^([^\pL\pN]|o|[(\[]?(\d{1,3}(\.\d+)*|\pL|[ivx]+|[IVX]+)[.)\]]|\d{1,2}(\.\d{1,2})*|\[\S+\])$`)

// partingAt tells columns from cells: the rows of a table start afresh together, and those of columns each go on with
// their own sentences.
func (s *sheet) partingAt(g gutter, bands []*band) parting {
	if g.beside == 0 {
		return nothing
	}
	words := wordsIn(bands[g.first:g.end])
	leftWords, rightWords := g.sides(words)
	left, right := s.sideOf(leftWords, true), s.sideOf(rightWords, false)
	fresh := 0
	for i, r := range left.rows {
		if j := right.rowBeside(r); j >= 0 && !left.flows[i] && !right.flows[j] {
			fresh++
		}
	}
	shorter := min(len(left.rows), len(right.rows))
	isProse := 2*left.flowing() >= len(left.rows) && 2*right.flowing() >= len(right.rows)
	leaders := most(slices.Concat(left.rows, right.rows), func(r *row) bool { return isContentsEntry(r.text()) })
	marks, marked := left, right
	if s.rightToLeft {
		marks, marked = right, left
	}
	minRows := 2
	if left.alone && right.alone {
		minRows = 3
	}
	switch {
	case left.numbersLinesOf(right):
		return numbersLeft
	case right.numbersLinesOf(left):
		return numbersRight
	case g.isRiver(usualSize(words)):
		return nothing
	case slices.ContainsFunc(words, func(w *word) bool { return w.table != nil }):
		return columns
	case marks.isAll(label) && (marked.alone || leaders), marked.isAll(equationNumber):
		return nothing
	case isProse || leaders && left.flowing()+right.flowing() > shorter:
		return columns
	case 10*count(words, (*word).isFixed) > 7*len(words) && most(rightWords, (*word).isFixed):
		return nothing // Code keeps its own spaces.
	case fresh >= minRows && 5*fresh >= 2*shorter:
		return cells
	case shorter >= 2 && (shorter > fresh || left.flowing()+right.flowing() > 0):
		return columns
	}
	return nothing
}

var equationNumber = regexp.MustCompile(`^\(\pL?[\d.]+\pL?\)$`)
