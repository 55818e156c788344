package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// markSuspects returns the boxes that are named or headed as furniture, and marks their segments. All the boxes of one
// name are held to its role's share together, so that a forum's posts are no comments.
func (p *page) markSuspects() (suspects []*box) {
	text, said, title := p.sum(prose), p.sum(statements), p.heading()
	// The name of a box that wraps the page, such as "sidebar-left", tells of the layout.
	isExempt := func(b *box) bool {
		return b.start == b.end || b.cell || text.share(text.in(b)) > 0.85 || b.start <= title && title < b.end
	}
	total, until := map[string]int{}, map[string]int{}
	for i := range p.boxes {
		b := &p.boxes[i]
		for _, name := range b.names {
			if b.start >= until[name] && !isExempt(b) {
				total[name] += text.in(b)
				until[name] = b.end
			}
		}
	}
	for i := range p.boxes {
		b := &p.boxes[i]
		isNamed := slices.ContainsFunc(b.names, func(name string) bool {
			role := roleOf(name)
			return text.share(total[name]) < role.limit() && (role != roleDetail || said.in(b) == 0)
		})
		if isExempt(b) || !isNamed && (text.share(text.in(b)) > 0.7 || !p.isTeaser(b)) {
			continue
		}
		suspects = append(suspects, b)
		for j := b.start; j < b.end && !p.segments[j].suspect; j++ {
			p.segments[j].suspect = true
		}
	}
	return suspects
}

// markRunningText marks what an author wrote, as opposed to what a site set around it. A box is running text if it
// has paragraphs or code of its own and is in fair part statements; if it lies between two such paragraphs; or if it is
// the next section after one that is.
func (p *page) markRunningText() {
	said, all := p.sum(unsuspected(statements)), p.sum(unsuspected(size))
	type span struct{ start, end int }
	paragraphs := make([]span, len(p.boxes)) // from a box's first to its last
	for i := range p.segments {
		s := &p.segments[i]
		if b := &p.boxes[s.box]; s.stated && !s.dropped && !s.suspect && (b.node.DataAtom == atom.P || s.code) {
			own := &paragraphs[b.parent]
			if own.end == 0 {
				own.start = i
			}
			own.end = i + 1
		}
	}
	isText := make([]bool, len(p.boxes))
	lastChild := make([]*box, len(p.boxes))
	for i := 1; i < len(p.boxes); i++ {
		b := &p.boxes[i]
		if b.start == b.end {
			continue
		}
		// A page with paragraphs directly in its body has its menus there too.
		inherits := isText[b.parent] && (p.boxes[b.parent].node.DataAtom != atom.Body || isTextual(b))
		isBetween := paragraphs[b.parent].start < b.start && b.end < paragraphs[b.parent].end
		isText[i] = inherits || isBetween || paragraphs[i].end > 0 && 10*said.in(b) >= 3*all.in(b) || p.continues(lastChild[b.parent], b)
		lastChild[b.parent] = b
		if isText[i] && b.node.DataAtom != atom.Body && !p.segments[b.start].inText {
			for j := b.start; j < b.end; j++ {
				p.segments[j].inText = true
			}
		}
	}
}

// isTextual tells the elements that authors write in from those that lay a page out.
func isTextual(b *box) bool {
	switch b.node.DataAtom {
	case atom.P, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote, atom.Figure, atom.Table, atom.Details:
		return true
	default:
		return headingLevel(b.node) > 0
	}
}

// continues reports whether a box is the section that follows one of running text.
func (p *page) continues(before, b *box) bool {
	level := p.segments[b.start].heading
	return before != nil && level > 0 && level == p.segments[before.start].heading && p.segments[before.end-1].inText && isTwin(before, b)
}

func isTwin(a, b *box) bool {
	return a.node.Data == b.node.Data && attribute(a.node, "class") == attribute(b.node, "class")
}

// dropSuspects spares a box in running text, unless it is only links or a few words. Comments and teasers are in the
// text only if it goes on after them.
func (p *page) dropSuspects(suspects []*box) {
	own, said, all := p.sum(unsuspected(statements)), p.sum(statements), p.sum(size)
	links := p.sum(func(s *segment) int { return s.linked })
	for _, b := range suspects {
		outer := &p.boxes[b.parent]
		for outer.parent >= 0 && own.in(outer) == 0 {
			outer = &p.boxes[outer.parent]
		}
		isBetween := own[outer.start] < own[b.start] && own[b.end] < own[outer.end]
		inText := p.segments[b.start].inText && (isBetween || !b.hasRole(roleComment) && !p.isTeaser(b))
		isSlight := said.in(b) == 0 && (2*links.in(b) >= all.in(b) || all.in(b) <= phraseSize) &&
			!slices.ContainsFunc(p.segments[b.start:b.end], func(s segment) bool { return s.cell })
		if !inText || isSlight {
			p.drop(b.start, b.end)
		}
	}
}
