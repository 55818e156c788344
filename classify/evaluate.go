package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// Split holds some examples out of training, to test on them.
type Split struct {
	Name string
	Test []int // places in the list of examples, ascending
}

// ErrTooFew says that some label has fewer examples than there are folds.
var ErrTooFew = errors.New("too few")

// Folds deals the examples into n splits, each with its share of every label.
func Folds(examples []Example, n int) ([]Split, error) {
	labels, err := labelsOf(examples)
	if err != nil {
		return nil, err
	}
	if n < 2 {
		return nil, fmt.Errorf("cannot cross-validate in %d folds: give 2 or more", n)
	}
	members := map[string][]int{}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(examples)) {
		members[examples[i].Label] = append(members[examples[i].Label], i)
	}
	rarest := slices.MinFunc(labels, func(a, b string) int { return cmp.Compare(len(members[a]), len(members[b])) })
	switch size := len(members[rarest]); {
	case size == 1:
		return nil, fmt.Errorf("label %q has only 1 page, %w for %d folds: label more pages so", rarest, ErrTooFew, n)
	case size < n:
		return nil, fmt.Errorf("label %q has only %d pages, %w for %d folds: label more pages so, or ask for %[2]d folds", rarest, size, ErrTooFew, n)
	}
	splits, next := numberedSplits(n), 0
	for _, label := range labels {
		for _, i := range members[label] {
			splits[next%n].Test = append(splits[next%n].Test, i)
			next++
		}
	}
	for _, s := range splits {
		slices.Sort(s.Test)
	}
	return splits, nil
}

// GroupFolds keeps each group whole, where groups names each example's. With no more than n groups, each is a split
// of its own; more are packed into n splits of about equal size.
func GroupFolds(groups []string, n int) ([]Split, error) {
	members := map[string][]int{}
	for i, group := range groups {
		members[group] = append(members[group], i)
	}
	names := slices.Sorted(maps.Keys(members))
	if len(names) < 2 || n < 2 {
		return nil, fmt.Errorf("the labelled pages are all in one group, %q, so none can be held out: group by something else", names)
	}
	if len(names) <= n {
		splits := make([]Split, len(names))
		for i, name := range names {
			splits[i] = Split{name, members[name]}
		}
		return splits, nil
	}
	splits := numberedSplits(n)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(members[b]), len(members[a])) })
	for _, name := range names {
		smallest := slices.MinFunc(upTo(n), func(a, b int) int { return cmp.Compare(len(splits[a].Test), len(splits[b].Test)) })
		splits[smallest].Test = append(splits[smallest].Test, members[name]...)
	}
	for _, s := range splits {
		slices.Sort(s.Test)
	}
	return splits, nil
}

func numberedSplits(n int) []Split {
	splits := make([]Split, n)
	for i := range splits {
		splits[i].Name = fmt.Sprint("fold ", i+1)
	}
	return splits
}

// Trial is what came of training on all examples but a split's, and testing on those.
type Trial struct {
	Outcomes     []Outcome
	Stats        Stats
	TrainingTime time.Duration
}

// Try trains without the split's examples and tests on them.
func (s Split) Try(ctx context.Context, examples []Example, o Options) (Trial, error) {
	var rest []Example
	for i, e := range examples {
		if _, held := slices.BinarySearch(s.Test, i); !held {
			rest = append(rest, e)
		}
	}
	began := time.Now()
	m, err := Train(ctx, rest, o)
	if err != nil {
		return Trial{}, err
	}
	t := Trial{Outcomes: make([]Outcome, len(s.Test)), Stats: m.stats, TrainingTime: time.Since(began)}
	return t, parallel(ctx, len(s.Test), func(i int) {
		e := examples[s.Test[i]]
		probabilities := m.Predict(e.Terms)
		best := floats.MaxIdx(probabilities)
		t.Outcomes[i] = Outcome{e.Label, m.labels[best], probabilities[best]}
	})
}
