package storetest

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// awkward is text that a database's text type would refuse.
const awkward = "nul \x00, bad \xff\xfe, 'quote\\"

func pageRoundTrip(f *fixture) {
	f.seed("a/")
	v := page("a/", 0.75, "b/x")
	v.Page = &store.Page{
		Title: awkward, Language: "fr", Reserved: extract.Mining, Site: store.SiteRights{Reserved: extract.AITrain, ReadRobots: true},
		FetchedAt: noon, ChangedAt: noon, Print: extract.Fingerprint{Exact: 1 << 63, Near: 7},
		Verdict: store.Verdict{Label: awkward, Score: 0.5, Relevance: 0.75, Wanted: true, ByUser: true, Model: 3},
	}
	v.Features = store.Features{
		Terms: extract.Terms{IDs: []extract.Term{1, 1 << 31}, Counts: []uint8{255, 1}}, Stamp: 9, Segments: []uint32{4}, Out: ids("b/x"),
	}
	v.Response = store.Response{Status: 203, Header: http.Header{"Etag": {awkward, ""}}, Body: []byte(awkward), Rendered: []byte("<p>")}
	ref := store.Referral{
		From: v.ID, Source: extract.InLink{URL: v.URL, Title: awkward, Anchor: "x"}, Relevance: 0.75, Context: []uint32{1, 2},
		Path: 3, Segment: 4, Region: extract.RegionNav, Siblings: 60000,
	}
	v.Found[0].Referral = ref
	receipt := f.commit(v)

	want := *v.Page
	want.Size = len(v.Response.Body) + len(v.Response.Rendered)
	want.ID, want.URL, want.Seq = v.ID, v.URL, 1
	link := store.Link{ID: v.ID, URL: v.URL, State: store.Stored, Seq: 1, Seed: true, Score: 2}
	equal(f, "record", f.record("a/"), store.Record{Page: want, Link: link, Features: v.Features, Response: v.Response})
	found := store.Link{
		ID: id("b/x"), URL: url("b/x"), State: store.Queued, Depth: 1, Score: 0.75, InLinks: 1, Referrals: []store.Referral{ref},
	}
	equal(f, "found link", f.link("b/x"), found)
	equal(f, "receipt", receipt, store.Receipt{
		Pages: []store.Page{want}, Queued: []store.Link{found}, Sites: []store.Site{{Name: "a.test", Pages: 1, Wanted: 1}},
		Totals: store.Totals{Pages: 1, Wanted: 1, Queued: 1, Hosts: 1, LastPage: 1},
	})

	bare, err := f.Pages(f.t.Context(), ids("b/x", "a/", "c/unknown"), 0)
	f.ok(err)
	equal(f, "records without parts", bare, []store.Record{{}, {Page: want}, {}})
	equal(f, "unknown link", f.link("c/unknown"), store.Link{ID: id("c/unknown")})
}

func queueOrder(f *fixture) {
	f.seed("a/", "b/")
	f.walk(page("a/", 0.2, "a/shallow", "a/hub", "b/poor", "out/"), page("a/hub", 0.2, "a/deep"), page("b/", 0.9, "a/good"))
	equal(f, "queue of a host", names(f.queue("a.test", 10)), []string{"a/good", "a/shallow", "a/deep"})
	equal(f, "best of all hosts", names(f.queue("", 1)), []string{"a/good"})
	equal(f, "links of all hosts", len(f.queue("", 10)), 4)
	equal(f, "queue of a host with none", f.queue("out.test", 10), nil)
}

func referrals(f *fixture) {
	sources := numbered("a/", 2*store.MaxReferrals)
	f.seed(append(sources, "a/closed")...)
	f.commit(page("a/closed", 0))
	for i, name := range sources {
		v := page(name, float32(i)/32, "b/", "a/closed", name)
		v.Found[0].Referral.NoFollow = i >= store.MaxReferrals+2
		f.commit(v)
	}
	open := f.link("b/")
	equal(f, "in-links counted", open.InLinks, len(sources))
	var kept []string
	for _, ref := range slices.Backward(open.Referrals) {
		kept = append(kept, shortName(ref.Source.URL))
	}
	equal(f, "the most relevant that may be followed", kept, sources[2:store.MaxReferrals+2])
	equal(f, "referrals of a stored link", len(f.link("a/closed").Referrals), store.MaxReferrals)
	f.inLinksAre("b/", sources...)
	f.inLinksAre("a/closed", sources...)
	f.inLinksAre("a/0")
}

