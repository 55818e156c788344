package main

import (
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// records are a simulated crawl, as far as a learner reads one. They encode nothing, so a crawl costs little more than
// its trainings.
type records struct {
	store.Records // nil: a learner calls only the methods below

	task   *task
	mapped map[string]bool // the hosts whose catalogues have been read
	links  map[store.ID]*store.Link
	order  []store.ID // of the pages, by Seq
	sorted []store.ID // of the links
	labels []store.Label

	unlinked bool // no page has links, as among saved files
	version  int
}

// recordsAtRest hold some pages of a task's web.
func (t *task) recordsAtRest(ids []store.ID) *records {
	r := &records{task: t, links: map[store.ID]*store.Link{}, order: ids, unlinked: true}
	for i, id := range r.order {
		r.links[id] = &store.Link{ID: id, URL: t.web.Pages[id].Record.Page.URL, State: store.Stored, Seq: uint64(i + 1)}
	}
	return r
}

func (r *records) record(id store.ID) store.Record {
	p := r.task.web.Pages[id]
	record := p.Record
	if t := r.task; t.encoder != nil && t.goal.Vectors.Knows(record.Page.Language) && (record.Features.Listing <= 0.5 || t.wanted[id]) {
		record.Features.Sense = t.senses.of(t.encoder, p.Lead)
	}
	record.Link, record.Page.Seq = *r.links[id], r.links[id].Seq
	if r.unlinked {
		record.Features.Out = nil
	}
	return record
}

// fetch stores a page, and calls touched with each link that it adds evidence to. A site's catalogue is read after its
// first seed, or its first page that seems wanted.
func (r *records) fetch(id store.ID, relevance float32, touched func(*store.Link)) {
	from, w := r.links[id], r.task.web
	r.order = append(r.order, id)
	from.State, from.Seq = store.Stored, uint64(len(r.order))
	for _, found := range w.Pages[id].Found {
		found.Referral.Relevance = relevance
		r.refer(found, from.Depth+1, touched)
	}
	host := extract.Host(from.URL)
	if !from.Seed && relevance <= 0.5 {
		return
	}
	for _, list := range []string{host, w.Pages[id].Feed} {
		if !r.mapped[list] {
			r.mapped[list] = true
			for _, found := range w.Catalogues[list] {
				r.refer(found, from.Depth+1, touched)
			}
		}
	}
}

// refer keeps a link's referrals as a store does.
func (r *records) refer(found store.Found, depth int, touched func(*store.Link)) {
	link, ref := r.links[found.ID], found.Referral
	if r.task.web.Pages[found.ID] == nil || r.task.hidden[found.ID] {
		return
	}
	if link == nil {
		link = &store.Link{ID: found.ID, URL: found.URL, State: store.Queued, Depth: depth}
		r.links[found.ID] = link
	}
	link.Depth = min(link.Depth, depth)
	if link.State != store.Queued && (ref.From == 0 || len(link.Referrals) == store.MaxReferrals) {
		return
	}
	kept := slices.Clone(link.Referrals)
	if i := slices.IndexFunc(kept, func(k store.Referral) bool { return k.From == ref.From }); i >= 0 {
		if len(ref.Context) <= len(kept[i].Context) {
			return
		}
		kept = slices.Delete(kept, i, i+1)
	}
	rank := func(r *store.Referral) float32 { return r.Relevance + num.One(r.From == 0 && len(r.Context) > 0)*2 }
	at := len(kept)
	for at > 0 && rank(&ref) > rank(&kept[at-1]) {
		at--
	}
	if at == store.MaxReferrals {
		return
	}
	kept = slices.Insert(kept, at, ref)
	link.Referrals = kept[:min(len(kept), store.MaxReferrals)]
	if link.State == store.Queued {
		touched(link)
	}
}

func (r *records) Counts(context.Context) (store.Counts, error) {
	return store.Counts{Totals: store.Totals{Pages: len(r.order), LastPage: len(r.order), Queued: len(r.links) - len(r.order), Labelled: len(r.labels), Model: r.version}}, nil
}

func (r *records) Links(_ context.Context, ids []store.ID) ([]store.Link, error) {
	links := make([]store.Link, len(ids))
	for i, id := range ids {
		if link := r.links[id]; link != nil {
			links[i] = *link
		}
	}
	return links, nil
}

func (r *records) ScanLinks(ctx context.Context, scan store.LinkScan) ([]store.Link, store.ID, error) {
	if r.unlinked {
		return nil, 0, nil
	}
	if len(r.sorted) < len(r.links) {
		r.sorted = slices.Sorted(maps.Keys(r.links))
	}
	ids := r.sorted
	links, err := r.Links(ctx, ids[:min(len(ids), scan.Limit)])
	return links, 0, err
}

func (r *records) Pages(_ context.Context, ids []store.ID, _ store.Parts) ([]store.Record, error) {
	pages := make([]store.Record, len(ids))
	for i, id := range ids {
		if link := r.links[id]; link != nil && link.Seq != 0 {
			pages[i] = r.record(id)
		}
	}
	return pages, nil
}

func (r *records) ScanPages(ctx context.Context, after uint64, limit int, parts store.Parts) ([]store.Record, error) {
	return r.Pages(ctx, r.order[after:min(int(after)+limit, len(r.order))], parts)
}

func (r *records) Labels(context.Context) ([]store.Label, error) { return r.labels, nil }

func (r *records) Examples(_ context.Context, after store.ID, _ int) (examples []store.Example, _ error) {
	for _, label := range r.labels {
		if id := store.IDOf(label.URL); after == 0 && r.task.hidden[id] {
			examples = append(examples, store.Example{URL: label.URL, Response: r.task.web.Pages[id].Response})
		}
	}
	return examples, nil
}

func (r *records) Model(context.Context) (int, []byte, error) { return 0, nil, nil }

func (r *records) PutModel(_ context.Context, version int, _ []byte) error {
	r.version = version
	return nil
}
