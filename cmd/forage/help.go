package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/configs"
)

// helpWidth is where a flag's help wraps.
const helpWidth = 104

// addSections adds flags that are too many for one list, and has help show them under their titles.
func addSections(cmd *cobra.Command, settings *configs.Crawl) {
	addFlags(cmd, settings.Flags())
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, section := range settings.Sections {
			fmt.Fprintf(&text, "\n%s:\n%s", section.Title, flagUsages(section.Flags))
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
		return err
	})
}

// flagUsages shows an optional value as it must be typed, --ui[=ADDR], which pflag does not.
func flagUsages(flags *pflag.FlagSet) string {
	shown := pflag.NewFlagSet("", pflag.ContinueOnError)
	shown.SortFlags = false
	var spellings []string
	flags.VisitAll(func(flag *pflag.Flag) {
		plain := *flag
		if value, _ := pflag.UnquoteUsage(flag); value != "" && flag.NoOptDefVal != "" {
			plain.NoOptDefVal = ""
			spellings = append(spellings, "--"+flag.Name+" "+value+"  ", "--"+flag.Name+"[="+value+"]")
		}
		shown.AddFlag(&plain)
	})
	return strings.NewReplacer(spellings...).Replace(shown.FlagUsagesWrapped(helpWidth))
}
