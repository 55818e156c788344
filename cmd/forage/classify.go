package main

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

type classifyFlags struct {
	model   string
	goal    learn.Goal // the words, where there is no model
	targets []string
	output  outputFlags
	fetch   *configs.Crawl
}

func classifyCommand() *cobra.Command {
	var flags classifyFlags
	cmd := &cobra.Command{
		Use:   "classify INPUT...",
		Short: "Label pages by a model or a topic",
		Long: `Write one row a page, in input order: its url, label, score, the scores of all labels and,
where the targets are known, its relevance. Nothing is left out unless you give a filter.

` + inputHelp + `
An INPUT that starts with http:// or https:// is fetched as a crawl would fetch it, robots.txt
and pacing included. If it fails, the other pages are still written and the exit status is 1.`,
		Example: `  forage classify site.warc.gz --model pages.model
  forage classify crawl --model pages.model --label course --min-score 0.9 -o courses.csv
  forage classify site.warc.gz --topic "bees honey" --label relevant --content markdown
  forage classify https://a.example/bees https://b.example/ --model pages.model`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error { return runClassify(cmd, paths, &flags) },
	}
	cmd.Flags().StringVar(&flags.model, "model", "", "the `FILE` that forage train or export --what model wrote")
	cmd.Flags().StringVar(&flags.goal.Topic, "topic", "", "in place of a model, learn from the input which pages are about these `WORDS`")
	cmd.Flags().StringArrayVar(&flags.targets, "target", nil, "count `LABEL` toward relevance (repeatable; default the model's, else all but other)")
	flags.output.register(cmd, corpus.ClassifyFields())
	flags.fetch = addFetchFlags(cmd)
	addWordFlags(cmd, flags.fetch)
	addJudgeFlags(cmd, flags.fetch)
	return cmd
}

func runClassify(cmd *cobra.Command, paths []string, flags *classifyFlags) (err error) {
	out, err := flags.output.parse(cmd, corpus.JSONL)
	if err != nil {
		return err
	}
	if err := refuseToReplace(out.path, append([]string{flags.model, flags.fetch.Cookies}, flags.fetch.Replay...)...); err != nil {
		return err
	}
	model, err := flags.loadModel()
	if err != nil {
		return err
	}
	targets, err := flags.checkLabels(model, &out.Filter)
	if err != nil {
		return err
	}

	progress := terminal.NewProgress(cmd.ErrOrStderr())
	teacher, err := openJudge(cmd.Context(), flags.fetch, progress)
	if err != nil {
		return err
	}
	fetch := func(ctx context.Context, urls []string) (store.Records, error) {
		return fetchURLs(ctx, flags.fetch, urls, progress)
	}
	job, err := startRows(cmd, paths, out, corpus.Options{InLinks: true, Fetch: fetch}, progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	goal := flags.goal
	goal.Targets = targets
	switch {
	case teacher != nil && model != nil:
		if goal.Fixed, err = model.MarshalBinary(); err != nil {
			return err
		}
		fallthrough
	case teacher != nil:
		return writeJudged(cmd, job, teacher, goal)
	case model == nil:
		return writeByWords(cmd, job, flags.fetch, goal)
	}
	analyzer, labels := model.Analyzer(), model.Labels()
	return job.write(cmd, analyzer, func(page *corpus.Page) corpus.Verdict {
		return corpus.NewVerdict(labels, model.Predict(page.Terms(analyzer)), targets)
	})
}

// loadModel gives nil for a topic, whose model must wait for the pages.
func (f *classifyFlags) loadModel() (*classify.Model, error) {
	f.goal.Not, f.goal.Describe = f.fetch.Goal.Not, f.fetch.Goal.Describe
	switch {
	case f.model != "" && len(f.goal.Not) > 0:
		return nil, usagef("--not goes with --topic or --describe, and not with --model")
	case f.model != "" && f.goal.Topic != "":
		return nil, usagef("--model and --topic both say what to label by; give one")
	case f.model == "" && (f.goal.Topic != "" || f.goal.NamesSubject()):
		_, err := learn.Initial(f.goal)
		return nil, usage(err)
	case f.model == "":
		return nil, usagef(`say what to label by: --model FILE from forage train, or --topic "a few words"`)
	}
	model, err := classify.Load(f.model)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usage(err)
	}
	return model, err
}

// checkLabels spells the filter's labels as the model does, and gives the targets: the user's, else the model's,
// else all but other. With no label other, none are known.
func (f *classifyFlags) checkLabels(model *classify.Model, filter *corpus.Filter) ([]string, error) {
	labels := f.goal.NamedLabels()
	if model != nil {
		labels = model.Labels()
	}
	targets, err := corpus.MatchLabels(f.targets, labels)
	if err != nil {
		return nil, usagef("--target: %w", err)
	}
	if len(targets) == 0 && model != nil {
		targets = model.Targets()
	}
	if other := slices.Index(labels, learn.Other); len(targets) == 0 && other >= 0 {
		targets = slices.Concat(labels[:other], labels[other+1:])
	}
	if *filter, err = filter.Resolve(labels); err != nil {
		return nil, usagef("--label: %w", err)
	}
	if filter.MinScore > 0 && len(filter.Labels) == 0 && len(targets) == 0 {
		return nil, usagef("--min-score needs a --label or a --target to score; the labels are %s", strings.Join(labels, ", "))
	}
	return targets, nil
}

// samplePages draws an even sample of the input, the same way each time, and keeps what read makes of each page.
func samplePages[T any](ctx context.Context, in *corpus.Input, read func(*corpus.Page) T) (sample []T, err error) {
	random, seen := rand.New(rand.NewPCG(1, 1)), 0
	for page, err := range corpus.Each(ctx, in, func(page *corpus.Page) (*corpus.Page, error) { return page, nil }) {
		if _, partial := errors.AsType[*corpus.PartialError](err); partial {
			break // the next pass reports it, after the rows
		}
		if err != nil {
			return nil, err
		}
		if seen++; seen <= learn.TopicSample {
			sample = append(sample, read(page))
		} else if i := random.IntN(seen); i < len(sample) {
			sample[i] = read(page)
		}
	}
	return sample, nil
}
