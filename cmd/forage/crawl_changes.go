package main

import (
	"context"
	"fmt"
	"time"

	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler"
)

// reportChanges counts what a run that revisited pages has found, as an export of changes would list it.
func (r *crawlRun) reportChanges(ctx context.Context) error {
	if !r.result.Revisits.Made || r.result.Stop == crawler.StopInterrupted {
		return nil
	}
	counts, err := service.CountChanges(ctx, r.Store, r.result.Began)
	if err != nil {
		return err
	}
	said := fmt.Sprintf("This run found %s new, %s changed, %s moved and %s gone.", terminal.Number(counts[tabular.New]),
		terminal.Number(counts[tabular.Changed]), terminal.Number(counts[tabular.Moved]), terminal.Number(counts[tabular.Gone]))
	if len(counts) > 0 {
		said += fmt.Sprintf(" To list them: forage export%s --what changes --since %s", locationArgument(r.settings.Location), r.result.Began.UTC().Format(time.RFC3339Nano))
	}
	r.Say(said)
	return nil
}

// reportOutages names the sites that seem to be failing. Its error is that of a refresh which reached nothing.
func (r *crawlRun) reportOutages() error {
	const most = 10
	outages := r.result.Revisits.Outages
	for _, outage := range outages[:min(len(outages), most)] {
		r.Say(outage.String() + ".")
	}
	if len(outages) > most {
		r.Say(fmt.Sprintf("So do %s; forage status lists them.", terminal.Count(len(outages)-most, "more host")))
	}
	if len(outages) > 0 {
		r.Say(fmt.Sprintf("What a failing site answers is taken as final once that has lasted %d days. If it has really closed or moved: forage crawl%s --accept %s",
			crawler.OutageGrace/(24*time.Hour), locationArgument(r.settings.Location), terminal.ShellWord(outages[0].Host)))
	}
	return r.result.Unreached()
}
