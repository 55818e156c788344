package main

import (
	"context"
	"fmt"
	"time"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store/corpus"
)

// reportChanges counts what a run that revisited pages has found, as an export of changes would list it.
func (r *crawlRun) reportChanges(ctx context.Context) error {
	if r.Options.Revisit == 0 || r.PagesBefore == 0 || r.result.Stop == crawler.StopInterrupted {
		return nil
	}
	view, err := control.New(r.Store).View(ctx)
	if err != nil {
		return err
	}
	changes, err := view.Changes(ctx, control.Selection{Filter: corpus.Filter{Since: r.result.Began}})
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for rows, err := range changes {
		if err != nil {
			return err
		}
		for _, row := range rows {
			counts[row.Change]++
		}
	}
	said := fmt.Sprintf("This run found %s new, %s changed, %s moved and %s gone.", terminal.Number(counts[corpus.New]),
		terminal.Number(counts[corpus.Changed]), terminal.Number(counts[corpus.Moved]), terminal.Number(counts[corpus.Gone]))
	if len(counts) > 0 {
		said += fmt.Sprintf(" To list them: forage export%s --what changes --since %s", locationArgument(r.settings.Location), r.result.Began.UTC().Format(time.RFC3339Nano))
	}
	r.Say(said)
	return nil
}
