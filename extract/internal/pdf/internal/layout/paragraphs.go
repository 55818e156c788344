package layout

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// style is how most of a document's text is set.
type style struct {
	size    float64
	width   float64 // of a full line
	leading float64 // from one baseline to the next, in ems
	face    string
	bold    bool
	fixed   bool // a typescript, in which that font marks no code
}

func (d *Document) style() style {
	sizes, widths, leadings := tally[float64]{}, tally[float64]{}, tally[float64]{}
	faces := tally[string]{}
	all, bold, fixed := 0, 0, 0
	for _, items := range d.pages {
		for i, l := range items {
			sizes[l.size] += len(l.text)
			widths[10*math.Round((l.end-l.start)/10)] += len(l.text)
			all += len(l.text)
			if l.face != "" {
				faces[l.face] += len(l.text)
			}
			if l.bold {
				bold += len(l.text)
			}
			if l.fixed {
				fixed += len(l.text)
			}
			if i > 0 && l.size > 0 && l.baseline-items[i-1].baseline > l.size/2 && !endsSentence(items[i-1].text) {
				leadings[math.Round(10*(l.baseline-items[i-1].baseline)/l.size)/10] += len(items[i-1].text)
			}
		}
	}
	// A document may have little but tables and their headings.
	const minText = 500
	if all < minText {
		for l := range d.cellLines {
			sizes[l.size] += len(l.text)
			all += len(l.text)
		}
	}
	const usualLeading, maxLeading = 1.2, 2.6
	leading := min(maxLeading, max(usualLeading, leadings.commonest()))
	return style{
		size: sizes.commonest(), width: widths.commonest(), leading: leading,
		face: faces.commonest(), bold: 2*bold > all, fixed: 10*fixed > 9*all,
	}
}

