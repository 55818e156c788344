package service

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

var demo = session.DemoWeb()

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stay runs a crawl of the demo's web until the test ends, and gives what each stop came to.
func stay(t *testing.T, change func(*session.Spec), events Events) (*Crawl, <-chan crawler.Result) {
	stops := make(chan crawler.Result, 10)
	events.Stopped = func(result crawler.Result) error {
		stops <- result
		return nil
	}
	c, err := new(Service).Open(t.Context(), control.Location{Dir: t.TempDir()}, func(spec *session.Spec) error {
		spec.Demo, spec.Goal.All, spec.Delay = true, true, crawler.NoDelay
		spec.Seeds = demo.Seeds(demo.Subjects()[0], 1)
		change(spec)
		return nil
	}, events)
	must(t, err)
	ended := make(chan error)
	go func() { ended <- c.Run(t.Context(), true) }()
	t.Cleanup(func() { must(t, errors.Join(<-ended, c.Close())) })
	return c, stops
}

func TestABudgetThatChangesDuringARunMakesNoStop(t *testing.T) {
	reached, changed := make(chan bool), make(chan bool)
	events := Events{Page: func(page crawler.Page) {
		if page.Seq == 10 { // the last that the first budget allows
			close(reached)
			<-changed
		}
	}}
	c, stops := stay(t, func(spec *session.Spec) { spec.MaxPages = 10 }, events)
	<-reached
	must(t, c.GoOn(t.Context(), Limits{MaxPages: new(25)}))
	close(changed)
	if result := <-stops; result.Stop != crawler.StopMaxPages || result.Fetched != 25 {
		t.Errorf("the first stop came after %d pages, because %s", result.Fetched, result.Reason)
	}
}

func TestOneLimitLeavesTheOtherAsItWas(t *testing.T) {
	for given, want := range map[int]int{0: crawler.DefaultMaxPages, 5: 0} {
		c, stops := stay(t, func(spec *session.Spec) { spec.MaxRelevant, spec.Scope.MaxDepth = given, new(0) }, Events{})
		<-stops
		must(t, c.GoOn(t.Context(), Limits{MaxRelevant: new(5 - given)}))
		<-stops
		budget, err := crawler.LoadBudget(t.Context(), c.Store)
		must(t, err)
		if budget != (crawler.Budget{MaxPages: want, MaxRelevant: 5 - given}) {
			t.Errorf("from a budget of %d wanted pages, it is now %+v", given, budget)
		}
	}
}

func TestASeedOnABlockedSiteIsFetchedOnceThatIsAllowed(t *testing.T) {
	c, stops := stay(t, func(spec *session.Spec) { spec.Scope.MaxDepth = new(0) }, Events{})
	<-stops
	ctx, seed := t.Context(), demo.Seeds(demo.Subjects()[1], 1)[0]
	_, err := steer.Block(ctx, c.Store, seed, true)
	must(t, err)
	_, err = steer.AddSeeds(ctx, c.Store, []string{seed})
	must(t, err)
	c.Wake()
	<-stops
	if isStored(ctx, t, c, seed) {
		t.Error("it was fetched from a blocked site")
	}
	_, err = steer.Block(ctx, c.Store, seed, false)
	must(t, err)
	c.Wake()
	<-stops
	if !isStored(ctx, t, c, seed) {
		t.Error("it was not fetched")
	}
}

func isStored(ctx context.Context, t *testing.T, c *Crawl, url string) bool {
	ends, err := store.Follow(ctx, c.Store, url)
	must(t, err)
	return ends[0].Seq != 0
}

func TestARestartKeepsTheTimeOfTheNextPass(t *testing.T) {
	at := control.Location{Dir: t.TempDir()}
	run := func(every time.Duration) (refreshed bool, next time.Time) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var c *Crawl
		c, err := new(Service).Open(ctx, at, func(spec *session.Spec) error {
			spec.Demo, spec.Goal.All, spec.Delay, spec.MaxPages = true, true, crawler.NoDelay, 5
			spec.Seeds, spec.Every = demo.Seeds(demo.Subjects()[0], 1), every
			return nil
		}, Events{Stopped: func(result crawler.Result) error {
			refreshed, next = result.Revisits.Made, c.NextPass()
			stop()
			return nil
		}})
		must(t, err)
		must(t, errors.Join(c.Run(ctx, false), c.Close()))
		return refreshed, next
	}
	_, first := run(time.Hour)
	if refreshed, next := run(time.Hour); refreshed || !next.Equal(first) {
		t.Errorf("after a restart: refreshed %t, and the next pass moved from %s to %s", refreshed, first, next)
	}
	if refreshed, _ := run(time.Nanosecond); !refreshed {
		t.Error("a pass that was overdue was not made")
	}
}
