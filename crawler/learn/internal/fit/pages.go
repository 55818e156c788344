package main

import (
	"context"
	"slices"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/teacher"
	"github.com/forage/forage/store"
)

// snapshot is a crawl's sample at one moment, for the teacher to judge again as its weights change.
type snapshot struct {
	ids    []store.ID
	judge  func() teacher.Opinion
	weight float32
}

// moments are how far through a crawl its snapshots are taken, and what each counts for. The labels that the user gets
// come from the last, and the earlier ones steer.
var moments = []struct{ share, weight float32 }{{0.05, 0.2}, {0.25, 0.5}, {1, 1}}

// atRestWeight is what a folder counts for as classify reads it: whole, and with no links.
const atRestWeight = 0.7

// snapshots replays a crawl. The last is of its end.
func (t *task) snapshots(ctx context.Context, o *outcome) (snapshots []snapshot, err error) {
	study := func(r *records, weight float32) {
		s := snapshot{weight: weight}
		if err == nil {
			s.ids, s.judge, err = learn.NewLearner(r, t.goal).Study(ctx)
		}
		snapshots = append(snapshots, s)
	}
	if t.atRest && t.goal.Topic != "" {
		study(t.recordsAtRest(), atRestWeight)
	}
	r := t.newRecords()
	for _, moment := range moments {
		for _, s := range o.Steps[len(r.order):max(int(moment.share*float32(len(o.Steps))), min(len(t.start)+10, len(o.Steps)), len(r.order))] {
			r.fetch(s.ID, s.Relevance, func(*store.Link) {})
		}
		study(r, moment.weight)
	}
	return snapshots, err
}

// pageCases are the teacher's in one round. It also gives the F1 of that round's chances in the last snapshot.
func (t *task) pageCases(snapshots []snapshot, round int) (all []cases, f1 float64) {
	const easy, oneIn = 0.01, 4 // of the pages that are plainly unwanted, one stands for several
	first := idsOf(t.start)
	for _, s := range snapshots {
		opinion, c := s.judge(), cases{}
		all = append(all, c)
		var said, right, wanted float64
		for i, id := range s.ids {
			if first[id] || t.ignored[id] || t.hidden[id] {
				continue
			}
			is, says := num.One(t.wanted[id]), num.One(opinion.Chances[i] > 0.5)
			said, right, wanted = said+float64(says), right+float64(is*says), wanted+float64(is)
			switch {
			case round == teacher.Rounds:
			case is > 0 || opinion.Chances[i] > easy:
				c.add(opinion.Lessons[round], i, 0, is, 1)
			case id%oneIn == 0:
				c.add(opinion.Lessons[round], i, 0, is, oneIn)
			}
		}
		if f1 = 2 * right / (said + wanted); wanted == 0 {
			f1 = 1 / (1 + said)
		}
	}
	return all, f1
}

// fitTeacher fits each round in turn, since each sees what the last one made of the pages.
func (f *fitter) fitTeacher(ctx context.Context) error {
	snapshots := make([][]snapshot, len(f.tasks))
	judged := func(t *task) bool { return f.isFitted(t) && (t.examples == nil || t.open) && !t.judged }
	err := f.each(judged, func(i int, t *task) (err error) {
		snapshots[i], err = t.snapshots(ctx, &f.outcomes[i])
		return err
	})
	f1s := slices.Clone(f.outcomes)
	for round := 0; round <= teacher.Rounds && err == nil; round++ {
		all := make([][]cases, len(f.tasks))
		err = f.each(judged, func(i int, t *task) error {
			all[i], f1s[i].F1 = t.pageCases(snapshots[i], round)
			return nil
		})
		joined := cases{}
		for i, t := range f.tasks {
			for moment, c := range all[i] {
				joined.join(c, t.weight*snapshots[i][moment].weight)
			}
		}
		joined.fit(f.regressions)
	}
	f.report("teacher", judged, f1s)
	return err
}
