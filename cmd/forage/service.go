package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

// withService opens a crawl for the length of one call. A request that the service refuses is wrong usage.
func withService(cmd *cobra.Command, at *control.Location, run func(*inspect.Service) error) error {
	records, err := control.Open(cmd.Context(), *at)
	if err != nil {
		return err
	}
	return serveFrom(records, run)
}

func serveFrom(records store.Records, run func(*inspect.Service) error) error {
	err := run(inspect.New(records))
	switch {
	case errors.As(err, new(control.InputError)):
		err = usage(err)
	case errors.Is(err, inspect.ErrNotStored):
		err = fmt.Errorf("%w; forage explain says why", err)
	case errors.Is(err, inspect.ErrNotLinked):
		err = fmt.Errorf("%w; forage add would queue it", err)
	}
	return errors.Join(err, records.Close())
}

// inquiry is the whole of a command that asks a crawl one thing, and prints the result as text or as JSON.
type inquiry[T any] struct {
	at     *control.Location
	asJSON bool
}

func (q *inquiry[T]) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&q.asJSON, "json", false, "write JSON")
	q.at = addLocationFlags(cmd)
}

func (q *inquiry[T]) run(cmd *cobra.Command, ask func(*inspect.Service) (T, error), write func(*sheet, T)) error {
	return withSurvivors(cmd, q.at, func(s *inspect.Service) error {
		result, err := ask(s)
		if err != nil {
			return err
		}
		return present(cmd, result, q.asJSON, write)
	})
}

// present writes a result to standard output, as JSON or for people.
func present[T any](cmd *cobra.Command, result T, asJSON bool, write func(*sheet, T)) error {
	console.Clear()
	if asJSON {
		return writeIndented(cmd.OutOrStdout(), result)
	}
	out := &sheet{Writer: tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)}
	write(out, result)
	return out.Flush()
}

func writeIndented(w io.Writer, value any) error {
	line, err := tabular.SafeJSON(value)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, line, "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, indented.String())
	return err
}

// sheet writes aligned columns for people. Every cell is cleaned, since most come from pages.
type sheet struct {
	*tabwriter.Writer
	heading []string // of a section that has no row yet
}

// row writes one line. Columns line up until a row with no cells.
func (s *sheet) row(cells ...string) {
	if heading := s.heading; heading != nil {
		s.heading = nil
		s.row()
		s.row(heading...)
	}
	for i, cell := range cells {
		cells[i] = terminal.Clean(cell)
	}
	fmt.Fprintln(s, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

// section begins a block of rows under a heading, which is left out if no row follows.
func (s *sheet) section(heading ...string) { s.heading = heading }

// titleColumns is the most room that a page's title takes in a row.
const titleColumns = 60
