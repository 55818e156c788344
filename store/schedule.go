package store

import (
	"cmp"
	"time"
)

const (
	day = 24 * time.Hour

	// A page is due again after this share of the mean time between its changes, as far as that is known. So about one
	// look in ten finds a change. A larger share saves requests, and sees changes later: TestFreshness measures both.
	lookShare = 0.1
	// Half a change is added to those seen, which gives a page that has never changed a finite rate (Jeffreys' prior).
	priorChanges = 0.5
	// A page's history is halved once it is this long, so that its rate can change.
	longestHistory = 180 * day

	// A listing is looked at this many times as often as its changes call for, and an unwanted page as many times less.
	interestFactor = 4

	// No wanted page waits longer than longestWait, whatever its sitemap says, and nothing waits longer than longestRetry.
	longestWait  = 30 * day
	longestRetry = 90 * day

	// dateSlack is how long after midnight UTC a date with no time may still be today somewhere.
	dateSlack = 36 * time.Hour
)

// Schedule says when a link that has been fetched is to be asked for again, and why. It is never changed in place.
type Schedule struct {
	Due     time.Time // zero until a refresh has taken the link in
	Checked time.Time // when its site last answered for it

	// It has been seen to change Changes times in the time Watched.
	Watched time.Duration
	Changes float32

	Leads   bool      // it is a listing that has brought wanted pages
	Doubted time.Time // since when its site has answered as one that is failing does; zero if it has not

	Dated    time.Time // the latest date that a sitemap or a feed gave it
	Vouched  bool      // a sitemap dates it, and so will tell of its next change
	Claimed  bool      // it has been given a new date since it was checked
	Misdated bool      // its last new date came with no change, or its last change with no date
}

// Dates are what a sitemap or a feed says of when its pages changed.
type Dates struct {
	Of map[ID]time.Time
	// Complete says that a page's date moves with each change, as in a sitemap. A feed soon drops its entries.
	Complete bool
}

// schedule gives a copy of a link's schedule, or an empty one.
func (l *Link) schedule() Schedule {
	if l.Schedule == nil {
		return Schedule{}
	}
	return *l.Schedule
}

func (l *Link) due() time.Time { return l.schedule().Due }

// isList reports whether a link was last read as a sitemap or a feed.
func (l *Link) isList() bool { return l.State == Read && l.Reason.Kind == ReasonList }

// observe adds an answer to the history.
func (s *Schedule) observe(at time.Time, changed bool) {
	if !s.Checked.IsZero() {
		s.Watched += max(at.Sub(s.Checked), 0)
	}
	if changed {
		s.Changes++
	}
	if s.Watched > longestHistory {
		s.Watched /= 2
		s.Changes /= 2
	}
	if s.Claimed || changed && s.Vouched && !s.withinItsDay() {
		s.Misdated = s.Claimed != changed
	}
	s.Checked, s.Claimed, s.Doubted = at, false, time.Time{}
}

// withinItsDay reports whether the page has a date with no time, and may have changed again that day since it was checked.
func (s *Schedule) withinItsDay() bool {
	return s.Dated.Equal(s.Dated.Truncate(day)) && s.Checked.Before(s.Dated.Add(dateSlack))
}

// pageWait is how long a stored page is left alone.
func (s *Schedule) pageWait(l *Link, p *Page) time.Duration {
	wait := time.Duration(lookShare * float64(s.Watched) / float64(s.Changes+priorChanges))
	switch {
	case l.leads(s) && wait < interestFactor*day:
		return 0 // it is looked at in every pass, however often those come
	case l.leads(s):
		return min(wait/interestFactor, longestWait)
	case s.Vouched && !s.Misdated && s.withinItsDay():
		return s.Dated.Add(dateSlack).Sub(s.Checked)
	case s.Vouched && !s.Misdated:
		return spread(longestWait, l.ID)
	case p.Verdict.Wanted && p.Counted():
		return min(wait, spread(longestWait, l.ID))
	}
	return min(wait*interestFactor, spread(longestRetry, l.ID))
}

// leads reports whether a link with this schedule is where new pages are to be found.
func (l *Link) leads(s *Schedule) bool { return s.Leads || l.Seed }

