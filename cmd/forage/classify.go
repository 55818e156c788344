package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/store/corpus"
)

type classifyFlags struct {
	model   string
	targets []string
	output  outputFlags
}

func classifyCommand() *cobra.Command {
	var flags classifyFlags
	cmd := &cobra.Command{
		Use:   "classify INPUT...",
		Short: "Label pages with a model",
		Long: `Write one row a page, in input order: its url, label, score, the scores of all labels and,
where the targets are known, its relevance. Nothing is left out unless you give a filter.

` + inputHelp,
		Example: `  forage classify site.warc.gz --model pages.model
  forage classify crawl --model pages.model --label course --min-score 0.9 -o courses.csv`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error { return runClassify(cmd, paths, &flags) },
	}
	cmd.Flags().StringVar(&flags.model, "model", "", "the `FILE` that forage train or export --what model wrote")
	cmd.Flags().StringArrayVar(&flags.targets, "target", nil, "count `LABEL` toward relevance (repeatable; default the model's, else all but other)")
	flags.output.register(cmd, corpus.ClassifyFields())
	return cmd
}

func runClassify(cmd *cobra.Command, paths []string, flags *classifyFlags) (err error) {
	out, err := flags.output.parse()
	if err != nil {
		return err
	}
	if flags.model == "" {
		return usagef("say what to label by: --model FILE")
	}
	if err := refuseToReplace(flags.output.path, flags.model); err != nil {
		return err
	}
	model, err := classify.Load(flags.model)
	if err != nil {
		return err
	}
	labels := model.Labels()
	targets, err := chooseTargets(flags.targets, model.Targets(), labels)
	if err != nil {
		return err
	}
	if out.Filter, err = out.Filter.Resolve(labels); err != nil {
		return usagef("--label: %w", err)
	}
	if out.Filter.MinScore > 0 && len(out.Filter.Labels) == 0 && len(targets) == 0 {
		return usagef("--min-score needs a --label or a --target to score; the labels are %s", strings.Join(labels, ", "))
	}

	job, err := startRows(cmd, paths, &flags.output, out, corpus.Options{InLinks: true}, terminal.NewProgress(cmd.ErrOrStderr()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	analyzer := model.Analyzer()
	return job.write(cmd, analyzer, func(page *corpus.Page) corpus.Verdict {
		terms := analyzer.Terms(page.Doc).Join(analyzer.InLinkTerms(page.InLinks, page.Doc.Language))
		return corpus.NewVerdict(labels, model.Predict(terms), targets)
	})
}

// chooseTargets gives the user's targets, else the model's, else all but other. With no label other, none are known.
func chooseTargets(typed, saved, labels []string) ([]string, error) {
	switch {
	case len(typed) > 0:
		targets, err := corpus.MatchLabels(typed, labels)
		if err != nil {
			return nil, usagef("--target: %w", err)
		}
		return targets, nil
	case len(saved) == 0 && slices.Contains(labels, "other"):
		return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "other" }), nil
	}
	return saved, nil
}
