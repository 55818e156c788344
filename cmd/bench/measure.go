package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// strategy is a way of choosing links.
type strategy struct {
	name  string
	apply func(*task)
}

const forageName = "Forage"

func strategiesFor(compare string) ([]strategy, error) {
	forage := strategy{forageName, func(*task) {}}
	switch compare {
	case "none":
		return []strategy{forage}, nil
	case "baselines":
		return []strategy{
			{"Perfect knowledge", func(t *task) { t.options.Steer = t.perfect() }},
			forage,
			{"Inherited scores", func(t *task) { t.options.Steer = inherited }},
			{"Breadth first", func(t *task) { t.options.Breadth = true }},
		}, nil
	case "groups":
		all := []strategy{forage}
		for _, group := range learn.Groups() {
			all = append(all, strategy{"without " + group, func(t *task) { t.options.Goal.Ignore = []string{group} }})
		}
		return all, nil
	}
	return nil, fmt.Errorf("--compare %q is unknown: choose from baselines, groups, none", compare)
}

// inherited gives a link the relevance of the best page that links to it.
func inherited(link *store.Link) (best float32) {
	for i := range link.Referrals {
		best = max(best, link.Referrals[i].Relevance)
	}
	return best
}

// perfect knows which links are wanted, or redirect to what is. It takes the others breadth first.
func (t *task) perfect() func(*store.Link) float32 {
	var known sync.Map
	return func(link *store.Link) float32 {
		wanted, ok := known.Load(link.ID)
		if !ok {
			wanted = t.wanted[link.ID] || t.wanted[t.redirect(link.URL)]
			known.Store(link.ID, wanted)
		}
		if wanted == true {
			return 1
		}
		return 0.5 / float32(1+link.Depth)
	}
}

// redirect is where the archive sends a URL, or 0.
func (t *task) redirect(url string) store.ID {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0
	}
	response, err := t.options.Fetch.Transport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	target, err := extract.Resolve(url, response.Header.Get("Location"))
	if err != nil {
		return 0
	}
	return store.IDOf(target)
}

// steps is how many points a curve has after its first, evenly spaced up to 2N pages.
const steps = 40

// result is a strategy's mean over the tasks.
type result struct {
	name     string
	curve    [steps + 1]float64 // the share of the wanted pages found
	f1       float64            // of the last model's labels on the pages fetched
	targets  []string
	byTarget map[string]float64 // the share found in N pages
}

func measure(ctx context.Context, tasks []task, s strategy) (result, error) {
	r := result{name: s.name, byTarget: map[string]float64{}}
	for _, t := range tasks {
		if !slices.Contains(r.targets, t.target) {
			r.targets = append(r.targets, t.target)
		}
	}
	share := 1 / float64(len(tasks))
	for _, t := range tasks {
		s.apply(&t)
		hits, f1, err := t.crawl(ctx)
		if err != nil {
			return r, fmt.Errorf("%s, looking for %s: %w", s.name, t.target, err)
		}
		found := func(step int) float64 {
			return float64(hits[min(2*len(t.wanted)*step/steps, len(hits)-1)]) / float64(len(t.wanted))
		}
		for step := range r.curve {
			r.curve[step] += share * found(step)
		}
		r.f1 += share * f1
		r.byTarget[t.target] += share * float64(len(r.targets)) * found(steps/2)
	}
	return r, nil
}

// crawl gives how many wanted pages there were among the first 0, 1, 2, ... fetched after the seeds.
func (t *task) crawl(ctx context.Context) (hits []int, f1 float64, err error) {
	s := store.Memory()
	defer s.Close()
	if err := t.examples.Put(ctx, s); err != nil {
		return nil, 0, err
	}
	if _, err := crawler.Run(ctx, s, t.options); err != nil || ctx.Err() != nil {
		return nil, 0, errors.Join(err, ctx.Err())
	}
	model, err := learn.Load(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	pages, err := s.ScanPages(ctx, 0, t.options.MaxPages, store.WithLink|store.WithFeatures|store.WithResponse)
	hits = []int{0}
	var found, said, right int
	for i := range pages {
		if pages[i].Link.Seed {
			continue
		}
		verdict, _ := model.Label(&pages[i])
		wanted := t.wanted[pages[i].Page.ID]
		found, said, right = found+count(wanted), said+count(verdict.Wanted), right+count(wanted && verdict.Wanted)
		hits = append(hits, found)
	}
	return hits, 2 * float64(right) / float64(max(found+said, 1)), err
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
