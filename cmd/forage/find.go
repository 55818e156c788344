package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/answer"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
)

type findFlags struct {
	filters filters
	request answer.Request
	asJSON  bool
	at      *control.Location
}

func findCommand() *cobra.Command {
	flags := findFlags{request: answer.Request{Limit: 10}}
	cmd := &cobra.Command{
		Use:   "find QUESTION",
		Short: "List the stored pages that best answer a question",
		Long: `List the stored pages that best answer a question, each with its best passage and the headings
above that. Pages are ranked by their words and by their meaning. Words in double quotation
marks must stand together on a page. The filters are those of export.`,
		Example: `  forage find "why do bees swarm in spring"
  forage find '"queen excluder" size' --label relevant --site a.example
  forage find varroa treatment --limit 3 --json`,
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return errors.New(`ask a question, as in: forage find "why do bees swarm"`)
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, words []string) error { return runFind(cmd, strings.Join(words, " "), &flags) },
	}
	cmd.Flags().VarP(configs.Count(&flags.request.Limit, 1, answer.MaxLimit), "limit", "n", "list `N` pages")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "write a line of JSON for each page")
	flags.filters.register(cmd)
	flags.at = addLocationFlags(cmd)
	return cmd
}

func runFind(cmd *cobra.Command, question string, flags *findFlags) error {
	if err := flags.filters.parse(); err != nil {
		return err
	}
	request := flags.request
	request.Question, request.Selection = question, flags.filters.selection
	return withSurvivors(cmd, flags.at, func(s *inspect.Service) error {
		view, err := s.View(cmd.Context())
		if err != nil {
			return err
		}
		request.Vectors = answer.Vectors(cmd.Context(), view)
		found, err := answer.Find(cmd.Context(), view, request)
		if err != nil {
			return err
		}
		if err := writeAnswers(cmd.OutOrStdout(), found.Answers, flags.asJSON); err != nil {
			return err
		}
		if len(found.Answers) == 0 {
			console.Say("No stored page answers that. Try other words, or fewer filters.")
		}
		if found.Partial && len(found.Answers) < request.Limit {
			console.Say("Only the likeliest pages were searched for exact and rare words. To search others, narrow the crawl with --site or --since.")
		}
		if request.Vectors == nil && len(found.Answers) > 0 {
			console.Say("These were ranked by their words alone. After forage download, they are ranked by their meaning too.")
		}
		return nil
	})
}

func writeAnswers(w io.Writer, answers []answer.Answer, asJSON bool) error {
	out := bufio.NewWriter(w)
	for i, a := range answers {
		if asJSON {
			line, err := tabular.SafeJSON(a)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s\n", line)
			continue
		}
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%d. %s\n", i+1, terminal.Clean(a.Title))
		for _, line := range []string{a.SectionURL, strings.Join(a.Headings, " > "), strings.Join(strings.Fields(a.Passage), " ")} {
			if line != "" {
				fmt.Fprintln(out, "  ", terminal.Clean(line))
			}
		}
	}
	return out.Flush()
}
