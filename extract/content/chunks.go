package content

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Chunk is a piece of a Text.
type Chunk struct {
	Text     string
	Headings []string // those above it, outermost first
}

// Chunks cuts the text into pieces of at most limit characters: at every heading, then between blocks, and only then
// inside one. A heading stays with what follows it. Each part of a table has its header, and each part of code its fences.
func (t Text) Chunks(limit int) []Chunk {
	c := chunker{limit: limit}
	end := 0
	for _, b := range t.blocks {
		if b.level > 0 {
			c.startSection(b)
		}
		c.add(t.body[end:b.start], t.body[b.start:b.end], b)
		end = b.end
	}
	c.flush()
	return c.chunks
}

type chunker struct {
	limit    int
	chunks   []Chunk
	headings []block

	open    strings.Builder
	size    int  // of open, in characters
	hasBody bool // open holds more than headings
}

func (c *chunker) startSection(heading block) {
	if n := len(c.headings); c.hasBody || n > 0 && c.headings[n-1].level >= heading.level {
		c.flush()
	}
	c.headings = append(slices.DeleteFunc(c.headings, func(h block) bool { return h.level >= heading.level }), heading)
}

// add takes a block and the separator before it.
func (c *chunker) add(separator, text string, b block) {
	size := utf8.RuneCountInString(text)
	if c.size+len(separator)+size > c.limit && (c.hasBody || b.level > 0) {
		c.flush()
	}
	head, tail := text[:b.head], text[len(text)-b.tail:]
	frame := utf8.RuneCountInString(head + tail)
	if frame > c.limit/2 {
		head, tail, frame = "", "", 0
	}
	for rest := text[len(head) : len(text)-len(tail)]; rest != ""; {
		if c.size > 0 && c.limit-c.size-len(separator)-frame < min(size-frame, c.limit/4+1) {
			c.flush()
		}
		if c.size == 0 {
			separator = ""
		}
		var part string
		part, rest = cutAt(rest, c.limit-c.size-len(separator)-frame)
		c.write(separator + head + part + tail)
		c.hasBody = c.hasBody || b.level == 0
		if rest != "" {
			c.flush()
		}
	}
}

func (c *chunker) write(text string) {
	c.open.WriteString(text)
	c.size += utf8.RuneCountInString(text)
}

func (c *chunker) flush() {
	// A heading that is as long as a page would be copied to every chunk under it.
	const maxTitle = 300
	if text := strings.TrimRight(c.open.String(), " \n"); text != "" {
		headings := make([]string, len(c.headings))
		for i, h := range c.headings {
			headings[i], _ = cutAt(h.title, maxTitle)
		}
		c.chunks = append(c.chunks, Chunk{text, headings})
	}
	c.open.Reset()
	c.size, c.hasBody = 0, false
}

// cutAt takes at most limit characters off a text, and ends them with a line, else a sentence, else a word.
func cutAt(text string, limit int) (part, rest string) {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end == len(text) {
		return text, ""
	}
	if i := strings.LastIndexByte(text[:end+1], '\n'); i > 0 {
		return text[:i], text[i+1:]
	}
	for _, stops := range [][]string{{". ", "! ", "? ", "。", "！", "？"}, {" "}} {
		best := 0
		for _, stop := range stops {
			if i := strings.LastIndex(text[:end], stop); i > 0 {
				best = max(best, i+len(stop))
			}
		}
		if best > end/4 {
			return strings.TrimRight(text[:best], " "), text[best:]
		}
	}
	return text[:end], text[end:]
}
