package main

import (
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/store"
)

// records are a simulated crawl, as far as a learner reads one. They encode nothing, so a crawl costs little more than
// its trainings.
type records struct {
	store.Records // nil: a learner calls only the methods below

	web    *web
	links  map[store.ID]*store.Link
	order  []store.ID // of the pages, by Seq
	labels []store.Label
	hidden map[store.ID]bool // labelled pages that serve as examples

	unlinked bool // no page has links, as among saved files
	version  int
}

// recordsAtRest hold all of a task's web.
func (t *task) recordsAtRest() *records {
	r := &records{web: t.web, links: map[store.ID]*store.Link{}, order: slices.Sorted(maps.Keys(t.web.Pages)), unlinked: true}
	for i, id := range r.order {
		r.links[id] = &store.Link{ID: id, URL: t.web.Pages[id].Record.Page.URL, State: store.Stored, Seq: uint64(i + 1)}
	}
	return r
}

func (r *records) record(id store.ID) store.Record {
	record := r.web.Pages[id].Record
	record.Link, record.Page.Seq = *r.links[id], r.links[id].Seq
	if r.unlinked {
		record.Features.Out = nil
	}
	return record
}

// fetch stores a page, and calls touched with each link that it adds evidence to.
func (r *records) fetch(id store.ID, relevance float32, touched func(*store.Link)) {
	from := r.links[id]
	r.order = append(r.order, id)
	from.State, from.Seq = store.Stored, uint64(len(r.order))
	for _, found := range r.web.Pages[id].Found {
		link := r.links[found.ID]
		if link == nil {
			link = &store.Link{ID: found.ID, URL: found.URL, State: store.Queued, Depth: from.Depth + 1}
			if r.links[found.ID] = link; r.web.Pages[found.ID] == nil || r.hidden[found.ID] {
				link.State = store.Failed
			}
		}
		link.Depth, found.Referral.Relevance = min(link.Depth, from.Depth+1), relevance
		at := len(link.Referrals)
		for at > 0 && relevance > link.Referrals[at-1].Relevance {
			at--
		}
		if at == store.MaxReferrals || link.State != store.Queued && len(link.Referrals) == store.MaxReferrals {
			continue
		}
		kept := link.Referrals[:min(len(link.Referrals), store.MaxReferrals-1)]
		if link.Referrals = slices.Concat(kept[:at], []store.Referral{found.Referral}, kept[at:]); link.State == store.Queued {
			touched(link)
		}
	}
}

func (r *records) Counts(context.Context) (store.Counts, error) {
	return store.Counts{Totals: store.Totals{Pages: len(r.order), LastPage: len(r.order), Labelled: len(r.labels), Model: r.version}}, nil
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
	ids := slices.Sorted(maps.Keys(r.links))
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
		if id := store.IDOf(label.URL); after == 0 && r.hidden[id] {
			examples = append(examples, store.Example{URL: label.URL, Response: r.web.Pages[id].Response})
		}
	}
	return examples, nil
}

func (r *records) Model(context.Context) (int, []byte, error) { return 0, nil, nil }

func (r *records) PutModel(_ context.Context, version int, _ []byte) error {
	r.version = version
	return nil
}
