package storetest

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/store"
)

func hostNames(grant store.Grant) (all []string) {
	for _, h := range grant.Hosts {
		all = append(all, h.Host)
	}
	return all
}

// rankHosts queues one link on each of a.test to d.test, best first.
func (f *fixture) rankHosts() {
	for i, name := range []string{"a/", "b/", "c/", "d/"} {
		f.add(store.Addition{URL: url(name), Score: 1 - float32(i)/4})
	}
}

func leases(f *fixture) {
	f.rankHosts()
	one := f.beat(store.Heartbeat{Worker: "one", Want: 1, Best: 0.875})
	equal(f, "first grant", one, store.Grant{
		Hosts: []store.Host{{Pace: store.Pace{Host: "a.test"}, Best: 1}},
		Share: 4, Free: 3, Best: 0.75, Workers: 1, Leader: true, Totals: store.Totals{Queued: 4, Hosts: 4},
	})
	two := f.beat(store.Heartbeat{Worker: awkward, Want: 10})
	equal(f, "second grant", []any{hostNames(two), two.Share, two.Free, two.Best, two.Leader}, []any{[]string{"b.test", "c.test"}, 2, 1, float32(0.875), false})
	workers, err := f.Workers(f.t.Context())
	f.ok(err)
	equal(f, "workers", workers, []store.Worker{
		{Name: "one", Since: workers[0].Since, Hosts: 1, Leader: true}, {Name: awkward, Since: workers[1].Since, Hosts: 2},
	})

	pace := store.Pace{Host: "a.test", ReadyAt: noon, Delay: time.Minute}
	receipt := f.commitBatch(store.Batch{
		Worker: "one", Visits: []store.Visit{page("a/", 1, "a/next"), page("b/", 1)}, Paces: []store.Pace{pace, {Host: "b.test", Delay: time.Hour}},
	})
	equal(f, "refused for want of a lease", receipt.Refused, ids("b/"))
	paces, err := f.Paces(f.t.Context(), []string{"a.test", "b.test", "none.test"})
	f.ok(err)
	equal(f, "paces", paces, []store.Pace{pace, {Host: "b.test"}, {Host: "none.test"}})

	pace.Delay = time.Second
	f.beat(store.Heartbeat{Worker: "one", Release: []store.Release{{Pace: pace, Best: 0.5}, {Pace: store.Pace{Host: "b.test"}}}, Leave: true})
	two = f.beat(store.Heartbeat{Worker: awkward, Want: 1})
	equal(f, "a host handed over", two.Hosts, []store.Host{{Pace: pace, Best: 0.5, SitePages: 1}})
	equal(f, "the lead handed over", []any{two.Leader, two.Workers, two.Free}, []any{true, 1, 1})
}

func twins(f *fixture) {
	_, err := f.Add(f.t.Context(), []store.Addition{{URL: "http://a.test/", Score: 1}, {URL: "http://www.a.test/", Score: 0.5}})
	f.ok(err)
	f.beat(store.Heartbeat{Worker: "one", Want: 1})
	equal(f, "the second worker's hosts", hostNames(f.beat(store.Heartbeat{Worker: "two", Want: 1})), []string{"www.a.test"})
	until := noon.AddDate(100, 0, 0)
	asked := store.Pace{Host: "a.test", ReadyAt: until, RetryAt: until, Failures: 1}
	f.commitBatch(store.Batch{Worker: "one", Paces: []store.Pace{asked}})
	equal(f, "the twins that ask it to wait", f.beat(store.Heartbeat{Worker: "two"}).Twins, []store.Pace{asked})
}

func changes(f *fixture) {
	f.rankHosts()
	f.beat(store.Heartbeat{Worker: "one", Want: 1})
	f.beat(store.Heartbeat{Worker: "two", Want: 2})
	f.commitBatch(store.Batch{Worker: "one", Visits: []store.Visit{page("a/", 1, "a/own", "b/x", "d/x")}})
	equal(f, "changes that one made itself", f.beat(store.Heartbeat{Worker: "one"}).Changed, nil)
	equal(f, "changes", f.beat(store.Heartbeat{Worker: "two"}).Changed, []string{"b.test"})
	equal(f, "changes heard already", f.beat(store.Heartbeat{Worker: "two"}).Changed, nil)

	f.seed("c/unheard")
	f.beat(store.Heartbeat{Worker: "two", Release: []store.Release{{Pace: store.Pace{Host: "c.test"}, Best: 0.1}}})
	equal(f, "a best link that its holder never saw", f.beat(store.Heartbeat{Worker: "one", Want: 1}).Hosts,
		[]store.Host{{Pace: store.Pace{Host: "c.test"}, Best: 2}})

	f.commitBatch(store.Batch{Worker: "one", Visits: []store.Visit{page("a/own", 1)}})
	equal(f, "an empty host is no part of a share", hostNames(f.beat(store.Heartbeat{Worker: "one", Want: 1})), []string{"d.test"})
}

