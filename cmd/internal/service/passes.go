package service

import (
	"context"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// noteRefreshed is when the last whole pass began, or the first crawl ended.
const noteRefreshed = "refreshed"

// passes says which of a crawl's runs ask again for what it has stored. The others only go on with its queue.
type passes struct {
	// As the user gave them:
	every, revisit time.Duration
	refresh        bool
	accept         []string

	due  bool      // the coming run is a pass
	next time.Time // zero without every
}

// resume takes up the schedule of an earlier process, unless the user asks for a pass now.
func (p *passes) resume(ctx context.Context, crawl *session.Session) error {
	o := &crawl.Options
	p.every, p.revisit, p.accept = o.Every, o.Revisit, o.Accept
	askedFor := o.Refresh || len(o.Accept) > 0
	p.refresh = (askedFor || p.every > 0) && crawl.PagesBefore > 0
	p.due = true
	if p.every == 0 || askedFor || !p.refresh {
		return nil
	}
	last, err := store.ReadNote[time.Time](ctx, crawl.Store, noteRefreshed)
	p.next = last.Add(p.every)
	p.due = !p.next.After(time.Now())
	return err
}

// fallDue makes the coming run a pass.
func (p *passes) fallDue() { p.due, p.refresh = true, true }

// prepare sets the options of the coming run.
func (p *passes) prepare(o *crawler.Options) {
	o.Refresh, o.Revisit, o.Accept = false, 0, nil
	if p.due {
		o.Refresh, o.Revisit, o.Accept = p.refresh, p.revisit, p.accept
	}
}

// ended follows a run that was not interrupted.
func (p *passes) ended(ctx context.Context, records store.Records, result crawler.Result) error {
	wasPass := p.due
	p.due, p.accept = false, nil
	if !wasPass || p.every == 0 && !p.refresh {
		return nil
	}
	from := result.Began
	if !p.refresh {
		from = time.Now()
	}
	if p.every > 0 {
		p.next = from.Add(p.every)
	}
	_, err := store.EditNote(ctx, records, noteRefreshed, func(last *time.Time) { *last = from })
	return err
}

// CountChanges counts the pages by what has become of them since a time, as an export of changes would list them.
func CountChanges(ctx context.Context, records store.Records, since time.Time) (map[string]int, error) {
	view, err := inspect.New(records).View(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := view.Changes(ctx, inspect.Selection{Filter: tabular.Filter{Since: since}})
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for rows, err := range changes {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			counts[row.Change]++
		}
	}
	return counts, nil
}
