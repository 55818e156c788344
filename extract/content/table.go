package content

import (
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// rowsOf yields a table's own rows, and not those of a table inside it.
func rowsOf(table *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for group := range table.ChildNodes() {
			for row := range group.ChildNodes() {
				if row.DataAtom == atom.Tr && group.DataAtom != atom.Caption && !yield(row) {
					return
				}
			}
		}
	}
}

// holdsData tells a table of data from one that lays out a page, or code beside its line numbers.
func holdsData(table *html.Node) bool {
	if role := attribute(table, "role"); role == "presentation" || role == "none" {
		return false
	}
	rows, widest, headed := 0, 0, false
	for row := range rowsOf(table) {
		cells := elementsIn(row)
		rows, widest = rows+1, max(widest, len(cells))
		for _, cell := range cells {
			headed = headed || cell.DataAtom == atom.Th
		}
	}
	if widest < 2 {
		return false
	}
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Table, atom.H1, atom.H2, atom.Article, atom.Main:
			return false
		case atom.Pre, atom.Ul, atom.H3, atom.Blockquote, atom.Form:
			if !headed && rows < 3 {
				return false
			}
		default:
		}
	}
	return true
}

// table writes a table of data. GitHub's has exactly one header row, which is left empty if the page has none.
func (w *markdownWriter) table(n *html.Node) {
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			w.children(child)
		}
	}
	w.endParagraph()
	g := grid{spare: 20}
	headed := false
	for row := range rowsOf(n) {
		cells, allHeaders := elementsIn(row), true
		for _, cell := range cells {
			text := w.cell(cell)
			g.add(text, span(cell, "colspan"), span(cell, "rowspan"))
			allHeaders = allHeaders && (cell.DataAtom == atom.Th || text == "")
		}
		if g.endRow() && len(g.rows) == 1 {
			headed = allHeaders || row.Parent.DataAtom == atom.Thead
		}
	}
	if len(g.rows) == 0 {
		return
	}
	header := make([]string, g.width)
	if headed {
		copy(header, g.rows[0])
		g.rows = g.rows[1:]
	}
	lines := []string{rowText(header), "|" + strings.Repeat(" --- |", g.width)}
	for _, row := range g.rows {
		lines = append(lines, rowText(row))
	}
	w.emit(lines, 2, 0)
}

func rowText(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

// cell writes all that a cell holds on one line, with br between its blocks.
func (w *markdownWriter) cell(n *html.Node) string {
	w.inCell = true
	w.children(n)
	text := w.inline.take("<br>")
	w.inCell = false
	return strings.ReplaceAll(text, "|", `\|`)
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attribute(cell, name))
	return max(1, n)
}

// grid puts cells in their columns. Markdown has no spans, so a cell is repeated in the rows that it spans, if it is
// short, and followed by empty ones in the columns.
type grid struct {
	rows  [][]string
	width int
	row   []string
	above []spanning // by column
	spare int        // how many more cells spans may add, so that the grid grows no faster than the table
}

type spanning struct {
	text     string
	rowsLeft int
}

func (g *grid) add(text string, columns, rows int) {
	const maxRepeated, sparePerCell = 100, 5
	g.fill()
	g.spare += sparePerCell
	columns = min(columns, 1+g.spare)
	rows = min(rows, (1+g.spare)/columns)
	g.spare -= columns*rows - 1
	for range columns {
		column := len(g.row)
		g.row = append(g.row, text)
		if len(text) > maxRepeated {
			text = ""
		}
		if column == len(g.above) {
			g.above = append(g.above, spanning{})
		}
		g.above[column] = spanning{text, rows - 1}
		text = ""
	}
}

// fill adds the cells that reach down from the rows above.
func (g *grid) fill() {
	for len(g.row) < len(g.above) && g.above[len(g.row)].rowsLeft > 0 {
		from := &g.above[len(g.row)]
		from.rowsLeft--
		g.row = append(g.row, from.text)
	}
}

// endRow reports whether the row had anything in it.
func (g *grid) endRow() bool {
	g.fill()
	row := g.row
	g.row = nil
	if strings.Join(row, "") == "" {
		return false
	}
	g.rows = append(g.rows, row)
	g.width = max(g.width, len(row))
	return true
}
