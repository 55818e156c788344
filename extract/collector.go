package extract

import (
	"strings"
)

// collector counts the terms that a recipe gives it. It makes no strings unless spellings is set.
type collector struct {
	counter
	language   string
	stemmer    *stemmer
	dropped    wordKind
	foldDigits bool
	block      Block
	spellings  map[Term]string
	batch      [64]token
	thesaurus  Thesaurus
	semantic   [NumComponents]bool
}

// begin sends what follows to a block.
func (c *collector) begin(b Block) *collector {
	c.block = b
	return c
}

// words counts each word of a text.
func (c *collector) words(text string) { c.scan(text, false) }

// phrases counts each word, and each pair of neighbours on one line.
func (c *collector) phrases(text string) { c.scan(text, true) }

// url counts the words of a URL.
func (c *collector) url(url string) { c.scan(urlText(url), false) }

// name counts a term that is neither split nor stemmed.
func (c *collector) name(name string) {
	t := termOf(c.block, hashBytes(name))
	c.add(t)
	if c.spellings != nil {
		c.spellings[t] = name
	}
}

// named counts one term made of several names.
func (c *collector) named(parts ...string) {
	var hash uint32
	for _, part := range parts {
		hash = pairHash(hash, hashBytes(part))
	}
	t := termOf(c.block, hash)
	c.add(t)
	if c.spellings != nil {
		c.spellings[t] = strings.Join(parts, " ")
	}
}

// wordsAfter counts each word of a text as a term that only the same prefix gives again.
func (c *collector) wordsAfter(prefix, text string) {
	first := hashBytes(prefix)
	for s := (wordScanner{text: text}); s.at < len(text); {
		for _, w := range c.read(&s) {
			t := termOf(c.block, pairHash(first, w.hash))
			c.add(t)
			if c.spellings != nil {
				stem, _ := c.stemmer.spell(text[w.start:w.end], c.foldDigits)
				c.spellings[t] = prefix + " " + stem
			}
		}
	}
}

func (c *collector) names(names []string) {
	for _, name := range names {
		c.name(name)
	}
}

func (c *collector) scan(text string, pairs bool) {
	var last word
	follows := false
	for s := (wordScanner{text: text}); s.at < len(text); {
		batch := c.read(&s)
		for i := range batch {
			t := &batch[i]
			if t.kind&c.dropped != 0 {
				continue
			}
			c.add(t.term(c.block))
			paired := follows && !t.newLine
			if paired {
				c.add(termOf(c.block, pairHash(last.hash, t.hash)))
			}
			if c.spellings != nil {
				c.spell(text[t.start:t.end], last, t.word, paired)
			}
			last, follows = t.word, pairs
		}
	}
	if c.semantic[c.block.Component()] {
		c.concepts(text)
	}
}

// read returns the scanner's next words, which are good until the next call.
func (c *collector) read(s *wordScanner) []token {
	return stems.read(c.batch[:], s, c.stemmer, c.foldDigits)
}

func (c *collector) spell(text string, last, w word, paired bool) {
	single := w.term(c.block)
	if c.spellings[single] == "" {
		c.spellings[single], _ = c.stemmer.spell(text, c.foldDigits)
	}
	if paired {
		c.spellings[termOf(c.block, pairHash(last.hash, w.hash))] = c.spellings[last.term(c.block)] + " " + c.spellings[single]
	}
}

// urlText is the part of a URL that has words in it.
func urlText(url string) string {
	url = withoutFolders(url)
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	return unescape(url)
}

// withoutFolders leaves a file: URL only its file's name, so that moving a folder of pages does not change their terms.
func withoutFolders(url string) string {
	if !strings.HasPrefix(url, "file://") {
		return url
	}
	return "file://" + url[strings.LastIndexByte(url, '/'):]
}

// unescape differs from url.PathUnescape in leaving a stray % as it is.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c, escaped := unescapeAt(text, i)
		if plain = append(plain, c); escaped {
			i += 2
		}
	}
	return string(plain)
}
