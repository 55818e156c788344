package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// step is a normalizer or a pre-tokenizer in tokenizer.json. Each type has a few of the fields.
type step struct {
	Type          string  `json:"type"`
	Normalizers   []*step `json:"normalizers"`
	PreTokenizers []*step `json:"pretokenizers"`

	CleanText    bool  `json:"clean_text"`
	SpaceChinese bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool  `json:"lowercase"`

	CharsMap []byte `json:"precompiled_charsmap"`

	Pattern struct{ String, Regex string } `json:"pattern"`
	Content string                         `json:"content"`

	StripLeft  bool `json:"strip_left"`
	StripRight bool `json:"strip_right"`

	Replacement    string `json:"replacement"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	PrependScheme  string `json:"prepend_scheme"`
	Split          *bool  `json:"split"`
}

type normalizer func(string) string

func newNormalizer(s *step) (normalizer, error) {
	if s == nil {
		return chain(nil), nil
	}
	switch s.Type {
	case "Sequence":
		return normalizerSequence(s.Normalizers)
	case "BertNormalizer":
		return bertNormalizer(s), nil
	case "Precompiled":
		return newCharsMap(s.CharsMap)
	case "Replace":
		return replacer(s)
	case "Strip":
		return stripper(s), nil
	case "Lowercase":
		return strings.ToLower, nil
	case "StripAccents":
		return without(unicode.M), nil
	case "NFC":
		return norm.NFC.String, nil
	case "NFD":
		return norm.NFD.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "NFKD":
		return norm.NFKD.String, nil
	}
	return nil, fmt.Errorf("its normalizer is of the unknown kind %q", s.Type)
}

func normalizerSequence(steps []*step) (normalizer, error) {
	var all []normalizer
	for _, s := range steps {
		next, err := newNormalizer(s)
		if err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	return chain(all), nil
}

func chain(steps []normalizer) normalizer {
	return func(text string) string {
		for _, normalize := range steps {
			text = normalize(text)
		}
		return text
	}
}

func bertNormalizer(s *step) normalizer {
	var steps []normalizer
	if s.CleanText {
		steps = append(steps, func(text string) string { return strings.Map(cleanCharacter, text) })
	}
	if s.SpaceChinese {
		steps = append(steps, spaceIdeographs)
	}
	if s.StripAccents == nil && s.Lowercase || s.StripAccents != nil && *s.StripAccents {
		steps = append(steps, norm.NFD.String, without(unicode.Mn))
	}
	if s.Lowercase {
		steps = append(steps, strings.ToLower)
	}
	return chain(steps)
}

func cleanCharacter(c rune) rune {
	switch {
	case c > ' ' && c <= '~':
		return c
	case c == '\t' || c == '\n' || c == '\r':
		return ' '
	case c == unicode.ReplacementChar || unicode.In(c, unicode.Cc, unicode.Cf, unicode.Co):
		return -1
	case unicode.IsSpace(c):
		return ' '
	}
	return c
}

func spaceIdeographs(text string) string {
	if !strings.ContainsFunc(text, isIdeograph) {
		return text
	}
	var spaced []rune
	for _, c := range text {
		if isIdeograph(c) {
			spaced = append(spaced, ' ', c, ' ')
		} else {
			spaced = append(spaced, c)
		}
	}
	return string(spaced)
}

// isIdeograph is true of the blocks of unified ideographs and their compatibility forms, which BERT takes one by one.
func isIdeograph(c rune) bool { return c >= 0x3400 && unicode.Is(unicode.Han, c) }

func without(class *unicode.RangeTable) normalizer {
	drop := func(c rune) rune {
		if unicode.Is(class, c) {
			return -1
		}
		return c
	}
	return func(text string) string { return strings.Map(drop, text) }
}

func replacer(s *step) (normalizer, error) {
	if s.Pattern.Regex == "" {
		return func(text string) string { return strings.ReplaceAll(text, s.Pattern.String, s.Content) }, nil
	}
	pattern, err := regexp.Compile(s.Pattern.Regex)
	if err != nil {
		return nil, fmt.Errorf("its normalizer has a pattern that cannot be read: %w", err)
	}
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, s.Content) }, nil
}

func stripper(s *step) normalizer {
	return func(text string) string {
		if s.StripLeft {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if s.StripRight {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}
