// Package storetest is the contract of a store.Store, as tests. Every backend passes the same ones.
package storetest

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Run tests the contract on stores that open gives, each empty. It closes them. Leases that end need a clock:
// see Expiry.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(*fixture){
		"a page comes back as it was stored":                   pageRoundTrip,
		"the queue is best first, then shallowest":             queueOrder,
		"a link keeps its best referrals":                      referrals,
		"a popular link has every edge and an estimated count": popularLink,
		"a visit needs a queued link":                          refusals,
		"budgets are exact":                                    budgets,
		"a shorter way lowers the depth":                       depths,
		"a sitemap makes no edges":                             sitemaps,
		"a visit of any size is whole":                         largeVisit,
		"a redirect hands everything on":                       redirects,
		"redirects that loop":                                  redirectLoops,
		"repeats are found":                                    duplicates,
		"a duplicate succeeds an original that changed":        changedOriginal,
		"a revisit keeps its place and its evidence":           revisits,
		"a page that is gone gives way, and may return":        gonePages,
		"what is due is stored":                                whatIsDue,
		"copies that change together keep their places":        copiesKeepTheirPlaces,
		"a closed link is asked for again":                     askingAgain,
		"revising keeps the counts true":                       revisions,
		"a sweep writes what matters":                          sweeps,
		"additions":                                            additions,
		"labels, examples, models and notes":                   learning,
		"edits of a note at once lose none":                    concurrentNotes,
		"hosts are leased to one worker, fairly":               leases,
		"a holder hears of changes":                            changes,
		"a holder hears of its twin":                           twins,
		"a failing host waits its turn":                        failingHosts,
		"workers that commit at once lose nothing":             concurrentCommits,
		"a copy is whole, and only into an empty one":          copies,
		"any history agrees with a simple model":               agreesWithModel,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, open(t))
			f.open = func() store.Store { return open(t) }
			test(f)
			f.audit()
		})
	}
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fixture is a store whose errors end the test.
type fixture struct {
	store.Store
	t    *testing.T
	fail failer
	open func() store.Store
}

func newFixture(t *testing.T, s store.Store) *fixture {
	f := &fixture{Store: s, t: t, fail: t}
	t.Cleanup(func() { f.ok(s.Close()) })
	return f
}

func (f *fixture) ok(err error) {
	f.fail.Helper()
	if err != nil {
		f.fail.Fatalf("%v", err)
	}
}

