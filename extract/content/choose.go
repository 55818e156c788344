package content

// choose drops all segments but those of the main text.
func (p *page) choose(isTemplate func(text string) bool) {
	p.dropFurniture()
	p.dropTemplate(isTemplate)
	p.keepMain()
	p.dropRepeats()
	p.keepDensest()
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

func size(s *segment) int   { return s.size }
func linked(s *segment) int { return s.linked }

// prose is how much of a segment reads as sentences: what is outside links, beyond the length of a label.
func prose(s *segment) int { return max(0, s.size-s.linked-10) }

func (p *page) drop(start, end int) {
	for i := start; i < end; i++ {
		p.segments[i].dropped = true
	}
}

func (p *page) keepOnly(b box) {
	p.drop(0, b.start)
	p.drop(b.end, len(p.segments))
}

func (p *page) dropFurniture() {
	for _, pass := range []struct {
		is    func(box) bool
		limit float64
	}{{isHidden, 0.5}, {isLandmark, 0.7}, {isNamedFurniture, 0.5}, {isNamedAside, 0.5}} {
		text := p.sum(prose)
		if text.all() == 0 {
			text = p.sum(size)
		}
		for _, b := range p.boxes {
			if b.start < b.end && float64(text.in(b)) <= pass.limit*float64(text.all()) && pass.is(b) {
				p.drop(b.start, b.end)
			}
		}
	}
}

func (p *page) dropTemplate(isTemplate func(string) bool) {
	repeated := p.sum(func(s *segment) int {
		if s.heading || s.pre || s.size < 20 || !isTemplate(s.text) {
			return 0
		}
		return s.size
	})
	if float64(repeated.all()) > 0.8*float64(p.sum(size).all()) {
		return
	}
	for i := range p.segments {
		if repeated[i+1] > repeated[i] {
			p.segments[i].dropped = true
		}
	}
}

func (p *page) keepMain() {
	text := p.sum(prose)
	for _, b := range p.boxes {
		if isMain(b) && float64(text.in(b)) > 0.25*float64(text.all()) || isArticle(b) && float64(text.in(b)) > 0.6*float64(text.all()) {
			p.keepOnly(b)
			return
		}
	}
}

func (p *page) dropRepeats() {
	first := map[string]bool{}
	for i := range p.segments {
		s := &p.segments[i]
		if s.dropped || s.pre || s.cell && s.size < 40 {
			continue
		}
		s.dropped = first[s.text]
		first[s.text] = true
	}
}

func (p *page) keepDensest() {
	text := p.sum(prose)
	for _, b := range p.boxes {
		if text.all() > 200 && float64(text.in(b)) >= 0.9*float64(text.all()) && b.end-b.start > 1 {
			p.keepOnly(b)
			return
		}
	}
}

func (p *page) dropLinkLists() {
	all, links := p.sum(size), p.sum(linked)
	if float64(links.all()) > 0.3*float64(all.all()) {
		return
	}
	for _, b := range p.boxes {
		if b.end-b.start >= 2 && float64(links.in(b)) > 0.7*float64(all.in(b)) {
			p.drop(b.start, b.end)
		}
	}
}
