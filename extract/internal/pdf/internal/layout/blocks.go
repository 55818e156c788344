package layout

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind is what a block is.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Item // of a list
	Code
	Table
	Furniture // a header, a footer, a page's or a line's number, or a stamp
)

// Block is one part of a document.
type Block struct {
	Kind   Kind
	Text   []Span
	Level  int      // of a heading or an item, from 1
	Number int      // of an item, or 0 if it has a bullet
	Rows   [][]Cell // of a table
}

// Cell is one of a table's cells.
type Cell struct {
	Text          []Span
	Columns, Rows int // that it spans
}

// Blocks gives the document in reading order.
func (d *Document) Blocks() []Block {
	body := d.style()
	d.markRunning(body)
	paragraphs := d.paragraphs(body)
	levels := headingLevels(paragraphs, body)
	words := d.vocabulary()
	blocks := make([]Block, len(paragraphs))
	var list indents
	for i, p := range paragraphs {
		b := &blocks[i]
		switch {
		case p.table != nil:
			b.Kind, b.Rows = Table, words.rowsOf(p.table)
		case p.lines[0].furniture:
			b.Kind, b.Text = Furniture, p.lines[0].spans
			continue
		case levels[p] > 0:
			b.Kind, b.Level, b.Text = Heading, levels[p], words.join(p.lines)
		case p.isCode():
			b.Kind, b.Text = Code, codeOf(p.lines)
		default:
			b.Text = words.join(p.lines)
			b.takeMark(&p.lines[0])
		}
		if b.Kind == Item {
			b.Level = list.levelOf(&p.lines[0])
		} else {
			list = nil
		}
	}
	return blocks
}

var listMark = regexp.MustCompile(`^(?:[-–*+] +|([1-9]\d{0,2})[.)] +)`)

// takeMark makes an item of a paragraph that opens with a bullet or a number. Other marks, such as "(a)", stay in the
// text, which may refer to them.
func (b *Block) takeMark(first *line) {
	text := b.Text[0].Text
	mark := listMark.FindStringSubmatch(text)
	switch c, size := utf8.DecodeRuneInString(text); {
	case isContentsEntry(first.text):
		return
	case isBullet(c):
		text = strings.TrimLeft(text[size:], " ")
	case mark != nil:
		text = text[len(mark[0]):]
		b.Number, _ = strconv.Atoi(mark[1]) // A bullet has none.
	case !first.role.isItem || itemMark.MatchString(text):
		return
	}
	b.Kind, b.Text[0].Text = Item, text
}

// indents is where the items of each open list start.
type indents []float64

func (in *indents) levelOf(l *line) int {
	const maxLevels, maxStep = 6, 6 // the step is in ems; a longer one leads to another column
	for len(*in) > 0 && !near(l.start-(*in)[len(*in)-1], (1+maxStep)*l.size/2, (maxStep-1)*l.size/2) {
		*in = (*in)[:len(*in)-1]
	}
	*in = append(*in, l.start)
	return min(len(*in), maxLevels)
}

// codeOf gives lines their indentation and their blank lines back, which a page holds only as positions.
func codeOf(lines []line) []Span {
	const maxIndent, blankLine = 80, 1.9 // characters; ems
	var spans []Span
	for len(lines) > 0 {
		// The margin is that of one column.
		n := 1
		for n < len(lines) && lines[n].baseline > lines[n-1].baseline {
			n++
		}
		margin := math.Inf(1)
		for _, l := range lines[:n] {
			margin = min(margin, l.start)
		}
		for i, l := range lines[:n] {
			before := ""
			if i > 0 && l.baseline-lines[i-1].baseline > blankLine*l.size {
				before = "\n"
			}
			charWidth := (l.end - l.start) / float64(utf8.RuneCountInString(l.text))
			if indent := math.Round((l.start - margin) / charWidth); indent > 0 && indent < maxIndent {
				before += strings.Repeat(" ", int(indent))
			}
			spans = append(append(append(spans, Span{Text: before}), l.spans...), Span{Text: "\n"})
		}
		lines = lines[n:]
	}
	return spans
}
