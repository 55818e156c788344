package configs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/forage/forage/crawler/session"
)

// Apply lays the seeds and the settings that were given over a Spec. It is a session.Describe.
func (c *Crawl) Apply(spec *session.Spec) error {
	given, merged := c.Flags(), settingsOf(*spec)
	var faults []error
	merged.Flags().VisitAll(func(flag *pflag.Flag) {
		if given.Changed(flag.Name) {
			faults = append(faults, replace(flag, valuesOf(given.Lookup(flag.Name))))
		}
	})
	merged.Seeds = c.Seeds
	if c.Given("header") && len(c.Headers) == 0 {
		merged.Logins = nil
	}
	*spec = merged.Spec
	return errors.Join(faults...)
}

// Changes describes the settings that differ between two Specs. It shows no secret.
func Changes(before, after session.Spec) (changes []string) {
	was := settingsOf(before.Stored()).Flags()
	settingsOf(after.Stored()).Flags().VisitAll(func(flag *pflag.Flag) {
		if now, before := shown(flag), shown(was.Lookup(flag.Name)); now != before {
			changes = append(changes, fmt.Sprintf("--%s is now %s (was %s)", flag.Name, now, before))
		}
	})
	return changes
}

// Kept lists the settings of a saved Spec that were not given now, and differ from the defaults.
func (c *Crawl) Kept(saved session.Spec) (kept []string) {
	settingsOf(saved.Stored()).Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.String() != flag.DefValue && !c.Given(flag.Name) {
			kept = append(kept, "--"+flag.Name+"="+shown(flag))
		}
	})
	return kept
}

// settingsOf gives the flags that read and set a copy of a Spec.
func settingsOf(spec session.Spec) *Crawl {
	c := NewCrawl()
	c.Spec = spec
	return c
}

// valuesOf gives what the user would type to have a setting as it is.
func valuesOf(flag *pflag.Flag) []string {
	if r, ok := flag.Value.(*repeated); ok {
		return *r.values
	}
	return []string{flag.Value.String()}
}

func replace(flag *pflag.Flag, values []string) error {
	switch list := flag.Value.(type) {
	case *repeated:
		*list.values = nil
	case *subset:
		*list.values = nil
	}
	for _, value := range values {
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("--%s: %w", flag.Name, err)
		}
	}
	return nil
}

func shown(flag *pflag.Flag) string {
	if flag.Value.String() == "" {
		return "not set"
	}
	values := slices.Clone(valuesOf(flag))
	for i, value := range values {
		if strings.Contains(value, " ") {
			values[i] = strconv.Quote(value)
		}
	}
	return strings.Join(values, ", ")
}
