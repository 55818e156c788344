package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/configs"
)

// helpWidth is where a flag's help wraps.
const helpWidth = 100

// addSections adds flags that are too many for one list, and has help show them under their titles.
func addSections(cmd *cobra.Command, sections []configs.Section) {
	for _, section := range sections {
		addFlags(cmd, section.Flags)
	}
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, section := range sections {
			fmt.Fprintf(&text, "\n%s:\n%s", section.Title, section.Flags.FlagUsagesWrapped(helpWidth))
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
		return err
	})
}
