package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

func copyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "copy FROM TO",
		Short: "Copy a crawl between a folder and PostgreSQL",
		Long: `Copy a whole crawl: its pages, links, queue, labels, model and settings.
FROM and TO are each a folder or a PostgreSQL URL. TO must not hold a crawl, and
FROM is left as it is. A crawl in a folder must be stopped first.`,
		Example: `  forage copy crawl postgres://db.example/bees    # go on with more machines
  forage copy postgres://db.example/bees bees     # take it home`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if filepath.Clean(args[0]) == filepath.Clean(args[1]) {
				return usagef("FROM and TO are the same place")
			}
			return copyCrawl(cmd.Context(), locate(args[0]), locate(args[1]))
		},
	}
}

func locate(place string) control.Location {
	if configs.IsDatabase(place) {
		return control.Location{URL: place}
	}
	return control.Location{Dir: place}
}

func copyCrawl(ctx context.Context, from, to control.Location) (err error) {
	source, err := control.Own(ctx, from, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	destination, err := control.Own(ctx, to, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, destination.Close()) }()

	err = store.Copy(ctx, source, destination, func(share float64) { console.Update(fmt.Sprintf("copying: %.0f%%", 100*share)) })
	if errors.Is(err, store.ErrOccupied) {
		return fmt.Errorf("TO %w; name a new folder or an empty database", err)
	} else if err != nil {
		return err
	}
	counts, err := destination.Counts(ctx)
	if err == nil {
		console.Say(fmt.Sprintf("Copied %s and %s.", terminal.Count(counts.Pages, "page"), terminal.Count(counts.Queued, "queued link")))
	}
	return err
}
