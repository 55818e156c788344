package inspect

import (
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Markup says which schema.org types a crawl's wanted pages carry, and so what records an export can give.
type Markup struct {
	Pages int            `json:"pages"` // that were read: all the wanted ones, or a sample of them
	Types map[string]int `json:"types"` // pages by type; one may have several
	None  int            `json:"none"`
}

// Markup reads a bounded sample of pages, so it takes well under a second on a crawl of any size.
func (s *Service) Markup(ctx context.Context) (Markup, error) {
	const maxHeads, maxPages, batch = 10_000, 200, 8
	v, err := s.View(ctx)
	if err != nil {
		return Markup{}, err
	}
	wanted, err := v.Sample(ctx, maxHeads, 0)
	if err != nil {
		return Markup{}, err
	}
	wanted = slices.DeleteFunc(wanted, func(r store.Record) bool { return !r.Page.Counted() || !r.Page.Verdict.Wanted })
	sample := make([]store.Page, min(len(wanted), maxPages))
	for i := range sample {
		sample[i] = wanted[i*len(wanted)/len(sample)].Page
	}
	typesOf := func(pages corpus.Batch) ([][]string, error) {
		records, err := v.Records.Pages(ctx, pages.IDs(), store.WithResponse)
		return list.Map(records, func(r store.Record) []string { return corpus.TypesOf(r.Page.URL, r.Response) }), err
	}
	m := Markup{Pages: len(sample), Types: map[string]int{}}
	for pages, err := range corpus.Map(ctx, corpus.Batches(corpus.Values(sample), batch), typesOf) {
		if err != nil {
			return Markup{}, err
		}
		for _, types := range pages {
			if len(types) == 0 {
				m.None++
			}
			for _, name := range types {
				m.Types[name]++
			}
		}
	}
	return m, nil
}
