package sample

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/store"
)

// maxLabelled is the most labelled pages that the sample holds, so that a label costs no more however many there are.
const maxLabelled = 1500

// Labels are in the order of their ids.
type Labels []Label

// Of gives the label of a page, which is zero if it has none.
func (labels Labels) Of(id store.ID) Label {
	i, found := slices.BinarySearchFunc(labels, id, func(l Label, id store.ID) int { return cmp.Compare(l.ID, id) })
	if !found {
		return Label{}
	}
	return labels[i]
}

// ReadLabels gives all labels by the page that each leads to, and those that the sample should hold.
// It brings the stored pages among those in.
func (s *Sample) ReadLabels(ctx context.Context) (all, held Labels, err error) {
	given, err := s.records.Labels(ctx)
	if err != nil {
		return nil, nil, err
	}
	urls := make([]string, len(given))
	for i, l := range given {
		urls[i] = l.URL
	}
	ids, err := s.landings(ctx, urls)
	if err != nil {
		return nil, nil, err
	}
	byID := map[store.ID]Label{}
	for i, l := range given {
		for _, id := range []store.ID{ids[i], store.IDOf(l.URL)} {
			if old, known := byID[id]; !known || old.ByJudge || l.Source != store.FromJudge {
				byID[id] = Label{id, l.Label, l.Source == store.FromJudge}
			}
		}
	}
	ids = newestOfEachLabel(ids, byID)
	for _, id := range slices.Sorted(slices.Values(ids)) {
		held = append(held, byID[id])
	}
	all = slices.SortedFunc(maps.Values(byID), func(a, b Label) int { return cmp.Compare(a.ID, b.ID) })
	return all, held, s.readPages(ctx, ids)
}

// newestOfEachLabel keeps at most maxLabelled of some pages, which come oldest first. A rare label keeps all of its own.
func newestOfEachLabel(ids []store.ID, labels map[store.ID]Label) []store.ID {
	ranks, counts := make(map[store.ID]int, len(ids)), map[string]int{}
	for _, id := range slices.Backward(ids) {
		ranks[id] = counts[labels[id].Label]
		counts[labels[id].Label]++
	}
	slices.SortStableFunc(ids, func(a, b store.ID) int { return cmp.Compare(ranks[a], ranks[b]) })
	return ids[:min(len(ids), maxLabelled)]
}

// landings gives the id of the page that each URL leads to, as far as the crawl knows.
func (s *Sample) landings(ctx context.Context, urls []string) ([]store.ID, error) {
	ids := make([]store.ID, len(urls))
	var open []int
	for i, url := range urls {
		id := store.IDOf(url)
		if ids[i] = cmp.Or(s.landed[id], id); s.landed[id] == 0 && s.byID[id] == nil {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return ids, nil
	}
	asked := make([]string, len(open))
	for j, i := range open {
		asked[j] = urls[i]
	}
	links, err := store.Follow(ctx, s.records, asked...)
	for j := range links {
		if links[j].State == store.Stored {
			s.landed[ids[open[j]]] = links[j].ID
		}
		ids[open[j]] = links[j].ID
	}
	return ids, err
}

// ReadExamples adds the examples with some labels that the sample lacks. The caller's function reads each.
func (s *Sample) ReadExamples(ctx context.Context, labels Labels, read func(*store.Example) *Page) error {
	if !slices.ContainsFunc(labels, func(l Label) bool { return s.byID[l.ID] == nil }) {
		return nil
	}
	for after := store.ID(0); ; {
		examples, err := s.records.Examples(ctx, after, readBatch)
		if err != nil || len(examples) == 0 {
			return cmp.Or(err, ctx.Err())
		}
		for i := range examples {
			if after = store.IDOf(examples[i].URL); s.byID[after] == nil && labels.Of(after).Label != "" {
				s.Add(read(&examples[i]))
			}
		}
	}
}

// ApplyLabels puts the held labels on their pages, and lets go of the pages whose labels are no longer held.
// It returns how many pages have a label, and whether any changed.
func (s *Sample) ApplyLabels(held, all Labels) (labelled int, changed bool) {
	s.Pages = slices.DeleteFunc(s.Pages, func(p *Page) bool {
		label := held.Of(p.ID)
		changed, p.Label = changed || label != p.Label, label
		if label.Label != "" {
			labelled++
		} else if all.Of(p.ID).Label != "" {
			delete(s.byID, p.ID)
		}
		return s.byID[p.ID] == nil
	})
	return labelled, changed
}
