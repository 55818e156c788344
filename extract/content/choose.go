package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// choose drops all segments but those of the main text.
//
// It first drops what the markup surely marks as furniture. Then it finds the page's running text, in which nothing
// weaker counts against a sentence, a cell or code, and goes by names, repetition and links only around that.
//
// Markup lies: whole pages sit in a nav, and a forum's posts are called comments. So a step is given the largest share
// of the remaining prose that it may take, and the surer its sign, the larger the share.
func (p *page) choose(isTemplate func(text string) bool) {
	if slices.ContainsFunc(p.boxes, func(b box) bool { return hasClass(b.node, extract.ConvertedClass) }) {
		p.dropBoxes(func(b *box) bool { return b.node.DataAtom == atom.Nav }, 0.99)
		return
	}
	p.dropBoxes(p.isConsent, 0.95)
	p.dropBoxes(p.isLandmark, 0.8)
	p.dropAfterFooter(0.8)
	p.keepMain()
	p.dropBoxes(func(b *box) bool { return isHidden(b.node) && !isFolded(b.node) }, 0.5)
	p.dropLabels()

	suspects := p.markSuspects()
	p.markRunningText()
	p.dropSuspects(suspects)
	p.dropTemplate(isTemplate, 0.9)
	p.dropRepeats()
	p.dropLinkLists()
	p.trimEdges()

	if p.sum(size).all() == 0 { // What looked like furniture is all that the page has to say.
		for i := range p.segments {
			p.segments[i].dropped = false
		}
	}
}

func (p *page) drop(start, end int) {
	for i := start; i < end; i++ {
		p.segments[i].dropped = true
	}
}

// heading is the index of the first h1 that is left, or -1.
func (p *page) heading() int { return slices.IndexFunc(p.segments, isTitle) }

func isTitle(s segment) bool { return s.heading == 1 && !s.dropped && s.size > 0 }

func (p *page) dropBoxes(is func(*box) bool, limit float64) {
	text, end := p.sum(prose), 0
	for i := 1; i < len(p.boxes); i++ {
		if b := &p.boxes[i]; b.end > max(b.start, end) && text.share(text.in(b)) <= limit && is(b) {
			p.drop(b.start, b.end)
			end = b.end
		}
	}
}

// isConsent finds cookie notices, which can be longer than the page under them. A page about cookies is none.
func (p *page) isConsent(b *box) bool {
	isNamed := b.hasRole(roleConsent) && !b.own
	if b.cell || b.item || !isNamed && !p.readsAsConsent(b) {
		return false
	}
	return !p.isBetweenParagraphs(b) && !slices.ContainsFunc(p.segments[b.start:b.end], isTitle) &&
		!extract.MentionsCookies(p.title) && !containsAny(strings.ToLower(p.title), "consent", "gdpr")
}

// readsAsConsent knows a notice that has no telling class: it is mostly about cookies, and is labelled so, or has a
// button to accept them.
func (p *page) readsAsConsent(b *box) bool {
	const maxSegments = 12
	if b.end-b.start > maxSegments || !b.accepts && !extract.MentionsCookies(attribute(b.node, "aria-label")) {
		return false
	}
	all, about := 0, 0
	for _, s := range p.segments[b.start:b.end] {
		all += s.size
		if extract.MentionsCookies(s.text) || extract.MentionsConsent(s.text) {
			about += s.size
		}
	}
	return 3*about > 2*all && slices.ContainsFunc(p.segments[b.start:b.end], func(s segment) bool { return extract.MentionsCookies(s.text) })
}

func (p *page) isBetweenParagraphs(b *box) bool {
	isSibling := func(i int) bool {
		if i < 0 || i == len(p.segments) {
			return false
		}
		other := &p.boxes[p.segments[i].box]
		return other.parent == b.parent && (other.node.DataAtom == atom.P || p.segments[i].heading > 0)
	}
	return isSibling(b.start-1) && isSibling(b.end)
}

// dropAfterFooter drops the dialogs that scripts append to a page.
func (p *page) dropAfterFooter(limit float64) {
	const minSegments = 5 // A quotation's or a card's footer has fewer.
	text := p.sum(prose)
	for i := len(p.boxes) - 1; i > 0; i-- {
		if b := &p.boxes[i]; b.end-b.start >= minSegments && isFooter(b) && !b.own {
			if text.share(text.all()-text[b.end]) <= limit {
				p.drop(b.start, len(p.segments))
			}
			return
		}
	}
}

