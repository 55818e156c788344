package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/markup"
)

// markupFlags are the flags that read a page's markup, as they were typed.
type markupFlags struct {
	records             string
	columns, keep, drop []string
}

func (m *markupFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&m.records, "records", "", "write one row for each schema.org item of this `TYPE` or a subtype, such as Recipe, Product or Event")
	flags.StringArrayVar(&m.columns, "column", nil, "add a field from a selector: `NAME=CSS` for the text, NAME=CSS@ATTRIBUTE for an attribute (repeatable)")
	flags.StringArrayVar(&m.keep, "keep", nil, "always have the elements that match `CSS` in content (repeatable)")
	flags.StringArrayVar(&m.drop, "drop", nil, "never have the elements that match `CSS` in content (repeatable)")
}

// parse gives the fields what the flags ask for. Its errors are wrong usage.
func (m *markupFlags) parse(cmd *cobra.Command, fields *tabular.Fields) (err error) {
	if cmd.Flags().Changed("records") {
		if fields.Records, err = markup.ParseType(m.records); err != nil {
			return usagef("--records: %w", err)
		}
		if !cmd.Flags().Changed("fields") {
			fields.Names = tabular.RecordFields(fields.Records).Names
		}
	}
	for _, typed := range m.columns {
		column, err := tabular.ParseColumn(typed)
		if err != nil {
			return usagef("--column: %w", err)
		}
		fields.Columns = append(fields.Columns, column)
	}
	if fields.Keep, err = parseEach(m.keep, markup.ParseSelector); err != nil {
		return usagef("--keep: %w", err)
	}
	if fields.Drop, err = parseEach(m.drop, markup.ParseSelector); err != nil {
		return usagef("--drop: %w", err)
	}
	return nil
}

func parseEach[T any](typed []string, parse func(string) (T, error)) (values []T, err error) {
	for _, text := range typed {
		value, err := parse(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// describeRecords gives the sentences on records and selectors in a closing message, each after a space.
func (o *output) describeRecords(t tabular.Tally) (text string) {
	if kind := o.Fields.Records; kind != "" {
		if t.Records > 0 {
			text += fmt.Sprintf(" They gave %s.", terminal.Count(t.Records, kind+" record"))
		}
		if t.NoRecords > 0 {
			text += fmt.Sprintf(" No %s is marked up on %s.", kind, terminal.Count(t.NoRecords, "page"))
		}
		if t.Records == 0 && len(t.OtherTypes) > 0 {
			text += " The types there are " + terminal.DescribeCounts(t.OtherTypes) + "."
		}
		if t.BrokenItems > 0 {
			text += fmt.Sprintf(" Skipped %s whose markup is broken or too large.", terminal.Count(t.BrokenItems, "item"))
		}
		if t.OmittedColumns > 0 {
			text += fmt.Sprintf(" Left out %s past the limit of %s; JSON Lines has no such limit.",
				terminal.Count(t.OmittedColumns, "rare column"), terminal.Number(tabular.MaxColumns))
		}
	}
	for _, c := range o.Fields.Columns {
		if t.Pages > 0 && !slices.Contains(t.Matched, c.Name) {
			text += fmt.Sprintf(" The selector of the column %s found nothing on any page.", c.Name)
		}
	}
	return text
}

// describeRights gives the sentences on reservations in a closing message, each after a space.
func (o *output) describeRights(t tabular.Tally) (text string) {
	if t.Withheld > 0 {
		text += fmt.Sprintf(" Left out %s reserved against %s.", terminal.Count(t.Withheld, "page"), strings.Join(o.Filter.Purpose.Names(), " or "))
	}
	switch purpose := o.Filter.Purpose; {
	case purpose != 0 && t.UnreadRobots > 0:
		text += fmt.Sprintf(" What robots.txt reserves is not known for %s, which no crawl of this release fetched.", terminal.Count(t.UnreadRobots, "page"))
	case purpose&extract.Mining != 0 && t.UnreadMining > 0:
		text += fmt.Sprintf(" What tdmrep.json reserves is not known for %s; forage crawl --purpose reads that file.", terminal.Count(t.UnreadMining, "page"))
	}
	if len(t.Reserved) > 0 {
		text += " Sites reserve pages against " + terminal.DescribeCounts(t.Reserved) + "; --purpose leaves those out."
	}
	return text
}