func (d *Document) cellLines(yield func(line) bool) {
	for _, it := range slices.Concat(d.pages...) {
		for _, c := range slices.Concat(it.table...) {
			for _, l := range c.lines {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// paragraph is lines that belong together, or a table. It may run over columns and pages.
type paragraph struct {
	lines []line
	table [][]cell
	end   float64 // where its longest line ends
}

func (p *paragraph) last() *line { return &p.lines[len(p.lines)-1] }

func (p *paragraph) isCode() bool { return p.table == nil && p.lines[0].fixed }

// paragraphs joins lines. What interrupts a paragraph, such as a footer or a footnote, comes after it.
func (d *Document) paragraphs(body style) []*paragraph {
	var all, open []*paragraph
	for _, items := range d.pages {
		for _, it := range items {
			l := it.line
			l.fixed = l.fixed && !body.fixed
			l.bold = l.bold && !body.bold
			p := &paragraph{table: it.table}
			if it.table == nil && !l.furniture {
				if found := slices.IndexFunc(open, func(p *paragraph) bool { return p.goesOnWith(&l, p == open[0], body) }); found >= 0 {
					p = open[found]
				}
			}
			if p.lines == nil {
				all = append(all, p)
			}
			p.lines, p.end = append(p.lines, l), max(p.end, l.end)
			if len(p.lines) == 1 || l.opens {
				p.end = l.end
			}
			open = stillOpen(open, p, body)
		}
	}
	return all
}

// stillOpen gives the paragraphs that may yet go on: the latest, and the one that it floats in the middle of.
func stillOpen(open []*paragraph, latest *paragraph, body style) []*paragraph {
	switch {
	case latest.lines[0].furniture:
		return open
	case len(open) == 0 || !latest.floats(body) || open[len(open)-1] == latest:
		return []*paragraph{latest}
	}
	return []*paragraph{latest, open[len(open)-1]}
}

// floats reports whether the paragraph is set where there was room: a table, a caption, a footnote or a figure's label.
func (p *paragraph) floats(body style) bool {
	first := &p.lines[0]
	return p.table != nil || first.aside || first.size < body.size-sizeSlack || isCaption(first.text) || first.spans[0].Script == Superscript
}

// sizeSlack is how far, in points, the sizes of one font may differ by rounding.
const sizeSlack = 0.6

// goesOnWith reports whether a line is the paragraph's next. It follows directly, or else after something that floats.
func (p *paragraph) goesOnWith(next *line, directly bool, body style) bool {
	last := p.last()
	if p.table != nil || last.role.heading != next.role.heading || next.role.isItem || last.aside != next.aside {
		return false
	}
	drop, leading := next.baseline-last.baseline, body.leading*last.size
	isBelow := directly && drop > 0 && (!next.opens || next.start < last.end && last.start < next.end)
	switch {
	case p.isCode():
		return directly && next.fixed && (drop < 2.5*leading || !isBelow)
	case !near(next.size, last.size, sizeSlack) || isContentsEntry(last.text):
		return false
	case strings.HasSuffix(last.text, "-") && unicode.IsLower(firstRune(next.text)):
		return true
	case !isBelow:
		return p.runsOver(next)
	case drop > 1.2*leading, next.role.isBlock && !p.runsOver(next), p.isFollowedByItem(next):
		return false
	case last.role.heading > 0 || last.size > headingScale*body.size:
		return last.bold == next.bold && !sectionNumber.MatchString(next.text)
	case last.bold != next.bold && (next.bold && endsSentence(last.text) || last.bold && !last.isFull(next, last.columnEnd)):
		return false
	}
	end := max(p.end, next.end)
	if !unicode.IsLower(firstRune(next.text)) { // The items of a list may all be short.
		end = max(end, min(last.columnEnd, last.start+body.width))
	}
	isIndented := next.start > last.start+last.size/2 && last.rightToLeft == next.rightToLeft
	isHanging := len(p.lines) == 1 && label.MatchString(firstWord(last.text))
	isOutdented := len(p.lines) > 1 && next.start < last.start-last.size/2 && last.start > p.lines[0].start+last.size/2
	switch {
	case isCentredOn(last, next):
		return !endsSentence(last.text) && unicode.IsLower(firstRune(next.text))
	case !last.isFull(next, end), isOutdented && endsSentence(last.text):
		return false
	}
	return !isIndented || isHanging || !endsSentence(last.text) && !next.fixed
}

// isFull reports whether the next line's first word would not have fitted on this one.
func (l *line) isFull(next *line, end float64) bool {
	const slack, maxWord = 2, 12 // ems
	word := min(next.firstWord, maxWord*l.size)
	if isUnspaced(firstRune(next.text)) {
		word = l.size
	}
	return l.rightToLeft != next.rightToLeft || end-l.end < word+slack*l.size
}

func isCentredOn(a, b *line) bool {
	return near(a.start+a.end, b.start+b.end, a.size/2) && !near(a.start, b.start, 2*a.size)
}

// runsOver reports whether the paragraph's last sentence goes on with a line that is somewhere else.
func (p *paragraph) runsOver(next *line) bool {
	last, first := p.last(), firstRune(next.text)
	if endsSentence(last.text) || next.fixed || next.bold != last.bold || itemMark.MatchString(next.text) || isCaption(next.text) {
		return false
	}
	const minWidth = 12 // ems
	isFull := last.end-last.start > minWidth*last.size && last.isFull(next, last.columnEnd)
	isOpenEnded := unicode.IsLower(lastRune(last.text)) || strings.HasSuffix(last.text, ",") || unicode.IsLetter(first) && !unicode.IsUpper(first)
	if next.role.isBlock && next.baseline > last.baseline {
		return isFull && unicode.IsLower(first)
	}
	return unicode.IsLower(first) && (isFull || len(p.lines) > 1) || isFull && isOpenEnded && len(p.lines) > 1
}

// isFollowedByItem tells the mark of an item from a number or a dash that happens to start a line of a sentence.
func (p *paragraph) isFollowedByItem(next *line) bool {
	if isBullet(firstRune(next.text)) || next.spans[0].Script == Superscript && p.lines[0].spans[0].Script == Superscript {
		return true
	}
	if !itemMark.MatchString(next.text) {
		return false
	}
	first := &p.lines[0]
	isSibling := (itemMark.MatchString(first.text) || isBullet(firstRune(first.text))) && next.start < first.start+first.size/2
	return isSibling || endsSentence(p.last().text) || next.start > p.last().start+next.size/2
}

var (
	itemMark      = regexp.MustCompile(`^([-–—*+] |\(?(\d{1,3}|[a-z]|[ivx]{1,4})[.)] |\[\d{1,3}\] )`)
	sectionNumber = regexp.MustCompile(`^(\d{1,2}|[A-Z])((\.\d{1,2})+\.?|\.|) \p{Lu}`)
	caption       = regexp.MustCompile(`(?i)^(fig(ure?|ura)?|tab(le|leau|elle|la|ela|ella)?|abb(ildung)?|exhibit|chart|рис(унок)?|таблица|图|圖|図|表)\.? ?[A-Z]?[\d.-]*\d`)
)

func isCaption(text string) bool { return caption.MatchString(text) }

// isBullet includes the private codes under which symbol fonts have theirs.
func isBullet(c rune) bool {
	return c >= '•' && strings.ContainsRune("•◦▪▫■□●○‣⁃∙►▶▸➢➤◆◇❖✓✔", c) || c >= 0xf020 && c <= 0xf0ff || c == '·'
}

// isContentsEntry knows a line of a table of contents by the dots that lead to its page number.
func isContentsEntry(text string) bool {
	return strings.Contains(text, ". . . . .") || strings.Contains(text, "......")
}

func endsSentence(text string) bool {
	return strings.ContainsRune(".:!?。！？؟।", lastRune(strings.TrimRight(text, `"”’)»`)))
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}
