package extract

import (
	"strings"
	"unicode/utf8"
)

// pairedWords is how many of a text's first words also count as pairs.
const pairedWords = 1000

// Skimming reads a long text's opening whole, and then stretches that are spread evenly over the rest. It saves much of
// a large page's cost, and loses up to a point of accuracy.
const (
	skimmedPairs = 300
	openingBytes = 8000
	stretches    = 16
	stretchBytes = 250
)

// text counts the words of a page's text, and the pairs among the first of them.
func (r Rules) text(c *collector, text string) {
	pairs := pairedWords
	if r.Skim {
		pairs = skimmedPairs
	}
	paired := firstOf(text, pairs)
	c.phrases(paired)
	from := max(openingBytes, len(paired))
	if !r.Skim || len(text)-from <= stretches*stretchBytes {
		c.words(text[len(paired):])
		return
	}
	from = wordBreak(text, from)
	c.words(text[len(paired):from])
	for i, read := 1, from; i <= stretches; i++ {
		end := from + i*(len(text)-from)/stretches
		start := max(wordBreak(text, end-stretchBytes), read)
		read = max(wordBreak(text, end), start)
		c.words(text[start:read])
	}
}

// wordBreak is the first space at or soon after an offset, or else the start of a character there.
func wordBreak(text string, at int) int {
	if n := strings.IndexAny(text[at:min(at+maxStemmed, len(text))], " \n"); n >= 0 {
		return at + n
	}
	if len(text)-at <= maxStemmed {
		return len(text)
	}
	for !utf8.RuneStart(text[at]) && at < len(text)-1 {
		at++
	}
	return at
}
