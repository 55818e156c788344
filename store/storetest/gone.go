package storetest

import (
	"time"

	"github.com/forage/forage/store"
)

func gonePages(f *fixture) {
	first, second := noon.Add(time.Hour), noon.Add(2*time.Hour)
	sameText := func(name string, at time.Time) store.Visit {
		v := page(name, 1)
		v.Page.Print.Exact, v.Page.FetchedAt = 7, at
		return v
	}
	gone := func(v store.Visit) store.Visit {
		v.Gone, v.At, v.Reason = true, first, store.Reason{Kind: "HTTP 410"}
		return v
	}
	revisit := func(before time.Time, visits ...store.Visit) {
		_, err := f.Revisit(f.t.Context(), before)
		f.ok(err)
		f.commit(visits...)
		f.audit()
	}
	f.seed("a/original", "a/copy", "a/moved")
	f.commit(sameText("a/original", noon), sameText("a/copy", noon), page("a/moved", 1))

	revisit(first, gone(outcome("a/original", store.Failed)), gone(redirect("a/moved", "a/gate", true)))
	p := f.record("a/original").Page
	equal(f, "a gone page", []any{p.Gone.Kind, p.FirstAt, p.ChangedAt}, []any{"HTTP 410", noon, first})
	p = f.record("a/copy").Page
	equal(f, "its duplicate", []any{p.Counted(), p.ChangedAt}, []any{true, first})
	equal(f, "a moved page", f.record("a/moved").Page.MovedTo, url("a/gate"))
	totals := f.counts().Totals
	equal(f, "pages, gone and wanted", []int{totals.Pages, totals.Gone, totals.Wanted}, []int{3, 2, 1})
	equal(f, "a page that was only sent round", names(f.commit(redirect("a/gate", "a/moved", true)).Queued), []string{"a/moved"})

	unchanged := outcome("a/moved", store.Stored)
	unchanged.At = second
	revisit(second, sameText("a/original", second), unchanged)
	p = f.record("a/original").Page
	equal(f, "a page that is back", []any{p.IsGone(), p.DuplicateOf, p.ChangedAt}, []any{false, url("a/copy"), second})
	equal(f, "gone", f.counts().Gone, 0)
}

func askingAgain(f *fixture) {
	f.seed("a/")
	f.commit(page("a/", 1, "a/closed", "a/members", "a/kept"))
	f.commit(outcome("a/closed", store.Withheld), redirect("a/members", "a/login", true), page("a/kept", 1))
	for _, name := range []string{"a/closed", "a/members", "a/kept", "a/unknown"} {
		f.add(store.Addition{URL: url(name), Score: 0.5, Again: true})
	}
	l := f.link("a/members")
	equal(f, "a link that redirected", []any{l.State, l.Target, l.Depth}, []any{store.Queued, "", 1})
	equal(f, "the rest", []store.State{f.link("a/closed").State, f.link("a/kept").State, f.link("a/unknown").State}, []store.State{store.Queued, store.Stored, store.Unknown})
}
