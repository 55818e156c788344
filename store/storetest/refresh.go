package storetest

import (
	"slices"
	"time"

	"github.com/forage/forage/store"
)

const day = 24 * time.Hour

// refresh queues what is due at a time, and names it.
func (f *fixture) refresh(at time.Time) []string {
	f.fail.Helper()
	_, err := f.Refresh(f.t.Context(), at, time.Hour)
	f.ok(err)
	queue, err := f.Queue(f.t.Context(), "", 100)
	f.ok(err)
	return slices.Sorted(slices.Values(names(queue)))
}

// list is the visit to a sitemap that gives each page a date.
func list(at time.Time, dates map[string]time.Time) store.Visit {
	v := outcome("a/map", store.Read)
	v.At, v.Reason.Kind = at, store.ReasonList
	v.Dates = store.Dates{Of: map[store.ID]time.Time{}, Complete: true}
	for name, date := range dates {
		v.Dates.Of[id(name)] = date
	}
	return v
}

func unchanged(at time.Time, names ...string) (visits []store.Visit) {
	for _, name := range names {
		v := outcome(name, store.Stored)
		v.At = at
		visits = append(visits, v)
	}
	return visits
}

func whatIsDue(f *fixture) {
	f.seed("a/")
	f.commit(page("a/", 1, "a/plain", "a/dated", "a/map", "a/dead"))
	old := map[string]time.Time{"a/dated": noon.Add(-9 * day)}
	f.commit(list(noon, old))
	f.commit(page("a/plain", 1), page("a/dated", 1), outcome("a/dead", store.Failed))

	at := noon.Add(time.Minute)
	equal(f, "due at once", f.refresh(at), []string{"a/", "a/map"})
	f.commit(append(unchanged(at, "a/"), list(at, old))...)
	f.audit()

	at = noon.Add(10 * day)
	equal(f, "due later", f.refresh(at), []string{"a/", "a/dead", "a/map", "a/plain"})
	dead := outcome("a/dead", store.Failed)
	dead.At = at
	f.commit(append(unchanged(at, "a/", "a/plain"), dead, list(at, old))...)

	at = at.Add(day)
	equal(f, "due a day after that", f.refresh(at), []string{"a/", "a/map"})
	for i, want := range [][]string{{"a/dated"}, nil} { // a date that has once been wrong is not believed
		news := list(at, map[string]time.Time{"a/dated": at.Add(time.Duration(i) * time.Second)})
		equal(f, "queued by a new date", names(f.commitBatch(store.Batch{Visits: []store.Visit{news}, Refresh: true}).Queued), want)
		f.commit(unchanged(at, want...)...)
		f.refresh(at)
	}
}

func copiesKeepTheirPlaces(f *fixture) {
	text := func(name string, hash uint64, at time.Time) store.Visit {
		v := page(name, 1)
		v.Page.Print.Exact, v.Page.FetchedAt, v.At = hash, at, at
		return v
	}
	f.seed("a/original", "a/copy")
	f.commit(text("a/original", 7, noon), text("a/copy", 7, noon))
	queued := f.commitBatch(store.Batch{Again: ids("a/copy")}).Queued
	equal(f, "queued with the copy", len(queued), 2)
	equal(f, "the original is first", f.link("a/original").Score > f.link("a/copy").Score, true)
	f.commit(text("a/original", 8, noon.Add(day)))
	f.commit(text("a/copy", 8, noon.Add(day)))
	p := f.record("a/copy").Page
	equal(f, "the copy", []any{p.DuplicateOf, p.ChangedAt}, []any{url("a/original"), noon})
}
