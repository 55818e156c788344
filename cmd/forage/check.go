package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

type checkFlags struct {
	at             *control.Location
	repair, asJSON bool
}

type checkReport struct {
	Damaged  bool `json:"damaged"`
	Repaired bool `json:"repaired"`
	store.Damage
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify all that a crawl has stored, and repair it",
		Long: `Read every byte of a crawl, list what is damaged, and exit with status 1 if anything is.
A crawl in a folder must be stopped first, as must any crawl that is to be repaired.

--repair drops what cannot be read, queues the lost pages for the next forage crawl,
and trains a lost model again. It exits with status 0 once the crawl is whole.`,
		Example: `  forage check
  forage check --repair --dir bees && forage crawl --dir bees`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runCheck(cmd, &flags) },
	}
	cmd.Flags().BoolVar(&flags.repair, "repair", false, "make the crawl whole again")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "write JSON")
	flags.at = addLocationFlags(cmd)
	return cmd
}

func runCheck(cmd *cobra.Command, flags *checkFlags) error {
	damage, err := control.Check(cmd.Context(), *flags.at, flags.repair)
	if errors.Is(err, store.ErrInUse) {
		return fmt.Errorf("%w; stop the crawl first", err)
	} else if err != nil {
		return err
	}
	report := checkReport{Damaged: damage.Any(), Repaired: damage.Any() && flags.repair, Damage: damage}
	report.Pages, report.Other = append([]string{}, damage.Pages...), append([]string{}, damage.Other...)
	if err := present(cmd, report, flags.asJSON, writeDamage); err != nil || !report.Damaged {
		return err
	}
	if !flags.repair {
		return fmt.Errorf("the crawl %w", store.ErrDamaged)
	}
	said := "Repaired."
	if damage.Model {
		if said, err = trainAgain(cmd, flags.at); err != nil {
			return err
		}
	}
	if len(damage.Pages) > 0 {
		said += fmt.Sprintf(" Queued %s for forage crawl%s.", terminal.Count(len(damage.Pages), "lost page"), locationArgument(*flags.at))
	}
	console.Say(said)
	return nil
}

func trainAgain(cmd *cobra.Command, at *control.Location) (said string, err error) {
	said = "Repaired. The next crawl trains a new model."
	err = withService(cmd, at, func(s *inspect.Service) error {
		version, err := s.Train(cmd.Context())
		if version > 0 {
			said = "Repaired, and trained a new model."
		}
		return err
	})
	return said, err
}

func writeDamage(out *sheet, report checkReport) {
	if !report.Damaged {
		out.row("Nothing is damaged.")
	}
	for _, line := range damageLines(report.Damage) {
		out.row(line)
	}
}

func damageLines(damage store.Damage) (lines []string) {
	for _, what := range damage.Other {
		lines = append(lines, "damaged: "+what)
	}
	if damage.Model {
		lines = append(lines, "lost: the model, and so its labels")
	}
	for _, url := range damage.Pages {
		lines = append(lines, "lost: "+url)
	}
	return lines
}

// withSurvivors is withService for a command that only reads. Of a damaged crawl it gets all that can be read, and
// then fails, having named the rest.
func withSurvivors(cmd *cobra.Command, at *control.Location, run func(*inspect.Service) error) error {
	survivors, err := control.OpenSurvivors(cmd.Context(), *at)
	if err != nil {
		return err
	}
	err = serveFrom(survivors, run)
	damage := survivors.Damage()
	if !damage.Any() || errors.Is(err, context.Canceled) {
		return err
	}
	for _, line := range damageLines(damage) {
		console.Say(line)
	}
	if err != nil { // It may be a result of the damage, so it is not wrong usage.
		report(err.Error())
	}
	return fmt.Errorf("the crawl %w, and what is named above is left out", store.ErrDamaged)
}
