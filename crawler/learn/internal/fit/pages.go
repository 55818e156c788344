package main

import (
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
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
var moments = []struct{ share, weight float32 }{{0.05, 0.1}, {0.25, 0.3}, {1, 1}}

// atRestWeight is what a folder counts for as classify reads it: whole, and with no links.
const atRestWeight = 0.7

const handfulWeight = 0.15

// handful draws from a crawl the pages of a very small site: up to 4 that are wanted, from among the first found, and up
// to 11 others.
func (t *task) handful(steps []step) []store.ID {
	var wanted, others []store.ID
	for _, s := range steps {
		if t.wanted[s.ID] {
			wanted = append(wanted, s.ID)
		} else if !t.ignored[s.ID] {
			others = append(others, s.ID)
		}
	}
	draw := int(table.Hash(t.key) >> 8)
	wanted, others = shuffled(wanted[:(len(wanted)+1)/2], t.key, 0), shuffled(others, t.key, 0)
	return slices.Concat(wanted[:min(len(wanted), 1+draw%4)], others[:min(len(others), 1+draw/4%11)])
}

// snapshots replays a crawl. The last is of its end.
func (t *task) snapshots(ctx context.Context, steps []step) (snapshots []snapshot, err error) {
	study := func(r *records, weight float32) {
		s := snapshot{weight: weight}
		if err == nil {
			s.ids, s.judge, err = learn.NewLearner(r, t.goal).Study(ctx)
		}
		snapshots = append(snapshots, s)
	}
	if t.atRest && t.goal.Topic != "" {
		study(t.recordsAtRest(slices.Sorted(maps.Keys(t.web.Pages))), atRestWeight)
	}
	if t.goal.Topic != "" && len(t.wanted) > 0 {
		study(t.recordsAtRest(t.handful(steps)), handfulWeight)
	}
	r := t.newRecords()
	for _, moment := range moments {
		until := max(int(moment.share*float32(len(steps))), min(len(t.start)+5, len(steps)), len(r.order))
		for _, s := range steps[len(r.order):until] {
			r.fetch(s.ID, s.Relevance, func(*store.Link) {})
		}
		study(r, moment.weight)
	}
	return snapshots, err
}

// pageCases are the teacher's in one round. It also scores that round's chances in the last snapshot.
func (t *task) pageCases(snapshots []snapshot, round int) (all []cases, o outcome) {
	const easy, oneIn = 0.02, 4 // of the pages that are plainly unwanted, one stands for several
	first := idsOf(t.start)
	for _, s := range snapshots {
		opinion, c := s.judge(), cases{}
		all = append(all, c)
		var said, right, wanted float64
		for i, id := range s.ids {
			if first[id] || t.ignored[id] || t.hidden[id] {
				continue
			}
			is, says := num.One(t.wanted[id]), num.One(opinion.Chances[i]*opinion.Counts[i] > 0.5)
			said, right, wanted = said+float64(says), right+float64(is*says), wanted+float64(is)
			switch {
			case round == teacher.Rounds || opinion.Counts[i] < 0.5:
			case is > 0 || opinion.Chances[i] > easy:
				c.add(opinion.Lessons[round], i, 0, is, 1)
			case id%oneIn == 0:
				c.add(opinion.Lessons[round], i, 0, is, oneIn)
			}
		}
		o.score(said, right, wanted)
	}
	return all, o
}

// fitTeacher fits each round in turn, since each sees what the last one made of the pages.
func (f *fitter) fitTeacher(ctx context.Context) error {
	snapshots := make([][]snapshot, len(f.tasks))
	judged := func(t *task) bool { return len(f.steps[t.key]) > 0 && (t.examples == nil || t.open) && !t.judged }
	err := f.forEach(judged, func(i int, t *task) (err error) {
		snapshots[i], err = t.snapshots(ctx, f.steps[t.key])
		return err
	})
	scores := make([]outcome, len(f.tasks))
	for round := 0; round <= teacher.Rounds && err == nil; round++ {
		all := make([][]cases, len(f.tasks))
		err = f.forEach(judged, func(i int, t *task) error {
			all[i], scores[i] = t.pageCases(snapshots[i], round)
			return nil
		})
		joined := cases{}
		for i, t := range f.tasks {
			for moment, c := range all[i] {
				if f.isFitted(t) {
					joined.join(c, t.weight*snapshots[i][moment].weight)
				}
			}
		}
		f.fit(joined)
	}
	f.report("teacher", judged, scores)
	return err
}
