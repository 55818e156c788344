package inspect

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/store/corpus"
)

// Listing is part of a selection, newest first.
type Listing struct {
	Pages  []Page `json:"pages"`
	Found  int    `json:"found"`  // listed or counted
	Before int    `json:"before"` // where to go on, or 0 at the end
}

// Browse is View.Browse on the crawl as it is now.
func (s *Service) Browse(ctx context.Context, sel Selection, before, limit int) (Listing, error) {
	v, err := s.View(ctx)
	if err != nil {
		return Listing{}, err
	}
	return v.Browse(ctx, sel, before, limit)
}

// Browse lists up to limit chosen pages that were stored before the one numbered before, or from the newest if that is
// 0. With a limit of 0 it only counts them. It searches for a moment only, so a listing may be short, or empty, and still
// not be the last.
func (v *View) Browse(ctx context.Context, sel Selection, before, limit int) (Listing, error) {
	const moment, step = 100 * time.Millisecond, 16
	f, err := v.Select(sel)
	if err != nil {
		return Listing{}, err
	}
	if before == 0 || before > v.Counts.LastPage {
		before = v.Counts.LastPage + 1
	}
	backward := func(yield func(int, error) bool) {
		for last := before - 1; last > 0; last -= step {
			if !yield(last, nil) {
				return
			}
		}
	}
	sift := func(last int) ([]Match, error) { return f.siftRun(ctx, max(last-step, 0), min(last, step)) }
	listing, began := Listing{Pages: []Page{}, Before: before}, time.Now()
	for matches, err := range corpus.Map(ctx, backward, sift) {
		if err != nil {
			return Listing{}, err
		}
		listing.Before -= step
		for _, m := range slices.Backward(matches) {
			listing.Found++
			if limit > 0 {
				listing.Pages = append(listing.Pages, v.Describe(m.Record, m.Verdict))
			}
			if listing.Found == limit {
				listing.Before = int(m.Page.Seq)
				break
			}
		}
		if limit > 0 && listing.Found == limit || time.Since(began) > moment {
			break
		}
	}
	if listing.Before <= 1 {
		listing.Before = 0
	}
	return listing, nil
}
