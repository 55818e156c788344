package main

import (
	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/extract/listing"
	"github.com/forage/forage/store"
)

var listingRegression = params.Regression{Name: listings, Features: listing.Keys}

// fitListings learns the form of a listing. The listings are the pages whose addresses pass their set's pattern, and the
// others are those that some task wants.
func (f *fitter) fitListings() {
	all, seen := cases{}, map[store.ID]bool{}
	for _, t := range f.tasks {
		if !f.isFitted(t) || t.listings == nil {
			continue
		}
		for _, url := range t.web.where(func(p *page) bool { return !seen[p.Record.Page.ID] }) {
			id := store.IDOf(url)
			lists := t.listings.MatchString(url)
			if !lists && !t.wanted[id] {
				continue
			}
			seen[id] = true
			lesson := params.Lesson{Regression: listingRegression, Rows: t.web.Pages[id].Forms}
			// To lose a wanted page is worse than to judge a listing by its words.
			for row := range lesson.Rows {
				all.add(lesson, row, 0, num.One(lists), 2-num.One(lists))
			}
		}
	}
	f.fit(all)
	if params.Fitted[listings] == nil {
		return
	}
	weights := logistic.Weights{Dense: listingRegression.Weights()}
	for _, t := range f.tasks {
		for _, p := range t.web.Pages {
			if len(p.Forms) > 0 {
				p.Record.Features.Listing = num.Chance(weights.Odds(p.Forms[0], nil))
			}
		}
	}
}
