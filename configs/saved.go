package configs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Saved is the settings that a crawl remembers: the values that the user gave, by the flags' names.
type Saved map[string][]string

// mask stands where a secret was.
const mask = "***"

func maskAll(string) string { return mask }

func maskProxy(proxy string) string {
	if at := strings.LastIndexByte(proxy, '@'); at >= 0 {
		return mask + proxy[at:]
	}
	return proxy
}

// absolute lets a saved path survive a change of working directory.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// program is absolute, but for a bare name, which is looked up on PATH.
func program(name string) string {
	if !strings.ContainsAny(name, "/"+string(os.PathSeparator)) {
		return name
	}
	return absolute(name)
}

// values gives a setting's values as they are saved and printed.
func (s setting) values() []string {
	typed := []string{s.Value.String()}
	if r, ok := s.Value.(*repeated); ok {
		typed = *r.values
	}
	kept := []string{}
	for _, value := range typed {
		if value != "" {
			kept = append(kept, s.keep(value))
		}
	}
	return slices.Compact(kept)
}

// Save returns what the crawl should remember.
func (c *Crawl) Save() Saved {
	saved := Saved{}
	for _, s := range c.settings {
		if s.keep != nil && s.Changed {
			saved[s.Name] = s.values()
		}
	}
	return saved
}

// Resume takes every setting that was not given now from those saved, and describes the ones that changed.
// It fails if the crawl used a secret that was not given again.
func (c *Crawl) Resume(saved Saved) (changes []string, err error) {
	var faults []error
	for _, s := range c.settings {
		before, wasGiven := saved[s.Name]
		switch {
		case s.keep == nil:
		case s.Changed:
			if !wasGiven && s.DefValue != "" {
				before = []string{s.DefValue}
			}
			if now := s.values(); !slices.Equal(now, before) {
				changes = append(changes, fmt.Sprintf("--%s is now %s (was %s)", s.Name, describe(now), describe(before)))
			}
		case wasGiven:
			faults = append(faults, s.restore(before))
			if len(before) > 0 {
				c.kept = append(c.kept, "--"+s.Name+"="+describe(before))
			}
		}
	}
	return changes, errors.Join(faults...)
}

// Kept lists the settings that Resume took from an earlier run.
func (c *Crawl) Kept() []string { return c.kept }

func (s setting) restore(values []string) error {
	for _, value := range values {
		if s.hides(value) {
			return fmt.Errorf(`this crawl used a secret in --%s, and secrets are not saved; give --%[1]s again, or --%[1]s "" to go on without it`, s.Name)
		}
		if err := s.Value.Set(value); err != nil {
			return fmt.Errorf("the saved --%s: %w; give it again", s.Name, err)
		}
	}
	s.Changed = true
	return nil
}

// hides tells a masked value from a topic or a pattern that happens to look like one.
func (s setting) hides(value string) bool {
	return strings.HasPrefix(value, mask) && strings.HasPrefix(s.keep("user:password@host"), mask)
}

func describe(values []string) string {
	if len(values) == 0 {
		return "not set"
	}
	shown := slices.Clone(values)
	for i, value := range shown {
		if strings.Contains(value, " ") {
			shown[i] = strconv.Quote(value)
		}
	}
	return strings.Join(shown, ", ")
}
