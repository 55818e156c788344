package content

import "strings"

// Sizes of text, in letters and digits.
const (
	labelSize    = 10 // of a button or a field's name, which says nothing of where the main text is
	phraseSize   = 20 // under this, a text may recur on a site's pages and still be content, as "Ingredients" does
	headlineSize = 45 // from here up, a link is the headline of a listing's entry and no menu item
	passageSize  = 90 // from here up, a text is prose however it ends
)

// sums holds running totals over the segments that are not dropped.
type sums []int

func (p *page) sum(value func(*segment) int) sums {
	totals := make(sums, len(p.segments)+1)
	for i := range p.segments {
		totals[i+1] = totals[i]
		if s := &p.segments[i]; !s.dropped {
			totals[i+1] += value(s)
		}
	}
	return totals
}

func (s sums) in(b *box) int { return s[b.end] - s[b.start] }
func (s sums) all() int      { return s[len(s)-1] }

// share is the part of the whole that n is. Of nothing, it is nothing.
func (s sums) share(n int) float64 { return float64(n) / float64(max(1, s.all())) }

func size(s *segment) int { return s.size }

// navigation is how much of a segment is short links.
func navigation(s *segment) int {
	if s.linked >= headlineSize || s.stated {
		return 0
	}
	return s.linked
}

// prose is how much of a segment reads as sentences.
func prose(s *segment) int { return max(0, s.size-navigation(s)-labelSize) }

// isStatement reports whether a segment is a sentence, a cell of data or code.
func (s *segment) isStatement() bool {
	own := s.size - s.linked - s.labelled
	switch {
	case s.code, s.literal > 0 && 2*s.literal >= s.size:
		return true
	case s.cell:
		return own > 0
	case own >= passageSize:
		return true
	}
	return own > labelSize && 4*own > s.size && (endsSentence(s.text) || own > phraseSize && strings.HasSuffix(s.text, ":"))
}

// statements is the size of a segment that is a statement, and else 0.
func statements(s *segment) int {
	if s.stated {
		return max(1, s.size)
	}
	return 0
}

// unsuspected makes a measure that leaves out the boxes that are named as furniture.
func unsuspected(value func(*segment) int) func(*segment) int {
	return func(s *segment) int {
		if s.suspect {
			return 0
		}
		return value(s)
	}
}
