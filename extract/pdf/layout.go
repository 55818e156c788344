package pdf

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// block is a paragraph, a heading or a piece of code. It may run over pages.
type block struct {
	lines   []line
	right   float64 // where its longest line ends
	running []line  // the headers and footers that were printed in or after it
}

// style is how most of a document's text is set.
type style struct {
	size       float64
	width      float64 // of a full line
	leading    float64 // from one baseline to the next, in font sizes
	fixedWidth bool    // a typescript, in which that font marks no code
}

func (d *document) hasText() bool {
	return slices.ContainsFunc(d.pages, func(lines []line) bool {
		return slices.ContainsFunc(lines, func(l line) bool { return strings.ContainsFunc(l.text, unicode.IsLetter) })
	})
}

func (d *document) style() style {
	sizes, widths, leadings := map[float64]int{}, map[float64]int{}, map[float64]int{}
	fixed, all := 0, 0
	for _, lines := range d.pages {
		for i, l := range lines {
			sizes[l.size] += len(l.text)
			widths[10*math.Round((l.right-l.left)/10)] += len(l.text)
			all += len(l.text)
			if l.fixedWidth {
				fixed += len(l.text)
			}
			if i > 0 && l.size > 0 && lines[i-1].baseline-l.baseline > l.size/2 {
				leadings[math.Round(10*(lines[i-1].baseline-l.baseline)/l.size)/10] += len(lines[i-1].text)
			}
		}
	}
	return style{size: commonest(sizes), width: commonest(widths), leading: max(1.2, commonest(leadings)), fixedWidth: 10*fixed > 9*all}
}

func commonest(counts map[float64]int) (best float64) {
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		if counts[value] > counts[best] {
			best = value
		}
	}
	return best
}

// markRunning finds page numbers, headers and footers: lines at a page's edge that, but for their digits, stand at
// the same height on other pages.
func (d *document) markRunning(body style) {
	const minPages = 3
	type place struct {
		letters string
		height  float64
	}
	placeOf := func(l *line) place {
		return place{strings.Map(func(c rune) rune {
			if unicode.IsLetter(c) {
				return c
			}
			return -1
		}, l.text), math.Round(l.baseline)}
	}
	found := map[place][]*line{}
	for _, lines := range d.pages {
		if len(lines) < 3 {
			continue
		}
		top, bottom := math.Inf(-1), math.Inf(1)
		for _, l := range lines {
			top, bottom = max(top, l.baseline), min(bottom, l.baseline)
		}
		for i := range lines {
			if l := &lines[i]; (l.baseline == top || l.baseline == bottom) && l.size <= body.size && isApart(lines, i, body) {
				found[placeOf(l)] = append(found[placeOf(l)], l)
			}
		}
	}
	for _, same := range found {
		for _, l := range same {
			l.running = len(same) >= minPages
		}
	}
}

// isApart reports whether a line has more than the usual room above and below it.
func isApart(lines []line, i int, body style) bool {
	return !slices.ContainsFunc(lines, func(other line) bool {
		gap := math.Abs(other.baseline - lines[i].baseline)
		return gap > 0 && gap < 1.3*body.leading*body.size
	})
}

// blocks joins lines into paragraphs.
func (d *document) blocks(body style) []block {
	blocks := []block{{}}
	for _, lines := range d.pages {
		for _, l := range lines {
			l.fixedWidth = l.fixedWidth && !body.fixedWidth
			b := &blocks[len(blocks)-1]
			switch {
			case l.running:
				b.running = append(b.running, l)
			case len(b.lines) > 0 && b.goesOnWith(l, body):
				b.lines, b.right = append(b.lines, l), max(b.right, l.right)
			default:
				blocks = append(blocks, block{lines: []line{l}, right: l.right})
			}
		}
	}
	return blocks
}

func (b *block) isCode() bool { return b.lines[0].fixedWidth }

func (b *block) goesOnWith(next line, body style) bool {
	last := b.lines[len(b.lines)-1]
	drop, leading := last.baseline-next.baseline, body.leading*last.size
	first, _ := utf8.DecodeRuneInString(next.text)
	switch {
	case b.isCode():
		return next.fixedWidth && drop < 2.5*leading
	case last.hyphenated && unicode.IsLower(first):
		return true
	case math.Abs(next.size-last.size) > 1 || isBullet(first) || isContentsEntry(last.text):
		return false
	case math.Abs(drop) < last.size/2: // A raised or lowered character broke the line.
		return true
	case drop < 0: // It is at the top of the next column or page.
		return !next.fixedWidth && !endsSentence(last.text) && unicode.IsLower(first)
	case drop > 1.15*leading:
		return false
	case last.size > headingScale*body.size:
		return true
	}
	// Had the paragraph gone on, the next word would have been set on this line.
	word, _, _ := strings.Cut(next.text, " ")
	room := max(b.right, next.right) - last.right
	if unicode.IsUpper(first) { // The items of a list may all be short.
		room = max(room, last.left+0.8*body.width-last.right)
	}
	if room > last.size*(2+0.6*float64(min(utf8.RuneCountInString(word), 20))) {
		return false
	}
	indented := next.left > last.left+last.size/2
	return !indented || !endsSentence(last.text) && !next.fixedWidth
}

func isBullet(c rune) bool { return strings.ContainsRune("•◦▪■●‣\uf0b7\uf0a7", c) }

// isContentsEntry knows a line of a table of contents by the dots that lead to its page number.
func isContentsEntry(text string) bool {
	return strings.Contains(text, ". . . . .") || strings.Contains(text, "......")
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"”’)`))
	return strings.ContainsRune(".:!?。", last)
}

// headingScale is how much larger than the body's a heading's font is, at least.
const headingScale = 1.12

func (b *block) isHeading(body style) bool {
	const maxLines = 3
	return len(b.lines) > 0 && len(b.lines) <= maxLines && b.lines[0].size > headingScale*body.size &&
		strings.ContainsFunc(b.lines[0].text, unicode.IsLetter) && !isContentsEntry(b.lines[len(b.lines)-1].text)
}

// headingSizes lists the sizes of the headings, largest first.
func headingSizes(blocks []block, body style) []float64 {
	var sizes []float64
	for _, b := range blocks {
		if b.isHeading(body) {
			sizes = append(sizes, b.lines[0].size)
		}
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return slices.Compact(sizes)
}
