package storetest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/store"
)

// Crawl has a worker on each store, all of one empty crawl, fetch a small web whole: each page's links must end up
// counted exactly once, whoever merged them.
func Crawl(t *testing.T, stores ...store.Store) {
	const hosts, pages = 9, 120
	name := func(n int) string { return fmt.Sprintf("h%d/%d", n%hosts, n) }
	web, sources := map[string][]string{}, map[string][]string{}
	dice := rand.New(rand.NewPCG(1, 2))
	for n := range pages {
		steps := append([]int{-1}, dice.Perm(pages - 2)[:5]...) // The first leads to the next page, so all are reached.
		for _, step := range steps {
			to := name((n + 2 + step) % pages)
			web[name(n)] = append(web[name(n)], to)
			sources[to] = append(sources[to], name(n))
		}
	}
	f := &fixture{Store: stores[0], t: t, fail: t}
	f.seed(name(0))
	var group errgroup.Group
	for w, s := range stores {
		worker := fmt.Sprint("worker ", w)
		_, err := s.Heartbeat(t.Context(), store.Heartbeat{Worker: worker})
		f.ok(err)
		group.Go(func() error { return work(t, s, worker, web) })
	}
	f.ok(group.Wait())
	equal(f, "totals", f.counts().Totals, store.Totals{Pages: pages, Wanted: pages, LastPage: f.counts().LastPage})
	for to, from := range sources {
		f.inLinksAre(to, from...)
		if len(from) <= store.MaxReferrals { // A stored page counts no more than it keeps.
			equal(f, "in-links counted for "+to, f.link(to).InLinks, len(from))
		}
	}
	f.audit()
}

func work(t *testing.T, s store.Store, worker string, web map[string][]string) error {
	var held []string
	for {
		grant, err := s.Heartbeat(t.Context(), store.Heartbeat{Worker: worker, Want: 2})
		if err != nil || grant.Totals.Queued+grant.Totals.Unmerged == 0 {
			return err
		}
		held = append(held, hostNames(grant)...)
		queues, err := s.Queues(t.Context(), held, 2)
		if err != nil {
			return err
		}
		batch := store.Batch{Worker: worker}
		for _, queue := range queues {
			for _, name := range names(queue) {
				batch.Visits = append(batch.Visits, page(name, 1, web[name]...))
			}
		}
		if len(batch.Visits) > 0 || grant.Mail {
			if _, err := s.Commit(t.Context(), batch, judge); err != nil {
				return err
			}
		}
	}
}

// Letters tests, on two processes of one empty crawl, what each does with links on the other's hosts. copied is given
// a crawl with letters in it, and returns a copy.
func Letters(t *testing.T, one, two store.Store, copied func(store.Store) store.Store) {
	f, g := &fixture{Store: one, t: t, fail: t}, &fixture{Store: two, t: t, fail: t}
	f.rankHosts()
	f.beat(store.Heartbeat{Worker: "one", Want: 1})
	g.beat(store.Heartbeat{Worker: "two", Want: 1})
	receipt := f.commitBatch(store.Batch{Worker: "one", Visits: []store.Visit{page("a/", 0.5, "a/own", "b/theirs")}})
	equal(f, "merged at once", []any{names(receipt.Queued), receipt.Totals.Unmerged}, []any{[]string{"a/own"}, 1})
	equal(f, "who has mail", []bool{f.beat(store.Heartbeat{Worker: "one"}).Mail, g.beat(store.Heartbeat{Worker: "two"}).Mail}, []bool{false, true})
	f.audit()

	home := newFixture(t, copied(one))
	equal(f, "mail in a copy", home.beat(store.Heartbeat{Worker: "alone"}).Mail, true)
	equal(f, "merged in a copy", names(home.commitBatch(store.Batch{Worker: "alone"}).Queued), []string{"b/theirs"})
	home.audit()

	receipt = g.commitBatch(store.Batch{Worker: "two"})
	equal(f, "merged by the holder", []any{names(receipt.Queued), receipt.Totals.Unmerged}, []any{[]string{"b/theirs"}, 0})
	f.inLinksAre("b/theirs", "a/")

	_, err := one.Sweep(t.Context(), store.LinkScan{}, func(l *store.Link) {
		if l.Depth > 0 {
			l.Score = 0.125
		}
	})
	f.ok(err)
	equal(f, "scores after a sweep", []float32{f.link("a/own").Score, f.link("b/theirs").Score}, []float32{0.125, 0.5})
	g.beat(store.Heartbeat{Worker: "two", Leave: true})
	equal(f, "the leader has the mail of one who left", f.beat(store.Heartbeat{Worker: "one"}).Mail, true)
	f.commitBatch(store.Batch{Worker: "one"})
	equal(f, "the score that was sent", f.link("b/theirs").Score, 0.125)
	f.audit()
}

// SideBySide tests, on two processes of one empty crawl, that a commit that has stalled holds up no other, and that a
// reader who goes on from the last page misses none.
func SideBySide(t *testing.T, slow, quick store.Store) {
	f := &fixture{Store: quick, t: t, fail: t}
	f.seed("a/first", "b/slow", "c/quick")
	f.commit(page("a/first", 1))
	stalled, resume := make(chan struct{}), make(chan struct{})
	var commit errgroup.Group
	commit.Go(func() error {
		_, err := slow.Commit(t.Context(), store.Batch{Visits: []store.Visit{page("b/slow", 1, "b/next")}}, func(l *store.Link) {
			close(stalled) // It would panic if the commit had to run again.
			<-resume
			judge(l)
		})
		return err
	})
	<-stalled
	f.commit(page("c/quick", 1, "c/next"))
	equal(f, "pages that a reader is given meanwhile", len(f.allRecords()), 1)
	close(resume)
	f.ok(commit.Wait())
	equal(f, "pages afterwards", len(f.allRecords()), 3)
	f.audit()
}

// SiteBudget has processes of one empty crawl commit pages on hosts of one site at once.
func SiteBudget(t *testing.T, stores ...store.Store) {
	const each, budget = 6, 10
	f := &fixture{Store: stores[0], t: t, fail: t}
	var group errgroup.Group
	for w, s := range stores {
		own := numbered(fmt.Sprintf("h%d.site/", w), each)
		f.seed(own...)
		group.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = s.Commit(t.Context(), store.Batch{MaxSitePages: budget, Visits: []store.Visit{page(own[i], 1)}}, judge)
			}
			return err
		})
	}
	f.ok(group.Wait())
	equal(f, "pages", f.counts().Pages, budget)
	f.audit()
}
