package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
)

func explainCommand() *cobra.Command {
	var q inquiry[inspect.Explanation]
	var weights bool
	cmd := &cobra.Command{
		Use:   "explain URL",
		Short: "Say why a page got its label, or why a link is queued or was not fetched",
		Long: `For a stored page, give the main reasons for its label. For a queued link, say where it
was found and what speaks for it.
For any other link, give the rule or the error that kept it from being stored.`,
		Example: `  forage explain https://a.example/bees
  forage explain a.example/bees --weights`,
		Args:              needsURL,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			explain := func(s *inspect.Service) (inspect.Explanation, error) { return s.Explain(cmd.Context(), args[0]) }
			return q.run(cmd, explain, func(out *sheet, e inspect.Explanation) {
				writeExplanation(out, e)
				if weights {
					writeWeights(out, e)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&weights, "weights", false, "add the weights behind the reasons; in a term, 0 stands for any digit")
	q.register(cmd)
	return cmd
}

func writeExplanation(out *sheet, e inspect.Explanation) {
	out.row(e.URL)
	if e.Page != nil && e.Page.Title != "" {
		out.row(terminal.Fit(e.Page.Title, 2*titleColumns))
	}
	out.row(e.Summary)
	if e.Why != "" {
		out.row(e.Why)
	}
	if e.JudgeReason != "" {
		out.row("Its reason: " + e.JudgeReason)
	}

	out.section("LABEL", "PROBABILITY")
	for _, label := range terminal.ByValue(e.Scores) {
		out.row(label, fmt.Sprintf("%.3f", e.Scores[label]))
	}
	out.section("LINKED FROM", "RELEVANCE", "ANCHOR")
	for _, r := range e.Referrals {
		out.row(r.URL, fmt.Sprintf("%.2f", r.Relevance), terminal.Fit(r.Anchor, titleColumns))
	}
}

func writeWeights(out *sheet, e inspect.Explanation) {
	out.section("COMPONENT", "WEIGHT", "STRONGEST TERMS FOR "+e.Guess+" (+) AND FOR "+e.Against+" (-)")
	for _, c := range e.Components {
		terms := make([]string, len(c.Terms))
		for i, t := range c.Terms {
			terms[i] = fmt.Sprintf("%s %+.3f", terminal.Fit(t.Term, 40), t.Weight)
		}
		out.row(c.Name, fmt.Sprintf("%+.3f", c.Weight), strings.Join(terms, ", "))
	}
	if e.Neighbours != 0 {
		out.row("neighbours", fmt.Sprintf("%+.3f", e.Neighbours), "how it matches the goal, and the pages that it is like or is linked with")
	}
	if e.Listing != 0 {
		out.row("listing", fmt.Sprintf("%+.3f", e.Listing), "it mainly lists other pages")
	}
	if e.Against != "" {
		out.row("baseline", fmt.Sprintf("%+.3f", e.Baseline), "what a page with no words would get")
		out.row("total", fmt.Sprintf("%+.3f", e.Total), "the log-odds of "+e.Guess+" against "+e.Against)
	}
	out.section("EVIDENCE", "WEIGHT")
	for _, part := range e.Evidence {
		out.row(part.Name, fmt.Sprintf("%+.3f", part.Weight))
	}
}
