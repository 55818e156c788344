package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres"
)

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// usageError marks a mistake in what the user typed, or in a file that they wrote. It exits with status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// reportedError has been shown to the user already, and only sets the exit status.
type reportedError struct{ error }

func (e reportedError) Unwrap() error { return e.error }

// usage marks err, unless it is nil, as a usageError.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// execute runs the command that was asked for, reports its error and returns the exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	cobra.EnableCommandSorting = false
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(explainFlagError)
	strictBuiltIns(root)
	began := false
	for _, command := range root.Commands() {
		if run := command.RunE; run != nil {
			command.RunE = func(command *cobra.Command, args []string) error {
				began = true
				return run(command, args)
			}
		}
	}

	command, err := root.ExecuteContextC(ctx)
	console.Clear()
	switch {
	case err == nil, isClosedPipe(err):
		return exitOK
	case !began:
		// Whatever cobra refuses before the command begins is wrong usage.
		report(fmt.Sprintf("%s (see %s --help)", reword(err), command.CommandPath()))
		return exitUsage
	case errors.As(err, new(reportedError)):
		return exitStatus(err)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		report("interrupted")
		return exitFailure
	}
	if errors.Is(err, store.ErrDamaged) {
		err = fmt.Errorf("%w; forage check --repair mends it", err)
	}
	report(err.Error())
	return exitStatus(err)
}

func exitStatus(err error) int {
	if errors.As(err, new(usageError)) || errors.As(err, new(*session.InvalidError)) || errors.Is(err, store.ErrNotACrawl) || errors.Is(err, postgres.ErrBadURL) {
		return exitUsage
	}
	return exitFailure
}

// reword puts cobra's refusals in one plain line.
func reword(err error) string {
	line := strings.Join(strings.Fields(strings.Replace(err.Error(), "\n\nDid you mean this?", "; did you mean", 1)), " ")
	return regexp.MustCompile(`^if any flags in the group \[(\S+) (\S+)\].*`).ReplaceAllString(line, "give --$1 or --$2, and not both")
}

// strictBuiltIns makes a slip after help or completion wrong usage too. Cobra would print its help and succeed.
func strictBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
		}
	}
}

var (
	// credentials matches the user:password@ of a URL, well-formed or not.
	credentials = regexp.MustCompile(`://[^\s/]*@|(://|")[^\s/:"]+:[^\s/"][^\s"]*@`)
	// passwords matches one in a URL's query, or in PostgreSQL's other form of address.
	passwords = regexp.MustCompile(`password=[^\s&"]+`)
	// lookalikes are a port before a path that has an @, a mail address, and the form that a message shows.
	lookalikes = regexp.MustCompile(`^://[^:@]+:\d+/|^"mailto:|^://USER:PASSWORD@$`)
)

func hideCredentials(message string) string {
	message = passwords.ReplaceAllString(message, "password=***")
	return credentials.ReplaceAllStringFunc(message, func(match string) string {
		switch {
		case lookalikes.MatchString(match):
			return match
		case match[0] == '"':
			return `"***@`
		}
		return "://***@"
	})
}

// report prints an error. It has several lines when a file has several mistakes, and may quote what the user typed.
func report(message string) {
	for line := range strings.Lines(hideCredentials(message)) {
		console.Say("forage: " + strings.TrimSuffix(line, "\n"))
	}
}

// isClosedPipe tells whether the reader of our output has had enough, as head does. A broken socket is a real failure.
func isClosedPipe(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}

// signalContext is cancelled by Ctrl-C or SIGTERM. A second signal exits at once, which a store survives.
func signalContext() context.Context {
	// A write to a closed pipe then fails instead of killing the process, so that stores are closed in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		stopping.raise()
		if isTerminal(os.Stderr) {
			time.AfterFunc(2*time.Second, func() { fmt.Fprintln(os.Stderr, "\nStopping. Ctrl-C again quits at once.") })
		}
		<-signals
		os.Exit(exitFailure)
	}()
	return ctx
}
