package teach_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
)

// BenchmarkLabel times the recording of one more label and the look at the crawl that follows, without the training.
func BenchmarkLabel(b *testing.B) {
	const pages = 11_000
	url := func(i int) string { return fmt.Sprint(Home, i) }
	for _, labelled := range []int{100, 10_000} {
		b.Run(fmt.Sprint(labelled), func(b *testing.B) {
			ctx, crawl := b.Context(), Must(store.Open(b.TempDir(), true))
			defer crawl.Close()
			var additions []store.Addition
			var visits []store.Visit
			var labels []store.Label
			for i := range pages {
				additions = append(additions, store.Addition{URL: url(i), Score: 1})
				visits = append(visits, store.Visit{ID: store.IDOf(url(i)), URL: url(i), State: store.Stored, Page: &store.Page{}})
				labels = append(labels, store.Label{URL: url(i), Label: "other"})
			}
			Must(crawl.Add(ctx, additions))
			Must(crawl.Commit(ctx, store.Batch{Visits: visits}, func(*store.Link) {}))
			Check(b, crawl.PutLabels(ctx, labels[:labelled]))
			s := New(crawl)
			Must(s.View(ctx))
			for i := 0; b.Loop(); i++ {
				Must(s.Label(ctx, Labels(url(pages-1), []string{"other", "bees"}[i%2])))
				Must(s.View(ctx))
			}
		})
	}
}

// dying is a process that is killed as it begins to store a new model's verdicts.
type dying struct{ store.Store }

func (dying) Revise(context.Context, []store.Revision) error { return errors.New("killed") }

func TestARetrainingThatWasCutShortIsFinished(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, OddCrawl())
	killed := inspect.New(dying{crawl})
	Must(killed.Label(ctx, Labels(Home+"wax", "candles")))
	if _, err := killed.Retrain(ctx); err == nil {
		t.Fatal("the retraining was not cut short")
	}
	recoveries := 0
	for range 2 {
		Check(t, s.Recover(ctx, func() { recoveries++ }))
	}
	if n := Must(s.Status(ctx)).Labels["candles"]; n == 0 || recoveries != 1 {
		t.Errorf("status counts %d pages with the new label, after %d recoveries", n, recoveries)
	}
}
