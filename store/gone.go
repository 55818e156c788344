package store

import "time"

// ReasonMoved is the Reason.Kind of a page that is gone because its URL now redirects.
const ReasonMoved = "moved"

// IsGone reports whether a revisit found the page withdrawn. It keeps its place, and returns if a later one finds it.
func (p *Page) IsGone() bool { return p.Gone.Kind != "" }

// Counted reports whether a page is one of the crawl's own: neither gone nor an exact duplicate.
func (p *Page) Counted() bool { return !p.IsGone() && p.Repeat != ExactDuplicate }

// change notes that what a page gives to an export changed at a time.
func (p *Page) change(at time.Time) {
	if p.FirstAt.IsZero() && !at.Equal(p.ChangedAt) {
		p.FirstAt = p.ChangedAt
	}
	p.ChangedAt = at
}

// Relabel gives a page a newer verdict. Another label than it had is a change, as of a time.
func (p *Page) Relabel(v Verdict, at time.Time) {
	if p.Counted() && p.Verdict.Label != "" && v.Label != p.Verdict.Label && at.After(p.ChangedAt) {
		p.change(at)
	}
	p.Verdict = v
}

// withdrawPage marks the page of a link as gone, and has one of its exact duplicates take its place.
func (c *commit) withdrawPage(l *linkRow, v *Visit) {
	c.editPage(l.Seq, siteOf(l.URL), func(p *Page) {
		if !p.IsGone() || p.MovedTo != v.Target {
			p.change(v.At)
		}
		p.FetchedAt = v.At
		p.Gone, p.MovedTo = v.Reason, v.Target
		if v.State == Redirected {
			p.Gone = Reason{Kind: ReasonMoved, Detail: "it now redirects to " + v.Target}
		}
	})
	c.checkCopies(l.Seq, v.At)
}

// hasGonePage reports whether a link has a page that is gone.
func (t *txn) hasGonePage(l *linkRow) bool {
	return l.State == Stored && l.Seq != 0 && t.pages.get(l.Seq).IsGone()
}
