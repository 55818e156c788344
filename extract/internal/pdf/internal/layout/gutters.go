package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// minGutter is the width, in ems, above which a gap is more than the space between two words.
const minGutter = 0.7

// interval is a stretch of a page's width.
type interval struct{ from, to float64 }

func (i interval) width() float64  { return i.to - i.from }
func (i interval) middle() float64 { return (i.from + i.to) / 2 }

func (i interval) overlap(o interval) interval { return interval{max(i.from, o.from), min(i.to, o.to)} }

// band is words with white space above and below them, across the whole of a region.
type band struct {
	Rect
	words []*word
	size  float64    // of its smallest usual word
	gaps  []interval // from left to right, the first and the last being its margins
}

func bandsOf(words []*word) []*band {
	words = slices.Clone(words)
	sortBy(words, func(w *word) float64 { return w.Top })
	var bands []*band
	for _, w := range words {
		if len(bands) == 0 || w.Top >= bands[len(bands)-1].Bottom {
			bands = append(bands, &band{Rect: w.Rect})
		}
		b := bands[len(bands)-1]
		b.words = append(b.words, w)
		b.Rect = b.Union(w.Rect)
	}
	for _, b := range bands {
		b.size = usualSize(b.words)
		b.gaps = gapsBetween(b.words, minGutter*b.size)
	}
	return bands
}

// gapsBetween sorts words from left to right, and finds the white space before, between and after them.
func gapsBetween(words []*word, minWidth float64) []interval {
	sortBy(words, func(w *word) float64 { return w.Left })
	var gaps []interval
	reach := math.Inf(-1)
	for _, w := range words {
		if w.Left-reach >= minWidth {
			gaps = append(gaps, interval{reach, w.Left})
		}
		reach = max(reach, w.Right)
	}
	return append(gaps, interval{reach, math.Inf(1)})
}

// widestGap is the index of the gap that has most of an interval.
func (b *band) widestGap(in interval) int {
	best := sort.Search(len(b.gaps)-1, func(i int) bool { return b.gaps[i].to > in.from })
	for i := best + 1; i < len(b.gaps) && b.gaps[i].from < in.to; i++ {
		if b.gaps[i].overlap(in).width() > b.gaps[best].overlap(in).width() {
			best = i
		}
	}
	return best
}

func (b *band) straddles(x float64) bool { return b.Left < x && x < b.Right }

func wordsIn(bands []*band) []*word {
	var words []*word
	for _, b := range bands {
		words = append(words, b.words...)
	}
	return words
}

// gutter is a strip of white space that runs down through some bands.
type gutter struct {
	interval
	first, end int     // its bands
	beside     float64 // the height over which it has words on both sides
}

// guttersOf follows each gap between words up and down as far as it stays open. The tallest come first.
func guttersOf(bands []*band) []gutter {
	type place struct{ band, gap int }
	followed := map[place]bool{}
	var gutters []gutter
	for start, b := range bands {
		for i := 1; i < len(b.gaps)-1; i++ {
			if followed[place{start, i}] {
				continue
			}
			g := gutter{interval: b.gaps[i], first: start, end: start}
			passes := func(at int) bool {
				gap := bands[at].widestGap(g.interval)
				left := bands[at].gaps[gap].overlap(g.interval)
				if left.width() < minGutter*b.size {
					return false
				}
				g.interval, followed[place{at, gap}] = left, true
				return true
			}
			for g.end < len(bands) && passes(g.end) {
				g.end++
			}
			for g.first > 0 && passes(g.first-1) {
				g.first--
			}
			g.measure(bands)
			gutters = append(gutters, g)
		}
	}
	// Of gutters that are equally tall, the widest parts most.
	sortBy(gutters, func(g gutter) float64 { return -g.width() })
	sortBy(gutters, func(g gutter) float64 { return -g.beside })
	return gutters
}

func (g *gutter) measure(bands []*band) {
	for _, b := range bands[g.first:g.end] {
		if b.straddles(g.middle()) {
			g.beside += b.height()
		}
	}
}

// isRiver reports whether the gutter may be no more than wide spaces that happen to lie under each other.
func (g *gutter) isRiver(em float64) bool {
	const minArea = 2.8 // square ems: four lines of the narrowest gutter
	return g.width()*g.beside < minArea*em*em
}

func (g *gutter) sides(words []*word) (left, right []*word) {
	return partition(words, func(w *word) bool { return w.centreX() < g.middle() })
}

// markEdges marks the few lines at the top and the bottom of a page that stand apart from the rest.
func markEdges(words []*word, page Rect) {
	const maxLines, margin, minGap = 3, 0.2, 0.8 // the margin is a share of the page; the gap is in ems
	bands := bandsOf(words)
	for _, edge := range []float64{page.Top, page.Bottom} {
		for i, b := range bands[:min(len(bands), maxLines)] {
			if !near(b.centreY(), edge, margin*page.height()) || b.height() > maxLines*b.size {
				break
			}
			if i+1 == len(bands) || max(b.Top, bands[i+1].Top)-min(b.Bottom, bands[i+1].Bottom) > minGap*b.size {
				for _, w := range wordsIn(bands[:i+1]) {
					w.edge = cmp.Or(w.edge, i+1)
				}
			}
		}
		slices.Reverse(bands)
	}
}
