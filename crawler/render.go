package crawler

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func (w *workers) renders(doc *extract.Doc, header http.Header) bool {
	if w.options.Render == RenderAlways {
		return !strings.HasPrefix(header.Get("Content-Type"), "text/plain")
	}
	return w.options.Render == RenderAuto && doc.IsShell()
}

// render runs a page's scripts, as far as robots.txt allows, and returns nil if that settles the job. Where they send the
// browser elsewhere, that is a redirect like any other, and so goes back through scope, robots.txt and pacing.
func (w *workers) render(ctx context.Context, j *job, response *store.Response) *extract.Doc {
	var closed atomic.Pointer[string]
	rendering, err := w.client.Render(ctx, j.visit.URL, j.response, func(tab context.Context, url string) bool {
		p := w.permitNow(ctx, tab, originOf(url))
		if p == nil {
			return false
		}
		allowed, rule := p.rules.Allows(url)
		if !allowed && extract.Site(extract.Host(url)) == extract.Site(j.task.Host) {
			address, _, _ := strings.Cut(url, "?") // the query may hold a token
			closed.Store(new("it stays empty without " + address + ", of which robots.txt says " + rule))
		}
		return allowed
	})
	if j.err, j.endedAt = err, time.Now(); err != nil {
		return nil
	}
	if rendering.MovedTo != "" {
		j.redirect(rendering.MovedTo, true)
		return nil
	}
	response.Rendered = rendering.HTML
	doc := response.Doc(j.visit.URL)
	if detail := closed.Load(); detail != nil && doc.IsShell() && len(doc.Links) == 0 {
		j.settle(store.Withheld, "robots.txt", *detail)
		return nil
	}
	return doc
}

// permitNow reads an origin's robots.txt for a tab that waits, and gives nil if the origin is closed for now.
func (w *workers) permitNow(ctx, tab context.Context, origin string) *permit {
	read := w.reading.DoChan(origin, func() (any, error) {
		for {
			p := w.robots.get(origin, time.Now())
			if p.rules != nil {
				return p, nil
			}
			if next, _, err := w.readRobots(ctx, p); next == nil {
				return nil, err
			}
		}
	})
	select {
	case result := <-read:
		p, _ := result.Val.(*permit)
		return p
	case <-tab.Done():
		return nil
	}
}
