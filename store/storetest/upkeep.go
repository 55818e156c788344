package storetest

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func revisits(f *fixture) {
	sources, later := numbered("a/", store.MaxReferrals+1), noon.Add(time.Hour)
	f.seed(append(sources, "b/fresh")...)
	for i, name := range sources {
		f.commit(page(name, float32(i)/16, "out/"))
	}
	fresh := page("b/fresh", 1)
	fresh.Page.FetchedAt = later
	f.commit(fresh)

	queued, err := f.Revisit(f.t.Context(), later)
	f.ok(err)
	equal(f, "pages due", queued, len(sources))
	equal(f, "the first", names(f.queue("", 1)), sources[len(sources)-1:])

	changed, same := page("a/0", 1, "out/", "a/new"), outcome("a/1", store.Stored)
	changed.Page.FetchedAt, changed.Response.Body, same.At = later, []byte("changed"), later
	receipt := f.commitBatch(store.Batch{MaxPages: 1, Visits: []store.Visit{
		changed, same, outcome("a/2", store.Failed), redirect("a/3", "a/moved", false), page("a/4", 1, "out/"),
	}})
	equal(f, "refused", receipt.Refused, nil)
	equal(f, "pages", receipt.Totals.Pages, len(sources)+1)
	equal(f, "queued", names(receipt.Queued), []string{"a/new", "a/moved"})
	r := f.record("a/0")
	equal(f, "a changed page", []any{r.Page.Seq, r.Page.ChangedAt, string(r.Response.Body)}, []any{uint64(1), later, "changed"})
	r = f.record("a/1")
	equal(f, "an unchanged page", []time.Time{r.Page.FetchedAt, r.Page.ChangedAt}, []time.Time{later, noon})
	equal(f, "pages that were not fetched", []store.State{f.link("a/2").State, f.link("a/3").State}, []store.State{store.Stored, store.Stored})
	equal(f, "in-links found again", f.link("out/").InLinks, len(sources))
	equal(f, "a page that wants a cookie first", names(f.commit(redirect("a/5", "a/5", true)).Queued), []string{"a/5"})
}

func revisions(f *fixture) {
	f.seed("a/1", "a/2")
	f.commit(page("a/1", 1), page("a/2", 1))
	newer := store.Verdict{Label: "other", Model: 2}
	f.ok(f.Revise(f.t.Context(), []store.Revision{
		{ID: id("a/1"), Verdict: newer, Features: &store.Features{Stamp: 7}},
		{ID: id("a/2"), Verdict: store.Verdict{Label: "older"}},
		{ID: id("a/none"), Verdict: newer},
	}))
	equal(f, "labels", f.counts().Labels, map[string]int{"other": 1, "relevant": 1})
	equal(f, "features", f.record("a/1").Features.Stamp, 7)
	second, err := f.ScanPages(f.t.Context(), 1, 10, 0)
	f.ok(err)
	equal(f, "pages after the first", second, []store.Record{{Page: f.record("a/2").Page}})
}

func (f *fixture) sweep(judge store.Ranker) {
	f.fail.Helper()
	for scan := (store.LinkScan{Limit: 2}); ; {
		next, err := f.Sweep(f.t.Context(), scan, judge)
		f.ok(err)
		if scan.After = next; next == 0 {
			return
		}
	}
}

func sweeps(f *fixture) {
	f.seed("a/")
	f.commit(page("a/", 0.5, "a/up", "a/still", "a/trap", "a/nan", "out/"))
	scores := map[string]float32{"a/up": 0.9, "a/still": 0.51, "out/": 0.7, "a/nan": float32(math.NaN())}
	f.sweep(func(l *store.Link) {
		l.State, l.Reason, l.Score = store.Queued, store.Reason{}, scores[shortName(l.URL)]
		if l.ID == id("a/trap") {
			l.State, l.Reason = store.Trap, store.Reason{Kind: "calendar"}
		}
	})
	equal(f, "queue", names(f.queue("", 3)), []string{"a/up", "out/", "a/still"})
	equal(f, "a score that hardly moved", f.link("a/still").Score, 0.5)
	equal(f, "a stored link", f.link("a/").State, store.Stored)
	traps, _, err := f.ScanLinks(f.t.Context(), store.LinkScan{States: []store.State{store.Trap}, Limit: 100})
	f.ok(err)
	equal(f, "traps", names(traps), []string{"a/trap"})
	f.sweep(judge)
	equal(f, "a trap judged again", f.link("a/trap").State, store.Queued)
}

