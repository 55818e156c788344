package teach

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/control/internal/list"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// A question costs the same on a crawl of any size: the stored verdicts of a pool of pages give a shortlist, and the
// newest model scores only that.
const (
	poolSize      = 5000
	shortlistSize = 400
)

const (
	checkEvery  = 5    // one question in this many is a spot check
	recentSites = 4    // how many questions back a site counts as just asked about
	sitePenalty = 0.05 // added to a page's margin for each of those that was on its site
)

// Question is a page for the user to label.
type Question struct {
	control.Explanation
	Text  string `json:"text"`
	Check bool   `json:"check"` // it was drawn at random, to measure accuracy
}

// Question chooses the page whose label would teach the most: one whose two likeliest labels are closest, on another
// site than the last few if that costs little. Now and then it is a spot check instead. It is nil if no page is left.
func (t *Teacher) Question(ctx context.Context) (*Question, error) {
	v, err := t.service.View(ctx)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	turn, asked := v.Counts.Labelled+len(t.skipped), slices.Clone(t.asked)
	t.mu.Unlock()
	dice := rand.New(rand.NewPCG(uint64(turn), 0))
	pool, err := v.Sample(ctx, poolSize, dice.IntN(1<<20))
	if err != nil {
		return nil, err
	}
	if pool = t.unasked(v, pool); len(pool) == 0 {
		return nil, nil
	}
	id, check := pool[dice.IntN(len(pool))].Page.ID, v.Labels.ByUser%checkEvery == checkEvery-1
	if v.Classifier == nil {
		check = false
	} else if !check {
		if id, err = leastSure(ctx, v, pool, asked); err != nil {
			return nil, err
		}
	}
	r, doc, err := v.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	// All the text would begin with a screen of menus and notices.
	page := corpus.Page{Doc: doc, Response: r.Response}
	return &Question{v.ExplainPage(r, doc), control.Excerpt(cmp.Or(page.Content(corpus.ContentMain), doc.Text)), check}, nil
}

func (t *Teacher) unasked(v *control.View, pool []store.Record) []store.Record {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(pool, func(r store.Record) bool {
		return r.Page.Repeat == store.ExactDuplicate || v.Labels.Of(r.Page.ID).Label != "" || t.skipped[r.Page.ID]
	})
}

func leastSure(ctx context.Context, v *control.View, pool []store.Record, asked []string) (store.ID, error) {
	type doubt struct {
		page   store.ID
		margin float64
	}
	slices.SortStableFunc(pool, func(a, b store.Record) int { return cmp.Compare(a.Page.Verdict.Score, b.Page.Verdict.Score) })
	doubts, err := control.Each(ctx, v, list.Map(list.First(pool, shortlistSize), control.PageID), func(r *store.Record) doubt {
		p := slices.Sorted(maps.Values(v.Guess(r).Scores))
		margin := p[len(p)-1] - p[len(p)-2]
		for _, recent := range asked {
			if recent == control.SiteOf(r.Page.URL) {
				margin += sitePenalty
			}
		}
		return doubt{r.Page.ID, margin}
	})
	if err != nil {
		return 0, err
	}
	return slices.MinFunc(doubts, func(a, b doubt) int { return cmp.Compare(a.margin, b.margin) }).page, nil
}

// Skip keeps a page from being asked about again, for as long as the Teacher lives.
func (t *Teacher) Skip(ctx context.Context, typed string) error {
	_, link, err := t.service.LookUpPage(ctx, typed)
	if err != nil {
		return err
	}
	t.remember(link.URL)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.skipped[link.ID] = true
	return nil
}

func (t *Teacher) remember(url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asked = list.First(append([]string{control.SiteOf(url)}, t.asked...), recentSites)
}
