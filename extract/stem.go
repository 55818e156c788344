package extract

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/french"
	"github.com/kljensen/snowball/hungarian"
	"github.com/kljensen/snowball/norwegian"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"github.com/kljensen/snowball/swedish"
)

// maxStemmed is the longest word, in bytes, that is stemmed. Longer ones are no words of any language.
const maxStemmed = 64

// stemmer holds one language's rules.
type stemmer struct {
	salt   uint64 // keeps the languages apart in the cache
	stem   func(word string, stopWordsToo bool) string
	isStop func(word string) bool
}

// stemmerFor takes an unknown language for English. One that Snowball lacks keeps its words as they are.
func stemmerFor(language string) stemmer {
	switch language {
	case "", "en":
		return stemmer{1, stemEnglish, english.IsStopWord}
	case "es":
		return stemmer{2, spanish.Stem, spanish.IsStopWord}
	case "fr":
		return stemmer{3, french.Stem, french.IsStopWord}
	case "ru":
		return stemmer{4, russian.Stem, russian.IsStopWord}
	case "sv":
		return stemmer{5, swedish.Stem, swedish.IsStopWord}
	case "no", "nb", "nn":
		return stemmer{6, norwegian.Stem, norwegian.IsStopWord}
	case "hu":
		return stemmer{7, hungarian.Stem, hungarian.IsStopWord}
	default:
		return stemmer{8, func(word string, _ bool) string { return word }, func(string) bool { return false }}
	}
}

// stemEnglish spares Snowball the words that end in none of its suffixes: about half of those that miss the cache.
func stemEnglish(word string, stopWordsToo bool) string {
	if strings.ContainsAny(word[len(word)-1:], "seyi") {
		return english.Stem(word, stopWordsToo)
	}
	for _, suffix := range [...]string{"ed", "ing", "al", "ful", "ll", "er", "ator", "ion", "ant", "ent", "ic", "ism"} {
		if strings.HasSuffix(word, suffix) {
			return english.Stem(word, stopWordsToo)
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
func (s stemmer) spell(text string, foldDigits bool) (stem string, kind wordKind) {
	stem = strings.ToLower(text)
	first, _ := utf8.DecodeRuneInString(stem)
	if utf8.RuneCountInString(stem) < 3 && !isUnspaced(first) {
		kind |= shortWord
	}
	if !strings.ContainsFunc(stem, unicode.IsLetter) {
		kind |= number
	}
	switch {
	case s.isStop(stem):
		kind |= stopWord
	case strings.ContainsAny(stem, "0123456789"):
		if foldDigits {
			stem = zeroDigits(stem)
		}
	case len(stem) <= maxStemmed && !isUnspaced(first):
		if short := s.stem(stem, true); short != "" {
			stem = short
		}
	}
	return stem, kind
}

func zeroDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if '1' <= c && c <= '9' {
			return '0'
		}
		return c
	}, text)
}

// stemCache remembers what words stem to, in 4 MB and with no lock. An entry is one atomic value: the stem's hash,
// the word's kind, and as much of the word's own hash as fits. A word may sit in any entry of its set.
type stemCache [1 << stemSetBits][4]atomic.Uint64

// stems serves every Analyzer, since a crawl makes a new one with each model.
var stems stemCache

const (
	stemSetBits = 17
	stemTagMask = 1<<(32-kindBits) - 1
)

// token is a word of a text.
type token struct {
	word
	key        uint64
	start, end int
	newLine    bool
}

// read fills a batch with the scanner's next words, and returns as many as there were. Most of a look-up is the wait
// for memory; in a batch the waits overlap.
func (c *stemCache) read(batch []token, scanner *wordScanner, s *stemmer, foldDigits bool) []token {
	salt, n := s.salt<<56, 0
	if foldDigits {
		salt = ^salt
	}
	for ; n < len(batch) && scanner.next(); n++ {
		t := &batch[n]
		t.key = (scanner.hash ^ scanner.hash>>32 ^ salt) * golden
		t.start, t.end, t.newLine = scanner.start, scanner.end, scanner.newLine
	}
	batch = batch[:n]
	for i := range batch {
		c[batch[i].key>>(64-stemSetBits)][0].Load()
	}
	for i := range batch {
		t := &batch[i]
		slot, entry := c.find(t.key)
		if entry == 0 {
			stem, kind := s.spell(scanner.text[t.start:t.end], foldDigits)
			entry = uint64(hashBytes(stem))<<32 | uint64(kind)<<(32-kindBits) | stemTag(t.key)
			slot.Store(entry)
		}
		t.word = word{uint32(entry >> 32), wordKind(uint32(entry) >> (32 - kindBits))}
	}
	return batch
}

func stemTag(key uint64) uint64 { return key>>16&stemTagMask | 1 }

// find returns the key's entry, or else 0 and the place to put one.
func (c *stemCache) find(key uint64) (*atomic.Uint64, uint64) {
	set := &c[key>>(64-stemSetBits)]
	for i := range set {
		if entry := set[i].Load(); entry&stemTagMask == stemTag(key) || entry == 0 {
			return &set[i], entry
		}
	}
	return &set[key>>8%4], 0
}
