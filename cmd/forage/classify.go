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
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

type classifyFlags struct {
	rowJob
	model, topic string
	targets      []string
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
	cmd.Flags().StringVar(&flags.topic, "topic", "", "in place of a model, learn from the input which pages are about these `WORDS`")
	cmd.Flags().StringArrayVar(&flags.targets, "target", nil, "count `LABEL` toward relevance (repeatable; default the model's, else all but other)")
	flags.register(cmd, tabular.ClassifyFields(), "not", "describe", "embedding", "judge", "judge-url", "judge-budget")
	return cmd
}

func runClassify(cmd *cobra.Command, paths []string, flags *classifyFlags) (err error) {
	if err := flags.parse(cmd, tabular.JSONL); err != nil {
		return err
	}
	if err := refuseToReplace(flags.path, flags.model); err != nil {
		return err
	}
	goal := learn.Goal{Topic: flags.topic, Not: flags.settings.Goal.Not, Describe: flags.settings.Goal.Describe}
	model, err := loadModel(flags.model, goal)
	if err != nil {
		return err
	}
	if goal.Targets, err = flags.checkLabels(model, goal); err != nil {
		return err
	}
	teacher, err := openJudge(cmd.Context(), flags.settings)
	if err != nil {
		return err
	}
	job := &flags.rowJob
	if err := job.start(cmd, paths, true); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	switch {
	case teacher != nil && model != nil:
		if goal.Fixed, err = model.MarshalBinary(); err != nil {
			return err
		}
		fallthrough
	case teacher != nil:
		return writeJudged(cmd, job, teacher, goal)
	case model == nil:
		return writeByWords(cmd, job, goal)
	}
	analyzer, labels := model.Analyzer(), model.Labels()
	return job.write(cmd, analyzer, func(page *corpus.Page) corpus.Verdict {
		return corpus.NewVerdict(labels, model.Predict(page.Terms(analyzer)), goal.Targets)
	})
}

// loadModel gives nil for a topic, whose model must wait for the pages.
func loadModel(path string, goal learn.Goal) (*classify.Model, error) {
	switch {
	case path != "" && len(goal.Not) > 0:
		return nil, usagef("--not goes with --topic or --describe, and not with --model")
	case path != "" && goal.Topic != "":
		return nil, usagef("--model and --topic both say what to label by; give one")
	case path == "" && (goal.Topic != "" || goal.NamesSubject()):
		_, err := learn.Initial(goal)
		return nil, usage(err)
	case path == "":
		return nil, usagef(`say what to label by: --model FILE from forage train, or --topic "a few words"`)
	}
	model, err := classify.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usage(err)
	}
	return model, err
}

// checkLabels spells the filter's labels as the model does, and gives the targets: the user's, else the model's,
// else all but other. With no label other, none are known.
func (f *classifyFlags) checkLabels(model *classify.Model, goal learn.Goal) ([]string, error) {
	labels := goal.NamedLabels()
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
	if f.Filter, err = f.Filter.Resolve(labels); err != nil {
		return nil, usagef("--label: %w", err)
	}
	if f.Filter.MinScore > 0 && len(f.Filter.Labels) == 0 && len(targets) == 0 {
		return nil, usagef("--min-score needs a --label or a --target to score; the labels are %s", strings.Join(labels, ", "))
	}
	return targets, nil
}

// writeByWords learns a goal's words from a sample of the input, and then labels all of it. Word vectors add little to
// whole pages, so the default ones are used only if they are at hand.
func writeByWords(cmd *cobra.Command, job *rowJob, goal learn.Goal) (err error) {
	named, spec := job.settings.Embedding != "", job.settings.Spec
	spec.Download, spec.OnNotice, spec.OnDownload = named, console.Say, showDownload(console.Update)
	if goal.Vectors, err = embedding.Open(cmd.Context(), spec.Embedding, spec.DownloadOptions()); err != nil && named {
		return usagef("--embedding: %w", adviseDownload(err))
	}
	docs, err := samplePages(cmd.Context(), job.in, func(page *corpus.Page) *extract.Doc { return page.Doc })
	if err != nil {
		return err
	}
	model, err := learn.FromPages(cmd.Context(), goal, docs)
	if err != nil {
		return err
	}
	labels := model.Classifier().Labels()
	return job.write(cmd, model.Analyzer(), func(page *corpus.Page) corpus.Verdict {
		return corpus.NewVerdict(labels, model.Predict(page.Doc), goal.Targets)
	})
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
