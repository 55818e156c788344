package extract

import "strings"

// Thesaurus relates English words to concepts.
type Thesaurus interface {
	// Concepts takes a word in lower case, before stemming.
	Concepts(word string) []string
}

// concepts counts the concepts related to the words of a text, in the words' own block.
func (c *collector) concepts(text string) {
	for s := (wordScanner{text: text}); s.at < len(text); {
		for _, w := range c.read(&s) {
			if w.kind == 0 {
				c.names(c.thesaurus.Concepts(strings.ToLower(text[w.start:w.end])))
			}
		}
	}
}
