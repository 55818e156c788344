package control

import (
	"context"
	"iter"

	"github.com/forage/forage/store/corpus"
)

// Changes gives what has become of the chosen pages since Selection.Since, in the order they were stored. A page that
// is gone is chosen by what it was.
func (v *View) Changes(ctx context.Context, sel Selection) (iter.Seq2[[]*corpus.ChangeRow, error], error) {
	duplicates := sel.Duplicates
	sel.Duplicates = true
	f, err := v.Select(sel)
	if err != nil {
		return nil, err
	}
	f.withGone = true
	const headsPerJob = 256
	return corpus.Map(ctx, spans(v.Counts.LastPage, headsPerJob), func(pages span) (rows []*corpus.ChangeRow, err error) {
		matches, err := f.sift(ctx, pages)
		for _, m := range matches {
			if row, changed := corpus.ChangeOf(&m.Page, sel.Since, duplicates); changed {
				rows = append(rows, &row)
			}
		}
		return rows, err
	}), nil
}
