package control

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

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
	Explanation
	Text  string `json:"text"`
	Check bool   `json:"check"` // it was drawn at random, to measure accuracy
}

// Question chooses the page whose label would teach the most: one whose two likeliest labels are closest, on another
// site than the last few if that costs little. Now and then it is a spot check instead. It is nil if no page is left.
func (s *Service) Question(ctx context.Context) (*Question, error) {
	v, err := s.now(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	turn, asked := v.counts.Labelled+len(s.skipped), slices.Clone(s.asked)
	s.mu.Unlock()
	dice := rand.New(rand.NewPCG(uint64(turn), 0))
	pool, err := v.sample(ctx, poolSize, dice.IntN(1<<20))
	if err != nil {
		return nil, err
	}
	if pool = s.unasked(v, pool); len(pool) == 0 {
		return nil, nil
	}
	id, check := pool[dice.IntN(len(pool))].Page.ID, len(v.labels)%checkEvery == checkEvery-1
	if v.classifier == nil {
		check = false
	} else if !check {
		if id, err = v.leastSure(ctx, pool, asked); err != nil {
			return nil, err
		}
	}
	r, doc, err := v.open(ctx, id)
	if err != nil {
		return nil, err
	}
	// All the text would begin with a screen of menus and notices.
	page := corpus.Page{Doc: doc, Response: r.Response}
	return &Question{v.explainPage(r, doc), excerpt(cmp.Or(page.Content(corpus.ContentMain), doc.Text)), check}, nil
}

func (s *Service) unasked(v *snapshot, pool []store.Record) []store.Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(pool, func(r store.Record) bool {
		return r.Page.Repeat == store.ExactDuplicate || v.labels[r.Page.ID] != "" || s.skipped[r.Page.ID]
	})
}

func (v *snapshot) leastSure(ctx context.Context, pool []store.Record, asked []string) (store.ID, error) {
	doubts := mapped(pool, func(r store.Record) ranked { return ranked{r.Page.ID, -float64(r.Page.Verdict.Score)} })
	slices.SortFunc(doubts, highestFirst)
	margins, err := each(ctx, v, mapped(first(doubts, shortlistSize), rankedID), func(r *store.Record) ranked {
		p := v.classifier.Predict(v.model.Terms(r))
		slices.SortFunc(p, func(a, b float64) int { return cmp.Compare(b, a) })
		margin, site := p[0]-p[1], siteOf(r.Page.URL)
		for _, recent := range asked {
			if recent == site {
				margin += sitePenalty
			}
		}
		return ranked{r.Page.ID, margin}
	})
	if err != nil {
		return 0, err
	}
	return slices.MaxFunc(margins, highestFirst).id, nil
}

// Skip keeps a page from being asked about again, for as long as the Service lives.
func (s *Service) Skip(ctx context.Context, typed string) error {
	_, link, err := s.lookUp(ctx, typed)
	if err != nil {
		return err
	}
	if link.Seq == 0 {
		return missingf("%s is no stored page", link.URL)
	}
	s.remember(link.URL)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped[link.ID] = true
	return nil
}

func (s *Service) remember(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = first(append([]string{siteOf(url)}, s.asked...), recentSites)
}
