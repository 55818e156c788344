package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
)

// splitter is a pre-tokenizer: it cuts normalized text into the words that tokens never cross.
type splitter func(string) []string

const (
	punctuation = `\pP[:punct:]`
	spaces      = `\pZ\s\v\x85`
	wordParts   = `\pL\pM\p{Nd}\p{Pc}`
)

func newSplitter(s *step) (splitter, error) {
	if s == nil {
		return splitterSequence(nil)
	}
	switch s.Type {
	case "Sequence":
		return splitterSequence(s.PreTokenizers)
	case "BertPreTokenizer":
		return matches(`[` + punctuation + `]|[^` + punctuation + spaces + `]+`), nil
	case "Whitespace":
		return matches(`[` + wordParts + `]+|[^` + wordParts + spaces + `]+`), nil
	case "WhitespaceSplit":
		return strings.Fields, nil
	case "Metaspace":
		return metaspace(s), nil
	}
	return nil, fmt.Errorf("its pre-tokenizer is of the unknown kind %q", s.Type)
}

func splitterSequence(steps []*step) (splitter, error) {
	var all []splitter
	for _, s := range steps {
		next, err := newSplitter(s)
		if err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	return func(text string) []string {
		words := []string{text}
		for _, split := range all {
			var parts []string
			for _, word := range words {
				parts = append(parts, split(word)...)
			}
			words = parts
		}
		return words
	}, nil
}

// matches keeps what a pattern matches. The pattern must match a run of ASCII letters whole, as most words are that.
func matches(pattern string) splitter {
	compiled := regexp.MustCompile(pattern)
	notLetter := func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' }
	return func(text string) []string {
		if text != "" && !strings.ContainsFunc(text, notLetter) {
			return []string{text}
		}
		return compiled.FindAllString(text, -1)
	}
}

// metaspace writes each space as a visible character, which starts the word after it.
func metaspace(s *step) splitter {
	prepend := s.PrependScheme != "never" && (s.AddPrefixSpace == nil || *s.AddPrefixSpace)
	split := s.Split == nil || *s.Split
	return func(text string) []string {
		if text == "" {
			return nil
		}
		text = strings.ReplaceAll(text, " ", s.Replacement)
		if prepend && !strings.HasPrefix(text, s.Replacement) {
			text = s.Replacement + text
		}
		if !split {
			return []string{text}
		}
		words := strings.Split(text, s.Replacement)
		for i := 1; i < len(words); i++ {
			words[i] = s.Replacement + words[i]
		}
		return words
	}
}
