package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
)

func similarCommand() *cobra.Command {
	var q inquiry[inspect.Similar]
	limit := 10
	cmd := &cobra.Command{
		Use:   "similar URL",
		Short: "List the pages that are nearest to a stored one",
		Long: `Compare a stored page with every other by tensor similarity: the weighted sum of the
cosines of their components, scaled so that the page's similarity to itself is 1.`,
		Example: `  forage similar https://a.example/bees
  forage similar a.example/bees --limit 50 --json`,
		Args:              needsURL,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return q.run(cmd, func(s *inspect.Service) (inspect.Similar, error) { return s.Similar(cmd.Context(), args[0], limit, 0) }, writeSimilar)
		},
	}
	cmd.Flags().VarP(configs.Count(&limit, 1, math.MaxInt), "limit", "n", "list `N` pages")
	q.register(cmd)
	return cmd
}

func writeSimilar(out *sheet, found inspect.Similar) {
	out.row("SIMILARITY", "LABEL", "URL", "TITLE")
	for _, n := range found.Neighbors {
		out.row(fmt.Sprintf("%.3f", n.Similarity), n.Label, n.URL, terminal.Fit(n.Title, titleColumns))
	}
}
