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
	ids := make([]store.ID, min(len(wanted), maxPages))
	for i := range ids {
		ids[i] = wanted[i*len(wanted)/len(ids)].Page.ID
	}
	typesOf := func(ids []store.ID) ([][]string, error) {
		records, err := v.Records.Pages(ctx, ids, store.WithResponse)
		return list.Map(records, func(r store.Record) []string { return corpus.TypesOf(r.Page.URL, r.Response) }), err
	}
	m := Markup{Pages: len(ids), Types: map[string]int{}}
	for pages, err := range corpus.Map(ctx, corpus.Chunks(ids, batch), typesOf) {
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
