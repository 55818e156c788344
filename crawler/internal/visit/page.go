package visit

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// readPage fetches a job's link, and turns the response into its visit.
func (a *attempt) readPage(ctx context.Context) {
	link := a.Link
	request := fetch.Request{URL: link.URL, Kind: fetch.Page}
	request.Reads = func(r *readers.Reader) bool { return a.Policy.Scope.Reads(r, link) }
	var before store.Record
	if link.Seq != 0 {
		before = a.storedCopy(ctx)
		if before.Page.Site == a.Site { // Else the page is stored anew, with what its site now reserves.
			request.Before = before.Response.Header
		}
		a.out.WasGone = before.Page.IsGone()
	}
	if !a.get(ctx, request) {
		return
	}
	switch {
	case a.out.Response.Status == http.StatusNotModified && link.Seq != 0:
		a.out.Visit.State = store.Stored
	case a.meetsWall(), a.isRetiredExample(), a.settleByStatus():
	case a.out.Response.FileType != "":
		a.settle(store.File, store.Reason{Kind: a.out.Response.FileType, Detail: "the server says that it is no page"})
	default:
		a.read(ctx, &before)
	}
}

// isRetiredExample settles a seed or an example that its site sends home. The home page is then an ordinary link, and
// not what the user wants more of. A crawl's only seed leads where it may, since there is nothing else to go by.
func (a *attempt) isRetiredExample() bool {
	link, response := a.Link, &a.out.Response
	if !link.Seed && !link.Example || link.Seq != 0 || a.options.KeepNoIndex || !scope.SendsHome(link.URL, response.Location) {
		return false
	}
	signsIn := response.SetCookie || strings.Contains(link.URL, "?")
	if signsIn || link.Seed && len(a.Policy.Scope.Seeds()) == 1 {
		return false
	}
	a.settle(store.Withheld, store.Reason{Kind: NotFoundReason.Kind, Detail: "it redirects to its site's home page, as retired pages do"})
	if link.Seed {
		home := store.Found{ID: store.IDOf(response.Location), URL: response.Location, Referral: store.Referral{Source: extract.InLink{URL: link.URL}}}
		a.out.Visit.Found = []store.Found{home}
	}
	return true
}

// settleByStatus deals with every response but a success. One that may pass is left for package failure to weigh.
func (a *attempt) settleByStatus() bool {
	response := &a.out.Response
	switch status := response.Status; {
	case status/100 == 2 && status != http.StatusNoContent:
		return false
	case status/100 == 3 && response.Location != "":
		a.redirect(response.Location, response.SetCookie || !Permanent(status))
	case Passing(response):
	case response.SetCookie && a.Link.Tries == 0 && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		a.out.Visit.Reason = CookieReason
	default:
		a.settle(store.Failed, StatusReason(status))
	}
	return true
}

// Passing reports whether an answer is an error that may pass.
func Passing(response *fetch.Response) bool {
	switch response.Status {
	case http.StatusForbidden: // as some rate limits answer
		return response.RetryAfter > 0
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	}
	return response.Status/100 == 5
}

// StatusReason words a status that brought no page.
func StatusReason(status int) store.Reason {
	reason := store.Reason{Kind: fmt.Sprintf("HTTP %d", status), Detail: fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))}
	if status/100 == 3 {
		reason.Detail += ", with no http or https address to go to"
	}
	return reason
}