// spread shortens a wait by up to a quarter, so that the pages of one crawl do not all fall due in one pass.
func spread(wait time.Duration, id ID) time.Duration {
	const steps = 64
	return wait - wait/4/steps*time.Duration(id%steps)
}

// firstSchedule is that of a stored page which no refresh has met.
func firstSchedule(l *Link, p *Page) Schedule {
	s := l.schedule()
	if s.Checked.IsZero() {
		s.Checked = p.FetchedAt
		s.Watched = max(p.FetchedAt.Sub(p.ChangedAt), 0)
	}
	return s
}

// reschedule follows a visit that has settled a link. Before is its page as it was, if it had one.
func (c *commit) reschedule(l *linkRow, v *Visit, before *Page) {
	s := l.schedule()
	switch {
	case before != nil:
		s = firstSchedule(&l.Link, before)
		c.reschedulePage(l, v, before, &s)
	case l.State == Read, l.State == Failed, l.State == Withheld:
		s.observe(v.At, false)
		s.Due = v.At.Add(min(s.Watched, longestRetry))                         // each wait is as long as all before it
		if l.isList() || l.State == Read && len(v.Found)+len(v.Dates.Of) > 0 { // even if it breaks off
			s.Due, s.Watched = v.At, 0
		}
	case l.Schedule == nil:
		return
	default: // A new page waits for the next refresh to take it in.
		s = Schedule{Dated: s.Dated, Vouched: s.Vouched}
	}
	l.Schedule = &s
}

func (c *commit) reschedulePage(l *linkRow, v *Visit, before *Page, s *Schedule) {
	p := c.pages.get(l.Seq)
	switch {
	case v.Doubted:
		s.Doubted = cmp.Or(s.Doubted, v.At)
	case v.State == Stored, v.Gone:
		changed := v.Change == Edited || v.Change == Uncompared && !p.ChangedAt.Equal(before.ChangedAt)
		s.observe(v.At, changed)
	}
	s.Due = v.At
	if s.Doubted.IsZero() && !s.isClaimed() {
		s.Due = v.At.Add(s.pageWait(&l.Link, p))
	}
}

// isClaimed reports whether a date that can be believed says that the page has changed.
func (s *Schedule) isClaimed() bool { return s.Claimed && !s.Misdated }

// takeDates notes the dates of a list that was read at a time. A refresh asks at once for what they say has changed.
func (c *commit) takeDates(dates Dates, at time.Time) {
	for id := range dates.Of {
		c.links.want(id)
	}
	var dated []*linkRow
	for id, date := range dates.Of {
		l := c.link(id)
		s := l.schedule()
		isNews := date.After(s.Dated) || dates.Complete && !s.Vouched && date.Equal(s.Dated)
		if l.URL == "" || !isNews || date.After(at.Add(dateSlack)) {
			continue
		}
		dated = append(dated, l)
		if l.Seq != 0 {
			c.pages.want(l.Seq)
		}
	}
	var changed []ID
	for _, l := range dated {
		if c.date(l, dates.Of[l.ID], dates.Complete, at) {
			changed = append(changed, l.ID)
		}
	}
	if c.batch.Refresh {
		c.queueAgain(changed)
	}
}

// date gives a link a new date, and reports whether it should be asked for because of that.
func (c *commit) date(l *linkRow, date time.Time, complete bool, at time.Time) bool {
	s := l.schedule()
	if l.Seq != 0 {
		s = firstSchedule(&l.Link, c.pages.get(l.Seq))
	}
	// A site's clock may be wrong, so a date is compared with ours only if the site has given none before.
	isNew := date.After(cmp.Or(s.Dated, s.Checked)) && !s.Checked.IsZero()
	s.Dated = date
	s.Vouched = s.Vouched || complete
	s.Claimed = s.Claimed || isNew
	switch {
	case s.isClaimed():
		s.Due = at
	case l.Seq != 0 && s.Doubted.IsZero():
		s.Due = s.Checked.Add(s.pageWait(&l.Link, c.pages.get(l.Seq)))
	}
	c.links.edit(l.ID).Schedule = &s
	return s.isClaimed()
}
