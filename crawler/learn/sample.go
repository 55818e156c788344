package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// The bounds of the sample, beside the pages that the user labelled.
const (
	recentPages = 500 // the newest pages, which tell how the crawl's present links turn out
	olderPages  = 350 // of the wanted pages before those, and as many of the unwanted
	seedPages   = 300
	samplePages = recentPages + 2*olderPages

	readBatch = 100
)

// page is a page of the sample.
type page struct {
	id         store.ID
	seq        uint64 // 0 for an example
	url        string
	title      string
	language   string
	host       uint32
	repeat     bool // a duplicate, or nearly
	features   store.Features
	link       store.Link
	out        []uint32 // see outOf
	words      bag
	titleWords []int32

	label     string  // the user's
	relevance float32 // the chance that it is wanted, as last judged
	yield     float32 // see linkModel.Scale
	class     string  // its likeliest label then
	judgedBy  int     // the classifier that judged it, counted from 1
}

func pageOf(r *store.Record) *page {
	out := outOf(r.Features.Out)
	r.Features.Out, r.Features.Terms = nil, bounded(r.Features.Terms)
	return &page{
		id: r.Page.ID, seq: r.Page.Seq, url: r.Page.URL, title: r.Page.Title, language: r.Page.Language,
		host: hostKey(r.Page.URL), repeat: r.Page.Repeat != store.Original, features: r.Features, link: r.Link,
		out: out, relevance: r.Page.Verdict.Relevance,
	}
}

// maxBlockTerms is how much of each block of a very long page the sample holds. A block's terms come in the order of the text.
const maxBlockTerms = 5000

func bounded(terms extract.Terms) extract.Terms {
	if len(terms.IDs) <= 2*maxBlockTerms {
		return terms
	}
	var few extract.Terms
	var sizes [extract.NumBlocks]int
	for i, term := range terms.IDs {
		if b := term.Block(); int(b) < len(sizes) && sizes[b] < maxBlockTerms {
			sizes[b]++
			few.IDs, few.Counts = append(few.IDs, term), append(few.Counts, terms.Counts[i])
		}
	}
	return few
}

// sample is the pages that a learner knows. Its size does not grow with the crawl.
type sample struct {
	records    store.Records
	pages      []*page // examples first, then in the order of Seq
	byID       map[store.ID]*page
	seq        uint64 // of the last page that was read or passed over
	vocabulary index
	numerals   []int32 // the vocabulary's words that are only digits
}

func (s *sample) add(p *page) {
	if old := s.byID[p.id]; old != nil {
		if old.seq == 0 { // an example has been crawled
			p.label = old.label
			*old = *p
		}
		return
	}
	s.byID[p.id], s.pages = p, append(s.pages, p)
}

// readPages adds those of some pages that are stored.
func (s *sample) readPages(ctx context.Context, ids []store.ID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id store.ID) bool { return s.byID[id] != nil })
	for batch := range slices.Chunk(ids, readBatch) {
		records, err := s.records.Pages(ctx, batch, store.WithLink|store.WithFeatures)
		if err != nil {
			return err
		}
		for i := range records {
			if records[i].Page.Seq != 0 {
				s.add(pageOf(&records[i]))
			}
		}
	}
	return nil
}

// catchUp reads the pages stored since the last time. Of very many, it reads the newest and evenly spaced runs of the rest.
func (s *sample) catchUp(ctx context.Context, stored uint64) error {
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
			s.add(pageOf(&records[i]))
		}
		s.seq += limit + skip
	}
	return nil
}

// trim brings the sample back within its bounds. Wanted and unwanted pages each have their own room, so however long
// the crawl goes on after the wanted pages ran out, it remembers them. Among older pages the smallest ids stay: an id is
// a hash, so they are an even sample.
func (s *sample) trim() {
	slices.SortFunc(s.pages, func(a, b *page) int { return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.id, b.id)) })
	var seeds, wanted, unwanted []*page
	for _, p := range s.pages[:max(len(s.pages)-recentPages, 0)] {
		switch {
		case p.label != "":
		case p.link.Seed && len(seeds) < seedPages:
			seeds = append(seeds, p)
		case p.relevance >= 0.5:
			wanted = append(wanted, p)
		default:
			unwanted = append(unwanted, p)
		}
	}
	for _, pages := range [][]*page{wanted, unwanted} {
		slices.SortFunc(pages, func(a, b *page) int { return cmp.Compare(a.id, b.id) })
		for _, p := range pages[min(len(pages), olderPages):] {
			delete(s.byID, p.id)
		}
	}
	s.pages = slices.DeleteFunc(s.pages, func(p *page) bool {
		if p.seq == 0 && p.label == "" { // an example whose label was taken back
			delete(s.byID, p.id)
		}
		return s.byID[p.id] == nil
	})
}

// crawled are the sample's pages that are no mere examples.
func (s *sample) crawled() []*page {
	first, _ := slices.BinarySearchFunc(s.pages, 1, func(p *page, seq uint64) int { return cmp.Compare(p.seq, seq) })
	return s.pages[first:]
}

// languages lists the sample's commonest languages, the commonest first.
func (s *sample) languages() []string {
	counts := map[string]int{}
	for _, p := range s.pages {
		counts[cmp.Or(p.language, "en")]++
	}
	languages := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(languages) == 0 {
		return []string{""}
	}
	return languages[:min(len(languages), 3)]
}

func idsOf(pages []*page) []store.ID {
	ids := make([]store.ID, len(pages))
	for i, p := range pages {
		ids[i] = p.id
	}
	return ids
}

// refreshLinks reads the pages' links again, since referrals go on arriving after a fetch.
func (s *sample) refreshLinks(ctx context.Context) error {
	pages := s.crawled()
	pages = pages[max(len(pages)-samplePages, 0):]
	links, err := s.records.Links(ctx, idsOf(pages))
	for i := range links {
		pages[i].link = links[i]
	}
	return err
}

// refreshFeatures extracts again the pages whose features m would make differently.
func (s *sample) refreshFeatures(ctx context.Context, m *Model) (changed int, err error) {
	for _, p := range s.crawled() {
		r := store.Record{Page: store.Page{ID: p.id, URL: p.url}, Features: p.features}
		if m.Stale(&r) {
			if err := m.reread(ctx, s.records, &r); err != nil {
				return changed, err
			}
			p.features, p.words, p.judgedBy = pageOf(&r).features, bag{}, 0
			changed++
		}
	}
	return changed, nil
}