func additions(f *fixture) {
	f.seed("a/", "a/failed", "a/robots")
	f.commit(page("a/", 0.5, "a/1", "a/2", "a/failed", "out/"), outcome("a/failed", store.Failed), outcome("a/robots", store.Withheld))
	var all []store.Addition
	for _, name := range []string{"a/", "a/failed", "a/robots", "out/", "b/new", "b/new"} {
		all = append(all, store.Addition{URL: url(name), Score: 0.25, Given: 0.75})
	}
	equal(f, "added", f.add(all...), []store.Added{
		{Before: store.Stored, Raised: 2}, {Before: store.Failed}, {Before: store.Withheld}, {Before: store.Outside}, {}, {Before: store.Queued},
	})
	f.add(store.Addition{URL: url("a/1"), Score: 0.1}, store.Addition{URL: url("c/map"), Sitemap: true})
	l := f.link("a/1")
	equal(f, "a raised link", []any{l.Score, l.Given, l.Depth}, []any{float32(0.75), float32(0.75), 0})
	equal(f, "a sitemap", f.link("c/map").Sitemap, true)
	equal(f, "queued", f.counts().Queued, 7)
}

func learning(f *fixture) {
	ctx := f.t.Context()
	labels := []store.Label{{URL: url("a/3"), Label: awkward, At: noon}, {URL: url("a/1"), Label: "x", At: noon}, {URL: url("a/2"), Label: "y", At: noon}}
	f.ok(f.PutLabels(ctx, labels))
	before := f.counts().Labelled
	f.ok(f.PutLabels(ctx, labels))
	equal(f, "changes after the same labels", f.counts().Labelled, before)
	f.ok(f.PutLabels(ctx, []store.Label{{URL: url("a/1")}}))
	got, err := f.Labels(ctx)
	f.ok(err)
	equal(f, "labels", got, []store.Label{labels[0], labels[2]})

	judged := func(path, label string) store.Label {
		return store.Label{URL: url(path), Label: label, At: noon, Source: store.FromJudge, Reason: awkward}
	}
	confirmed := store.Label{URL: url("a/4"), Label: "x", At: noon}
	f.ok(f.PutLabels(ctx, []store.Label{judged("a/1", "x"), judged("a/2", "x"), judged("a/3", ""), judged("a/4", "x"), judged("a/5", "x")}))
	f.ok(f.PutLabels(ctx, []store.Label{confirmed, judged("a/5", "")}))
	var ids []store.ID
	for _, path := range []string{"a/1", "a/2", "a/3", "a/4", "a/5"} {
		ids = append(ids, store.IDOf(url(path)))
	}
	got, err = f.LabelsOf(ctx, ids)
	f.ok(err)
	equal(f, "labels of the user and the judge", got, []store.Label{judged("a/1", "x"), labels[2], labels[0], confirmed, {}})

	given := store.Example{URL: url("e/given"), Response: store.Response{Body: []byte("x")}, InLinks: []extract.InLink{{Anchor: awkward}}}
	f.ok(f.PutExamples(ctx, []store.Example{given}))
	f.add(store.Addition{URL: url("e/fetched"), Example: true})
	equal(f, "pending", f.counts().Pending, 1)
	fetched := outcome("e/fetched", store.Outside)
	fetched.Example = &store.Example{URL: fetched.URL}
	f.commit(fetched)
	first, err := f.Examples(ctx, 0, 1)
	f.ok(err)
	rest, err := f.Examples(ctx, store.IDOf(first[0].URL), 10)
	f.ok(err)
	if first[0].URL != given.URL {
		first, rest = rest, first
	}
	equal(f, "examples", append(first, rest...), []store.Example{given, *fetched.Example})
	equal(f, "totals", f.counts().Totals, store.Totals{Labelled: 11})

	f.ok(f.PutModel(ctx, 2, []byte(awkward)))
	equal(f, "a model no newer", errors.Is(f.PutModel(ctx, 2, []byte("stale")), store.ErrStaleModel), true)
	version, model, err := f.Model(ctx)
	f.ok(err)
	equal(f, "model", []any{version, string(model)}, []any{2, awkward})
	same := strings.Repeat("the same ", 100_000)
	for i, next := range []string{same + "once", same + "twice", "shorter"} {
		f.ok(f.PutModel(ctx, 3+i, []byte(next)))
		_, model, err = f.Model(ctx)
		f.ok(err)
		equal(f, "a model that repeats part of the last is whole", string(model) == next, true)
	}

	for i, value := range [][]byte{[]byte(awkward), nil} {
		f.ok(f.PutNote(ctx, awkward, value))
		note, err := f.Note(ctx, awkward)
		f.ok(err)
		equal(f, "note", []any{note, f.counts().Noted}, []any{value, i + 1})
	}
}

