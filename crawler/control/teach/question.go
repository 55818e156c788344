package teach

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/control/internal/list"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const (
	checkEvery  = 5 // one question in this many is a spot check
	recentSites = 4 // how many questions back a site counts as just asked about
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
	pool, err := Pool(ctx, v, dice)
	if err != nil {
		return nil, err
	}
	if pool = t.unasked(v, pool); len(pool) == 0 {
		return nil, nil
	}
	id := pool[dice.IntN(len(pool))].Page.ID
	check := v.Classifier != nil && v.Labels.ByUser%checkEvery == checkEvery-1
	if !check {
		doubts, err := LeastSure(ctx, v, pool, asked, 1)
		if err != nil {
			return nil, err
		}
		if len(doubts) > 0 {
			id = doubts[0].Page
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
		return v.Labels.Of(r.Page.ID).Label != "" || t.skipped[r.Page.ID]
	})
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
