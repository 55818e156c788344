package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var updateReference = flag.Bool("update", false, "rewrite docs/commands.md")

const referenceHead = `# Commands

Data goes to standard output, and progress and messages go to standard error. The exit status is 0 for success (a
reached budget is one), 2 for wrong usage and 1 for any other failure. [Configuration](configuration.md) covers YAML
files, resuming and secrets.

` + "`forage crawl --help` shows the flags that most crawls need, and `--help-all` shows every flag" + `. On this page, a flag
that several commands take is described under one of them. For shell completion, ` + "`forage completion SHELL --help`" + ` says how to load it in bash, zsh, fish or PowerShell.

This page is made from the program's help.
`

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want := reference(rootCommand())
	if *updateReference {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is out of date (%v); run go test ./cmd/forage -run Reference -update", err)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
	}
}

func reference(root *cobra.Command) string {
	cobra.EnableCommandSorting = false
	var page strings.Builder
	page.WriteString(referenceHead + "\n| Command | Does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#forage-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}
	homes := flagHomes(root)
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n```\n%s\n```\n\n", cmd.CommandPath(), cmd.UseLine())
		for paragraph := range strings.SplitSeq(describedOnce(cmd), "\n\n") {
			if strings.Contains(paragraph, "  ") {
				fmt.Fprintf(&page, "```\n%s\n```\n\n", paragraph)
			} else if paragraph != "" {
				fmt.Fprintf(&page, "%s\n\n", paragraph)
			}
		}
		fmt.Fprintf(&page, "```sh\n%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		page.WriteString(referenceFlags(cmd, homes))
	}
	return page.String()
}

// describedOnce leaves to train what the help of every command with INPUTs says.
func describedOnce(cmd *cobra.Command) string {
	if cmd.Name() == "train" {
		return cmd.Long
	}
	return strings.NewReplacer(inputHelp, "The INPUTs are those of [`train`](#forage-train).", "\n"+labelsHelp, "").Replace(cmd.Long)
}

// flagHomes gives the command that describes each flag's row: the first that has it, but with those whose subject it is in front.
func flagHomes(root *cobra.Command) map[string]string {
	homes := map[string]string{}
	for _, name := range []string{"export", "train", "crawl", ""} {
		for _, cmd := range root.Commands() {
			if name != "" && name != cmd.Name() {
				continue
			}
			cmd.Flags().VisitAll(func(f *pflag.Flag) { homes[referenceRow(f)] = cmp.Or(homes[referenceRow(f)], cmd.Name()) })
		}
	}
	return homes
}

// referenceFlags gives a table of a command's own flags, and names those that others describe.
func referenceFlags(cmd *cobra.Command, homes map[string]string) string {
	var text strings.Builder
	shared := map[string][]string{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		row := referenceRow(f)
		if home := homes[row]; home != cmd.Name() && f.Name != "json" { // which is shorter than a reference to it
			shared[home] = append(shared[home], "`--"+f.Name+"`")
			return
		}
		if text.Len() == 0 {
			text.WriteString("\n| Flag | Default | Meaning |\n|---|---|---|\n")
		}
		text.WriteString(row)
	})
	for _, home := range slices.Sorted(maps.Keys(shared)) {
		fmt.Fprintf(&text, "\nAs for [`%s`](#forage-%[1]s): %s.\n", home, strings.Join(shared[home], ", "))
	}
	return text.String()
}

func referenceRow(f *pflag.Flag) string {
	value, help := pflag.UnquoteUsage(f)
	name := "--" + f.Name
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if value != "" && f.NoOptDefVal != "" {
		name += "[=" + value + "]"
	} else if value != "" {
		name += " " + value
	}
	preset := ""
	switch f.DefValue {
	case "", "0", "0s", "false", "[]":
	default:
		preset = "`" + strings.ReplaceAll(strings.Trim(f.DefValue, "[]"), ",", "`, `") + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", strings.ReplaceAll(name, "|", `\|`), preset, strings.NewReplacer("|", `\|`, "*", `\*`).Replace(help))
}
