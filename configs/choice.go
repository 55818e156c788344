package configs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Choice is a flag that takes one of a few words, in any letter case. *value is its default.
func Choice(value *string, choices ...string) pflag.Value { return enum(value, choices, choices...) }

// enum is a Choice whose words stand for values.
func enum[T comparable](value *T, words []string, values ...T) pflag.Value {
	return &choice[T]{value, words, values}
}

type choice[T comparable] struct {
	value  *T
	words  []string
	values []T
}

func (c *choice[T]) Type() string      { return strings.Join(c.words, "|") }
func (c *choice[T]) Choices() []string { return c.words }

func (c *choice[T]) String() string {
	if i := slices.Index(c.values, *c.value); i >= 0 {
		return c.words[i]
	}
	return ""
}

func (c *choice[T]) Set(typed string) error {
	word, err := choose(typed, c.words)
	if err == nil {
		*c.value = c.values[slices.Index(c.words, word)]
	}
	return err
}

func choose(typed string, choices []string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(typed))
	if !slices.Contains(choices, word) {
		return "", fmt.Errorf("%q is not one of %s", typed, strings.Join(choices, ", "))
	}
	return word, nil
}

// subset is a flag that takes some of a few words, with commas between them.
type subset struct {
	values  *[]string
	choices []string
}

func (s *subset) String() string    { return strings.Join(*s.values, ",") }
func (s *subset) Type() string      { return "list" }
func (s *subset) Choices() []string { return s.choices }

func (s *subset) Set(typed string) error {
	if strings.EqualFold(typed, "none") {
		return nil
	}
	for _, field := range strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || r == ' ' }) {
		word, err := choose(field, s.choices)
		if err != nil {
			return err
		}
		*s.values = append(*s.values, word)
	}
	slices.Sort(*s.values)
	*s.values = slices.Compact(*s.values)
	return nil
}