func refusals(f *fixture) {
	f.seed("a/", "a/flaky", "a/gone")
	gone := outcome("a/gone", store.Failed)
	gone.Reason = store.Reason{Kind: "HTTP 404", Detail: awkward}
	flaky := outcome("a/flaky", store.Queued)
	receipt := f.commitBatch(store.Batch{Visits: []store.Visit{page("a/", 1), page("a/", 1, "a/x"), page("a/never", 1, "a/y"), flaky, gone}})
	equal(f, "refused", receipt.Refused, ids("a/", "a/never"))
	equal(f, "queued", names(receipt.Queued), []string{"a/flaky"})
	equal(f, "tries", f.link("a/flaky").Tries, 1)
	equal(f, "reason", f.link("a/gone").Reason, gone.Reason)
	equal(f, "links", len(f.allLinks()), 3)

	_, err := f.Commit(f.t.Context(), store.Batch{Visits: []store.Visit{outcome("a/flaky", store.Unknown)}}, judge)
	equal(f, "a visit with no outcome is an error", err != nil, true)
}

func budgets(f *fixture) {
	f.seed("a/1", "a/2", "a/3", "b/1", "b/2", "b/3")
	receipt := f.commitBatch(store.Batch{MaxPages: 3, MaxSitePages: 2, Visits: []store.Visit{
		page("a/1", 1), page("a/2", 1), page("a/3", 1, "c/"), page("b/1", 1), page("b/2", 1, "c/"), outcome("b/3", store.Failed),
	}})
	equal(f, "refused", receipt.Refused, ids("a/3", "b/2"))
	equal(f, "still queued", slices.Sorted(slices.Values(names(f.queue("", 10)))), []string{"a/3", "b/2"})
}

func depths(f *fixture) {
	f.seed("a/0", "b/1", "b/2")
	f.walk(page("a/0", 1, "a/1"), page("a/1", 1, "a/2"), page("a/2", 1, "a/3"), page("a/3", 1, "a/old", "a/0"), redirect("a/old", "a/4", false))
	all := func() []int { return []int{f.link("a/2").Depth, f.link("a/3").Depth, f.link("a/4").Depth} }
	equal(f, "depths", all(), []int{2, 3, 4})
	f.commit(page("b/1", 1, "a/3"))
	equal(f, "depths after a shortcut", all(), []int{2, 1, 4})
	f.seed("a/3")
	equal(f, "depths after a new seed", all(), []int{2, 0, 1})
	f.walk(page("a/4", 1, "a/5"), page("a/5", 1, "a/6"), page("a/6", 1, "a/7"))
	receipt := f.commitBatch(store.Batch{ExactDepth: true, Visits: []store.Visit{page("b/2", 1, "a/5")}})
	equal(f, "links queued", names(receipt.Queued), []string{"a/7"})
	equal(f, "exact depth", receipt.Queued[0].Depth, 3)
}

func sitemaps(f *fixture) {
	f.seed("a/")
	home := page("a/", 1, "a/x")
	home.Sitemaps = []string{url("a/map.xml"), url("a/")}
	f.commit(home)
	equal(f, "which is a sitemap", []bool{f.link("a/map.xml").Sitemap, f.link("a/").Sitemap}, []bool{true, false})
	sitemap := page("a/map.xml", 0.5, "a/", "a/x", "a/y")
	sitemap.State, sitemap.Page = store.Read, nil
	f.commit(sitemap)
	equal(f, "queue", names(f.queue("a.test", 10)), []string{"a/x", "a/y"})
	f.inLinksAre("a/x", "a/")
	f.inLinksAre("a/y")
	equal(f, "referrals of a stored page", f.link("a/").Referrals, nil)

	for _, list := range []string{"a/feed.xml", "a/map2.xml"} {
		f.add(store.Addition{URL: url(list), Sitemap: true})
		visit := page(list, 0, "a/y")
		visit.State, visit.Page = store.Read, nil
		if list == "a/feed.xml" {
			visit.Found[0].Referral.Context = make([]uint32, 20)
		}
		f.commit(visit)
	}
	referrals := f.link("a/y").Referrals
	equal(f, "a feed's entry takes the place of a sitemap's", []int{len(referrals), len(referrals[0].Context)}, []int{1, 20})
}

func largeVisit(f *fixture) {
	const links = 4200 // more than one step of a walk reads, and more bytes than one transaction of Badger holds
	f.seed("a/")
	v := page("a/", 1, numbered("b/"+strings.Repeat("long", 50), links)...)
	v.Response.Body = make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(v.Response.Body) // It cannot fail.
	equal(f, "links queued", f.commit(v).Totals.Queued, links)
	equal(f, "the body is whole", slices.Equal(f.record("a/").Response.Body, v.Response.Body), true)
}

