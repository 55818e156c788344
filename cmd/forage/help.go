package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/configs"
)

// helpWidth is where a flag's help wraps.
const helpWidth = 104

// usualFlags are the flags of crawl that --help shows. The rest are for --help-all.
var usualFlags = strings.Fields(`seeds topic not describe all search labels target scope allow deny refresh every
	max-pages max-relevant max-time delay contact render embedding dir config ui quiet output content`)

// withHelpAll lets every command take --help-all. For one that has few flags, it is the same as --help.
func withHelpAll(root *cobra.Command) *cobra.Command {
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		flags := cmd.Flags()
		flags.BoolFunc("help-all", "show every flag", func(string) error { return flags.Set("help", "true") })
		flags.Lookup("help-all").Hidden = true
	}
	return root
}

// addSections adds flags that are too many for one list, and has help show them under their titles.
func addSections(cmd *cobra.Command, settings *configs.Crawl) {
	addFlags(cmd, settings.Flags())
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		all := cmd.Flags().Changed("help-all")
		shows := func(name string) bool { return all || slices.Contains(usualFlags, name) }
		var text strings.Builder
		fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, section := range settings.Sections {
			if usages := flagUsages(section.Flags, shows); usages != "" {
				fmt.Fprintf(&text, "\n%s:\n%s", section.Title, usages)
			}
		}
		if !all {
			fmt.Fprintf(&text, "\n%s --help-all shows every flag, such as those for logins, proxies and PostgreSQL.\n", cmd.CommandPath())
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
		return err
	})
}

// flagUsages shows an optional value as it must be typed, --ui[=ADDR], which pflag does not.
func flagUsages(flags *pflag.FlagSet, shows func(name string) bool) string {
	shown := pflag.NewFlagSet("", pflag.ContinueOnError)
	shown.SortFlags = false
	var spellings []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if !shows(flag.Name) {
			return
		}
		plain := *flag
		if value, _ := pflag.UnquoteUsage(flag); value != "" && flag.NoOptDefVal != "" {
			plain.NoOptDefVal = ""
			spellings = append(spellings, "--"+flag.Name+" "+value+"  ", "--"+flag.Name+"[="+value+"]")
		}
		shown.AddFlag(&plain)
	})
	return strings.NewReplacer(spellings...).Replace(shown.FlagUsagesWrapped(helpWidth))
}
