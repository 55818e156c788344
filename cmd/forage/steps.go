package main

import (
	"fmt"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
)

// step is a command to type next, and what it is for.
type step struct{ command, purpose string }

// printSteps puts each purpose beside its command, or above it where 80 columns are too few.
func printSteps(say func(string), steps []step) {
	var commands, purposes int
	for _, step := range steps {
		commands, purposes = max(commands, len(step.command)), max(purposes, len(step.purpose))
	}
	say("Next:")
	for _, step := range steps {
		if commands+purposes+len("    # ") <= 80 {
			say(fmt.Sprintf("  %-*s  # %s", commands, step.command, step.purpose))
		} else {
			say("  # " + step.purpose)
			say("  " + step.command)
		}
	}
}

// locationArgument is what a command needs to find this crawl, with a space before it.
func locationArgument(at control.Location) string {
	switch {
	case at.URL != "":
		return " --store URL"
	case at.Dir != configs.DefaultDir:
		return " --dir " + terminal.ShellWord(at.Dir)
	}
	return ""
}
