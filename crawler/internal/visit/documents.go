package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
)

// readDocument gives a body to its reader, and puts what that converted it to in the response. It returns nil if that
// settles the job: for a list, and for a document that cannot be read.
func (a *attempt) readDocument(ctx context.Context, response *store.Response) *extract.Doc {
	reader := a.out.Response.Reader
	if reader.Converts() { // that may take seconds, and has its own limits
		a.leaveCore()
		defer a.takeCore(ctx)
	}
	document, err := reader.Read(ctx, a.Link.URL, response.Header, response.Body)
	switch {
	case err != nil && ctx.Err() != nil:
		a.out.Err = ctx.Err()
	case reader.IsList():
		a.takeList(document.List, err)
	case err != nil:
		a.settle(store.Failed, store.Reason{Kind: "unreadable", Detail: err.Error()})
	}
	a.out.Loss = cmp.Or(a.out.Loss, document.Loss)
	response.Rendered = document.HTML
	return document.Doc
}

// takeList makes links of the entries of a sitemap or a feed, which may be only those before an error.
func (a *attempt) takeList(list feed.List, err error) {
	a.settle(store.Read, store.Reason{Kind: store.ReasonList, Detail: "a sitemap or a feed, whose entries were taken as links"})
	if err != nil {
		a.settle(store.Read, store.Reason{Kind: "bad sitemap", Detail: err.Error()})
	}
	if err != nil && !errors.Is(err, feed.ErrNoList) { // as a wrong guess at a sitemap is
		a.out.Loss = fmt.Sprintf("%v; entries taken: %d", err, len(list.Pages)+len(list.Sitemaps))
	}
	for _, sitemap := range list.Sitemaps {
		a.out.Visit.Sitemaps = append(a.out.Visit.Sitemaps, sitemap.URL)
	}
	a.out.Visit.Dates = datesOf(list)
	if a.options.DatesOnly && a.Kind == Sitemap && !a.Link.Seed {
		return
	}
	a.out.Visit.Found = a.Policy.Model.Entries(a.Link.URL, list)
}
