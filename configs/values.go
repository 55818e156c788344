package configs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/extract"
)

const (
	unbounded = math.MaxInt
	pathType  = "path"
	nameType  = "name" // a path only if there is such a file
	day       = 24 * time.Hour
)

// scalar is a flag with one value. What format writes, parse reads back.
type scalar[T any] struct {
	value  *T
	kind   string
	parse  func(string) (T, error)
	format func(T) string
}

func (s *scalar[T]) String() string { return s.format(*s.value) }
func (s *scalar[T]) Type() string   { return s.kind }

func (s *scalar[T]) Set(typed string) error {
	value, err := s.parse(typed)
	if err == nil {
		*s.value = value
	}
	return err
}

// repeated is a flag that may be given several times. An empty value adds nothing, so it clears a saved list.
type repeated struct {
	values *[]string
	kind   string
	parse  func(string) (string, error)
}

func (r *repeated) String() string { return strings.Join(*r.values, " ") }
func (r *repeated) Type() string   { return r.kind }

func (r *repeated) Set(typed string) error {
	value, err := r.parse(typed)
	if err == nil && value != "" {
		*r.values = append(*r.values, value)
	}
	return err
}

func list(values *[]string, parse func(string) (string, error)) pflag.Value {
	return &repeated{values, "list", parse}
}

func paths(values *[]string) pflag.Value { return &repeated{values, pathType, ParsePath} }

func text(value *string) pflag.Value { return &scalar[string]{value, "text", parseText, verbatim} }

func uses(value *extract.Uses) pflag.Value {
	return &scalar[extract.Uses]{value, "text", extract.ParseUses, extract.Uses.String}
}

func verbatim(value string) string { return value }

func parseText(typed string) (string, error) { return strings.TrimSpace(typed), nil }

func parseDescription(typed string) (string, error) {
	label, text, _ := strings.Cut(typed, "=")
	if label, text = strings.TrimSpace(label), strings.TrimSpace(text); label == "" || text == "" {
		return "", errors.New(`give a label and what it means, such as "tutorial=step-by-step guides"`)
	}
	return label + "=" + text, nil
}

func words(value *string) pflag.Value {
	return &scalar[string]{value, "words", func(typed string) (string, error) {
		return strings.Join(strings.Fields(typed), " "), nil
	}, verbatim}
}

func path(value *string) pflag.Value { return &scalar[string]{value, pathType, ParsePath, verbatim} }

func vectorsName(value *string) pflag.Value {
	return &scalar[string]{value, nameType, func(typed string) (string, error) { return ParsePath(strings.TrimSpace(typed)) }, verbatim}
}