func failingHosts(f *fixture) {
	f.rankHosts()
	resting := store.Pace{Host: "a.test", Failures: 3, ReadyAt: noon.AddDate(100, 0, 0), Trouble: store.Reason{Kind: "timeout"}}
	due := store.Pace{Host: "b.test", Failures: 1}
	f.beat(store.Heartbeat{Worker: "w", Want: 2})
	equal(f, "best on healthy hosts", f.beat(store.Heartbeat{Worker: "w", Release: []store.Release{{Pace: resting}, {Pace: due}}}).Best, 0.5)
	for _, host := range []string{"b.test", "c.test", "d.test", "a.test"} {
		equal(f, "next host", hostNames(f.beat(store.Heartbeat{Worker: "w", Want: 1})), []string{host})
	}
	failing, err := f.Paces(f.t.Context(), nil)
	f.ok(err)
	equal(f, "failing hosts", failing, []store.Pace{resting, due})
}

func concurrentCommits(f *fixture) { Contend(f.t, f, f, f, f) }

// Contend has workers on the same empty crawl, one for each store, commit pages with the same links under one budget.
func Contend(t *testing.T, stores ...store.Store) {
	const each, budget = 15, 40
	f, shared := &fixture{Store: stores[0], t: t, fail: t}, numbered("shared/", 20)
	var group errgroup.Group
	for w, s := range stores {
		own := numbered(fmt.Sprintf("h%d/", w), each)
		f.seed(own...)
		group.Go(func() error {
			for _, name := range own {
				if _, err := s.Commit(t.Context(), store.Batch{MaxPages: budget, Visits: []store.Visit{page(name, 1, shared...)}}, judge); err != nil {
					return err
				}
				if _, err := s.Heartbeat(t.Context(), store.Heartbeat{Worker: own[0], Want: 1}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	f.ok(group.Wait())
	for _, s := range stores { // The holder of the shared host may have ended first, and left its letters unread.
		_, err := s.Commit(t.Context(), store.Batch{}, judge)
		f.ok(err)
	}
	equal(f, "letters left", f.counts().Unmerged, 0)
	var stored []string
	for _, r := range f.allRecords() {
		stored = append(stored, shortName(r.Page.URL))
	}
	equal(f, "pages", len(stored), budget)
	for _, name := range shared {
		equal(f, "in-links counted", f.link(name).InLinks, budget)
		f.inLinksAre(name, stored...)
	}
	f.audit()
}

// Expiry tests on an empty store, which it closes, what becomes of a worker that falls silent.
// pass makes time pass on the clock that the store's leases run on.
func Expiry(t *testing.T, s store.Store, pass func(time.Duration)) {
	f := newFixture(t, s)
	f.rankHosts()
	f.beat(store.Heartbeat{Worker: "silent", Want: 1})
	pass(store.LeaseTerm * 2 / 3)
	grant := f.beat(store.Heartbeat{Worker: "heir", Want: 1})
	equal(f, "within the term", []any{hostNames(grant), grant.Leader}, []any{[]string{"b.test"}, false})
	pass(store.LeaseTerm * 2 / 3)

	late := store.Batch{Worker: "silent", Visits: []store.Visit{page("a/", 1)}}
	equal(f, "a late commit", f.commitBatch(late).Refused, ids("a/"))
	grant = f.beat(store.Heartbeat{Worker: "heir", Want: 1})
	equal(f, "after the term", []any{grant.Hosts, grant.Leader, grant.Expired, grant.Workers},
		[]any{[]store.Host{{Pace: store.Pace{Host: "a.test"}, Best: 1, Abandoned: true}}, true, false, 1})

	grant = f.beat(store.Heartbeat{Worker: "silent", Want: 1})
	equal(f, "on waking", []any{hostNames(grant), grant.Expired, grant.Leader}, []any{[]string{"c.test"}, true, false})
	equal(f, "a commit on a host that it lost", f.commitBatch(late).Refused, ids("a/"))

	pass(5 * time.Hour)
	grant = f.beat(store.Heartbeat{Worker: "silent", Want: 10})
	equal(f, "alone after hours", []any{len(grant.Hosts), grant.Expired, grant.Leader}, []any{4, true, true})
	equal(f, "it carries on", f.commitBatch(late).Refused, nil)
	equal(f, "expiry is told once", f.beat(store.Heartbeat{Worker: "silent"}).Expired, false)
}
