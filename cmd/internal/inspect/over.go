package inspect

import (
	"context"
	"iter"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// How many pages a core takes at a time, with their responses and without.
const (
	pagesPerJob = 8
	headsPerJob = 256
)

func overMatches[R any](ctx context.Context, f *Selector, most int, work func([]Match) ([]R, error)) iter.Seq2[[]R, error] {
	batches := corpus.Batches(corpus.Heads(ctx, f.Records, f.Counts.LastPage, f.MayChoose), most)
	return corpus.Map(ctx, batches, func(pages corpus.Batch) ([]R, error) {
		matches, err := f.sift(ctx, pages)
		if err != nil || len(matches) == 0 {
			return nil, err
		}
		return work(matches)
	})
}

// OverPages makes rows of the chosen pages and their whole responses, on every core and in the order they were stored.
func OverPages[R any](ctx context.Context, f *Selector, work func(Match) ([]R, error)) iter.Seq2[[]R, error] {
	return overMatches(ctx, f, pagesPerJob, func(matches []Match) (rows []R, err error) {
		whole, err := f.Records.Pages(ctx, list.Map(matches, func(m Match) store.ID { return m.Page.ID }), store.WithResponse)
		if err != nil {
			return nil, err
		}
		for i, m := range matches {
			if whole[i].Page.Seq == 0 { // store.Survivors could not read it
				continue
			}
			m.Response = whole[i].Response
			more, err := work(m)
			if err != nil {
				return nil, err
			}
			rows = append(rows, more...)
		}
		return rows, nil
	})
}

// Numbers gives the Seq of each chosen page.
func (f *Selector) Numbers(ctx context.Context) iter.Seq2[[]uint64, error] {
	return overMatches(ctx, f, headsPerJob, func(matches []Match) ([]uint64, error) {
		return list.Map(matches, func(m Match) uint64 { return m.Page.Seq }), nil
	})
}

// Changes gives what has become of the chosen pages since Selection.Since, in the order they were stored. A page that
// is gone is chosen by what it was.
func (v *View) Changes(ctx context.Context, sel Selection) (iter.Seq2[[]*tabular.ChangeRow, error], error) {
	duplicates := sel.Duplicates
	sel.Duplicates = true
	f, err := v.Select(sel)
	if err != nil {
		return nil, err
	}
	f.forChanges = true
	return overMatches(ctx, f, headsPerJob, func(matches []Match) (rows []*tabular.ChangeRow, err error) {
		for _, m := range matches {
			row, changed := tabular.ChangeOf(&m.Page, sel.Since, duplicates, f.Keep(m.Verdict))
			if changed {
				rows = append(rows, &row)
			}
		}
		return rows, nil
	}), nil
}
