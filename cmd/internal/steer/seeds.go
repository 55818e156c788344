package steer

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Seeds are some of a crawl's seeds, the last added first.
type Seeds struct {
	URLs  []string `json:"urls"`
	Total int      `json:"total"`
}

// ListSeeds lists up to limit seeds.
func ListSeeds(ctx context.Context, records store.Records, limit int) (Seeds, error) {
	rules, err := scope.Load(ctx, records)
	if err != nil {
		return Seeds{}, err
	}
	all := rules.Seeds()
	slices.Reverse(all)
	return Seeds{append([]string{}, list.First(all, limit)...), len(all)}, nil
}

// Troubles says, for each seed that brings the crawl nothing, why not.
func (s Seeds) Troubles(ctx context.Context, records store.Records) (map[string]string, error) {
	links, err := store.Follow(ctx, records, s.URLs...)
	if err != nil {
		return nil, err
	}
	edits, err := scope.LoadEdits(ctx, records)
	if err != nil {
		return nil, err
	}
	paces, err := records.Paces(ctx, list.Map(links, func(l store.Link) string { return extract.Host(l.URL) }))
	if err != nil {
		return nil, err
	}
	troubles := map[string]string{}
	for i, link := range links {
		host := extract.Host(link.URL)
		failing := slices.IndexFunc(paces, func(p store.Pace) bool { return p.Host == host && p.Failures > 0 })
		switch {
		case link.State == store.Stored || link.State == store.Read:
		case slices.ContainsFunc(edits.Blocked, func(name string) bool { return scope.Covers(name, host) }):
			troubles[s.URLs[i]] = "its site is blocked"
		case link.State != store.Queued:
			troubles[s.URLs[i]] = "not stored: " + cmp.Or(link.Reason.Detail, link.Reason.Kind, "it leads to no page")
		case failing >= 0:
			troubles[s.URLs[i]] = "its host is failing: " + paces[failing].Trouble.Kind
		}
	}
	return troubles, nil
}

// AddSeeds queues URLs ahead of all others, and brings their hosts or domains into scope as the first seeds' are. A
// stored page that becomes a seed is a change of labels.
func AddSeeds(ctx context.Context, records store.Records, typed []string) (Added, error) {
	if len(typed) == 0 {
		return Added{}, control.InputErrorf("give one or more URLs")
	}
	links, err := control.Find(ctx, records, typed...)
	if err != nil {
		return Added{}, err
	}
	rules, err := scope.Load(ctx, records)
	if err != nil {
		return Added{}, err
	}
	err = scope.Edit(ctx, records, func(edits *scope.Edits) {
		seeds := map[store.ID]bool{}
		for _, url := range slices.Concat(rules.Rules().Seeds, edits.Seeds) {
			seeds[store.IDOf(url)] = true
		}
		for _, link := range links {
			edits.Removed = slices.DeleteFunc(edits.Removed, sameAs(link.URL))
			if !seeds[link.ID] && !link.Seed {
				edits.Seeds = append(edits.Seeds, link.URL)
			}
			seeds[link.ID] = true
		}
	})
	if err != nil {
		return Added{}, err
	}
	if rules, err = scope.Load(ctx, records); err != nil {
		return Added{}, err
	}
	seeds := list.Map(links, func(l store.Link) store.Addition {
		return store.Addition{URL: l.URL, Score: store.ScoreSeed, Seed: true}
	})
	// The crawl sets aside a seed on a blocked site, and takes it up when the site is allowed again.
	blocked := slices.DeleteFunc(slices.Clone(seeds), func(a store.Addition) bool { return !rules.Blocks(extract.Host(a.URL)) })
	if _, err := control.Enqueue(ctx, records, blocked); err != nil {
		return Added{}, err
	}
	return addInScope(ctx, records, rules, seeds)
}

// RemoveSeed makes a seed a page or a link like any other. An added seed's host leaves the scope with it; that of one
// which the crawl began with stays.
func RemoveSeed(ctx context.Context, records store.Records, typed string) error {
	urls, err := control.ParseURLs([]string{typed})
	if err != nil {
		return err
	}
	rules, err := scope.Load(ctx, records)
	if err != nil {
		return err
	}
	url, seeds := urls[0], rules.Seeds()
	switch {
	case !slices.ContainsFunc(seeds, sameAs(url)):
		return inspect.Missingf("%s is no seed", url)
	case len(seeds) == 1:
		return control.InputErrorf("%s is the only seed; add another first", url)
	}
	if _, err := records.Add(ctx, []store.Addition{{URL: url, Seed: true, Withdraw: true, Score: leastGiven}}); err != nil {
		return err
	}
	return scope.Edit(ctx, records, func(edits *scope.Edits) {
		edits.Seeds = slices.DeleteFunc(edits.Seeds, sameAs(url))
		if i := slices.IndexFunc(rules.Rules().Seeds, sameAs(url)); i >= 0 {
			edits.Removed = append(edits.Removed, rules.Rules().Seeds[i])
		}
	})
}

func sameAs(url string) func(string) bool {
	id := store.IDOf(url)
	return func(other string) bool { return store.IDOf(other) == id }
}