// read makes a visit out of a page's body.
func (a *attempt) read(ctx context.Context, before *store.Record) {
	link := a.Link
	response := store.Response{Status: a.out.Response.Status, Header: a.out.Response.Header, Body: a.out.Response.Body}
	doc := a.readDocument(ctx, &response)
	if doc == nil {
		return
	}
	if a.out.Response.SetCookie && link.Tries == 0 && refreshOf(doc) == doc.URL {
		a.out.Visit.Reason = CookieReason
		return
	}
	if a.renders(doc) {
		if doc = a.render(ctx, &response); doc == nil {
			return
		}
	}
	reserved := a.Site.Reserved | doc.Rights.Reserved(a.Site.Mining)
	switch to := refreshOf(doc); {
	case to != "" && to != doc.URL && (link.Seed || link.Example) && leadsOnlyTo(doc, to):
		a.redirect(to, true) // the user meant the page that their browser showed
		return
	case a.readsAsWall(doc):
		return
	case doc.IsNotFound() && !a.options.KeepNoIndex:
		a.settle(store.Withheld, NotFoundReason)
		return
	case link.Example && !link.Seed && len(doc.Links) == 0 && doc.IsShell():
		a.settle(store.Failed, store.Reason{Kind: "empty", Detail: "it has no text to learn from, unless a browser runs its scripts"})
		return
	case a.Kind == Example && reserved&a.options.Purpose == 0:
		a.settle(store.Outside, store.ReasonUnreached)
		a.out.Visit.Example = &store.Example{URL: link.URL, Response: response, InLinks: link.Sources()}
		return
	case doc.TooManyLinks:
		a.settle(store.Failed, store.Reason{Kind: "too many links", Detail: fmt.Sprintf("it has over the limit of %d links, or fewer under a very long URL", extract.MaxLinks)})
		return
	}

	page := &store.Page{
		ID: link.ID, URL: link.URL, Title: doc.Title, Language: doc.Language, Depth: link.Depth,
		FetchedAt: a.out.EndedAt, ChangedAt: a.out.EndedAt, Print: doc.Fingerprint(), Reserved: reserved, Site: a.Site,
	}
	a.compare(before, doc, response)
	a.followCanonical(ctx, doc, page)
	reading := a.Policy.Model.Read(doc, link)
	a.out.Doc = doc
	a.out.Visit.Found = reading.Found
	if page.Print.Exact == 0 {
		a.out.Hash = xxhash.Sum64(response.Body) ^ xxhash.Sum64(response.Rendered)
	}
	if against := reserved & a.options.Purpose; against != 0 {
		a.out.Hash = cmp.Or(a.out.Hash, page.Print.Exact)
		a.settle(store.Withheld, ReservedReason("the page", against))
		return
	}
	if doc.NoIndex && !a.options.KeepNoIndex {
		a.out.Hash = cmp.Or(a.out.Hash, page.Print.Exact)
		a.settle(store.Withheld, store.Reason{Kind: KindNoIndex, Detail: "the page asks not to be indexed"})
		if link.Example {
			a.out.Visit.Example = &store.Example{URL: link.URL, Response: response, InLinks: link.Sources()}
		}
		return
	}
	page.Verdict = reading.Verdict
	a.out.Visit.State = store.Stored
	a.out.Visit.Page = page
	a.out.Visit.Features = reading.Features
	a.out.Visit.Response = response
}

// refreshOf is where a page sends the browser, if it is only a notice that it does so.
func refreshOf(doc *extract.Doc) string {
	const maxNotice = 400
	if len(doc.Text) < maxNotice {
		if i := slices.IndexFunc(doc.Links, func(l extract.Link) bool { return l.Kind == extract.KindRefresh }); i >= 0 {
			return doc.Links[i].URL
		}
	}
	return ""
}

func leadsOnlyTo(doc *extract.Doc, url string) bool {
	return !slices.ContainsFunc(doc.Links, func(l extract.Link) bool { return l.URL != url })
}

// followCanonical treats the URL that a page names as its own as a link, and the page as a repeat if that one is stored.
// Sites often get rel=canonical wrong, so it never costs a page.
func (a *attempt) followCanonical(ctx context.Context, doc *extract.Doc, page *store.Page) {
	id := store.IDOf(doc.Canonical)
	if doc.Canonical == "" || id == page.ID {
		return
	}
	if home := Origin(doc.Canonical) + "/"; doc.Canonical == home && !strings.HasPrefix(doc.URL, home+"?") {
		return
	}
	doc.Links = append(doc.Links, extract.Link{URL: doc.Canonical, Anchor: doc.Title, Segment: -1})
	a.leaveCore()
	defer a.takeCore(ctx)
	if records, err := a.records.Pages(ctx, []store.ID{id}, 0); err == nil && records[0].Page.Seq != 0 {
		page.Repeat, page.DuplicateOf = store.NearDuplicate, records[0].Page.URL
	}
}
