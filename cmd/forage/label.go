package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store/corpus"
)

func labelCommand() *cobra.Command {
	var at *control.Location
	var file string
	var remove, dismiss bool
	cmd := &cobra.Command{
		Use:   "label {URL LABEL | --file FILE | --remove URL... | --remove --file FILE | --remove-judged}",
		Short: "Give pages their right labels, and have the model retrained",
		Long: `Record your labels. They join the examples, outweigh the model's guesses, and are what
export says of those pages. A running crawl retrains within seconds; otherwise this command does.

A label may be a new one. A URL that the crawl has not stored is fetched as an example
when the crawl next runs. For many pages, the Teach view of forage ui is quicker.`,
		Example: `  forage label https://a.example/bees relevant
  forage label --file corrections.csv
  forage label --remove https://a.example/bees`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dismiss && (len(args) > 0 || file != "") {
				return usagef("--remove-judged takes back all the judge's labels; for some of them, give --remove")
			}
			if dismiss {
				return teachAndLearn(cmd, at, (*inspect.Service).Dismiss)
			}
			labels, err := readGivenLabels(args, file, remove)
			if err != nil {
				return usage(err)
			}
			return teachAndLearn(cmd, at, func(s *inspect.Service, ctx context.Context) (control.Labelled, error) { return s.Label(ctx, labels) })
		},
	}
	cmd.Flags().StringVar(&file, "file", "", "a CSV or TSV `FILE` with url and label columns")
	cmd.Flags().BoolVar(&remove, "remove", false, "take back the labels of these URLs, or of those in --file")
	cmd.Flags().BoolVar(&dismiss, "remove-judged", false, "take back every label that the judge gave")
	at = addLocationFlags(cmd)
	return cmd
}

func teachAndLearn(cmd *cobra.Command, at *control.Location, give func(*inspect.Service, context.Context) (control.Labelled, error)) error {
	return withService(cmd, at, func(s *inspect.Service) error {
		done, err := give(s, cmd.Context())
		if err != nil {
			return err
		}
		return learnLabels(cmd.Context(), s, done)
	})
}

func readGivenLabels(args []string, file string, remove bool) (labels []control.Label, err error) {
	switch {
	case remove && (file != "" || len(args) > 0):
		rows, err := readList("file", file, corpus.ReadAdditions)
		for _, row := range append(asAdditions(args), rows...) {
			labels = append(labels, control.Label{URL: row.URL})
		}
		return labels, errors.Join(err, refuseSlips(args...))
	case file != "" && len(args) == 0:
		rows, err := corpus.ReadLabels(file)
		for _, row := range rows {
			labels = append(labels, control.Label{URL: row.Typed(), Label: row.Label})
		}
		return labels, errors.Join(err, corpus.CheckFetchable(rows))
	case file == "" && len(args) == 2 && strings.TrimSpace(args[1]) != "":
		if corpus.IsBareWord(args[0]) && !corpus.IsBareWord(args[1]) {
			return nil, errors.New("give the URL first, and then its label")
		}
		return []control.Label{{URL: args[0], Label: args[1]}}, refuseSlips(args[0])
	}
	return nil, errors.New("give a URL and its label, or --file FILE, or --remove URL (see forage label --help)")
}

// learnLabels says what became of some labels, and sees to the retraining.
func learnLabels(ctx context.Context, s *inspect.Service, done control.Labelled) error {
	switch {
	case done.Labels > 0:
		console.Say("Recorded " + terminal.Count(done.Labels, "label") + ".")
	case done.Removed > 0:
		console.Say("Took back " + terminal.Count(done.Removed, "label") + ".")
	default:
		console.Say("There is no label to take back.")
		return nil
	}
	if len(done.New) > 0 {
		console.Say("New to this crawl: " + strings.Join(done.New, ", ") + ".")
	}
	if done.Waiting > 0 {
		console.Say("The crawl has yet to fetch " + terminal.Count(done.Waiting, "page") + " of these, and learns from them once it has.")
	}
	if len(done.Lost) > 0 {
		console.Say(fmt.Sprintf("Nothing can be learned from %s, such as %s; forage explain says why.", terminal.Count(len(done.Lost), "URL"), done.Lost[0]))
	}

	console.Update("retraining")
	model, err := s.Retrain(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("the labels are saved, but retraining failed: %w", err)
	case done.Removed == 0 && done.Labels == done.Waiting+len(done.Lost): // it had no page to learn from
	case model.Pending:
		console.Say("The running crawl is retraining.")
	case model.Version == 0:
		console.Say("There are too few pages to train a model on yet.")
	default:
		console.Say(fmt.Sprintf("Model %d has learned from your labels.", model.Version))
	}
	return nil
}
