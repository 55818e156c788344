package extract

import "strings"

const (
	// minMainSize is the fewest bytes for which a page's word on its main text is taken: about two sentences.
	minMainSize = 150
	// segmentCost is the size from which a segment speaks for prose. Labels, dates and copyright lines are shorter.
	segmentCost = 50
)

// coreOf is a cheap guess at a page's main text, as indexes in its Segments, for the decisions that a crawl makes on
// every page. Package content has the careful one.
//
// It takes the segments of the page's main element, or else those outside its menus, banners and footers. Where
// one run of prose has most of their text, it takes only that: the run with the greatest sum of scores, in which text
// counts for a segment and links against it (Pasternack and Roth, 2009).
func coreOf(d *Doc) []int {
	if d.core != nil {
		return d.core
	}
	own := make([]int, len(d.Segments))
	mainSize := 0
	for i, s := range d.Segments {
		own[i] = s.size()
		if s.Region == RegionMain {
			mainSize += own[i]
		}
	}
	for i := range d.Links {
		if l := &d.Links[i]; l.Segment >= 0 && !d.Segments[l.Segment].Heading {
			own[l.Segment] = max(0, own[l.Segment]-(l.End-l.Start))
		}
	}

	all, allSize := make([]int, 0, len(d.Segments)), 0
	var best, run struct{ start, end, score, size int }
	for i, s := range d.Segments {
		isOutside := !s.Region.IsContent() || mainSize >= minMainSize && s.Region != RegionMain
		if isOutside || isCookieNotice(d, s) {
			continue
		}
		if run.score <= 0 {
			run.start, run.score, run.size = len(all), 0, 0
		}
		all = append(all, i)
		allSize += own[i]
		linked := s.size() - own[i]
		run.end = len(all)
		run.score += own[i] - linked - segmentCost
		run.size += own[i]
		if run.score > best.score {
			best = run
		}
	}
	if 3*best.size < 2*allSize {
		return all
	}
	return all[best.start:best.end]
}

// isCookieNotice goes by the one word that such notices have in nearly every language.
func isCookieNotice(d *Doc, s Segment) bool {
	return s.Region != RegionMain && namesCookies(d.TextOf(s)) && !namesCookies(d.Title)
}

// namesCookies looks first for the end of the word, since a search is the quicker the rarer its first letter is.
func namesCookies(text string) bool {
	return strings.Contains(text, "kie") && strings.Contains(text, "ookie")
}

func (s Segment) size() int { return s.End - s.Start }
