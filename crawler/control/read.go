package control

import (
	"context"
	"slices"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// forModel are the parts of a record that the model reads.
const forModel = store.WithLink | store.WithFeatures

// Read gives the records of pages, ready for the model: with their responses if their features are out of date.
func (v *View) Read(ctx context.Context, ids []store.ID) ([]store.Record, error) {
	records, err := v.Records.Pages(ctx, ids, forModel)
	if err != nil {
		return nil, err
	}
	var stale []*store.Record
	for i := range records {
		if r := &records[i]; r.Page.Seq != 0 && v.Model.Stale(r) {
			stale = append(stale, r)
		}
	}
	return records, corpus.ReadTexts(ctx, v.Records, stale)
}

// sampleRuns is how many stretches of the crawl a sample draws from.
const sampleRuns = 100

// Sample gives all pages, without their parts, if there are no more than most. Otherwise it gives a run of pages from
// each stretch of the crawl; shift moves the runs inside their stretches.
func (v *View) Sample(ctx context.Context, most, shift int) ([]store.Record, error) {
	pages := v.Counts.LastPage
	if pages <= max(most, sampleRuns) {
		return v.Records.ScanPages(ctx, 0, pages, 0)
	}
	size := max(most/sampleRuns, 1)
	sample := make([]store.Record, 0, size*sampleRuns)
	for i := range sampleRuns {
		start, end := i*pages/sampleRuns, (i+1)*pages/sampleRuns
		run, err := v.Records.ScanPages(ctx, uint64(start+shift*size%(end-start-size+1)), size, 0)
		if err != nil {
			return nil, err
		}
		sample = append(sample, run...)
	}
	return slices.CompactFunc(sample, func(a, b store.Record) bool { return a.Page.ID == b.Page.ID }), nil
}

// Each reads pages for the model and applies work to them, on every core. The results are in the order of the ids.
func Each[T any](ctx context.Context, v *View, ids []store.ID, work func(*store.Record) T) ([]T, error) {
	results := make([]T, 0, len(ids))
	for part, err := range corpus.Map(ctx, corpus.Chunks(ids, 16), func(batch []store.ID) (part []T, err error) {
		records, err := v.Read(ctx, batch)
		for i := range records {
			if err == nil && records[i].Page.Seq != 0 {
				part = append(part, work(&records[i]))
			}
		}
		return part, err
	}) {
		if err != nil {
			return nil, err
		}
		results = append(results, part...)
	}
	return results, nil
}

// PageIDs gives the ids of records.
func PageIDs(records []store.Record) []store.ID {
	ids := make([]store.ID, len(records))
	for i := range records {
		ids[i] = records[i].Page.ID
	}
	return ids
}
