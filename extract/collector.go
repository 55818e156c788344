package extract

import (
	"slices"
	"strings"
)

// collector counts the terms that a recipe gives it. It makes no strings unless spellings is set.
type collector struct {
	counter
	stems      *stemCache
	stemmer    stemmer
	dropped    wordKind
	foldDigits bool
	block      Block
	spellings  map[Term]string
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

func (c *collector) names(names []string) {
	for _, name := range names {
		c.name(name)
	}
}

func (c *collector) scan(text string, pairs bool) {
	var last word
	follows, semantic := false, c.semantic[c.block.Component()]
	for s := (wordScanner{text: text}); s.next(); {
		w := c.stems.lookUp(&s, &c.stemmer, c.foldDigits)
		if w.kind&c.dropped != 0 {
			continue
		}
		single := w.term(c.block)
		c.add(single)
		if c.spellings != nil && c.spellings[single] == "" {
			c.spellings[single], _ = c.stemmer.spell(s.word(), c.foldDigits)
		}
		if semantic && w.kind == 0 {
			c.concepts(s.word())
		}
		if follows && !s.newLine {
			pair := termOf(c.block, pairHash(last.hash, w.hash))
			c.add(pair)
			if c.spellings != nil {
				c.spellings[pair] = c.spellings[last.term(c.block)] + " " + c.spellings[single]
			}
		}
		last, follows = w, pairs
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

// counter counts terms, and keeps them in the order of their first occurrence.
type counter struct {
	ids    []Term
	counts []uint8
	slots  []uint32 // open addressing; each is 0, or 1 + an index in ids
}

// minSlots fits most pages, and clearing it costs a microsecond.
const minSlots = 1 << 14

func (c *counter) reset() {
	if c.slots == nil {
		c.slots = make([]uint32, minSlots)
	}
	c.ids, c.counts, c.slots = c.ids[:0], c.counts[:0], c.slots[:minSlots]
	clear(c.slots)
}

func (c *counter) add(t Term) {
	slot := c.find(t)
	if *slot != 0 {
		if n := &c.counts[*slot-1]; *n < 255 {
			*n++
		}
		return
	}
	c.ids, c.counts = append(c.ids, t), append(c.counts, 1)
	*slot = uint32(len(c.ids))
	if 2*len(c.ids) > len(c.slots) {
		c.grow()
	}
}

func (c *counter) find(t Term) *uint32 {
	mask := uint32(len(c.slots) - 1)
	i := uint32(t+t>>blockShift<<8) & mask
	for c.slots[i] != 0 && c.ids[c.slots[i]-1] != t {
		i = (i + 1) & mask
	}
	return &c.slots[i]
}

func (c *counter) grow() {
	size := 4 * len(c.slots)
	c.slots = slices.Grow(c.slots[:0], size)[:size]
	clear(c.slots)
	for i, t := range c.ids {
		*c.find(t) = uint32(i + 1)
	}
}

func (c *counter) terms() Terms { return Terms{slices.Clone(c.ids), slices.Clone(c.counts)} }