// keepMain takes the page's word for where its content is, if a fair part of the prose is there. One of several
// articles is not the page's content, nor is one that has running text beside it.
func (p *page) keepMain() {
	text := p.sum(prose)
	for i := len(p.boxes) - 1; i > 0; i-- {
		b := &p.boxes[i]
		share := text.share(text.in(b))
		if share > 0.4 && isMain(b) || share > 0.6 && b.node.DataAtom == atom.Article && p.standsAlone(b) {
			p.keepOnly(b)
			return
		}
	}
}

func (p *page) standsAlone(b *box) bool {
	said := p.sum(statements)
	for i := range p.boxes {
		other := &p.boxes[i]
		if other.parent == b.parent && other != b && said.in(other) > 0 && (other.node.DataAtom == atom.P || isTwin(other, b)) {
			return false
		}
	}
	return true
}

// keepOnly spares the title, which often stands just outside the box that it is the title of.
func (p *page) keepOnly(b *box) {
	title := p.heading()
	p.drop(0, b.start)
	p.drop(b.end, len(p.segments))
	if title >= 0 && title < b.start && !slices.ContainsFunc(p.segments[b.start:b.end], isTitle) {
		p.segments[title].dropped = false
	}
}

// dropLabels drops the names of a form's fields. A question may unfold its answer, and an item may be ticked off.
func (p *page) dropLabels() {
	for i := range p.segments {
		s := &p.segments[i]
		if s.labelled > 0 && s.labelled == s.size && s.heading == 0 && !s.cell && !s.item && !endsSentence(s.text) {
			s.dropped = true
		}
	}
}

// dropTemplate drops what the site repeats around the text of its pages.
func (p *page) dropTemplate(isTemplate func(string) bool, limit float64) {
	var repeated []*segment
	text, total := p.sum(size), 0
	for i := range p.segments {
		s := &p.segments[i]
		isSafe := s.inText || s.heading > 0 || s.code || s.cell || s.own && (s.stated || s.item && s.linked == 0)
		if !s.dropped && !isSafe && (s.size >= phraseSize || s.linked > 0) && isTemplate(s.text) {
			repeated = append(repeated, s)
			total += s.size
		}
	}
	if text.share(total) <= limit {
		for _, s := range repeated {
			s.dropped = true
		}
	}
}

// dropRepeats drops the labels that every card or post carries, and the copies made for other sizes of screen.
func (p *page) dropRepeats() {
	first, last := map[string]*segment{}, ""
	for i := range p.segments {
		s := &p.segments[i]
		if s.dropped || s.code || s.cell || s.text == "" {
			continue
		}
		if original := first[s.text]; original == nil {
			first[s.text] = s
		} else {
			isAmount := s.size <= labelSize && strings.ContainsAny(s.text, "0123456789") // Two things may well have one price.
			isLabel := !s.inText && !s.item && (s.text == last || !isAmount && s.heading == 0)
			s.dropped = isLabel || s.variant != original.variant && !isAmount
		}
		last = s.text
	}
}

// dropLinkLists drops the menus that nothing marks as such, unless links are what the page is for.
func (p *page) dropLinkLists() {
	all, links, said := p.sum(size), p.sum(navigation), p.sum(statements)
	local := p.sum(func(s *segment) int { return s.local })
	if all.share(links.all()) > 0.4 {
		return
	}
	for i := range p.boxes {
		b := &p.boxes[i]
		if b.end-b.start < 2 || b.cell || said.in(b) > 0 || p.segments[b.start].inText {
			continue
		}
		if 10*links.in(b) > 6*all.in(b) || 10*local.in(b) > 9*all.in(b) {
			p.drop(b.start, b.end)
		}
	}
}

// trimEdges drops the odds and ends before the title, and after the last statement of a page that is mostly statements.
func (p *page) trimEdges() {
	said := p.sum(statements)
	if text, title := p.sum(prose), p.heading(); title >= 0 && text.share(text[title]) <= 0.3 {
		for i := range title {
			if s := &p.segments[i]; said[title] == 0 || !s.inText && !s.code && !s.cell {
				s.dropped = true
			}
		}
	}
	if p.sum(size).share(said.all()) < 0.4 {
		return
	}
	for i := len(p.segments) - 1; i > 0 && said[i] == said.all(); i-- {
		if s := &p.segments[i]; !s.inText && !s.cell && (s.linked > 0 || !s.item && !endsSentence(s.text)) {
			s.dropped = true
		}
	}
}
