package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/cmd/internal/card"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
)

// whatCard is the --what that describes an export of pages, in place of writing it.
const whatCard = "card"

// parseCard reads the flags as those of the export that the card describes. Only -o is the card's own.
func (f *exportFlags) parseCard(cmd *cobra.Command) error {
	for _, name := range []string{"format", "bom", "sync"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s does not apply to --what card, which is Markdown", name)
		}
	}
	if format, err := tabular.ChooseFormat("", f.path, ""); err == nil && format != "" {
		return usagef("-o %s: a card is Markdown; name it README.md, for instance", f.path)
	}
	path := f.path
	f.path = ""
	err := f.parse(cmd, tabular.JSONL)
	if path != "-" {
		f.path = path
	}
	return err
}

func writeCard(cmd *cobra.Command, s *inspect.Service, request export.Request, file *tabular.File) error {
	surveyed, err := card.Survey(cmd.Context(), s, request)
	if err != nil {
		return err
	}
	text, err := surveyed.Markdown(append(exportArguments(cmd.Flags()), "-o", "corpus.parquet"))
	if err != nil {
		return err
	}
	if _, err := io.WriteString(file, text); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	console.Say("Wrote the card of " + terminal.Count(surveyed.Pages, "page") + ". Read it before you publish it.")
	return nil
}

// exportArguments gives the flags that choose the pages and their fields, and none that names a place.
func exportArguments(flags *pflag.FlagSet) (arguments []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"what", "output", "dir", "store"}, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			arguments = append(arguments, "--"+flag.Name+"="+value)
		}
	})
	return arguments
}
