package extract

import (
	"strings"
	"unicode/utf8"
)

// A long text is skimmed: its opening is read whole, and then stretches that are spread evenly over the rest. To read
// more, or to count word pairs further in, would be most of a page's cost and label it no better.
const (
	pairedWords  = 300
	openingBytes = 8000
	stretches    = 16
	stretchBytes = 250

	pairedWordsOfVersion3 = 1000
)

// text counts the words of a page's text, and the pairs among the first of them.
func (r Rules) text(c *collector, text string) {
	pairs := pairedWords
	if r.Version3 {
		pairs = pairedWordsOfVersion3
	}
	paired := firstOf(text, pairs)
	c.phrases(paired)
	from := max(openingBytes, len(paired))
	if r.Version3 || len(text)-from <= stretches*stretchBytes {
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
