package layout

import (
	"math"
	"regexp"
	"strings"
	"unicode"
)

// pageNumber matches "7", "- 7 -", "vii", "7 / 12" and "Page 7 of 12", in any language.
var pageNumber = regexp.MustCompile(`^([-–—] ?)?(\d{1,4}|[ivx]{1,5}|(\pL+\.? )?\d{1,4}( ?/ ?| \pL{1,4} )\d{1,4})( ?[-–—])?$`)

// markRunning finds what pages repeat: headers, footers and page numbers at their edges, and stamps across them.
func (d *Document) markRunning(body style) {
	type place struct {
		letters string
		height  float64
	}
	const tolerance, stampScale = 4, 2.5 // points; times the body's size
	heightOf := func(l *line) float64 { return math.Round(l.baseline / tolerance) }
	found := map[place][]*line{}
	var atEdge []*line
	for _, items := range d.pages {
		for i := range items {
			l := &items[i].line
			isEdge := l.atEdge && l.size <= headingScale*body.size && l.role.heading == 0
			if isEdge {
				atEdge = append(atEdge, l)
			}
			if isEdge || l.atEdge && len(d.pages) > 2 || l.size > stampScale*body.size {
				at := place{lettersOf(l.text), heightOf(l)}
				if !isEdge {
					at.letters = l.text // Chapters are numbered, and headed alike.
				}
				found[at] = append(found[at], l)
			}
		}
	}
	heights := map[float64]int{}
	for at, same := range found {
		minPages := min(3, max(2, len(d.pages)-1))
		if same[0].size > headingScale*body.size {
			minPages = max(2, len(d.pages)*3/4)
		}
		for _, l := range same {
			if len(same) >= minPages || l.atEdge && l.size <= body.size+1 && pageNumber.MatchString(l.text) {
				l.furniture = true
				heights[at.height]++
			}
		}
	}
	// A header that names its section changes too often to be found by its words.
	for _, l := range atEdge {
		l.furniture = l.furniture || 3*heights[heightOf(l)] >= len(d.pages) && heights[heightOf(l)] > 1
	}
}

func lettersOf(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) {
			return c
		}
		return -1
	}, text)
}
