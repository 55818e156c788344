package remote

import (
	"context"

	"github.com/forage/forage/store"
)

// A method of store.Records has one line here, and one method on folder.
var (
	counts      = define0("Counts", store.Records.Counts)
	sites       = define("Sites", store.Records.Sites)
	workers     = define0("Workers", store.Records.Workers)
	paces       = define("Paces", store.Records.Paces)
	links       = define("Links", store.Records.Links)
	queue       = define2("Queue", store.Records.Queue)
	inLinks     = define("InLinks", store.Records.InLinks)
	add         = define("Add", store.Records.Add)
	pages       = define2("Pages", store.Records.Pages)
	revise      = defineWrite("Revise", store.Records.Revise)
	labels      = define0("Labels", store.Records.Labels)
	labelsOf    = define("LabelsOf", store.Records.LabelsOf)
	putLabels   = defineWrite("PutLabels", store.Records.PutLabels)
	examples    = define2("Examples", store.Records.Examples)
	putExamples = defineWrite("PutExamples", store.Records.PutExamples)
	note        = define("Note", store.Records.Note)
	swapNote    = define("SwapNote", store.Records.SwapNote)

	scanLinks = define("ScanLinks", func(r store.Records, ctx context.Context, scan store.LinkScan) (pair[[]store.Link, store.ID], error) {
		found, next, err := r.ScanLinks(ctx, scan)
		return both(found, next), err
	})
	scanPages = define2("ScanPages", func(r store.Records, ctx context.Context, span pair[uint64, int], parts store.Parts) ([]store.Record, error) {
		return r.ScanPages(ctx, span.A, span.B, parts)
	})
	model = define0("Model", func(r store.Records, ctx context.Context) (pair[int, []byte], error) {
		version, data, err := r.Model(ctx)
		return both(version, data), err
	})
	putModel = defineWrite("PutModel", func(r store.Records, ctx context.Context, p pair[int, []byte]) error {
		return r.PutModel(ctx, p.A, p.B)
	})
	putNote = defineWrite("PutNote", func(r store.Records, ctx context.Context, p pair[string, []byte]) error {
		return r.PutNote(ctx, p.A, p.B)
	})
)

type (
	none           struct{}
	pair[A, B any] struct {
		A A
		B B
	}
)

func both[A, B any](a A, b B) pair[A, B] { return pair[A, B]{a, b} }

func define0[Out any](name string, run func(store.Records, context.Context) (Out, error)) method[none, Out] {
	return define(name, func(r store.Records, ctx context.Context, _ none) (Out, error) { return run(r, ctx) })
}

func define2[A, B, Out any](name string, run func(store.Records, context.Context, A, B) (Out, error)) method[pair[A, B], Out] {
	return define(name, func(r store.Records, ctx context.Context, p pair[A, B]) (Out, error) { return run(r, ctx, p.A, p.B) })
}

func defineWrite[In any](name string, run func(store.Records, context.Context, In) error) func(context.Context, *folder, In) error {
	m := define(name, func(r store.Records, ctx context.Context, args In) (none, error) { return none{}, run(r, ctx, args) })
	return func(ctx context.Context, f *folder, args In) error {
		_, err := m.call(ctx, f, args)
		return err
	}
}

func (f *folder) Counts(ctx context.Context) (store.Counts, error) {
	return counts.call(ctx, f, none{})
}

func (f *folder) Sites(ctx context.Context, limit int) ([]store.Site, error) {
	return sites.call(ctx, f, limit)
}

func (f *folder) Workers(ctx context.Context) ([]store.Worker, error) {
	return workers.call(ctx, f, none{})
}

func (f *folder) Paces(ctx context.Context, hosts []string) ([]store.Pace, error) {
	return paces.call(ctx, f, hosts)
}

func (f *folder) Links(ctx context.Context, ids []store.ID) ([]store.Link, error) {
	return links.call(ctx, f, ids)
}

func (f *folder) ScanLinks(ctx context.Context, scan store.LinkScan) ([]store.Link, store.ID, error) {
	results, err := scanLinks.call(ctx, f, scan)
	return results.A, results.B, err
}

func (f *folder) Queue(ctx context.Context, host string, limit int) ([]store.Link, error) {
	return queue.call(ctx, f, both(host, limit))
}

func (f *folder) InLinks(ctx context.Context, ids []store.ID) ([][]store.ID, error) {
	return inLinks.call(ctx, f, ids)
}

func (f *folder) Add(ctx context.Context, additions []store.Addition) ([]store.Added, error) {
	return add.call(ctx, f, additions)
}

func (f *folder) Pages(ctx context.Context, ids []store.ID, parts store.Parts) ([]store.Record, error) {
	return pages.call(ctx, f, both(ids, parts))
}

func (f *folder) ScanPages(ctx context.Context, after uint64, limit int, parts store.Parts) ([]store.Record, error) {
	return scanPages.call(ctx, f, both(both(after, limit), parts))
}

func (f *folder) Revise(ctx context.Context, revisions []store.Revision) error {
	return revise(ctx, f, revisions)
}

func (f *folder) Labels(ctx context.Context) ([]store.Label, error) {
	return labels.call(ctx, f, none{})
}

func (f *folder) LabelsOf(ctx context.Context, ids []store.ID) ([]store.Label, error) {
	return labelsOf.call(ctx, f, ids)
}

func (f *folder) PutLabels(ctx context.Context, given []store.Label) error {
	return putLabels(ctx, f, given)
}

func (f *folder) Examples(ctx context.Context, after store.ID, limit int) ([]store.Example, error) {
	return examples.call(ctx, f, both(after, limit))
}

func (f *folder) PutExamples(ctx context.Context, given []store.Example) error {
	return putExamples(ctx, f, given)
}

func (f *folder) Model(ctx context.Context) (version int, data []byte, err error) {
	results, err := model.call(ctx, f, none{})
	return results.A, results.B, err
}

func (f *folder) PutModel(ctx context.Context, version int, data []byte) error {
	return putModel(ctx, f, both(version, data))
}

func (f *folder) Note(ctx context.Context, name string) ([]byte, error) {
	return note.call(ctx, f, name)
}

func (f *folder) PutNote(ctx context.Context, name string, value []byte) error {
	return putNote(ctx, f, both(name, value))
}

func (f *folder) SwapNote(ctx context.Context, swap store.NoteSwap) (bool, error) {
	return swapNote.call(ctx, f, swap)
}
