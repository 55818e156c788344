package extract

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// maxStemmed is the longest word, in bytes, that is stemmed. Longer ones are no words of any language.
const maxStemmed = 64

// stemmer holds one language's rules. Its functions take words in lower case, and any of them may be nil.
type stemmer struct {
	salt   uint64                   // keeps the languages apart in the cache
	fold   func(word string) string // to one spelling, before anything else
	isStop func(word string) bool
	stem   func(word string) string
	plain  func(stem string) string // drops the marks that the stemmer needs but writers may leave out
	ascii  *stemmer                 // for words in ASCII, where the language has another script
}

// stemEnglish spares Snowball the words that end in none of its suffixes: about half of those that miss the cache.
func stemEnglish(word string) string {
	if strings.ContainsAny(word[len(word)-1:], "seyi") {
		return english.Stem(word, true)
	}
	for _, suffix := range [...]string{"ed", "ing", "al", "ful", "ll", "er", "ator", "ion", "ant", "ent", "ic", "ism"} {
		if strings.HasSuffix(word, suffix) {
			return english.Stem(word, true)
		}
	}
	return word
}

// wordKind holds the reasons for which a recipe may drop a word.
type wordKind uint8

const (
	stopWord  wordKind = 1 << iota
	shortWord          // under three letters
	number
	kindBits = iota
)

// word is a word after stemming.
type word struct {
	hash uint32 // of its spelling
	kind wordKind
}

// spell returns the stem of a word as it stands in a text.
func (s *stemmer) spell(text string, foldDigits bool) (stem string, kind wordKind) {
	stem = apply(s.fold, strings.ToLower(text))
	if s.ascii != nil && isASCII(stem) {
		s = s.ascii
	}
	first, _ := utf8.DecodeRuneInString(stem)
	if utf8.RuneCountInString(stem) < 3 && !isUnspaced(first) {
		kind |= shortWord
	}
	if !strings.ContainsFunc(stem, unicode.IsLetter) {
		kind |= number
	}
	switch {
	case s.isStop != nil && s.isStop(stem):
		kind |= stopWord
	case strings.ContainsAny(stem, "0123456789"):
		if foldDigits {
			stem = zeroDigits(stem)
		}
	case len(stem) <= maxStemmed && !isUnspaced(first):
		stem = apply(s.plain, apply(s.stem, stem))
	}
	return stem, kind
}

// apply leaves a word as it is if there is no such step, or if the step would leave nothing of it.
func apply(step func(string) string, word string) string {
	if step == nil {
		return word
	}
	return cmp.Or(step(word), word)
}

func zeroDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if '1' <= c && c <= '9' {
			return '0'
		}
		return c
	}, text)
}
