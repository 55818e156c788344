package crawler

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// readPage fetches a job's link, and turns the response into its visit.
func (w *workers) readPage(ctx context.Context, j *job) {
	link := &j.task.Link
	request := fetch.Request{URL: link.URL, Kind: fetch.Page}
	var before store.Record
	if link.Seq != 0 {
		var records []store.Record
		if records, j.err = w.records.Pages(ctx, []store.ID{link.ID}, store.WithResponse); j.err != nil {
			j.endedAt = time.Now()
			return
		}
		before = records[0]
		request.ETag, request.LastModified = before.Response.Header.Get("ETag"), before.Response.Header.Get("Last-Modified")
	}
	if !w.get(ctx, j, request) {
		return
	}
	j.visit.At = j.endedAt
	switch {
	case j.response.Status == http.StatusNotModified && link.Seq != 0:
		j.visit.State = store.Stored
	case w.meetsWall(j), j.settleByStatus():
	case j.response.FileType != "":
		j.settle(store.File, j.response.FileType, "the server says that it is no page")
	default:
		w.read(ctx, j, &before.Page)
	}
}

func (j *job) settle(state store.State, kind, detail string) {
	j.visit.State, j.visit.Reason = state, store.Reason{Kind: kind, Detail: detail}
}

// settleByStatus deals with every response but a success. One that may pass is left for the engine to weigh.
func (j *job) settleByStatus() bool {
	response := &j.response
	switch status := response.Status; {
	case status/100 == 2 && status != http.StatusNoContent:
		return false
	case status/100 == 3 && response.Location != "":
		j.redirect(response.Location, response.SetCookie || !permanent(status))
	case passing(response):
	case response.SetCookie && j.task.Link.Tries == 0 && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		j.visit.Reason = cookieReason
	default:
		j.visit.State, j.visit.Reason = store.Failed, statusReason(status)
	}
	return true
}

func (j *job) redirect(target string, temporary bool) {
	j.visit.State, j.visit.Target, j.visit.Temporary = store.Redirected, target, temporary
}

func statusReason(status int) store.Reason {
	reason := store.Reason{Kind: fmt.Sprintf("HTTP %d", status), Detail: fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))}
	if status/100 == 3 {
		reason.Detail += ", with no http or https address to go to"
	}
	return reason
}

// read makes a visit out of a page's body.
func (w *workers) read(ctx context.Context, j *job, before *store.Page) {
	link := &j.task.Link
	response := store.Response{Status: j.response.Status, Header: j.response.Header, Body: j.response.Body}
	doc := response.Doc(link.URL)
	if j.response.SetCookie && link.Tries == 0 && refreshOf(doc) == doc.URL {
		j.visit.Reason = cookieReason
		return
	}
	if w.renders(doc, response.Header) {
		if doc = w.render(ctx, j, &response); doc == nil {
			return
		}
	}
	switch to := refreshOf(doc); {
	case to != "" && to != doc.URL && (link.Seed || link.Example) && leadsOnlyTo(doc, to):
		j.redirect(to, true) // the user meant the page that their browser showed
		return
	case j.readsAsWall(doc):
		return
	case j.kind == exampleJob:
		j.visit.State, j.visit.Reason = store.Outside, store.ReasonUnreached
		j.visit.Example = &store.Example{URL: link.URL, Response: response, InLinks: link.Sources()}
		return
	case doc.TooManyLinks:
		j.settle(store.Failed, "too many links", fmt.Sprintf("it has over the limit of %d links, or fewer under a very long URL", extract.MaxLinks))
		return
	case doc.IsNotFound() && !link.Seed && !link.Example:
		j.settle(store.Withheld, "not found", "it says that there is no such page, though its status says that there is")
		return
	}

	page := &store.Page{
		ID: link.ID, URL: link.URL, Title: doc.Title, Language: doc.Language, Depth: link.Depth,
		FetchedAt: j.endedAt, ChangedAt: j.endedAt, Print: doc.Fingerprint(),
	}
	w.followCanonical(ctx, doc, page)
	reading := j.model.Read(doc, link)
	j.doc, j.visit.Found = doc, reading.Found
	if page.Print.Exact == 0 {
		j.hash = xxhash.Sum64(response.Body) ^ xxhash.Sum64(response.Rendered)
	}
	if doc.NoIndex && !w.options.KeepNoIndex {
		j.hash = cmp.Or(j.hash, page.Print.Exact)
		j.settle(store.Withheld, "noindex", "the page asks not to be indexed")
		if link.Example {
			j.visit.Example = &store.Example{URL: link.URL, Response: response, InLinks: link.Sources()}
		}
		return
	}
	if page.Print.Exact != 0 && page.Print.Exact == before.Print.Exact {
		page.ChangedAt = before.ChangedAt
	}
	page.Verdict = reading.Verdict
	j.visit.State, j.visit.Page, j.visit.Features, j.visit.Response = store.Stored, page, reading.Features, response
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
func (w *workers) followCanonical(ctx context.Context, doc *extract.Doc, page *store.Page) {
	id := store.IDOf(doc.Canonical)
	if doc.Canonical == "" || id == page.ID {
		return
	}
	if home := originOf(doc.Canonical) + "/"; doc.Canonical == home && !strings.HasPrefix(doc.URL, home+"?") {
		return
	}
	doc.Links = append(doc.Links, extract.Link{URL: doc.Canonical, Anchor: doc.Title, Segment: -1})
	if records, err := w.records.Pages(ctx, []store.ID{id}, 0); err == nil && records[0].Page.Seq != 0 {
		page.Repeat, page.DuplicateOf = store.NearDuplicate, records[0].Page.URL
	}
}
