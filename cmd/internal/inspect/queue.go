package inspect

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Queue gives the links that come next, as the newest model ranks them.
func (s *Service) Queue(ctx context.Context, limit int) ([]Link, error) {
	// Stored scores trail a new model until the crawl has swept them, so rank many more than are asked for.
	const considered = 200
	v, err := s.View(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := scope.Load(ctx, s.Records())
	if err != nil {
		return nil, err
	}
	links, err := s.Records().Queue(ctx, "", max(limit, considered))
	if err != nil {
		return nil, err
	}
	links = slices.DeleteFunc(links, func(l store.Link) bool { return rules.Blocks(extract.Host(l.URL)) })
	head := list.Map(links, func(l store.Link) Link {
		return Link{URL: l.URL, State: stateName(l.State), Anchor: bestReferral(&l).Source.Anchor, Relevance: v.linkScore(&l)}
	})
	slices.SortStableFunc(head, func(a, b Link) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return list.First(head, limit), nil
}

// rank lists the links in a state that are relevant enough, best first.
func (v *View) rank(ctx context.Context, state store.State, least float64) ([]ranked, error) {
	var order []ranked
	for scan := (store.LinkScan{States: []store.State{state}, Limit: 4096}); ; {
		links, next, err := v.Records.ScanLinks(ctx, scan)
		if err != nil {
			return nil, err
		}
		for i := range links {
			if relevance := v.linkScore(&links[i]); relevance >= least {
				order = append(order, ranked{links[i].ID, relevance})
			}
		}
		if scan.After = next; next == 0 {
			break
		}
	}
	slices.SortFunc(order, highestFirst)
	return order, nil
}

// LinkRows describes the links in a state whose relevance is at least so much, best first and in batches.
func (v *View) LinkRows(ctx context.Context, state store.State, least float64) (iter.Seq2[[]*tabular.LinkRow, error], error) {
	order, err := v.rank(ctx, state, least)
	return corpus.Map(ctx, corpus.Chunks(order, 256), func(batch []ranked) ([]*tabular.LinkRow, error) {
		links, err := v.Records.Links(ctx, list.Map(batch, rankedID))
		rows := make([]*tabular.LinkRow, len(links))
		for i := range links {
			l := &links[i]
			from := bestReferral(l).Source
			rows[i] = &tabular.LinkRow{URL: l.URL, From: from.URL, Anchor: from.Anchor, Relevance: batch[i].value, Reason: l.Reason.Kind, Detail: l.Reason.Detail}
		}
		return rows, err
	}), err
}

// linkScore is the newest model's score for a link, from 0 to 1.
func (v *View) linkScore(l *store.Link) float64 {
	switch {
	case l.State == store.File: // the link model has learned from pages only
		return float64(bestReferral(l).Relevance)
	case l.State == store.Queued && l.Score > 1:
		return 1
	}
	return float64(v.LinkModel().ScoreLink(l))
}
