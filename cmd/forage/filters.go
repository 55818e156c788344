package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/language"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/extract"
)

// filters are the flags that choose pages, for every command that writes or searches them.
type filters struct {
	selection inspect.Selection

	// As they were typed, for parse to read.
	since                            string
	languages, purposes, allow, deny []string
}

// The filters that some commands lack.
var (
	labelFilters  = []string{"label", "min-score"}                   // need a model
	storedFilters = []string{"site", "words", "duplicates", "found"} // need a crawl
	scopeFilters  = []string{"purpose", "allow", "deny"}             // crawl applies to what it fetches
)

// register adds all the filters but those named.
func (f *filters) register(cmd *cobra.Command, but ...string) {
	s := &f.selection
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringArrayVar(&s.Labels, "label", nil, "only pages with this `LABEL` (repeatable)")
	flags.Var(configs.Fraction(&s.MinScore), "min-score", "only pages whose label has at least this `PROBABILITY`; with no --label, whose relevance has")
	flags.StringVar(&f.since, "since", "", "only pages new or changed since `WHEN`: 2026-03-01, 2026-03-01T12:00:00Z, or an age such as 36h or 7d")
	flags.StringSliceVar(&f.languages, "language", nil, "only pages in the language with this `CODE`, such as en (repeatable)")
	flags.StringArrayVar(&f.purposes, "purpose", nil, "leave out pages that their sites reserve against this `USE`: ai-train, ai-input or search (repeatable)")
	flags.StringArrayVar(&f.allow, "allow", nil, "only pages whose URL matches `REGEX` (repeatable)")
	flags.StringArrayVar(&f.deny, "deny", nil, "no pages whose URL matches `REGEX` (repeatable)")
	flags.Var(configs.Count(&s.MinWords, 0, math.MaxInt), "min-words", "only pages whose main text has at least `N` words")
	flags.Var(configs.Count(&s.MaxWords, 1, math.MaxInt), "max-words", "only pages whose main text has at most `N` words")
	flags.StringVar(&s.Site, "site", "", "only pages of this `SITE` or host")
	flags.StringVar(&s.Words, "words", "", "only pages that have all these `WORDS`, in any form")
	flags.BoolVar(&s.Duplicates, "duplicates", false, "keep pages whose text exactly repeats another's")
	flags.BoolVar(&s.Found, "found", false, "only pages that the crawl found, and not the seeds or others that you named")
	flags.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(but, flag.Name) {
			cmd.Flags().AddFlag(flag)
		}
	})
}

// parse completes the selection. Its errors are wrong usage.
func (f *filters) parse() (err error) {
	s := &f.selection
	if s.Purpose, err = extract.ParseUses(strings.Join(f.purposes, ",")); err != nil {
		return usagef("--purpose: %w", err)
	}
	if len(f.purposes) > 0 && s.Purpose == 0 {
		return usagef("--purpose is empty; choose ai-train, ai-input or search")
	}
	if s.Allow, err = parseEach(f.allow, regexp.Compile); err != nil {
		return usagef("--allow: %w", err)
	}
	if s.Deny, err = parseEach(f.deny, regexp.Compile); err != nil {
		return usagef("--deny: %w", err)
	}
	if s.MaxWords > 0 && s.MinWords > s.MaxWords {
		return usagef("--min-words is above --max-words, so no page could pass")
	}
	if s.Languages, err = parseEach(f.languages, parseLanguage); err != nil {
		return usagef("--language: %w", err)
	}
	if f.since == "" {
		return nil
	}
	if s.Since, err = parseSince(f.since, time.Now()); err != nil {
		return usagef("--since: %w", err)
	}
	return nil
}

// parseLanguage reads "pt-BR" and "por" as "pt", since that is all that is known of a page.
func parseLanguage(typed string) (string, error) {
	tag, err := language.Raw.Parse(strings.TrimSpace(typed))
	base, _, _ := tag.Raw()
	if err != nil || len(base.String()) != 2 {
		return "", fmt.Errorf("%q is no language's code; use one of two letters, such as en, de or ja", typed)
	}
	return base.String(), nil
}

// parseSince reads a time, local unless it names its zone, or an age.
func parseSince(typed string, now time.Time) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	iso := strings.NewReplacer("/", "-", " ", "T").Replace(strings.ToUpper(typed))
	for _, layout := range []string{"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z07:00", "2006-1-2T15:04:05Z07"} {
		if t, err := time.ParseInLocation(layout, iso, now.Location()); err == nil {
			return t, nil
		}
	}
	age, err := configs.ParseDuration(typed)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is no time; write the year first, as in 2026-03-01 or 2026-03-01T12:00:00Z, or an age such as 36h or 7d", typed)
	}
	return now.Add(-age), nil
}
