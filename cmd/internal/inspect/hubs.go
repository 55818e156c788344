package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/linkgraph"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Hubs are the leading pages of the link graph.
type Hubs struct {
	Hubs        []Ranked `json:"hubs"`
	Authorities []Ranked `json:"authorities"`
}

// Ranked is a page with its hub or authority value. Those of all pages sum to 1.
type Ranked struct {
	Page
	Value float64 `json:"value"`
}

// Hubs runs HITS on the links between stored pages. With onTopic, a link counts for the relevance of the page that it
// leads to, so that what every menu points to does not lead.
func (s *Service) Hubs(ctx context.Context, limit int, onTopic bool) (Hubs, error) {
	v, err := s.View(ctx)
	if err != nil {
		return Hubs{}, err
	}
	ids, relevance, err := v.nodes(ctx)
	if err != nil {
		return Hubs{}, err
	}
	// The store lists links by their target, so this is the graph reversed, whose hubs are the true authorities.
	reversed, err := v.reversedGraph(ctx, ids)
	if err != nil {
		return Hubs{}, err
	}
	if onTopic {
		reversed.SourceWeights = relevance
	}
	ranking, err := reversed.HITS(ctx, linkgraph.Tolerance)
	if err != nil {
		return Hubs{}, err
	}
	var top Hubs
	if top.Hubs, err = v.leaders(ctx, withValues(ids, ranking.Authorities), limit); err != nil {
		return Hubs{}, err
	}
	top.Authorities, err = v.leaders(ctx, withValues(ids, ranking.Hubs), limit)
	return top, err
}

// nodes lists the pages, exact duplicates apart.
func (v *View) nodes(ctx context.Context) (ids []store.ID, relevance []float64, err error) {
	for p, err := range corpus.Heads(ctx, v.Records, v.Counts.LastPage, (*store.Page).Counted) {
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, p.ID)
		relevance = append(relevance, float64(p.Verdict.Relevance))
	}
	return ids, relevance, nil
}

func (v *View) reversedGraph(ctx context.Context, ids []store.ID) (linkgraph.Graph, error) {
	numbers := make(map[store.ID]int32, len(ids))
	for i, id := range ids {
		numbers[id] = int32(i)
	}
	g := linkgraph.Graph{Links: make([][]int32, 0, len(ids)), Targets: len(ids)}
	for batch, err := range corpus.Map(ctx, corpus.Chunks(ids, 64), func(batch []store.ID) ([][]store.ID, error) { return v.Records.InLinks(ctx, batch) }) {
		if err != nil {
			return g, err
		}
		for _, sources := range batch {
			row := make([]int32, 0, len(sources))
			for _, source := range sources {
				if n, ok := numbers[source]; ok && int(n) != len(g.Links) {
					row = append(row, n)
				}
			}
			g.Links = append(g.Links, row)
		}
	}
	return g, nil
}

// leaders gives the pages with the highest values above 0.
func (v *View) leaders(ctx context.Context, values []ranked, limit int) ([]Ranked, error) {
	values = slices.DeleteFunc(values, func(r ranked) bool { return r.value <= 0 })
	slices.SortFunc(values, highestFirst)
	values = list.First(values, limit)
	pages, err := control.Each(ctx, v.View, list.Map(values, rankedID), func(r *store.Record) Page { return v.Describe(r, v.Verdict(r)) })
	leaders := make([]Ranked, len(pages))
	for i, page := range pages {
		leaders[i] = Ranked{page, values[i].value}
	}
	return leaders, err
}

// ranked is the least that is needed to put the pages or links of a whole crawl in order.
type ranked struct {
	id    store.ID
	value float64
}

func withValues(ids []store.ID, values []float64) []ranked {
	pairs := make([]ranked, len(ids))
	for i, id := range ids {
		pairs[i] = ranked{id, values[i]}
	}
	return pairs
}

func highestFirst(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.id, b.id))
}

func rankedID(r ranked) store.ID { return r.id }
