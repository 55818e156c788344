package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store/corpus"
)

func addCommand() *cobra.Command {
	var q inquiry[control.Added]
	var file string
	var filter corpus.Filter
	cmd := &cobra.Command{
		Use:   "add {URL... | --file FILE}",
		Short: "Queue URLs, or the pages and links that classify or export wrote",
		Long: `Queue URLs that are in the crawl's scope. A row's relevance is its first priority, and a
URL without one goes to the front. For a page that is already stored, the unfetched links
on it are raised. Added URLs never become examples; use label for that.`,
		Example: `  forage add https://a.example/hives
  forage classify old.warc.gz --model bees.model | forage add --file - --label relevant
  forage export --dir first --what queue | forage add --dir second --file - --min-score 0.8`,
		RunE: func(cmd *cobra.Command, args []string) error {
			additions, err := readAdditions(args, file, cmd.InOrStdin())
			if err == nil {
				additions, err = filterAdditions(additions, filter)
			}
			if err != nil {
				return usage(err)
			}
			return q.run(cmd, func(s *control.Service) (control.Added, error) { return s.Add(cmd.Context(), additions) }, writeAdded)
		},
	}
	cmd.Flags().StringVar(&file, "file", "", "a list of URLs, or the JSON Lines or CSV that classify or export wrote; - is standard input (`FILE`)")
	cmd.Flags().StringArrayVar(&filter.Labels, "label", nil, "only rows with this `LABEL` (repeatable)")
	cmd.Flags().Float64Var(&filter.MinScore, "min-score", 0, "only rows whose label has at least this `PROBABILITY`; with no --label, whose relevance has")
	q.register(cmd)
	return cmd
}

func readAdditions(args []string, file string, stdin io.Reader) (additions []corpus.Addition, err error) {
	switch file {
	case "":
		if len(args) == 0 {
			return nil, errors.New("give URLs, or --file FILE (see forage add --help)")
		}
	case "-":
		additions, err = corpus.ReadAdditions(stdin, "standard input")
	default:
		var f *os.File
		if f, err = os.Open(file); err != nil {
			return nil, fmt.Errorf("--file: %w", err)
		}
		defer f.Close()
		additions, err = corpus.ReadAdditions(f, file)
	}
	for _, typed := range args {
		if info, missing := os.Stat(typed); missing == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a file; give it after --file", typed)
		}
	}
	urls, fault := control.ParseURLs(args)
	for _, url := range urls {
		additions = append(additions, corpus.Addition{URL: url})
	}
	return additions, errors.Join(err, fault)
}

// filterAdditions refuses a filter that no row could pass for want of the field that it reads.
func filterAdditions(additions []corpus.Addition, filter corpus.Filter) ([]corpus.Addition, error) {
	if valid := filter.MinScore >= 0 && filter.MinScore <= 1; !valid {
		return nil, fmt.Errorf("--min-score is a probability, from 0 to 1, and not %v", filter.MinScore)
	}
	if len(additions) == 0 {
		return nil, nil
	}
	labels, hasRelevance := map[string]int{}, false
	for _, a := range additions {
		if a.Label != "" {
			labels[a.Label]++
		}
		for label := range a.Scores {
			labels[label] += 0
		}
		hasRelevance = hasRelevance || a.Relevance != nil
	}
	switch {
	case len(filter.Labels) > 0 && len(labels) == 0:
		return nil, errors.New("--label chooses among rows that have a label, and these have none; to label pages, use forage label")
	case len(filter.Labels) == 0 && filter.MinScore > 0 && !hasRelevance:
		return nil, errors.New("--min-score without --label reads each row's relevance, and these have none; give --label too")
	}
	filter, err := filter.Resolve(byValue(labels))
	if err != nil {
		return nil, fmt.Errorf("--label: %w", err)
	}
	return slices.DeleteFunc(additions, func(a corpus.Addition) bool { return !filter.Keep(a.Verdict, time.Time{}) }), nil
}

func writeAdded(out sheet, added control.Added) {
	line := fmt.Sprintf("%s queued, %s known, %s out of scope", terminal.Number(added.Queued), terminal.Number(added.Known), terminal.Number(added.OutOfScope))
	if added.OutOfScope > 0 {
		line += " (" + largestFirst(added.Reasons) + ")"
	}
	if added.Raised > 0 {
		line += "; raised " + terminal.Count(added.Raised, "link") + " on the known pages"
	}
	out.row(line)
}
