package judge

import (
	"context"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// comeRound is how likely the classifier must now find it that a page is wanted.
const comeRound = 0.7

// regrade voids the spot checks of pages that the classifier has since come to want, passes and misses alike: a young
// classifier can be sure and wrong. Only one that has learned from none of the judge's labels is asked.
func (r *Run) regrade(ctx context.Context) error {
	counted := func(a *ledger.Answer) bool { return a.Evidence != 0 && !a.Known && a.Model == r.judge.model }
	var ids []store.ID
	for i := range r.ledger.Answers {
		if a := &r.ledger.Answers[i]; counted(a) {
			ids = append(ids, store.IDOf(a.URL))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	v, err := r.service.View(ctx)
	if err != nil || v.Labels.ByJudge > 0 || !v.Learned() {
		return err
	}
	pages, err := control.Each(ctx, v, ids, func(r *store.Record) store.Page {
		return store.Page{URL: r.Page.URL, Verdict: v.Verdict(r).Verdict}
	})
	if err != nil {
		return err
	}
	labels := map[string]string{}
	for _, page := range pages {
		if page.Verdict.Wanted && page.Verdict.Score >= comeRound {
			labels[page.URL] = page.Verdict.Label
		}
	}
	before := r.ledger.Standing(r.judge.model)
	err = r.edit(ctx, func(l *ledger.Ledger) {
		for i := range l.Answers {
			if a := &l.Answers[i]; counted(a) && labels[a.URL] != "" {
				a.Guess = labels[a.URL]
				a.Evidence = 0
			}
		}
	})
	if before == ledger.Failed && r.ledger.Standing(r.judge.model) != ledger.Failed {
		r.report("the classifier now agrees with the judge on checks that it had failed, so it is asked again")
	}
	return err
}
