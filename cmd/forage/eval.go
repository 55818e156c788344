package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/extract"
)

type evalFlags struct {
	study
	folds      int
	groupBy    string
	test       []string
	testLabels string
}

// evaluation is what eval reports: the measures of all held-out pages together, and then each split's own.
type evaluation struct {
	classify.Report
	TrainingSeconds float64       `json:"training_seconds"` // the mean over the splits
	Splits          []splitResult `json:"splits"`
}

type splitResult struct {
	Name            string  `json:"name"`
	Pages           int     `json:"pages"`
	Accuracy        float64 `json:"accuracy"`
	TrainingSeconds float64 `json:"training_seconds"`
	classify.Stats
}

func evalCommand() *cobra.Command {
	flags := evalFlags{folds: 5}
	cmd := &cobra.Command{
		Use:   "eval INPUT...",
		Short: "Measure a method on labelled pages",
		Long: `Train on some labelled pages and test on the others: accuracy, precision, recall, micro- and
macro-F1, calibration error, the confusion matrix and training time.

Pages of one site are alike, so random folds flatter a model that is meant for new sites:
use --group-by site for that. Groups are packed into --folds splits if there are more of them.

` + inputHelp + "\n" + labelsHelp,
		Example: `  forage eval site.warc.gz --labels labels.csv
  forage eval site.warc.gz --labels labels.csv --group-by site
  forage eval train.jsonl --test test.jsonl --method knn --features paper --json`,
		Args: needsInput,
		RunE: flags.runs(flags.run),
	}
	flags.register(cmd)
	cmd.Flags().Var(configs.Count(&flags.folds, 2, math.MaxInt), "folds", "cross-validate in `N` folds")
	cmd.Flags().StringVar(&flags.groupBy, "group-by", "", "hold out whole groups: by site, or by a `COLUMN` of the labels")
	cmd.Flags().StringArrayVar(&flags.test, "test", nil, "train on all the INPUTs and test on this `INPUT` (repeatable)")
	cmd.Flags().StringVar(&flags.testLabels, "test-labels", "", "the label `FILE` for --test (default --labels)")
	cmd.MarkFlagsMutuallyExclusive("test", "folds")
	cmd.MarkFlagsMutuallyExclusive("test", "group-by")
	flags.method = addMethodFlags(cmd)
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, paths []string) error {
	if f.testLabels != "" && f.test == nil {
		return usagef("--test-labels needs --test, to name the pages that they are for")
	}
	set, err := f.readLabelled(cmd, paths, f.labels)
	if err != nil {
		return err
	}
	splits, err := f.split(cmd, &set)
	if err != nil {
		return err
	}
	var result evaluation
	var outcomes []classify.Outcome
	for i, split := range splits {
		stop := during(fmt.Sprintf("training %d of %d", i+1, len(splits)))
		trial, err := split.Try(cmd.Context(), set.examples, *f.method)
		stop()
		if err != nil {
			return fmt.Errorf("training without %s: %w", split.Name, err)
		}
		seconds := trial.TrainingTime.Seconds()
		outcomes = append(outcomes, trial.Outcomes...)
		result.TrainingSeconds += seconds / float64(len(splits))
		result.Splits = append(result.Splits, splitResult{split.Name, len(split.Test), classify.Measure(trial.Outcomes).Accuracy, seconds, trial.Stats})
	}
	result.Report = classify.Measure(outcomes)
	return present(cmd, result, f.asJSON, writeEvaluation)
}

// split chooses what to hold out. With --test it adds those pages to the set.
func (f *evalFlags) split(cmd *cobra.Command, set *pageSet) ([]classify.Split, error) {
	switch {
	case f.test != nil:
		test, err := f.readLabelled(cmd, f.test, cmp.Or(f.testLabels, f.labels))
		if err != nil {
			return nil, err
		}
		return []classify.Split{f.holdOut(set, test)}, nil
	case f.groupBy != "":
		groups, err := groupsOf(set.notes, strings.ToLower(strings.TrimSpace(f.groupBy)))
		if err != nil {
			return nil, usagef("--group-by: %w", err)
		}
		return classify.GroupFolds(groups, f.folds)
	}
	splits, err := classify.Folds(set.examples, f.folds)
	if errors.Is(err, classify.ErrTooFew) {
		err = fmt.Errorf("%w; --folds sets their number, and --test tests on other pages", err)
	}
	return splits, err
}