// Fill puts a little of everything into an empty store, and leaves a/next queued.
func Fill(t *testing.T, s store.Store) {
	t.Helper()
	f, ctx := &fixture{Store: s, t: t, fail: t}, t.Context()
	sources := numbered("a/", store.MaxReferrals+1)
	f.seed(sources...)
	for i, name := range sources {
		v := page(name, 0.5, "a/next", "b/old", "out/")
		v.Page.Print = extract.Fingerprint{Exact: uint64(i + 1), Near: 1 << i}
		f.commit(v)
	}
	f.commitBatch(store.Batch{Visits: []store.Visit{redirect("b/old", "b/new", false)}, Paces: []store.Pace{{Host: "b.test", Failures: 1}}})
	f.ok(f.PutLabels(ctx, []store.Label{{URL: url("a/1"), Label: "x", At: noon}}))
	f.ok(f.PutExamples(ctx, []store.Example{{URL: url("e/")}}))
	f.ok(f.PutModel(ctx, 1, []byte("model")))
	f.ok(f.PutNote(ctx, store.NoteStop, []byte("stopped")))
}

// Step commits a batch that follows Fill and changes every kind of row. Applied twice, it leaves another result.
func Step(t *testing.T, s store.Store) (store.Receipt, error) {
	v := page("a/next", 1, "a/0", "b/old", "c/", "out/")
	v.Page.Print = extract.Fingerprint{Exact: 1, Near: 1}
	return s.Commit(t.Context(), store.Batch{Visits: []store.Visit{v, outcome("b/new", store.Queued)}}, judge)
}

func copies(f *fixture) {
	ctx, back := f.t.Context(), newFixture(f.t, f.open())
	Fill(f.t, f)
	between, done := store.Memory(), 0.0
	f.ok(store.Copy(ctx, f, between, func(share float64) { done = share }))
	f.ok(store.Copy(ctx, between, back, func(float64) {}))
	equal(f, "progress nears 1", done > 0.9 && done <= 1, true)
	equal(f, "hosts to lease", len(back.beat(store.Heartbeat{Worker: "w", Want: 10}).Hosts), 2)
	for _, s := range []store.Store{f, back} {
		_, err := Step(f.t, s)
		f.ok(err)
	}
	equal(f, "a copy into a crawl", errors.Is(store.Copy(ctx, between, back, func(float64) {}), store.ErrOccupied), true)
	equal(f, "the copy, one step on", Dump(f.t, back), Dump(f.t, f))
}
