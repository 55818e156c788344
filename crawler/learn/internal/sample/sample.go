// Package sample keeps the pages that a learner knows: a part of the crawl whose size does not grow with it.
package sample

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/store"
)

// The bounds of the sample, beside its labelled pages.
const (
	recentPages = 500 // the newest pages, which tell how the crawl's present links turn out
	olderPages  = 350 // of the wanted pages before those, and as many of the unwanted
	// MaxSeeds is the most seeds that it holds.
	MaxSeeds = 300
	// Size is the most other pages.
	Size = recentPages + 2*olderPages

	readBatch = 100
)

// Sample is some of a crawl's pages, and its examples.
type Sample struct {
	Pages      []*Page // examples first, then in the order of Seq
	Vocabulary table.Index
	Numerals   []int32 // the vocabulary's words that are only digits
	Census     Census

	records store.Records
	byID    map[store.ID]*Page
	landed  map[store.ID]store.ID // where labelled URLs lead, once that is final
	seq     uint64                // of the last page that was read or passed over
}

// New returns an empty sample of a crawl.
func New(records store.Records) *Sample {
	return &Sample{records: records, byID: map[store.ID]*Page{}, landed: map[store.ID]store.ID{}}
}

// Page gives the page with an id, or nil.
func (s *Sample) Page(id store.ID) *Page { return s.byID[id] }

// Add puts a page in the sample, unless it is there.
func (s *Sample) Add(p *Page) {
	if old := s.byID[p.ID]; old != nil {
		if old.Seq == 0 { // an example has been crawled
			p.Label = old.Label
			*old = *p
		}
		return
	}
	s.byID[p.ID], s.Pages = p, append(s.Pages, p)
}

// Resume takes up the sample that an earlier learner had when the crawl held so many pages.
func (s *Sample) Resume(ctx context.Context, seeds []string, ids []store.ID, stored int) error {
	seedIDs, err := s.landings(ctx, seeds[:min(len(seeds), MaxSeeds)])
	if err != nil {
		return err
	}
	s.seq = max(s.seq, uint64(stored))
	return s.readPages(ctx, slices.Concat(seedIDs, ids))
}

// readPages adds those of some pages that are stored.
func (s *Sample) readPages(ctx context.Context, ids []store.ID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id store.ID) bool { return s.byID[id] != nil })
	for batch := range slices.Chunk(ids, readBatch) {
		records, err := s.records.Pages(ctx, batch, store.WithLink|store.WithFeatures)
		if err != nil {
			return err
		}
		for i := range records {
			if records[i].Page.Seq != 0 {
				s.Add(PageOf(&records[i]))
			}
		}
	}
	return nil
}

// CatchUp reads the pages stored since the last time. Of very many, it reads the newest and evenly spaced runs of the rest.
func (s *Sample) CatchUp(ctx context.Context, stored uint64) error {
	if err := s.refreshLinks(ctx); err != nil {
		return err
	}
	const run, runs = 10, olderPages / 10
	var gap uint64
	if stored > s.seq+recentPages+run*runs {
		gap = (stored-recentPages-s.seq)/runs - run
	}
	for s.seq < stored {
		limit, skip := min(stored-s.seq, readBatch), uint64(0)
		if gap > 0 && s.seq+run+gap <= stored-recentPages {
			limit, skip = run, gap
		}
		records, err := s.records.ScanPages(ctx, s.seq, int(limit), store.WithLink|store.WithFeatures)
		if err != nil {
			return err
		}
		for i := range records {
			s.Add(PageOf(&records[i]))
		}
		s.seq += limit + skip
	}
	return nil
}

// refreshLinks reads the pages' links again, since referrals go on arriving after a fetch.
func (s *Sample) refreshLinks(ctx context.Context) error {
	pages := s.Crawled()
	pages = pages[max(len(pages)-Size, 0):]
	links, err := s.records.Links(ctx, IDs(pages))
	for i := range links {
		pages[i].Link = links[i]
	}
	return err
}

// Trim brings the sample back within its bounds. Wanted and unwanted pages each have their own room, so however long
// the crawl goes on after the wanted pages ran out, it remembers them. Among older pages the smallest ids stay: an id is
// a hash, so they are an even sample.
func (s *Sample) Trim() {
	slices.SortFunc(s.Pages, func(a, b *Page) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID)) })
	var seeds, wanted, unwanted []*Page
	for _, p := range s.Pages[:max(len(s.Pages)-recentPages, 0)] {
		switch {
		case p.Label.Label != "":
		case p.Link.Seed && len(seeds) < MaxSeeds:
			seeds = append(seeds, p)
		case p.Relevance >= 0.5:
			wanted = append(wanted, p)
		default:
			unwanted = append(unwanted, p)
		}
	}
	for _, pages := range [][]*Page{wanted, unwanted} {
		room := max(olderPages, 2*olderPages-min(len(wanted), len(unwanted)))
		slices.SortFunc(pages, func(a, b *Page) int { return cmp.Compare(a.ID, b.ID) })
		for _, p := range pages[min(len(pages), room):] {
			delete(s.byID, p.ID)
		}
	}
	s.Pages = slices.DeleteFunc(s.Pages, func(p *Page) bool {
		if p.Seq == 0 && p.Label.Label == "" { // an example whose label was taken back
			delete(s.byID, p.ID)
		}
		return s.byID[p.ID] == nil
	})
}

// Crawled are the pages that are no mere examples.
func (s *Sample) Crawled() []*Page {
	first, _ := slices.BinarySearchFunc(s.Pages, 1, func(p *Page, seq uint64) int { return cmp.Compare(p.Seq, seq) })
	return s.Pages[first:]
}

// IDs lists the ids of some pages.
func IDs(pages []*Page) []store.ID {
	ids := make([]store.ID, len(pages))
	for i, p := range pages {
		ids[i] = p.ID
	}
	return ids
}