// holdOut adds the test pages to the set, with their labels spelled as there.
func (f *evalFlags) holdOut(set *pageSet, test pageSet) classify.Split {
	trainedOn, spellings := map[string]bool{}, map[string]string{}
	for i, e := range set.examples {
		trainedOn[set.notes[i].URL], spellings[strings.ToLower(e.Label)] = true, e.Label
	}
	split, seen := classify.Split{Name: "the test pages"}, 0
	for i, e := range test.examples {
		test.examples[i].Label = cmp.Or(spellings[strings.ToLower(e.Label)], e.Label)
		split.Test = append(split.Test, len(set.examples)+i)
		if url := test.notes[i].URL; url != "" && trainedOn[url] {
			seen++
		}
	}
	if seen > 0 {
		console.Say(fmt.Sprintf("%d of %d test pages are also training pages, which flatters the figures.", seen, len(split.Test)))
	}
	set.add(test)
	return split
}

// groupsOf reads a column. Where none is called site, that word means a URL's registrable domain.
func groupsOf(pages []pageNote, column string) ([]string, error) {
	groups := make([]string, len(pages))
	for i, page := range pages {
		group, ok := page.columns[column]
		switch {
		case ok:
			groups[i] = strings.ToLower(group)
		case column == "site" && page.URL != "":
			groups[i] = extract.Site(extract.Host(page.URL))
		case column == "site":
			return nil, fmt.Errorf("labelled page %d has no url, and so no site", i+1)
		default:
			choices := append(slices.Sorted(maps.Keys(page.columns)), "site")
			return nil, fmt.Errorf("labelled page %d has no column %q; choose from %s", i+1, column, strings.Join(choices, ", "))
		}
	}
	return groups, nil
}

// widestMatrix is the most labels whose confusion matrix fits a screen.
const widestMatrix = 20

func writeEvaluation(out *sheet, e evaluation) {
	out.row("Pages tested", terminal.Number(e.Pages))
	out.row("Accuracy", percentage(e.Accuracy))
	out.row("Micro-F1", percentage(e.MicroF1))
	out.row("Macro-F1", percentage(e.MacroF1))
	out.row("Calibration error", fmt.Sprintf("%.3f", e.CalibrationError))
	out.row("Training time", fmt.Sprintf("%.3f s", e.TrainingSeconds))

	out.section("LABEL", "PAGES", "PRECISION", "RECALL", "F1")
	for _, l := range e.Labels {
		out.row(l.Label, terminal.Number(l.Pages), percentage(l.Precision), percentage(l.Recall), percentage(l.F1))
	}
	if len(e.Labels) <= widestMatrix {
		writeConfusion(out, e.Report)
	} else {
		out.row()
		out.row("The confusion matrix is too wide to show; --json has it.")
	}
	out.section("HELD OUT", "PAGES", "ACCURACY", "PAGES KEPT", "FEATURES KEPT", "TRAINING")
	for _, s := range e.Splits {
		out.row(s.Name, terminal.Number(s.Pages), percentage(s.Accuracy),
			keptOf(s.PagesKept, s.PagesTotal), keptOf(s.FeaturesKept, s.FeaturesTotal), fmt.Sprintf("%.3f s", s.TrainingSeconds))
	}
}

func writeConfusion(out *sheet, r classify.Report) {
	heading := []string{"TRUE \\ GUESSED"}
	for _, l := range r.Labels {
		heading = append(heading, l.Label)
	}
	out.section(heading...)
	for i, counts := range r.Confusion {
		cells := []string{r.Labels[i].Label}
		for _, n := range counts {
			cells = append(cells, strconv.Itoa(n))
		}
		out.row(cells...)
	}
}
