package extract

import "strings"

// Thesaurus relates English words to concepts.
type Thesaurus interface {
	// Concepts takes a word in lower case, before stemming.
	Concepts(word string) []string
}

// concepts counts the concepts related to a word, in the word's own block.
func (c *collector) concepts(word string) {
	c.names(c.thesaurus.Concepts(strings.ToLower(word)))
}
