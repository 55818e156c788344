package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/dashboard"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
)

// tokenVariable fixes the dashboard's token, for a scraper of /metrics that must outlive a restart.
const tokenVariable = "FORAGE_UI_TOKEN"

func uiCommand() *cobra.Command {
	var at *control.Location
	cmd := &cobra.Command{
		Use:   "ui [ADDR]",
		Short: "Watch, teach and browse a crawl in a browser, without crawling",
		Long: `Serve the dashboard of a crawl, whether or not it is running, until Ctrl-C.

ADDR is a port, or a host and port; the default is ` + configs.DefaultUI + `. The address that is printed
holds a random token, and whoever has it can read and steer the crawl. Set ` + tokenVariable + `
to keep one token across runs.`,
		Example: `  forage ui
  forage ui 8080 --dir bees`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := listenUI(append(args, configs.DefaultUI)[0], *at)
			if err != nil {
				return err
			}
			defer server.Close()
			return withService(cmd, at, func(s *inspect.Service) error {
				console.Say("Dashboard: " + server.URL())
				return server.Serve(cmd.Context(), s)
			})
		},
	}
	at = addLocationFlags(cmd)
	return cmd
}

func listenUI(typed string, at control.Location) (*dashboard.Server, error) {
	options, err := dashboard.ParseOptions(typed, os.Getenv(tokenVariable))
	if err != nil {
		return nil, usage(err)
	}
	options.Where = locationArgument(at)
	return dashboard.Listen(options)
}
