package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/mcp"
	"github.com/forage/forage/configs"
)

func mcpCommand() *cobra.Command {
	var root string
	settings := configs.NewCrawl()
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve crawling tools to an agent",
		Long: `Serve tools over the Model Context Protocol, on standard input and output: start, watch,
search, read, label and stop crawls, and read one URL.

Each crawl is a folder under --root, which the other commands take as --dir. An agent's URLs
never reach this machine or a private network, unless you give --allow-private.`,
		Example: `  forage mcp --root ~/crawls --contact me@example.org`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := configs.ParsePath(root)
			if err == nil {
				root, err = filepath.Abs(root)
			}
			if err != nil {
				return usagef("--root: %w", err)
			}
			options := mcp.Options{Root: root, Settings: settings.Apply, Version: cmd.Root().Version}
			return mcp.Serve(cmd.Context(), mcp.Lines(cmd.InOrStdin(), cmd.OutOrStdout()), options)
		},
	}
	cmd.Flags().StringVar(&root, "root", "crawls", "keep the crawls in `DIR`")
	// Not --header or --cookies: they go to the seeds' hosts, and the agent chooses those.
	addFlags(cmd, settings.Flags(), "delay", "workers", "per-host", "proxy", "replay", "allow-private",
		"user-agent", "contact", "render", "browser", "embedding", "search")
	return cmd
}