// equal takes an empty list for a nil one.
func equal[T any](f *fixture, what string, got, want T) {
	f.fail.Helper()
	if g, w := reflect.ValueOf(got), reflect.ValueOf(want); g.Kind() == reflect.Slice && g.Len() == 0 && w.Len() == 0 {
		return
	}
	if !reflect.DeepEqual(got, want) {
		f.fail.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

var noon = time.Date(2026, 1, 2, 12, 0, 0, 123, time.UTC)

// url spells out a short name: "a/x" is http://a.test/x.
func url(name string) string { return "http://" + strings.Replace(name, "/", ".test/", 1) }

func id(name string) store.ID { return store.IDOf(url(name)) }

func ids(names ...string) (all []store.ID) {
	for _, name := range names {
		all = append(all, id(name))
	}
	return all
}

func shortName(url string) string {
	return strings.Replace(strings.TrimPrefix(url, "http://"), ".test/", "/", 1)
}

func names(links []store.Link) (all []string) {
	for _, l := range links {
		all = append(all, shortName(l.URL))
	}
	return all
}

func outcome(name string, state store.State) store.Visit {
	return store.Visit{ID: id(name), URL: url(name), State: state, At: noon}
}

func redirect(name, target string, temporary bool) store.Visit {
	v := outcome(name, store.Redirected)
	v.Target, v.Temporary = url(target), temporary
	return v
}

// page is the visit to a page with links. It is wanted if its relevance is a half or more.
func page(name string, relevance float32, links ...string) store.Visit {
	v := outcome(name, store.Stored)
	verdict := store.Verdict{Label: "other", Relevance: relevance, Model: 1}
	if relevance >= 0.5 {
		verdict.Label, verdict.Wanted = "relevant", true
	}
	v.Page = &store.Page{Title: name, FetchedAt: noon, Verdict: verdict}
	v.Response = store.Response{Status: 200, Body: []byte("the body of " + name)}
	v.Features.Out = ids(links...)
	for _, link := range links {
		ref := store.Referral{Source: extract.InLink{URL: v.URL, Anchor: link}, Relevance: relevance}
		v.Found = append(v.Found, store.Found{ID: id(link), URL: url(link), Referral: ref})
	}
	return v
}

func numbered(prefix string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprint(prefix, i)
	}
	return all
}

// judge queues what a page vouches for, at its best relevance, unless it is on out.test.
func judge(l *store.Link) {
	l.State, l.Reason, l.Score = store.Outside, store.Reason{Kind: "scope"}, 0
	if extract.Host(l.URL) == "out.test" {
		return
	}
	if l.Seed || l.Sitemap || l.Seq != 0 {
		l.State, l.Reason, l.Score = store.Queued, store.Reason{}, 2
	}
	for _, ref := range l.Referrals {
		if !ref.NoFollow {
			l.State, l.Reason, l.Score = store.Queued, store.Reason{}, max(l.Score, ref.Relevance)
		}
	}
}

func (f *fixture) add(additions ...store.Addition) []store.Added {
	f.fail.Helper()
	added, err := f.Add(f.t.Context(), additions)
	f.ok(err)
	return added
}

func (f *fixture) seed(names ...string) {
	f.fail.Helper()
	var seeds []store.Addition
	for _, name := range names {
		seeds = append(seeds, store.Addition{URL: url(name), Score: 2, Seed: true})
	}
	f.add(seeds...)
}

func (f *fixture) commitBatch(batch store.Batch) store.Receipt {
	f.fail.Helper()
	receipt, err := f.Commit(f.t.Context(), batch, judge)
	f.ok(err)
	return receipt
}

// commit commits visits that must all be applied.
func (f *fixture) commit(visits ...store.Visit) store.Receipt {
	f.fail.Helper()
	receipt := f.commitBatch(store.Batch{Visits: visits})
	equal(f, "refused", receipt.Refused, nil)
	return receipt
}

// walk commits visits one at a time, so that each may be to a link that the last one found.
func (f *fixture) walk(visits ...store.Visit) {
	f.fail.Helper()
	for _, v := range visits {
		f.commit(v)
	}
}

func (f *fixture) link(name string) store.Link {
	f.fail.Helper()
	links, err := f.Links(f.t.Context(), ids(name))
	f.ok(err)
	return links[0]
}

func (f *fixture) record(name string) store.Record {
	f.fail.Helper()
	records, err := f.Pages(f.t.Context(), ids(name), allParts)
	f.ok(err)
	return records[0]
}

const allParts = store.WithLink | store.WithFeatures | store.WithResponse

func (f *fixture) queue(host string, limit int) []store.Link {
	f.fail.Helper()
	links, err := f.Queue(f.t.Context(), host, limit)
	f.ok(err)
	return links
}

func (f *fixture) counts() store.Counts {
	f.fail.Helper()
	counts, err := f.Counts(f.t.Context())
	f.ok(err)
	return counts
}

func (f *fixture) beat(beat store.Heartbeat) store.Grant {
	f.fail.Helper()
	grant, err := f.Heartbeat(f.t.Context(), beat)
	f.ok(err)
	return grant
}

func (f *fixture) allLinks() (all []store.Link) {
	f.fail.Helper()
	for scan := (store.LinkScan{Limit: 5000}); ; {
		links, next, err := f.ScanLinks(f.t.Context(), scan)
		f.ok(err)
		if all, scan.After = append(all, links...), next; next == 0 {
			return all
		}
	}
}

func (f *fixture) allRecords() []store.Record {
	f.fail.Helper()
	records, err := f.ScanPages(f.t.Context(), 0, math.MaxInt32, allParts)
	f.ok(err)
	return records
}

// Dump is all that can be read of a small crawl, as text to compare. It also checks that the crawl agrees with itself.
func Dump(t *testing.T, s store.Store) string {
	t.Helper()
	f, ctx := &fixture{Store: s, t: t, fail: t}, t.Context()
	f.audit()
	var parts []any
	keep := func(part any, err error) {
		f.ok(err)
		parts = append(parts, part)
	}
	links := f.allLinks()
	var linkIDs []store.ID
	for _, l := range links {
		linkIDs = append(linkIDs, l.ID)
	}
	keep(s.InLinks(ctx, linkIDs))
	keep(s.Sites(ctx, 0))
	keep(s.Paces(ctx, nil))
	keep(s.Labels(ctx))
	keep(s.Examples(ctx, 0, 1000))
	keep(s.Note(ctx, store.NoteStop))
	_, model, err := s.Model(ctx)
	keep(model, err)
	text, err := json.MarshalIndent(append(parts, links, f.allRecords(), f.queue("", 1000), f.counts()), "", " ")
	f.ok(err)
	return string(text)
}
