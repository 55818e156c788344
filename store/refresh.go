package store

import (
	"context"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// noteScheduled is the Seq of the last page that has been given a schedule. A first crawl so spends nothing on them, and
// they go by the labels that it ended with.
const noteScheduled = "scheduled"

// leastListed is how many links must stand in one list on a page for it to count as their listing.
const leastListed = 3

func (c *crawl) Revisit(ctx context.Context, before time.Time) (int, error) {
	total := 0
	for after := uint64(0); ; {
		records, err := c.ScanPages(ctx, after, step, 0)
		if err != nil || len(records) == 0 {
			return total, err
		}
		after = records[len(records)-1].Page.Seq
		var due []ID
		for i := range records {
			if p := &records[i].Page; p.FetchedAt.Before(before) {
				due = append(due, p.ID)
			}
		}
		queued := 0
		err = c.update(ctx, func(t *txn) { queued = t.queueAgain(due) })
		if err != nil {
			return total, err
		}
		total += queued
	}
}

func (c *crawl) Refresh(ctx context.Context, now time.Time, rest time.Duration) (int, error) {
	if err := c.scheduleNew(ctx, now); err != nil {
		return 0, err
	}
	total := 0
	for next := (kv.Range{Prefix: []byte{byte(kv.Due)}, Limit: step}); ; {
		var rows []kv.Row
		queued := 0
		err := c.update(ctx, func(t *txn) {
			rows = t.scan(next)[0]
			queued = t.queueDue(rows, now, rest)
		})
		if err != nil {
			return total, err
		}
		total += queued
		if len(rows) < step || dueTime(rows[step-1].Key).After(now) {
			return total, nil
		}
		next.From = kv.After(rows[step-1].Key)
	}
}

// queueDue queues the links that rows of the Due table stand for, as far as their time has come.
func (t *txn) queueDue(rows []kv.Row, now time.Time, rest time.Duration) int {
	var ids []ID
	for _, row := range rows {
		if !dueTime(row.Key).After(now) {
			ids = append(ids, lastID(row.Key))
			t.links.want(lastID(row.Key))
		}
	}
	var due []ID
	for _, id := range ids {
		l := t.link(id)
		s := l.schedule()
		pressing := l.isList() || l.Seq != 0 && l.leads(&s) || s.isClaimed() || !s.Doubted.IsZero()
		if pressing || now.Sub(s.Checked) >= rest {
			due = append(due, id)
		}
	}
	return t.queueAgain(due)
}

// queueAgain queues the links that are settled, among ids, and returns how many that is.
func (t *txn) queueAgain(ids []ID) (queued int) {
	for i, seq := range t.seqs(ids) {
		if l := t.link(ids[i]); seq != 0 && l.State == Stored {
			t.prints.want(printKey{copiesBand, seq})
		}
	}
	for _, id := range ids {
		switch l := t.link(id); {
		case l.Seq != 0:
			queued += t.queuePage(l)
		case l.isList():
			t.enqueue(l, Addition{Score: ScoreList})
			queued++
		case l.State == Read, l.State == Failed, l.State == Withheld:
			t.enqueue(l, Addition{Score: ScoreFresh})
			l.Fresh = true
			queued++
		}
	}
	return queued
}

// queuePage queues a stored page with all the others that have its text, their original first. Addresses of one page
// change together, and whichever came in alone would take the place of the others.
func (t *txn) queuePage(l *linkRow) (queued int) {
	if l.State != Stored {
		return 0
	}
	p := t.pages.get(l.Seq)
	t.links.edit(l.ID)
	l.State, l.Tries, l.Hops, l.Score = Queued, 0, 0, ScoreRevisit
	if p.Repeat == ExactDuplicate {
		return 1 + t.queuePage(t.link(IDOf(p.DuplicateOf)))
	}
	l.Score += max(p.Verdict.Relevance, leastRelevance)
	for _, s := range *t.prints.get(printKey{copiesBand, l.Seq}) {
		if other := t.pages.get(s.seq); other.DuplicateOf == p.URL && other.Repeat == ExactDuplicate {
			queued += t.queuePage(t.link(other.ID))
		}
	}
	return 1 + queued
}

// leastRelevance puts any original ahead of the exact duplicates.
const leastRelevance = 0.001

// scheduleNew gives a schedule to the pages that were stored since the last refresh.
func (c *crawl) scheduleNew(ctx context.Context, now time.Time) error {
	after, err := ReadNote[uint64](ctx, c, noteScheduled)
	if err == nil && after == 0 {
		err = c.scheduleOldLinks(ctx, now)
	}
	for err == nil {
		var records []Record
		records, err = c.ScanPages(ctx, after, step, WithLink)
		if err != nil || len(records) == 0 {
			break
		}
		after = records[len(records)-1].Page.Seq
		err = c.update(ctx, func(t *txn) { t.schedulePages(records, now) })
		if err == nil {
			_, err = EditNote(ctx, c, noteScheduled, func(last *uint64) { *last = max(*last, after) })
		}
	}
	return err
}

func (t *txn) schedulePages(records []Record, now time.Time) {
	var listings []ID
	for i := range records {
		r := &records[i]
		t.links.want(r.Page.ID)
		if from := listingOf(&r.Link); from != 0 && r.Page.Verdict.Wanted && r.Page.Counted() {
			listings = append(listings, from)
			t.links.want(from)
		}
	}
	for i := range records {
		p, l := &records[i].Page, t.link(records[i].Page.ID)
		if s := firstSchedule(&l.Link, p); s.Due.IsZero() {
			s.Due = s.Checked.Add(s.pageWait(&l.Link, p))
			t.links.edit(l.ID).Schedule = &s
		}
	}
	for _, id := range listings {
		if l := t.link(id); l.Seq != 0 && !l.schedule().Leads {
			s := l.schedule()
			s.Leads, s.Due = true, now
			t.links.edit(id).Schedule = &s
		}
	}
}

// listingOf gives the page that has a link in the longest list in its main part, or 0.
func listingOf(l *Link) (from ID) {
	longest := uint16(leastListed - 1)
	for _, ref := range l.Referrals {
		if ref.From != 0 && ref.Region.IsContent() && ref.Siblings > longest {
			from, longest = ref.From, ref.Siblings
		}
	}
	return from
}

// scheduleOldLinks is for the links that brought no page before format 3, whose commits gave them no schedule.
func (c *crawl) scheduleOldLinks(ctx context.Context, now time.Time) error {
	for scan := (LinkScan{States: []State{Read, Failed, Withheld}}); ; {
		links, next, err := c.ScanLinks(ctx, scan)
		if err != nil {
			return err
		}
		var old []ID
		for i := range links {
			if links[i].due().IsZero() {
				old = append(old, links[i].ID)
			}
		}
		if len(old) > 0 {
			err = c.update(ctx, func(t *txn) { t.makeDue(old, now) })
		}
		if err != nil || next == 0 {
			return err
		}
		scan.After = next
	}
}

func (t *txn) makeDue(ids []ID, now time.Time) {
	for _, id := range ids {
		t.links.want(id)
	}
	for _, id := range ids {
		s := t.link(id).schedule()
		s.Due = now
		t.links.edit(id).Schedule = &s
	}
}
