package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
)

// addLocationFlags adds --dir and --store.
func addLocationFlags(cmd *cobra.Command) *control.Location {
	location := new(control.Location)
	addFlags(cmd, configs.LocationFlags(location))
	cmd.MarkFlagsMutuallyExclusive("dir", "store")
	return location
}

// addMethodFlags adds the method's flags: those named, or all of them.
func addMethodFlags(cmd *cobra.Command, only ...string) *classify.Options {
	method := new(classify.Options)
	addFlags(cmd, configs.MethodFlags(method), only...)
	return method
}

// addChoiceFlag adds a flag that takes one of a few words, which the shell completes. *value is its default.
func addChoiceFlag(cmd *cobra.Command, value *string, name, help string, choices ...string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Var(configs.Choice(value, choices...), name, help)
	addFlags(cmd, flags)
}

func addFlags(cmd *cobra.Command, flags *pflag.FlagSet, only ...string) {
	cmd.Flags().SortFlags = false
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if len(only) > 0 && !slices.Contains(only, flag.Name) {
			return
		}
		cmd.Flags().AddFlag(flag)
		if choice, ok := flag.Value.(interface{ Choices() []string }); ok {
			// This fails only for a flag that is missing or was registered before, and this one is new.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choice.Choices(), cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// noArgs is the Args of a command that takes only flags. The usual slip is a crawl's folder without --dir.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s takes only flags, not %q; name a crawl's folder with --dir", cmd.Name(), args[0])
}

// needsURL is the Args of a command about one page.
func needsURL(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		return nil
	}
	return fmt.Errorf("%s takes one URL, and got %d", cmd.Name(), len(args))
}

// explainFlagError rewords pflag's errors, which echo values that may be secret and name Go's parsers.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		if nearest := configs.Nearest(unknown.GetSpecifiedName(), cmd.Flags()); nearest != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if errors.Is(err, strconv.ErrSyntax) { // pflag itself parses only switches
			return fmt.Errorf("--%s: %q is neither true nor false", invalid.GetFlag().Name, invalid.GetValue())
		}
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	return err
}
