package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// Sizes of text, in letters and digits.
const (
	labelSize    = 10  // of a button or a field's name, which says nothing of where the main text is
	phraseSize   = 20  // under this, a text may recur on a site's pages and still be content, as "Ingredients" does
	headlineSize = 45  // from here up, a link is the headline of a listing's entry and no menu item
	articleSize  = 200 // under this, there is too little prose to go by
)

// choose drops all segments but those of the main text.
//
// Markup lies: whole pages sit in a div that is called "sidebar", and a forum's posts are called comments. So each step
// is given the largest share of the remaining prose that it may take, and the surer its sign, the larger the share.
func (p *page) choose(isTemplate func(text string) bool) {
	p.dropBoxes(p.isConsent, 0.95)
	p.dropBoxes(isLandmark, 0.8)
	p.dropAfterFooter(0.8)
	p.dropTemplate(isTemplate, 0.9)
	p.keepMain()
	p.dropBoxes(isHidden, 0.5)
	p.dropNamed(isControlName, 0.2)
	p.dropNamed(isAsideName, 0.6)
	p.dropNamed(isCommentName, 0.4)
	p.dropBoxes(p.isTeaser, 0.7)
	p.dropRepeats()
	p.dropBeforeTitle(0.3)
	p.narrow(0.1)
	p.dropLinkLists()
}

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

func (s sums) in(b box) int { return s[b.end] - s[b.start] }
func (s sums) all() int     { return s[len(s)-1] }

// share is the part of the whole that n is. Of nothing, it is nothing.
func (s sums) share(n int) float64 { return float64(n) / float64(max(1, s.all())) }

func size(s *segment) int { return s.size }

// navigation is how much of a segment is short links.
func navigation(s *segment) int {
	if s.linked >= headlineSize {
		return 0
	}
	return s.linked
}

// prose is how much of a segment reads as sentences.
func prose(s *segment) int { return max(0, s.size-navigation(s)-labelSize) }

func (p *page) drop(start, end int) {
	for i := start; i < end; i++ {
		p.segments[i].dropped = true
	}
}

// keepOnly spares the title, which often stands just outside the box that it is the title of.
func (p *page) keepOnly(b box) {
	title := p.title()
	p.drop(0, b.start)
	p.drop(b.end, len(p.segments))
	if title >= 0 && title < b.start && !slices.ContainsFunc(p.segments[b.start:b.end], isTitle) {
		p.segments[title].dropped = false
	}
}

// title is the index of the first h1 that is left, or -1.
func (p *page) title() int { return slices.IndexFunc(p.segments, isTitle) }

func isTitle(s segment) bool { return s.heading == atom.H1 && !s.dropped }

func (p *page) dropBoxes(is func(box) bool, limit float64) {
	text := p.sum(prose)
	for _, b := range p.boxes {
		if b.start < b.end && text.share(text.in(b)) <= limit && is(b) {
			p.drop(b.start, b.end)
		}
	}
}

// dropNamed holds all the boxes of one name to the limit together. One that wraps nearly the whole page does not
// count: its name, such as "sidebar-left", tells of the layout.
func (p *page) dropNamed(is func(name string) bool, limit float64) {
	text := p.sum(prose)
	total, from := map[string]int{}, map[string]int{}
	for _, b := range slices.Backward(p.boxes) {
		for _, name := range b.names {
			if start, seen := from[name]; is(name) && (!seen || b.end <= start) && text.share(text.in(b)) <= 0.85 {
				total[name] += text.in(b)
				from[name] = b.start
			}
		}
	}
	p.dropBoxes(func(b box) bool {
		return slices.ContainsFunc(b.names, func(name string) bool { return is(name) && text.share(total[name]) <= limit })
	}, limit)
}

// dropAfterFooter drops the dialogs that scripts append to a page.
func (p *page) dropAfterFooter(limit float64) {
	const minSegments = 5 // A quotation's or a card's footer has fewer.
	text := p.sum(prose)
	for _, b := range slices.Backward(p.boxes) {
		if b.end-b.start >= minSegments && isFooter(b) && !isInContent(b.node) {
			if text.share(text.all()-text[b.end]) <= limit {
				p.drop(b.start, len(p.segments))
			}
			return
		}
	}
}

func (p *page) dropTemplate(isTemplate func(string) bool, limit float64) {
	var repeated []int
	text, total := p.sum(size), 0
	for i, s := range p.segments {
		if !s.dropped && s.heading == 0 && !s.code && (s.size >= phraseSize || s.linked > 0) && isTemplate(s.text) {
			repeated, total = append(repeated, i), total+s.size
		}
	}
	if text.share(total) <= limit {
		for _, i := range repeated {
			p.segments[i].dropped = true
		}
	}
}

// keepMain takes the page's word for where its content is, if a fair part of the prose is there.
func (p *page) keepMain() {
	text := p.sum(prose)
	for _, b := range p.boxes {
		if share := text.share(text.in(b)); share > 0.25 && isMain(b) || share > 0.6 && b.node.DataAtom == atom.Article {
			p.keepOnly(b)
			return
		}
	}
}

// dropRepeats drops the labels that every card or post carries, and the copies made for other screen sizes.
func (p *page) dropRepeats() {
	seen, last := map[string]bool{}, ""
	for i := range p.segments {
		s := &p.segments[i]
		if s.dropped || s.code || s.cell {
			continue
		}
		s.dropped = s.text == last || seen[s.text] && s.heading == 0
		seen[s.text], last = true, s.text
	}
}

func (p *page) dropBeforeTitle(limit float64) {
	if text, title := p.sum(prose), p.title(); title >= 0 && text.share(text[title]) <= limit {
		p.drop(0, title)
	}
}

// narrow closes in on the box that holds nearly all the prose. It stops at one with paragraphs of its own, lest an
// article lose its opening to its own long list.
func (p *page) narrow(limit float64) {
	text := p.sum(prose)
	if text.all() < articleSize {
		return
	}
	var best box
	for _, b := range slices.Backward(p.boxes) {
		if b.end-b.start > 1 && text.share(text.in(b)) >= 1-limit {
			if best = b; hasChild(b.node, func(a atom.Atom) bool { return a == atom.P }) {
				break
			}
		}
	}
	if best.node != nil {
		p.keepOnly(best)
	}
}

// dropLinkLists drops the menus that nothing marks as such, unless links are what the page is for.
func (p *page) dropLinkLists() {
	all, links := p.sum(size), p.sum(navigation)
	if all.share(links.all()) > 0.3 {
		return
	}
	for _, b := range p.boxes {
		if b.end-b.start > 1 && b.node.DataAtom != atom.Tr && 10*links.in(b) > 7*all.in(b) {
			p.drop(b.start, b.end)
		}
	}
}
