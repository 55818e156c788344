package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
)

func hubsCommand() *cobra.Command {
	var q inquiry[control.Hubs]
	var limit int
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
			if err := checkLimit(limit); err != nil {
				return err
			}
			return q.run(cmd, func(s *control.Service) (control.Hubs, error) { return s.Hubs(cmd.Context(), limit, onTopic) }, writeHubs)
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 10, "list `N` of each")
	cmd.Flags().BoolVar(&onTopic, "on-topic", false, "weigh each link by the relevance of the page that it leads to")
	q.register(cmd)
	return cmd
}

func writeHubs(out sheet, top control.Hubs) {
	list := func(kind string, pages []control.Ranked) {
		out.row(kind, "LABEL", "URL", "TITLE")
		for _, p := range pages {
			out.row(fmt.Sprintf("%.4f", p.Value), p.Label, p.URL, terminal.Fit(p.Title, titleColumns))
		}
	}
	list("HUB", top.Hubs)
	out.row()
	list("AUTHORITY", top.Authorities)
}
