package visit

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

func (a *attempt) renders(doc *extract.Doc) bool {
	wanted := a.options.RenderAll || a.options.RenderShells && doc.IsShell()
	return wanted && a.out.Response.Reader == readers.For(readers.HTML)
}

// render runs a page's scripts, as far as robots.txt allows, and returns nil if that settles the job. Where they send the
// browser elsewhere, that is a redirect like any other, and so goes back through scope, robots.txt and pacing.
func (a *attempt) render(ctx context.Context, response *store.Response) *extract.Doc {
	a.leaveCore()
	defer a.takeCore(ctx)
	var closed atomic.Pointer[string]
	rendering, err := a.client.Render(ctx, a.out.Visit.URL, a.out.Response, func(tab context.Context, url string) bool {
		if a.Policy.Scope.Blocks(extract.Host(url)) {
			return false
		}
		p := a.permitNow(ctx, tab, Origin(url))
		if p == nil {
			return false
		}
		allowed, rule := p.Rules.Allows(url)
		if !allowed && extract.Site(extract.Host(url)) == extract.Site(extract.Host(a.Link.URL)) {
			address, _, _ := strings.Cut(url, "?") // the query may hold a token
			closed.Store(new("it stays empty without " + address + ", of which robots.txt says " + rule))
		}
		return allowed
	})
	a.out.EndedAt = time.Now()
	if err != nil {
		a.out.Err = err
		return nil
	}
	if rendering.MovedTo != "" {
		a.redirect(rendering.MovedTo, true)
		return nil
	}
	a.out.Loss = rendering.Loss
	response.Rendered = rendering.HTML
	doc := response.Doc(a.out.Visit.URL)
	if detail := closed.Load(); detail != nil && doc.IsShell() && len(doc.Links) == 0 {
		a.settle(store.Withheld, store.Reason{Kind: KindRobots, Detail: *detail})
		return nil
	}
	return doc
}

// permitNow reads an origin's robots.txt for a tab that waits, and gives nil if the origin is closed for now.
func (v *Visitor) permitNow(ctx, tab context.Context, origin string) *Permit {
	read := v.reading.DoChan(origin, func() (any, error) {
		for {
			p := v.Permit(origin)
			if p.Rules != nil {
				return p, nil
			}
			if next, _, err := v.readRobots(ctx, p); next == nil {
				return nil, err
			}
		}
	})
	select {
	case result := <-read:
		p, _ := result.Val.(*Permit)
		return p
	case <-tab.Done():
		return nil
	}
}
