package crawler

import (
	"context"
	"time"

	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

// noteReopened is when the links that robots.txt closed were last queued again.
const noteReopened = "reopened"

// reopen queues the links that were closed and may have opened: by a login, if this run has one, and by robots.txt, if
// it revisits or the rules that closed them have expired. A link that is still closed to robots costs no request.
// A revisit also reads feeds and sitemaps again, since they are where a site tells of its new pages,
// and tries the links that failed long enough ago. A refresh needs none of that, since it has each link's schedule.
func (s *scheduler) reopen(ctx context.Context, crawl store.Store, counts store.Counts) error {
	last, err := store.ReadNote[time.Time](ctx, crawl, noteReopened)
	if err != nil {
		return err
	}
	robotsDue := s.options.Revisit > 0 || time.Since(last) >= visit.RobotsLife && !s.options.Refresh
	robots := robotsDue && counts.Reasons[store.Withheld][visit.KindRobots] > 0
	login := s.options.Scope.LoggedIn && counts.States[store.Failed]+counts.States[store.Redirected] > 0

	revisits := s.options.Revisit > 0 && counts.States[store.Read]+counts.States[store.Failed] > 0
	isOld := func(link *store.Link) bool {
		return link.Schedule == nil || time.Since(link.Schedule.Checked) >= s.options.Revisit
	}

	scan := store.LinkScan{States: []store.State{store.Withheld, store.Failed, store.Redirected, store.Read}, Limit: sweepLinks}
	for more := robots || login || revisits; more; more = scan.After != 0 {
		var links []store.Link
		if links, scan.After, err = crawl.ScanLinks(ctx, scan); err != nil {
			return err
		}
		var additions []store.Addition
		for _, link := range each(links) {
			revisited := revisits && (link.State == store.Read || link.State == store.Failed && isOld(link))
			if robots && link.Reason.Kind == visit.KindRobots || login && visit.WantedLogin(link) || revisited {
				s.policy.Score(link)
				additions = append(additions, store.Addition{URL: link.URL, Score: link.Score, Again: true})
			}
		}
		if _, err := crawl.Add(ctx, additions); err != nil {
			return err
		}
	}
	if robotsDue {
		_, err = store.EditNote(ctx, crawl, noteReopened, func(at *time.Time) { *at = time.Now() })
	}
	return err
}
