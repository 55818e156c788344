// Package wish reads what a user says they want: a few words or a sentence, with what it rules out.
package wish

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
)

var (
	// What follows one of these is ruled out, up to the end of its sentence.
	exclusion = regexp.MustCompile(`(?is)(?:^|[\s,;(])(?:but\s+not?|except(?:\s+for)?|excluding)[\s:]+(.*?)(?:[.!?](?:\s|$)|[;)]|$)`)
	minus     = regexp.MustCompile(`(?:^|\s)-(?:"([^"]+)"|(\pL\S*))`)
	compound  = regexp.MustCompile(`(?:^|\s)(\pL+)[-/](\pL+)(?:$|[^\pL/-])`)
	letters   = regexp.MustCompile(`[\pL\pM\pN]+`)
	// A comma, or "and" or "or" in a language whose framing words are known.
	itemSeparator = regexp.MustCompile(`,?\s(?:and|or|y|o|und|oder|et|ou|e|en|och|og|eller|и|или|&)\s|[,;]`)
	separator     = regexp.MustCompile(`(?i),|\s(?:and|n?or)\s`)
)

// Split parts a topic into what is wanted and the things that it rules out.
func Split(topic string) (wanted string, not []string) {
	for _, match := range minus.FindAllStringSubmatch(topic, -1) {
		not = append(not, match[1]+match[2])
	}
	topic = minus.ReplaceAllString(topic, " ")
	for _, match := range exclusion.FindAllStringSubmatch(topic, -1) {
		for _, part := range separator.Split(match[1], -1) {
			if part = strings.TrimSpace(part); part != "" {
				not = append(not, part)
			}
		}
	}
	return strings.Trim(strings.Join(strings.Fields(exclusion.ReplaceAllString(topic, " ")), " "), ",;"), not
}

// Words are the words of a text that name its subject, in lower case and each once. Stop words go, and so do those that
// only frame a wish, such as "find" and "pages", unless there are no others.
func Words(text string) []string {
	text = unframed(strings.ToLower(text))
	words := extract.Keywords(text)
	for _, match := range compound.FindAllStringSubmatch(text, -1) {
		words = append(words, match[1]+match[2]) // as a URL would spell it
	}
	seen := map[string]bool{}
	words = slices.DeleteFunc(words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
	frames := strings.Fields(framing[cmp.Or(extract.LanguageOfPhrase(text), "en")])
	if named := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(frames, word) }); len(named) > 0 {
		return named
	}
	return words
}

// Phrase is a text less its stop words and framing, as a sentence encoder should read it.
func Phrase(text string) string {
	named := Words(text)
	runs := letters.FindAllString(unframed(strings.ToLower(text)), -1)
	// A run in a script without spaces holds several words.
	isNamed := func(run string) bool {
		return slices.ContainsFunc(extract.Keywords(run), func(word string) bool { return slices.Contains(named, word) })
	}
	return strings.Join(slices.DeleteFunc(runs, func(run string) bool { return !isNamed(run) }), " ")
}

// A list has at most maxItems, each of at most maxItemWords.
const (
	maxItems     = 6
	maxItemWords = 2
)

// Items gives the words of each item of a text that is a plain list of subjects, such as "bees, wasps and ants", or else
// nil. Only the first item may have words around it that name no subject.
func Items(text string) (items [][]string) {
	named := Words(text)
	parts := itemSeparator.Split(strings.TrimRight(strings.ToLower(text), ".!? "), -1)
	for i, part := range parts {
		all := letters.FindAllString(part, -1)
		words := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !slices.Contains(named, word) })
		if len(words) == 0 || len(words) > maxItemWords || i > 0 && len(words) < len(all) {
			return nil
		}
		items = append(items, words)
	}
	if len(items) < 2 || len(items) > maxItems {
		return nil
	}
	return items
}