// ParsePath expands the ~ that a shell leaves alone in --flag=~/file, and that nothing expands in a YAML file.
func ParsePath(typed string) (string, error) {
	rest, ok := strings.CutPrefix(typed, "~/")
	if !ok {
		return typed, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func parseRegexp(typed string) (string, error) {
	if _, err := regexp.Compile(typed); err != nil {
		return "", fmt.Errorf("%q is no regular expression: %s", typed, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return typed, nil
}

// Toggle is a flag that is on or off, in any of the usual words.
func Toggle(value *bool) pflag.Value {
	return &scalar[bool]{value, "bool", parseToggle, strconv.FormatBool}
}

// sitemapsToggle is neither true nor false until it is set.
type sitemapsToggle struct{ options *crawler.Options }

func (s sitemapsToggle) Type() string { return "bool" }

func (s sitemapsToggle) String() string {
	if !s.options.Sitemaps && !s.options.NoSitemaps {
		return ""
	}
	return strconv.FormatBool(s.options.Sitemaps)
}

func (s sitemapsToggle) Set(typed string) error {
	on, err := parseToggle(typed)
	if typed != "" && err != nil {
		return err
	}
	s.options.Sitemaps, s.options.NoSitemaps = on, !on && typed != ""
	return nil
}

func parseToggle(typed string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", typed)
}

// address takes true and false too, which is how a YAML file says a flag whose value is optional.
func address(value *string) pflag.Value {
	return &scalar[string]{value, "address", func(typed string) (string, error) {
		switch on, err := parseToggle(typed); {
		case err != nil, typed == "0":
			return parseText(typed)
		case on:
			return DefaultUI, nil
		}
		return "", nil
	}, verbatim}
}

// Count is a flag that takes a whole number, with or without marks between its thousands.
func Count(value *int, least, most int) pflag.Value {
	return &scalar[int]{value, "number", func(typed string) (int, error) { return parseCount(typed, least, most) }, strconv.Itoa}
}

// thousands matches a number as Forage itself prints it, or with the other marks that cannot be a decimal point.
var thousands = regexp.MustCompile(`^\d{1,3}([,_' ]\d{3})+$`)

func parseCount(typed string, least, most int) (int, error) {
	digits := strings.TrimSpace(typed)
	if thousands.MatchString(digits) {
		digits = strings.NewReplacer(",", "", "_", "", "'", "", " ", "").Replace(digits)
	}
	n, err := strconv.Atoi(digits)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%q is not a whole number", typed)
	case n < least:
		return 0, fmt.Errorf("%s is too small; the least is %d", digits, least)
	case err != nil || n > most:
		return 0, fmt.Errorf("%s is too large; the most is %d", digits, most)
	}
	return n, nil
}

func number(value *float64) pflag.Value {
	return &scalar[float64]{value, "number", func(typed string) (float64, error) {
		x, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
		if valid := err == nil && x > 0 && !math.IsInf(x, 0); !valid {
			return 0, fmt.Errorf("%q is not a number above 0, such as 0.5", typed)
		}
		return x, nil
	}, formatNumber}
}

// Fraction is a flag that takes a number from 0 to 1, or a percentage.
func Fraction(value *float64) pflag.Value {
	return &scalar[float64]{value, "number", parseFraction, formatNumber}
}

// parseFraction takes a comma as a decimal one, since no fraction has thousands.
func parseFraction(typed string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(typed), "%")
	x, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(digits), ",", ".", 1), 64)
	if percent {
		x /= 100
	}
	if valid := err == nil && x >= 0 && x <= 1; !valid {
		return 0, fmt.Errorf("%q is not from 0 to 1; write it as 0.05 or 5%%", typed)
	}
	return x, nil
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func duration(value *time.Duration) pflag.Value {
	return &scalar[time.Duration]{value, "duration", ParseDuration, formatDuration}
}

var daysOrWeeks = regexp.MustCompile(`([\d.]+)([dw])`)

// ParseDuration reads Go's durations, and days and weeks too. A bare number is refused: 500 may mean seconds or not.
func ParseDuration(typed string) (time.Duration, error) {
	inHours := daysOrWeeks.ReplaceAllStringFunc(strings.ToLower(strings.Join(strings.Fields(typed), "")), func(part string) string {
		n, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		if strings.HasSuffix(part, "w") {
			n *= 7
		}
		return strconv.FormatFloat(n*24, 'f', -1, 64) + "h"
	})
	d, err := time.ParseDuration(inHours)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a time with its unit, such as 500ms, 2s, 30m, 12h or 7d", typed)
	}
	return d, nil
}

func formatDuration(d time.Duration) string {
	switch {
	case d <= crawler.RevisitAll: // a nanosecond, which stands for an age of 0
		return "0"
	case d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// optional is a flag for which 0 is a real value, so that it takes a word to turn it off. The zero T is off.
func optional[T comparable](value *T, kind, off string, parse func(string) (T, error), format func(T) string) pflag.Value {
	var none T
	return &scalar[T]{value, kind, func(typed string) (T, error) {
		if typed == "" || strings.EqualFold(typed, off) {
			return none, nil
		}
		parsed, err := parse(typed)
		if err != nil {
			return none, fmt.Errorf("%w; %q turns it off", err, off)
		}
		return parsed, nil
	}, func(value T) string {
		if value == none {
			return off
		}
		return format(value)
	}}
}

func depth(value **int) pflag.Value {
	return optional(value, "number", "none", func(typed string) (*int, error) {
		n, err := parseCount(typed, 0, unbounded)
		return &n, err
	}, func(n *int) string { return strconv.Itoa(*n) })
}

// pageBudget, pause and age are flags whose 0 is a real value, in fields whose zero is the default.
func pageBudget(value *int) pflag.Value {
	return &scalar[int]{value, "number", func(typed string) (int, error) {
		n, err := parseCount(typed, 0, unbounded)
		return cmp.Or(n, crawler.NoLimit), err
	}, func(n int) string { return strconv.Itoa(max(cmp.Or(n, crawler.DefaultMaxPages), 0)) }}
}

func pause(value *time.Duration) pflag.Value {
	return &scalar[time.Duration]{value, "duration", func(typed string) (time.Duration, error) {
		d, err := ParseDuration(typed)
		return cmp.Or(d, crawler.NoDelay), err
	}, func(d time.Duration) string { return formatDuration(max(cmp.Or(d, crawler.DefaultDelay), 0)) }}
}

func age(value *time.Duration) pflag.Value {
	return optional(value, "duration", "never", func(typed string) (time.Duration, error) {
		d, err := ParseDuration(typed)
		return max(d, crawler.RevisitAll), err
	}, formatDuration)
}
