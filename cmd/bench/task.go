package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/bench/internal/testbed"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// task is one crawl to make, under each strategy.
type task struct {
	target   string
	options  crawler.Options
	examples testbed.Examples
	wanted   map[store.ID]bool // the seeds apart
}

func (s *settings) tasks(ctx context.Context, bed *testbed.Bed) ([]task, error) {
	targets := s.targets
	if len(targets) == 0 {
		targets = slices.Compact(slices.Sorted(maps.Values(bed.Truth)))
		targets = slices.DeleteFunc(targets, func(label string) bool { return label == learn.Other || label == s.start })
	}
	var tasks []task
	for draw := s.firstDraw; draw < s.firstDraw+s.Draws; draw++ {
		var examples testbed.Examples
		if s.ExamplesFrom != "" {
			var err error
			if examples, err = bed.Draw(ctx, s.Examples, dice(draw)); err != nil {
				return nil, err
			}
		}
		for _, target := range targets {
			t := s.task(bed, target, draw)
			if t.examples = examples; len(t.wanted) == 0 {
				return nil, fmt.Errorf("%s has no page labelled %q beside the seeds", s.Labels, t.target)
			}
			tasks = append(tasks, t)
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s has no label to look for", s.Labels)
	}
	return tasks, nil
}

func dice(draw int) *rand.Rand { return rand.New(rand.NewPCG(uint64(draw), 0)) }

func (s *settings) task(bed *testbed.Bed, target string, draw int) task {
	label, words, _ := strings.Cut(target, "=")
	t := task{target: label, wanted: map[store.ID]bool{}}
	o := &t.options
	if o.Seeds = bed.URLs(s.start); len(o.Seeds) == 0 {
		o.Seeds = []string{s.start}
	}
	switch {
	case s.start == "":
		o.Seeds = s.drawSeeds(bed, label, draw)
	case s.ExamplesFrom != "":
		o.Goal.Targets = []string{label}
	default:
		o.Goal.Topic = cmp.Or(words, label)
	}
	for _, url := range bed.URLs(label) {
		if !slices.Contains(o.Seeds, url) {
			t.wanted[store.IDOf(url)] = true
		}
	}
	o.Scope.Mode, o.Delay, o.Fetch.Transport = s.scope, crawler.NoDelay, bed
	o.MaxPages = len(o.Seeds) + 2*len(t.wanted)
	return t
}

func (s *settings) drawSeeds(bed *testbed.Bed, label string, draw int) []string {
	var urls []string
	for _, row := range bed.Web {
		if draw == 0 && row.Label == label && strings.EqualFold(row.Columns["seed"], "yes") {
			urls = append(urls, row.URL)
		}
	}
	if len(urls) == 0 {
		urls = bed.URLs(label)
		dice(draw).Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	}
	return urls[:min(len(urls), s.seeds)]
}
