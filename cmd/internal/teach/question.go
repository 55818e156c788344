package teach

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const (
	checkEvery = 5 // one question in this many is a spot check

	// heldFor is how long a page that one asker was given is kept from the others.
	heldFor = 10 * time.Minute
)

// Question is a page for the user to label.
type Question struct {
	inspect.Explanation
	Text     string `json:"text"`
	Check    bool   `json:"check"`              // it was drawn at random, to measure the corpus
	Disputed bool   `json:"disputed,omitempty"` // the model does not give it the judge's label
}

// Asker is one of several who teach at once, such as a browser's tab.
type Asker struct {
	Name   string
	Review bool // they go through the judge's labels
}

// hold is the page that an asker has before them.
type hold struct {
	page store.ID
	ends time.Time
}

// Question chooses the page whose label would teach the most: one whose two likeliest labels are closest, on another
// site than the last few if that costs little. Now and then it is a spot check instead, and always once the corpus has
// settled. In a review it is the page whose label from the judge the model finds least likely. It is nil if no
// page is left.
func (t *Teacher) Question(ctx context.Context, asker Asker) (*Question, error) {
	t.asking.Lock()
	defer t.asking.Unlock()
	v, err := t.service.View(ctx)
	if err != nil {
		return nil, err
	}
	q, choose := new(Question), t.mostUseful
	if asker.Review {
		choose = t.mostDisputed
	}
	id, err := choose(ctx, v, asker, q)
	if err != nil || id == 0 {
		return nil, err
	}
	t.held[asker.Name] = hold{id, time.Now().Add(heldFor)}
	r, doc, err := v.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	// All the text would begin with a screen of menus and notices.
	page := corpus.Page{Doc: doc, Response: r.Response}
	q.Text = inspect.Excerpt(cmp.Or(page.Main(content.Plain).String(), doc.Text))
	q.Explanation = v.ExplainPage(r, doc)
	q.Disputed = asker.Review && q.Guess != q.Page.Label
	return q, nil
}

func (t *Teacher) mostUseful(ctx context.Context, v *inspect.View, asker Asker, q *Question) (store.ID, error) {
	dice := rand.New(rand.NewPCG(uint64(v.Counts.Labelled+len(t.skipped)), 0))
	pool, err := v.Pool(ctx, dice)
	pool = slices.DeleteFunc(pool, func(r store.Record) bool { return v.Labels.Of(r.Page.ID).Label != "" })
	if pool = t.free(pool, asker); err != nil || len(pool) == 0 {
		return 0, err
	}
	q.Check = v.Classifier != nil && (v.Labels.ByUser%checkEvery == checkEvery-1 || t.isSettled())
	if q.Check {
		return t.drawCheck(ctx, v, pool, dice)
	}
	doubts, err := v.LeastSure(ctx, pool, t.asked, 1)
	if len(doubts) == 0 {
		return pool[dice.IntN(len(pool))].Page.ID, err
	}
	return doubts[0].Page, nil
}

func (t *Teacher) mostDisputed(ctx context.Context, v *inspect.View, asker Asker, _ *Question) (store.ID, error) {
	type dispute struct {
		page      store.ID
		agreement float64
	}
	pool := list.Map(v.Labels.From(store.FromJudge), func(l store.Label) store.Record { return store.Record{Page: store.Page{ID: store.IDOf(l.URL)}} })
	disputes, err := control.Each(ctx, v.View, control.PageIDs(t.free(pool, asker)), func(r *store.Record) dispute {
		return dispute{r.Page.ID, v.Guess(r).Scores[v.Labels.Of(r.Page.ID).Label]}
	})
	if len(disputes) == 0 {
		return 0, err
	}
	return slices.MinFunc(disputes, func(a, b dispute) int { return cmp.Compare(a.agreement, b.agreement) }).page, nil
}

// free leaves out the pages that were skipped, and those that other askers hold, unless no others are left.
func (t *Teacher) free(pool []store.Record, asker Asker) []store.Record {
	others := map[store.ID]bool{}
	for name, h := range t.held {
		if time.Now().After(h.ends) {
			delete(t.held, name)
		} else if name != asker.Name {
			others[h.page] = true
		}
	}
	pool = slices.DeleteFunc(pool, func(r store.Record) bool { return t.skipped[r.Page.ID] })
	if !slices.ContainsFunc(pool, func(r store.Record) bool { return !others[r.Page.ID] }) {
		return pool
	}
	return slices.DeleteFunc(pool, func(r store.Record) bool { return others[r.Page.ID] })
}

// Skip keeps a page from being asked about again, for as long as the Teacher lives.
func (t *Teacher) Skip(ctx context.Context, typed string) error {
	_, link, err := t.service.LookUpPage(ctx, typed)
	if err == nil {
		t.remember(link, true)
	}
	return err
}

func (t *Teacher) remember(page store.Link, skipped bool) {
	t.asking.Lock()
	defer t.asking.Unlock()
	t.asked = append(t.asked, control.SiteOf(page.URL))
	if skipped {
		t.skipped[page.ID] = true
	}
}
