package layout

import "slices"

// Tag is an element of a tagged PDF's structure tree, as far as it is on one page.
type Tag struct {
	Type          string // a standard type such as "P" or "TD", or empty for a piece of the page's content
	Mark          int    // the marked-content id of that piece
	Columns, Rows int    // that a cell spans
	Kids          []*Tag // nil stands for one that has nothing on the page
}

// role is what the tags say that a line is part of.
type role struct {
	heading int  // its level
	isItem  bool // of a list, and its first line
	isBlock bool // the tags say where its paragraph starts
}

// tagReader walks a page's tags.
type tagReader struct {
	*sheet
	byMark  map[int][]*word
	pending []*word
}

// followTags adds words in the order of their tags. It adds none, and says so, if the tags leave out much of the page.
func (s *sheet) followTags(root *Tag, words []*word) bool {
	const minShare = 0.9
	if root == nil {
		return false
	}
	marks := map[int]bool{}
	root.visit(func(t *Tag) { marks[t.Mark] = marks[t.Mark] || t.Type == "" })
	tagged, rest := partition(words, func(w *word) bool { return marks[w.glyphs[0].Mark] })
	// Some programs call all that they did not tag an artifact, so the place has to agree.
	furniture, rest := partition(rest, func(w *word) bool { return w.glyphs[0].Artifact && w.edge > 0 })
	if len(tagged) == 0 || float64(len(tagged)) < minShare*float64(len(tagged)+len(rest)) {
		return false
	}
	r := tagReader{sheet: s, byMark: map[int][]*word{}}
	for _, w := range tagged {
		r.byMark[w.glyphs[0].Mark] = append(r.byMark[w.glyphs[0].Mark], w)
	}
	r.read(root)
	r.flush()
	r.widenColumns()
	s.arrange(rest, 0)
	s.addFurniture(furniture)
	return true
}

func (t *Tag) visit(do func(*Tag)) {
	if t == nil {
		return
	}
	do(t)
	for _, kid := range t.Kids {
		kid.visit(do)
	}
}

func (t *Tag) headingLevel() int {
	switch t.Type {
	case "H", "Title":
		return 1
	case "H1", "H2", "H3", "H4", "H5", "H6":
		return int(t.Type[1] - '0')
	}
	return 0
}

func (r *tagReader) read(t *Tag) {
	if t == nil {
		return
	}
	switch t.Type {
	case "":
		r.pending = append(r.pending, r.take(t)...)
	case "P", "LI", "TOCI", "Caption", "BlockQuote", "Note", "FENote", "H", "H1", "H2", "H3", "H4", "H5", "H6", "Title":
		r.block(t)
	case "Table":
		r.flush()
		if !r.addTable(t) {
			r.readKids(t)
		}
	case "Div", "Sect", "Part", "Art", "L", "TD", "TH":
		r.flush()
		r.readKids(t)
		r.flush()
	default:
		r.readKids(t)
	}
}

func (r *tagReader) readKids(t *Tag) {
	for _, kid := range t.Kids {
		r.read(kid)
	}
}

func (r *tagReader) block(t *Tag) {
	// An item's label waits for the paragraph that it opens.
	isLabel := len(r.pending) == 1 && label.MatchString(r.pending[0].text())
	if !isLabel {
		r.flush()
	}
	first := len(r.items)
	r.readKids(t)
	r.flush()
	for i := first; i < len(r.items); i++ {
		role := &r.items[i].role
		role.heading = max(role.heading, t.headingLevel())
		role.isBlock = role.isBlock || i == first
		role.isItem = role.isItem || i == first && t.Type == "LI"
	}
}

// flush lays out the words of one element, which may be anything from a line to a page.
func (r *tagReader) flush() {
	if len(r.pending) > 0 {
		r.arrange(r.withGrids(r.pending), 0)
	}
	r.pending = nil
}

// widenColumns tells a paragraph of one line how long it could have been.
func (r *tagReader) widenColumns() {
	for i := 1; i < len(r.items); i++ {
		above, l := &r.items[i-1].line, &r.items[i].line
		if l.baseline > above.baseline && near(l.start, above.start, 2*l.size) {
			l.columnEnd = max(l.columnEnd, above.columnEnd)
		}
	}
}

// take gives the words under a tag, once.
func (r *tagReader) take(t *Tag) (words []*word) {
	t.visit(func(t *Tag) {
		if t.Type == "" {
			words = append(words, r.byMark[t.Mark]...)
			delete(r.byMark, t.Mark)
		}
	})
	return words
}

// addTable reports whether the table holds data. One that has headings or tables in it only lays out the page.
func (r *tagReader) addTable(t *Tag) bool {
	var rows []*Tag
	isLayout := false
	t.visit(func(inner *Tag) {
		isLayout = isLayout || inner != t && inner.Type == "Table" || inner.headingLevel() == 1
		if inner.Type == "TR" {
			rows = append(rows, inner)
		}
	})
	if isLayout || !slices.ContainsFunc(rows, func(row *Tag) bool { return len(row.Kids) > 1 }) {
		return false
	}
	table := make([][]cell, len(rows))
	for i, row := range rows {
		for _, c := range row.Kids {
			if c == nil {
				c = &Tag{Type: "TD"}
			}
			table[i] = append(table[i], r.cellOf(r.take(c), max(1, c.Columns), max(1, c.Rows)))
		}
	}
	r.pending = r.take(t) // Its caption is left.
	r.flush()
	r.items = append(r.items, item{table: table})
	return true
}
