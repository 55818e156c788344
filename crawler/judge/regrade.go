package judge

import (
	"context"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// regrade passes the missed spot checks on which the classifier has since come round to the judge's answer. A young
// classifier can be sure and wrong, and it cannot have learned those answers from the judge: a miss makes no label.
func (r *Run) regrade(ctx context.Context) error {
	missed := func(a *ledger.Answer) bool { return a.Evidence < 0 && !a.Known && a.Model == r.judge.model }
	var ids []store.ID
	for i := range r.ledger.Answers {
		if a := &r.ledger.Answers[i]; missed(a) {
			ids = append(ids, store.IDOf(a.URL))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	v, err := r.service.View(ctx)
	if err != nil {
		return err
	}
	pages, err := control.Each(ctx, v, ids, func(page *store.Record) control.Page { return v.Describe(page, v.Verdict(page)) })
	if err != nil {
		return err
	}
	labels := map[string]string{}
	for _, page := range pages {
		labels[page.URL] = page.Label
	}
	before := r.ledger.Standing(r.judge.model)
	err = r.edit(ctx, func(l *ledger.Ledger) {
		for i := range l.Answers {
			if a := &l.Answers[i]; missed(a) && labels[a.URL] == a.Label {
				a.Guess = a.Label
				a.Evidence = ledger.Pass
			}
		}
	})
	if before == ledger.Failed && r.ledger.Standing(r.judge.model) != ledger.Failed {
		r.report("the classifier now agrees with the judge on checks that it had failed, so it is asked again")
	}
	return err
}
