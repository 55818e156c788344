package teach

import (
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

// More answers would change little once the last few have changed little: the rule of stabilizing predictions
// (Bloodgood and Vijay-Shanker, 2009). Questions come hardest first, so later ones teach less still.
const (
	settlingAnswers = 10
	settledShare    = 0.05 // of the pages that were wanted before those answers or are now
)

// Settling is what the last answers did to the corpus, in a sample of the pages.
type Settling struct {
	Answers int  `json:"answers"`
	Wanted  int  `json:"wanted"`  // before those answers, or now
	Changed int  `json:"changed"` // of those, the pages that came in or went out
	Settled bool `json:"settled"` // more answers would change little
}

func labelCount(v *inspect.View) int { return v.Labels.ByUser + v.Labels.ByJudge }

// settle compares the corpus with that of a view which this Teacher saw some answers ago. It gives nil if there was none.
func (t *Teacher) settle(ctx context.Context, v *inspect.View) (*Settling, error) {
	t.comparing.Lock()
	defer t.comparing.Unlock()
	if v.Classifier == nil || !v.Learned() {
		return t.settling, nil
	}
	if n := len(t.past); n > 0 && t.past[n-1].Model == v.Model {
		return t.settling, nil
	}
	now := labelCount(v)
	t.past = slices.DeleteFunc(t.past, func(old *inspect.View) bool { return labelCount(old) >= now })
	t.past = append(t.past, v)
	for len(t.past) > 1 && now-labelCount(t.past[1]) >= settlingAnswers {
		t.past = slices.Delete(t.past, 0, 1)
	}
	t.settling = nil
	before := t.past[0]
	if now-labelCount(before) < settlingAnswers {
		return nil, nil
	}
	sample, err := v.Sample(ctx, changeSample, 0)
	if err != nil {
		return nil, err
	}
	sample = slices.DeleteFunc(sample, func(r store.Record) bool { return !r.Page.Counted() })
	type move struct{ was, is bool }
	moves, err := control.Each(ctx, v.View, control.PageIDs(sample), func(r *store.Record) move {
		return move{before.Verdict(r).Wanted, v.Verdict(r).Wanted}
	})
	if err != nil {
		return nil, err
	}
	s := &Settling{Answers: now - labelCount(before)}
	for _, m := range moves {
		if m.was || m.is {
			s.Wanted++
		}
		if m.was != m.is {
			s.Changed++
		}
	}
	s.Settled = s.Wanted > 0 && float64(s.Changed) <= settledShare*float64(s.Wanted)
	t.settling = s
	return s, nil
}

func (t *Teacher) isSettled() bool {
	t.comparing.Lock()
	defer t.comparing.Unlock()
	return t.settling != nil && t.settling.Settled
}
