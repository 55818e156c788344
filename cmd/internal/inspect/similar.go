package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// weightingSample is how many pages the rarity of terms is estimated from.
const weightingSample = 500

// Similar is the pages nearest to one.
type Similar struct {
	Neighbors []Neighbor `json:"neighbors"`
	Compared  int        `json:"compared"`
	Pages     int        `json:"pages"` // more than Compared if the search was a quick one
}

// Neighbor is a page with its tensor similarity to another, as a share of that page's similarity to itself.
type Neighbor struct {
	Page
	Similarity float64 `json:"similarity"`
}

// Similar finds the pages nearest to a stored one, exact duplicates apart. It compares every page if among is 0, and
// else about that many: those that the page is linked with, and a sample.
func (s *Service) Similar(ctx context.Context, typed string, limit, among int) (Similar, error) {
	v, link, err := s.LookUpPage(ctx, typed)
	if err != nil {
		return Similar{}, err
	}
	query, _, err := v.Open(ctx, link.ID)
	if err != nil {
		return Similar{}, err
	}
	similarity, err := v.similarityTo(ctx, query)
	if err != nil {
		return Similar{}, err
	}
	quick := among > 0 && among < v.Counts.Pages
	var ids []store.ID
	if quick {
		ids, err = v.vicinity(ctx, query, among)
	} else {
		ids, _, err = v.nodes(ctx)
	}
	if err != nil {
		return Similar{}, err
	}
	values, err := control.Each(ctx, v.View, ids, func(r *store.Record) ranked {
		if r.Page.ID == link.ID || !r.Page.Counted() {
			return ranked{id: r.Page.ID}
		}
		return ranked{r.Page.ID, similarity(r)}
	})
	if err != nil {
		return Similar{}, err
	}
	found := Similar{Compared: v.Counts.Pages, Pages: v.Counts.Pages}
	if quick {
		found.Compared = len(values)
	}
	leaders, err := v.leaders(ctx, values, limit)
	found.Neighbors = list.Map(leaders, func(r Ranked) Neighbor { return Neighbor{r.Page, r.Value} })
	return found, err
}

func (v *View) similarityTo(ctx context.Context, query *store.Record) (func(*store.Record) float64, error) {
	sample, err := v.Sample(ctx, weightingSample, 0)
	if err != nil {
		return nil, err
	}
	sample = slices.DeleteFunc(sample, func(r store.Record) bool { return r.Page.ID == query.Page.ID })
	terms, err := control.Each(ctx, v.View, control.PageIDs(sample), v.Model.Terms)
	if err != nil {
		return nil, err
	}
	var options classify.Options
	if c := v.Classifier; c != nil {
		options = c.Options()
	}
	queryTerms := v.Model.Terms(query)
	weighting, err := classify.NewWeighting(ctx, append([]extract.Terms{queryTerms}, terms...), options)
	if err != nil {
		return nil, err
	}
	vector, dense := weighting.Vector(queryTerms), make(classify.Dense, weighting.Len())
	dense.Add(vector, 1)
	self := cmp.Or(dense.Dot(vector), 1)
	return func(r *store.Record) float64 { return dense.Dot(weighting.Vector(v.Model.Terms(r))) / self }, nil
}

// vicinity gives about most ids where similar pages are likeliest: the page's links, those beside it on the pages that
// link to it, and a sample of the rest.
func (v *View) vicinity(ctx context.Context, query *store.Record, most int) ([]store.ID, error) {
	sources := list.Map(query.Link.Referrals, func(r store.Referral) store.ID { return r.From })
	parents, err := v.Records.Pages(ctx, sources, store.WithFeatures)
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(query.Features.Out, sources)
	for i := range parents {
		ids = append(ids, parents[i].Features.Out...)
	}
	sample, err := v.Sample(ctx, most/2, 0)
	ids = append(list.First(ids, most/2), control.PageIDs(sample)...)
	slices.Sort(ids)
	return slices.Compact(ids), err
}
