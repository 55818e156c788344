package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
)

func hubsCommand() *cobra.Command {
	var q inquiry[inspect.Hubs]
	limit := 10
	var onTopic bool
	cmd := &cobra.Command{
		Use:   "hubs",
		Short: "List the hubs and authorities of the link graph",
		Long: `Run Kleinberg's HITS on the links between stored pages. A good hub links to good
authorities, and a good authority is linked from good hubs. Each kind of value sums to 1
over all pages.`,
		Example: `  forage hubs
  forage hubs --on-topic --limit 25`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return q.run(cmd, func(s *inspect.Service) (inspect.Hubs, error) { return s.Hubs(cmd.Context(), limit, onTopic) }, writeHubs)
		},
	}
	cmd.Flags().VarP(configs.Count(&limit, 1, math.MaxInt), "limit", "n", "list `N` of each")
	cmd.Flags().BoolVar(&onTopic, "on-topic", false, "weigh each link by the relevance of the page that it leads to")
	q.register(cmd)
	return cmd
}

func writeHubs(out *sheet, top inspect.Hubs) {
	list := func(kind string, pages []inspect.Ranked) {
		out.row(kind, "LABEL", "URL", "TITLE")
		for _, p := range pages {
			out.row(fmt.Sprintf("%.4f", p.Value), p.Label, p.URL, terminal.Fit(p.Title, titleColumns))
		}
	}
	list("HUB", top.Hubs)
	out.row()
	list("AUTHORITY", top.Authorities)
}