func redirects(f *fixture) {
	sources := numbered("a/", store.MaxReferrals+3)
	f.seed(append(sources, "a/late")...)
	for _, name := range sources {
		f.commit(page(name, 0.5, "b/old"))
	}
	f.add(store.Addition{URL: url("b/old"), Given: 0.25, Example: true})
	f.commit(redirect("b/old", "b/mid", false))
	receipt := f.commit(redirect("b/mid", "c/new", false))
	equal(f, "queued", names(receipt.Queued), []string{"c/new"})
	heir := receipt.Queued[0]
	equal(f, "inherited", []any{heir.Hops, heir.Depth, heir.Given, heir.Example, heir.InLinks, heir.Score},
		[]any{2, 1, float32(0.25), true, len(sources), float32(0.5)})

	f.commit(page("a/late", 1, "b/old", "c/new"))
	equal(f, "two links to one end count once", f.link("c/new").InLinks, len(sources)+1)
	f.commit(page("c/new", 1, "b/old"))
	f.inLinksAre("c/new", append(sources, "a/late")...)
	equal(f, "adding the old URL", f.add(store.Addition{URL: url("b/old")}), []store.Added{{Before: store.Stored}})
}

func redirectLoops(f *fixture) {
	f.seed("a/", "b/1", "c/self", "d/%7Ex")
	f.walk(page("a/", 1, "a/page"), redirect("a/page", "a/cookie", true), redirect("a/cookie", "a/page", true))
	back := f.link("a/page")
	equal(f, "after a round for a cookie", []any{back.State, back.Hops, back.InLinks, back.Target}, []any{store.Queued, 2, 1, ""})
	f.inLinksAre("a/page", "a/")

	f.walk(redirect("b/1", "b/2", false), redirect("b/2", "b/1", false), redirect("c/self", "c/self", false))
	for _, name := range []string{"b/2", "c/self"} {
		equal(f, name, []any{f.link(name).State, f.link(name).Reason.Kind}, []any{store.Failed, store.ReasonRedirectLoop})
	}

	f.commit(redirect("d/%7Ex", "d/~x", false))
	equal(f, "a redirect to another spelling", names(f.queue("d.test", 10)), []string{"d/~x"})
}

func printed(name string, exact, near uint64) store.Visit {
	v := page(name, 1)
	v.Page.Print = extract.Fingerprint{Exact: exact, Near: near}
	return v
}

func (f *fixture) repeatIs(name string, repeat store.Repeat, of string) {
	f.fail.Helper()
	p := f.record(name).Page
	equal(f, "repeat of "+name, []any{p.Repeat, shortName(p.DuplicateOf)}, []any{repeat, of})
}

func duplicates(f *fixture) {
	const text = 0x1111_2222_3333_4444
	f.seed("a/first", "a/same", "b/near", "a/far", "a/blank1", "a/blank2", "a/print")
	canonical := printed("a/print", 5, 5)
	canonical.Page.Repeat, canonical.Page.DuplicateOf = store.NearDuplicate, url("a/far")
	f.commit(printed("a/first", 1, text), printed("a/same", 1, text))
	f.commit(printed("b/near", 2, text^0x0001_0001_0001_0000), printed("a/far", 3, text^0xf), printed("a/blank1", 0, 0), printed("a/blank2", 0, 0), canonical)
	f.repeatIs("a/first", store.Original, "")
	f.repeatIs("a/same", store.ExactDuplicate, "a/first")
	f.repeatIs("b/near", store.NearDuplicate, "a/first")
	f.repeatIs("a/far", store.Original, "")
	f.repeatIs("a/blank2", store.Original, "")
	f.repeatIs("a/print", store.NearDuplicate, "a/far")

	_, err := f.Revisit(f.t.Context(), noon.Add(1))
	f.ok(err)
	f.commit(printed("a/first", 9, 1<<64-1), outcome("a/same", store.Stored))
	f.repeatIs("a/same", store.Original, "")
}

func changedOriginal(f *fixture) {
	f.seed("a/latest", "a/post", "b/post")
	f.commit(printed("a/latest", 1, 0), printed("a/post", 1, 0), printed("b/post", 1, 0))
	_, err := f.Revisit(f.t.Context(), noon.Add(1))
	f.ok(err)
	f.walk(outcome("a/post", store.Stored), printed("b/post", 1, 0), printed("a/latest", 2, 0))
	f.repeatIs("a/post", store.Original, "")
	f.repeatIs("b/post", store.ExactDuplicate, "a/post")
}

func popularLink(f *fixture) {
	sources := numbered("a/", 800)
	f.seed(sources...)
	for group := range slices.Chunk(sources, 50) {
		var visits []store.Visit
		for _, name := range group {
			visits = append(visits, page(name, 0.5, "b/"))
		}
		f.commit(visits...)
	}
	if l := f.link("b/"); l.InLinks < 600 || l.InLinks > 1000 {
		f.t.Errorf("800 referrals are estimated as %d", l.InLinks)
	}
	f.inLinksAre("b/", sources...)
}
