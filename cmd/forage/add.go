package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func addCommand() *cobra.Command {
	var q inquiry[steer.Added]
	var file string
	var filter tabular.Filter
	cmd := &cobra.Command{
		Use:   "add {URL... | --file FILE}",
		Short: "Queue URLs, or the pages and links that classify or export wrote",
		Long: `Queue URLs that are in the crawl's scope. A row's relevance is its first priority, and a
URL without one goes to the front. For a page that is already stored, the unfetched links
on it are raised. Added URLs never become examples; use label for that.

Where there is no crawl yet, add creates one. Its first forage crawl starts from these URLs
as its seeds, unless it is given others.`,
		Example: `  forage add https://a.example/hives
  forage classify old.warc.gz --model bees.model | forage add --file - --label relevant
  forage export --dir first --what queue | forage add --dir second --file - --min-score 0.8`,
		RunE: func(cmd *cobra.Command, args []string) error {
			additions, err := gatherAdditions(args, file, filter)
			if err != nil {
				return usage(err)
			}
			if err := createIfMissing(cmd, *q.at); err != nil {
				return err
			}
			return q.run(cmd, func(s *inspect.Service) (steer.Added, error) {
				return steer.Add(cmd.Context(), s.Records(), additions)
			}, writeAdded)
		},
	}
	cmd.Flags().StringVar(&file, "file", "", "a `FILE` of URLs, or the JSON Lines or CSV that classify or export wrote; - is standard input")
	cmd.Flags().StringArrayVar(&filter.Labels, "label", nil, "only rows with this `LABEL` (repeatable)")
	cmd.Flags().Var(configs.Fraction(&filter.MinScore), "min-score", "only rows whose label has at least this `PROBABILITY`; with no --label, whose relevance has")
	q.register(cmd)
	return cmd
}

// createIfMissing makes an empty crawl, whose goal and scope are left to its first run.
func createIfMissing(cmd *cobra.Command, at control.Location) error {
	records, err := control.Open(cmd.Context(), at)
	if errors.Is(err, store.ErrNoCrawl) {
		records, err = control.Own(cmd.Context(), at, true)
		if errors.Is(err, store.ErrInUse) {
			return nil // another process has just created it
		}
		if err == nil {
			console.Say(fmt.Sprintf("Created a crawl %s. forage crawl%s starts it.", describePlace(at), locationArgument(at)))
		}
	}
	if err != nil {
		return err
	}
	return records.Close()
}

// gatherAdditions gives the arguments, and the file's rows that pass the filter.
func gatherAdditions(args []string, file string, filter tabular.Filter) ([]corpus.Addition, error) {
	switch {
	case file == "" && len(args) == 0:
		return nil, errors.New("give URLs, or --file FILE (see forage add --help)")
	case file == "" && len(filter.Labels) > 0:
		return nil, errors.New("--label chooses among the rows of --file; to label pages, use forage label")
	case file == "" && filter.MinScore != 0:
		return nil, errors.New("--min-score chooses among the rows of --file")
	}
	if err := refuseSlips(args...); err != nil {
		return nil, err
	}
	rows, err := readList("file", file, corpus.ReadAdditions)
	if err != nil {
		return nil, err
	}
	additions, err := filterAdditions(rows, filter)
	if err != nil {
		return nil, err
	}
	if len(additions) < len(rows) {
		console.Say(fmt.Sprintf("The filters left out %s of %s.", terminal.Number(len(rows)-len(additions)), terminal.Count(len(rows), "row")))
	}
	return append(asAdditions(args), additions...), nil
}

func asAdditions(urls []string) (additions []corpus.Addition) {
	for _, url := range urls {
		additions = append(additions, corpus.Addition{URL: url})
	}
	return additions
}

// refuseSlips catches the arguments that would otherwise have a file's name, or a stray word, fetched as a host.
func refuseSlips(args ...string) error {
	for _, typed := range args {
		info, missing := os.Stat(typed)
		switch {
		case missing == nil && !info.IsDir(), isListName(typed):
			return fmt.Errorf("%s names a file; give it after --file", typed)
		case corpus.IsBareWord(typed):
			return fmt.Errorf("%q is not a URL such as https://example.org/page", typed)
		}
	}
	return nil
}

// isListName goes by extensions that are no top-level domains.
func isListName(typed string) bool {
	extension := strings.ToLower(filepath.Ext(typed))
	return !strings.Contains(typed, "/") && slices.Contains([]string{".txt", ".csv", ".tsv", ".json", ".jsonl", ".gz"}, extension)
}

// filterAdditions refuses a filter that no row could pass for want of the field that it reads.
func filterAdditions(additions []corpus.Addition, filter tabular.Filter) ([]corpus.Addition, error) {
	if len(additions) == 0 {
		return nil, nil
	}
	labels, hasScore, hasRelevance := map[string]int{}, false, false
	for _, a := range additions {
		if a.Label != "" {
			labels[a.Label]++
		}
		for label := range a.Scores {
			labels[label] += 0
		}
		hasScore, hasRelevance = hasScore || a.Score > 0, hasRelevance || a.Rated
	}
	switch {
	case len(filter.Labels) > 0 && len(labels) == 0:
		return nil, errors.New("--label chooses among rows that have a label, and these have none; to label pages, use forage label")
	case len(filter.Labels) > 0 && filter.MinScore > 0 && !hasScore:
		return nil, errors.New("--min-score with --label reads each row's score, and these have none")
	case len(filter.Labels) == 0 && filter.MinScore > 0 && !hasRelevance:
		return nil, errors.New("--min-score without --label reads each row's relevance, and these have none; give --label too")
	}
	filter, err := filter.Resolve(terminal.ByValue(labels))
	if err != nil {
		return nil, fmt.Errorf("--label: %w", err)
	}
	return slices.DeleteFunc(additions, func(a corpus.Addition) bool { return !filter.Keep(a.Verdict) }), nil
}

func writeAdded(out *sheet, added steer.Added) {
	line := fmt.Sprintf("%s queued, %s known, %s out of scope", terminal.Number(added.Queued), terminal.Number(added.Known), terminal.Number(added.OutOfScope))
	if added.OutOfScope > 0 {
		line += " (" + terminal.LargestFirst(added.Reasons) + ")"
	}
	if added.Raised > 0 {
		line += "; raised " + terminal.Count(added.Raised, "link") + " on the known pages"
	}
	out.row(line)
}
