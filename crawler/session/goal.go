package session

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store/corpus"
)

func (p *plan) readModel(context.Context) error {
	if p.Spec.Model == "" {
		return nil
	}
	model, err := classify.Load(p.Spec.Model)
	if err == nil {
		p.Spec.Goal.Fixed, err = model.MarshalBinary()
	}
	return err
}

// checkGoal refuses another topic or model than the crawl began with. Targets and the method may change, and a crawl
// that has had nothing to learn from may be told what to look for.
func (p *plan) checkGoal(context.Context) error {
	goal, saved := &p.Spec.Goal, p.history.Goal
	switch {
	case !p.Resumed:
		return nil
	case p.history.aimless() && !goal.All && (goal.NamesSubject() || goal.Fixed != nil):
		goal.Seeds = nil
		return nil
	case goal.All && !saved.All:
		return &MismatchError{fmt.Sprintf("looks for %s, not for every page", DescribeGoal(saved))}
	case saved.All && !goal.All:
		return &MismatchError{"keeps every page"}
	case !sameWords(goal.Topic, saved.Topic):
		return &MismatchError{fmt.Sprintf("looks for %s, not for %q", DescribeGoal(saved), goal.Topic)}
	case !bytes.Equal(goal.Fixed, saved.Fixed):
		return &MismatchError{fmt.Sprintf("looks for %s, and did not begin with the model in %s", DescribeGoal(saved), p.Spec.Model)}
	}
	goal.Topic = saved.Topic
	return nil
}

func sameWords(a, b string) bool {
	words := func(text string) []string { return slices.Sorted(strings.FieldsSeq(strings.ToLower(text))) }
	return slices.Equal(words(a), words(b))
}

// decideGoal completes what the crawl looks for, and makes sure that it can be learned.
func (p *plan) decideGoal(context.Context) (err error) {
	labels := labelNames(slices.Concat(p.history.labels, p.labels))
	goal, saved := &p.Options.Goal, p.history.Goal
	if len(saved.Seeds) > 0 && slices.Equal(saved.Seeds, p.history.Seeds) {
		goal.Seeds = nil // so that new seeds are examples too
	}
	goal.ByExamples = len(goal.Describe) > 0 && (saved.ByExamples || !p.Resumed && len(labels) > 0)
	p.Options.DecideGoal(saved, len(labels) > 0 || p.Resumed)
	if goal.Targets, err = p.targets(*goal, labels); err != nil {
		return err
	}
	p.Spec.Goal.Targets = goal.Targets
	// Every command reads the goal. The learner starts from the first few seeds, and knows the rest by their links.
	const mostSeeds = 2000
	goal.Seeds = goal.Seeds[:min(len(goal.Seeds), mostSeeds)]
	_, err = learn.Initial(*goal)
	return err
}

// targets checks the goal's targets against the labels that the crawl can give. None means all but other.
func (p *plan) targets(goal learn.Goal, labels []string) ([]string, error) {
	typed := goal.Targets
	if goal.Fixed != nil {
		model, err := classify.Unmarshal(goal.Fixed)
		if err != nil {
			return nil, err
		}
		labels = append(labels, model.Labels()...)
		if len(typed) == 0 {
			typed = model.Targets()
		}
	} else {
		labels = append(labels, goal.NamedLabels()...)
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)

	switch {
	case p.Resumed && slices.Equal(typed, p.history.Goal.Targets):
		return typed, nil
	case p.Resumed || len(typed) > 0:
	case len(labels) > 1 && !slices.Contains(labels, learn.Other):
		return nil, &SettingError{"target", fmt.Errorf("say which of the labels to steer toward: %s", strings.Join(labels, ", "))}
	case slices.Equal(labels, []string{learn.Other}):
		return nil, ErrNoTarget
	}
	targets, err := corpus.MatchLabels(typed, labels)
	if err != nil {
		return nil, &SettingError{"target", err}
	}
	slices.Sort(targets)
	return slices.Compact(targets), nil
}

// DescribeGoal completes "the crawl looks for".
func DescribeGoal(goal learn.Goal) string {
	switch {
	case goal.All:
		return "every page"
	case len(goal.Targets) > 0 && !slices.Equal(goal.Targets, []string{learn.Relevant}):
		return "pages labelled " + strings.Join(goal.Targets, " or ")
	case goal.Topic != "" && len(goal.Seeds) == 0:
		return fmt.Sprintf("pages about %q", goal.Topic)
	case goal.NamesSubject():
		return "the pages that its descriptions fit"
	case goal.Fixed != nil:
		return "the pages that its model wants"
	case len(goal.Seeds) > 0:
		return "pages like its seeds"
	}
	return "pages like its labelled examples"
}
