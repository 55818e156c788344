package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// imported is what --labels and --examples have put into a crawl. With it, the same command again reads no examples,
// and leaves alone the labels that the user has corrected since.
type imported struct {
	Labels         map[string]string // by URL
	LabelsDigest   string
	ExamplesDigest string
}

// planLabels finds the labels and examples that are new to the crawl.
func (p *crawlPlan) planLabels(ctx context.Context) error {
	r, before := p.request, p.history.Imported
	now := imported{
		LabelsDigest:   cmp.Or(digestLabels(r.labels), before.LabelsDigest),
		ExamplesDigest: cmp.Or(digestFiles(r.Examples), before.ExamplesDigest),
		Labels:         map[string]string{},
	}
	if now.LabelsDigest == before.LabelsDigest && now.ExamplesDigest == before.ExamplesDigest {
		return nil
	}
	input := r.input
	input.Labels = r.labels
	examples, labels, err := corpus.Examples(ctx, r.Examples, input)
	if err != nil {
		return err
	}
	if len(labels) == 0 {
		return errors.New("--examples: none of these pages has a label; give their labels with --labels FILE")
	}

	maps.Copy(now.Labels, before.Labels)
	known := labelNames(p.history.labels)
	for _, row := range labels {
		if spelled, err := corpus.MatchLabel(row.Label, known); err == nil {
			row.Label = spelled
		}
		if before.Labels[row.URL] != row.Label {
			now.Labels[row.URL] = row.Label
			p.labels = append(p.labels, store.Label{URL: row.URL, Label: row.Label, At: time.Now()})
		}
	}
	if names := labelNames(slices.Concat(p.history.labels, p.labels, []store.Label{{Label: learn.Other}})); len(names) > classify.MaxLabels {
		return fmt.Errorf("a crawl can have %d different labels, and these are %d; check that the label column holds classes", classify.MaxLabels, len(names))
	}
	if unmatched := len(labels) - len(examples); unmatched > 0 && len(r.Examples) > 0 {
		p.notices = append(p.notices, fmt.Sprintf("%d of the %d labelled pages are not in --examples, and will be fetched", unmatched, len(labels)))
	}
	p.examples, p.saved.Imported = examples, now
	return nil
}

func digestLabels(labels []corpus.Labelled) string {
	if len(labels) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, row := range labels {
		fmt.Fprintln(hash, row.URL, row.Label)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// digestFiles changes when a file does, and costs no reading.
func digestFiles(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, root := range paths {
		// A path that cannot be read is reported when the examples are.
		_ = filepath.Walk(resolved(root), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(hash, filepath.Base(path), info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func labelNames(labels []store.Label) []string {
	names := map[string]bool{}
	for _, label := range labels {
		names[label.Label] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// planGoal settles what the crawl looks for. How that is said is fixed by the first run; targets and method may change.
func (p *crawlPlan) planGoal(context.Context) error {
	r, goal := p.request, p.history.goal
	if !p.history.begun() {
		goal = learn.Goal{Topic: r.Topic, Fixed: r.model}
		p.saved.LikeSeeds = r.Topic == "" && r.model == nil && len(p.labels) == 0
	}
	if p.saved.LikeSeeds {
		goal.Seeds = p.saved.Seeds
	}
	goal.Method = r.Method
	if err := goal.Method.Validate(); err != nil {
		return err
	}
	var err error
	if goal.Targets, err = p.targets(goal); err != nil {
		return err
	}
	p.options.Goal = goal
	_, err = learn.Initial(goal)
	return err
}

// targets checks --target against the labels that the crawl can give. None means all but other.
func (p *crawlPlan) targets(goal learn.Goal) ([]string, error) {
	labels := labelNames(slices.Concat(p.history.labels, p.labels))
	typed := p.request.Targets
	switch {
	case goal.Fixed != nil:
		model, err := classify.Unmarshal(goal.Fixed)
		if err != nil {
			return nil, err
		}
		labels = append(labels, model.Labels()...)
		if len(typed) == 0 {
			typed = model.Targets()
		}
	case goal.Topic != "" || p.saved.LikeSeeds:
		labels = append(labels, learn.Relevant, learn.Other)
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)

	if len(typed) == 0 && !p.history.begun() {
		if len(labels) > 1 && !slices.Contains(labels, learn.Other) {
			return nil, fmt.Errorf("say with --target which of the labels to steer toward: %s", strings.Join(labels, ", "))
		}
		if slices.Equal(labels, []string{learn.Other}) {
			return nil, errors.New("every label is other; label a few pages that you want, or give --topic")
		}
	}
	var targets []string
	for _, name := range typed {
		target, err := corpus.MatchLabel(name, labels)
		if err != nil {
			return nil, fmt.Errorf("--target: %w", err)
		}
		targets = append(targets, target)
	}
	slices.Sort(targets)
	return slices.Compact(targets), nil
}

func describeGoal(goal learn.Goal, likeSeeds bool) string {
	switch {
	case len(goal.Targets) > 0 && !slices.Equal(goal.Targets, []string{learn.Relevant}):
		return "pages labelled " + strings.Join(goal.Targets, " or ")
	case goal.Topic != "":
		return fmt.Sprintf("pages about %q", goal.Topic)
	case goal.Fixed != nil:
		return "the pages that its model wants"
	case likeSeeds:
		return "pages like its seeds"
	}
	return "pages like its labelled examples"
}
