package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/store/corpus"
)

type trainFlags struct {
	study
	output  string
	targets []string
}

// trainSummary is what train reports.
type trainSummary struct {
	classify.Stats
	Labels          map[string]int `json:"labels"`
	TrainingSeconds float64        `json:"training_seconds"`
	ModelBytes      int            `json:"model_bytes"`
}

func trainCommand() *cobra.Command {
	var flags trainFlags
	cmd := &cobra.Command{
		Use:   "train INPUT... -o MODEL",
		Short: "Learn a model from labelled pages",
		Long: `Learn a model from labelled pages, for classify --model and crawl --model. The file holds
all that the model needs, and the same input gives the same file.

` + inputHelp + "\n" + labelsHelp,
		Example: `  forage train site.warc.gz --labels labels.csv -o pages.model
  forage train crawl -o pages.model                # from the labels that you gave a crawl
  forage train texts.jsonl -o texts.model --features paper --reduce paper --weight authority`,
		Args: needsInput,
		RunE: flags.runs(flags.run),
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the model to `FILE`")
	flags.register(cmd)
	cmd.Flags().StringArrayVar(&flags.targets, "target", nil, "note in the model that `LABEL` is wanted (repeatable)")
	flags.method = addMethodFlags(cmd)
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, paths []string) (err error) {
	if f.output == "" || f.output == "-" {
		return usagef("name a file for the model with -o, such as -o pages.model")
	}
	if err := refuseToReplace(f.output, append([]string{f.labels}, paths...)...); err != nil {
		return err
	}
	file, err := tabular.CreateAtomic(f.output)
	if err != nil {
		return usage(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	set, err := f.readLabelled(cmd, paths, f.labels)
	if err != nil {
		return err
	}
	model, summary, err := f.train(cmd, set.examples)
	if err != nil {
		return err
	}
	if summary.ModelBytes, err = file.Write(model); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	return present(cmd, summary, f.asJSON, func(out *sheet, s trainSummary) {
		out.row("Labels", terminal.LargestFirst(s.Labels))
		out.row("Pages kept", keptOf(s.PagesKept, s.PagesTotal))
		out.row("Features kept", keptOf(s.FeaturesKept, s.FeaturesTotal))
		if s.SupportVectors > 0 {
			out.row("Support vectors", terminal.Number(s.SupportVectors))
		}
		out.row("Training time", fmt.Sprintf("%.3f s", s.TrainingSeconds))
		out.row("Model", fmt.Sprintf("%s, %s", f.output, terminal.Count(s.ModelBytes, "byte")))
	})
}

// train gives the model as its file holds it.
func (f *trainFlags) train(cmd *cobra.Command, examples []classify.Example) ([]byte, trainSummary, error) {
	summary := trainSummary{Labels: map[string]int{}}
	for _, e := range examples {
		summary.Labels[e.Label]++
	}
	targets, err := corpus.MatchLabels(f.targets, terminal.ByValue(summary.Labels))
	if err != nil {
		return nil, summary, usagef("--target: %w", err)
	}
	defer during("training on " + terminal.Count(len(examples), "page"))()
	began := time.Now()
	model, err := classify.Train(cmd.Context(), examples, *f.method)
	if err != nil {
		return nil, summary, err
	}
	summary.Stats, summary.TrainingSeconds = model.Stats(), time.Since(began).Seconds()
	data, err := model.WithTargets(targets).MarshalBinary()
	return data, summary, err
}

func keptOf(part, whole int) string {
	return fmt.Sprintf("%s of %s", terminal.Number(part), terminal.Number(whole))
}
