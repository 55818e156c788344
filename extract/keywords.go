package extract

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Keywords returns the words of a topic or a sentence as they were typed, in order, without the stop words of the
// language that it is written in. Give each to Analyzer.Words for its term in the language of a page.
func Keywords(text string) []string {
	var words []string
	own := Rules{}.stemmer(LanguageOfPhrase(text))
	for s := (wordScanner{text: text}); s.next(); {
		if word := s.word(); !own.stops(word) {
			words = append(words, word)
		}
	}
	return words
}

// LanguageOfPhrase tells the language of a sentence by its stop words. It is empty if they do not tell, as in a few
// nouns: one stop word proves nothing, since "war" and "die" are German ones.
func LanguageOfPhrase(text string) string {
	language, stops := mostStopWords(distinctWords(text))
	if stops < 2 {
		return ""
	}
	return language
}

// byUse breaks ties: the languages that most of the web is written in, and then all.
var byUse = sync.OnceValue(func() []string {
	order := strings.Fields("en es de fr pt ru it nl pl tr")
	for _, language := range slices.Sorted(maps.Keys(stemmers())) {
		if !slices.Contains(order, language) {
			order = append(order, language)
		}
	}
	return order
})

// mostStopWords returns the language in which the most of some words are stop words, and how many.
func mostStopWords(words []string) (best string, most int) {
	for _, language := range byUse() {
		if n := stemmers()[language].countStops(words); n > most {
			best, most = language, n
		}
	}
	return best, most
}

func distinctWords(text string) []string {
	var words []string
	for s := (wordScanner{text: text}); s.next(); {
		words = append(words, strings.ToLower(s.word()))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// stops reports whether a word, as it stands in a text, is a stop word.
func (s *stemmer) stops(word string) bool {
	return s.isStop != nil && s.isStop(apply(s.fold, strings.ToLower(word)))
}

func (s *stemmer) countStops(words []string) (n int) {
	for _, word := range words {
		if s.stops(word) {
			n++
		}
	}
	return n
}
