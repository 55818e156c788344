package dashboard

import (
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store/corpus"
)

type wantRequest struct {
	Label  string `json:"label"`
	Wanted *bool  `json:"wanted"`
}

// want makes a label a target, or no longer one. The label may be one that is about to be given for the first time.
func (a *api) want(ctx context.Context, r wantRequest) (wantRequest, error) {
	label, err := corpus.CleanLabel(r.Label)
	switch {
	case err != nil:
		return r, badRequestf("%w", err)
	case label == "" || r.Wanted == nil:
		return r, badRequestf(`give a "label", and true or false as "wanted"`)
	}
	a.targeting.Lock()
	defer a.targeting.Unlock()
	v, err := a.service.View(ctx)
	if err != nil {
		return r, err
	}
	known, unknown := corpus.MatchLabel(label, v.Choices())
	if unknown == nil {
		label = known
	}
	targets := slices.DeleteFunc(slices.Clone(v.Targets), func(target string) bool { return target == label })
	if *r.Wanted {
		targets = append(targets, label)
		slices.Sort(targets)
	}
	switch {
	case v.Goal.All:
		return r, badRequestf("this crawl keeps every page, so it has no labels to choose between")
	case label == learn.Other && *r.Wanted:
		return r, badRequestf("%s is the label of the pages that are not wanted", learn.Other)
	case *r.Wanted && len(v.Goal.Targets) == 0 && v.Goal.Fixed == nil: // every label is wanted as it is
		return wantRequest{label, r.Wanted}, nil
	case len(targets) == 0:
		return r, badRequestf("the crawl would want nothing; make another label wanted first")
	}
	if err := session.SetTargets(ctx, a.records, targets); err != nil {
		return r, err
	}
	if unknown == nil { // else the label's first page brings the next model
		a.retargeted.Store(true)
		a.wake()
	}
	return wantRequest{label, r.Wanted}, nil
}

// selection gives the pages that a query chooses in a view.
func (q query) selection(targets []string) (inspect.Selection, error) {
	chosen := q.Selection
	switch {
	case !q.wanted:
		return chosen, nil
	case len(q.Labels) > 0:
		return chosen, badRequestf("give wanted or label, and not both")
	case len(targets) == 0:
		return chosen, inspect.Missingf("no label is wanted yet")
	}
	chosen.Labels = targets
	return chosen, nil
}
