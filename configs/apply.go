package configs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/forage/forage/crawler/session"
)

// Apply lays the seeds and the settings that were given over a Spec. It is a session.Describe.
func (c *Crawl) Apply(spec *session.Spec) error {
	merged := settingsOf(*spec)
	var faults []error
	for i, s := range merged.settings {
		if given := c.settings[i]; given.Changed {
			faults = append(faults, s.replace(given.values()))
		}
	}
	merged.Seeds = c.Seeds
	if c.Given("header") && len(c.Headers) == 0 {
		merged.Logins = nil
	}
	*spec = merged.Spec
	return errors.Join(faults...)
}

// Changes describes the settings that differ between two Specs. It shows no secret.
func Changes(before, after session.Spec) (changes []string) {
	was := settingsOf(before.Stored()).settings
	for i, s := range settingsOf(after.Stored()).settings {
		if now, before := s.shown(), was[i].shown(); now != before {
			changes = append(changes, fmt.Sprintf("--%s is now %s (was %s)", s.Name, now, before))
		}
	}
	return changes
}

// Kept lists the settings of a saved Spec that were not given now, and differ from the defaults.
func (c *Crawl) Kept(saved session.Spec) (kept []string) {
	for i, s := range settingsOf(saved.Stored()).settings {
		if !c.settings[i].Changed && s.Value.String() != s.DefValue {
			kept = append(kept, "--"+s.Name+"="+s.shown())
		}
	}
	return kept
}

// settingsOf gives the flags that read and set a copy of a Spec.
func settingsOf(spec session.Spec) *Crawl {
	c := NewCrawl()
	c.Spec = spec
	return c
}

// values gives what the user would type to have a setting as it is.
func (s setting) values() []string {
	if r, ok := s.Value.(*repeated); ok {
		return *r.values
	}
	return []string{s.Value.String()}
}

func (s setting) replace(values []string) error {
	switch list := s.Value.(type) {
	case *repeated:
		*list.values = nil
	case *subset:
		*list.values = nil
	}
	for _, value := range values {
		if err := s.Value.Set(value); err != nil {
			return fmt.Errorf("--%s: %w", s.Name, err)
		}
	}
	return nil
}

func (s setting) shown() string {
	if s.Value.String() == "" {
		return "not set"
	}
	shown := slices.Clone(s.values())
	for i, value := range shown {
		if strings.Contains(value, " ") {
			shown[i] = strconv.Quote(value)
		}
	}
	return strings.Join(shown, ", ")
}
