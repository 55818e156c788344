package crawler

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/store"
)

func TestWhenTrainingIsDueInACrawlWithNoBudget(t *testing.T) {
	const rest = restAfterTraining * time.Second
	for name, c := range map[string]struct {
		pages, queued int
		after         time.Duration
		early, due    bool
	}{
		"resting":                     {pages: 3000, queued: 5000, after: rest / 2},
		"rested":                      {pages: 3000, queued: 5000, after: rest + 1, due: true},
		"running dry":                 {pages: 3000, queued: 800, after: rest + 1},
		"running dry for long":        {pages: 3000, queued: 800, after: 2*rest + 1, due: true},
		"on its last stretch":         {pages: 3000, queued: 100, due: true},
		"on a second last stretch":    {pages: 3000, queued: 100, early: true},
		"on a small crawl's last one": {pages: 500, queued: 10},
	} {
		synctest.Test(t, func(t *testing.T) {
			trainer := trainer{options: &Options{}, early: c.early}
			trainer.ended(training{begunAt: store.Totals{Pages: 100}, took: time.Second})
			time.Sleep(c.after)
			if trainer.due(store.Totals{Pages: c.pages, Queued: c.queued}, false) != c.due {
				t.Errorf("%s: due is not %t", name, c.due)
			}
		})
	}
}
