package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// headingScale is how much larger than the body's a heading's font is, at least, unless it is bold.
const headingScale = 1.12

// leadingFaces finds the fonts that mark headings by their shape alone, as an italic may: each is mostly used for a
// short line before a paragraph of the body.
func leadingFaces(paragraphs []*paragraph, body style) map[string]bool {
	const minHeadings = 3
	leads, all := tally[string]{}, tally[string]{}
	for i, p := range paragraphs {
		first := &p.lines[0]
		if first.face == "" || first.face == body.face || first.furniture || first.size < body.size {
			continue
		}
		all[first.face]++
		if len(p.lines) == 1 && p.isPhrase() && i+1 < len(paragraphs) && paragraphs[i+1].isProse(body) {
			leads[first.face]++
		}
	}
	faces := map[string]bool{}
	for face, n := range leads {
		faces[face] = n >= minHeadings && 2*n > all[face]
	}
	return faces
}

func (p *paragraph) isPhrase() bool {
	return !strings.ContainsRune(".,;", lastRune(p.last().text)) && !unicode.IsLower(firstRune(p.lines[0].text)) && !p.lines[0].fixed
}

func (p *paragraph) isProse(body style) bool {
	first := &p.lines[0]
	return len(p.lines) > 1 && near(first.size, body.size, sizeSlack) && !first.fixed && !unicode.IsLower(firstRune(first.text))
}

func (p *paragraph) isHeading(body style, faces map[string]bool) bool {
	const maxLines, maxBoldLines, maxLength = 3, 2, 200
	first := &p.lines[0]
	if p.table != nil || first.furniture || first.aside || len(p.lines) > maxLines {
		return false
	}
	length := 0
	for _, l := range p.lines {
		length += utf8.RuneCountInString(l.text)
	}
	last := p.last().text
	switch {
	case first.role.heading > 0:
		return true
	case length > maxLength || len(lettersOf(first.text)) < 2 || isContentsEntry(last) || isCaption(first.text) || isBullet(firstRune(first.text)):
		return false
	case first.size > headingScale*body.size:
		const sentenceLength = 60
		return length < sentenceLength || !strings.HasSuffix(last, ".")
	}
	isBold := every(p.lines, func(l line) bool { return l.bold }) && first.size > body.size-1-sizeSlack
	hasFace := faces[first.face] && first.size >= body.size && len(p.lines) == 1
	return p.isPhrase() && (isBold && len(p.lines) <= maxBoldLines || hasFace)
}

// headingLevels nests headings by their size, then their weight, then the depth of their numbers. Tags overrule that.
func headingLevels(paragraphs []*paragraph, body style) map[*paragraph]int {
	const maxLevel = 6
	rankOf := func(l *line) float64 {
		rank := -100 * math.Round(l.size)
		if !l.bold {
			rank += 10
		}
		if number := sectionNumber.FindStringSubmatch(l.text); number != nil {
			rank += float64(strings.Count(strings.TrimSuffix(number[2], "."), "."))
		}
		return rank
	}
	faces := leadingFaces(paragraphs, body)
	levels := map[*paragraph]int{}
	var open []float64 // the ranks of the sections that the text is in
	for _, p := range paragraphs {
		if !p.isHeading(body, faces) {
			continue
		}
		rank := rankOf(&p.lines[0])
		above, _ := slices.BinarySearch(open, rank)
		open = append(open[:above], rank)
		levels[p] = cmp.Or(p.lines[0].role.heading, min(maxLevel, len(open)))
	}
	return levels
}
