package content

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Chunk is a piece of a Text. If it holds short sections beside its own, it is named for the one with the most text.
type Chunk struct {
	Text     string
	Headings []string // those above it, outermost first
	Anchor   string   // the fragment that leads to the nearest of them that has one
}

// leastChunk is the size, about a sentence, under which a piece says too little to be found by itself.
const leastChunk = 100

// Chunks cuts the text into pieces of at most limit characters: at headings, then between blocks, and only then
// inside one. A heading stays with what follows it, and a short section joins its neighbour. Each part of a table has
// its header, and each part of code its fences. Inside a section, a piece of prose opens with up to overlap characters
// of the one before.
func (t Text) Chunks(limit, overlap int) []Chunk {
	c := chunker{limit: limit, overlap: min(overlap, limit/2), least: min(leastChunk, limit/4)}
	for _, run := range t.runs(c.least) {
		end := run[0].start
		c.left = utf8.RuneCountInString(t.body[end:run[len(run)-1].end])
		for _, b := range run {
			c.add(t.body[end:b.start], t.body[b.start:b.end], b)
			end = b.end
		}
		c.flush()
		c.repeat = ""
	}
	return c.chunks
}

// runs cuts the blocks at each heading that leaves at least so many characters under headings on both of its sides.
// No chunk crosses such a cut, so an edit in one run moves nothing in another.
func (t Text) runs(least int) (runs [][]block) {
	var starts []int
	size := 0
	for i, b := range t.blocks {
		if i == 0 || b.level > 0 && size >= max(least, 1) {
			starts, size = append(starts, i), 0
		}
		if b.level == 0 {
			size += utf8.RuneCountInString(t.body[b.start:b.end])
		}
	}
	if len(starts) > 1 && size < max(least, 1) {
		starts = starts[:len(starts)-1]
	}
	starts = append(starts, len(t.blocks))
	for i := 1; i < len(starts); i++ {
		runs = append(runs, t.blocks[starts[i-1]:starts[i]])
	}
	return runs
}

// chunker counts all sizes in characters.
type chunker struct {
	limit, overlap, least int
	chunks                []Chunk
	headings              []block // above the block that it is at
	left                  int     // of the run, from where it is
	repeat                string  // the end of the last chunk, for the next to open with

	open     strings.Builder
	size     int
	inProse  bool    // open ends in neither a heading, a table nor code
	section  int     // how much of open is under the last heading
	largest  int     // the most that is under any one heading
	namedFor []block // the headings above that
}

// add takes a block and the separator before it.
func (c *chunker) add(separator, text string, b block) {
	head, tail := text[:b.head], text[len(text)-b.tail:]
	frame := utf8.RuneCountInString(head + tail)
	if frame > c.limit/2 {
		head, tail, frame = "", "", 0
	}
	rest := text[len(head) : len(text)-len(tail)]
	size := utf8.RuneCountInString(rest)
	c.left -= len(separator) + frame
	for rest != "" {
		if c.size > 0 && c.endsBefore(rest, size, c.room(len(separator)+frame), b) {
			c.flush()
		}
		if c.size == 0 && frame == 0 && b.level == 0 {
			room := c.room(utf8.RuneCountInString(c.repeat) + len(separator))
			if room > 0 && !opensWithLinkOver(rest, room) {
				c.write(c.repeat)
			}
		}
		if c.size == 0 {
			separator = ""
		}
		part, after := cutAt(rest, max(c.room(len(separator)+frame), 1))
		if b.level > 0 && len(rest) == len(text) {
			c.enter(b)
		}
		c.write(separator + head + part + tail)
		c.inProse = frame == 0 && b.level == 0
		taken := utf8.RuneCountInString(rest[:len(rest)-len(after)])
		if b.level == 0 {
			c.section += taken
		}
		if c.section > c.largest || c.largest == 0 {
			c.largest, c.namedFor = c.section, c.headings
		}
		separator = rest[len(part) : len(rest)-len(after)]
		rest, size, c.left = after, size-taken, c.left-taken
		if rest != "" {
			c.flush()
		}
	}
}

// room is how much more text the open chunk may take beside some marks. Unless that is all of the run, it leaves
// enough for the next chunk to be no scrap.
func (c *chunker) room(marks int) int {
	room := c.limit - c.size - marks
	if c.left <= room {
		return room
	}
	return min(room, c.left-c.least)
}

// endsBefore says whether the open chunk should end before a text, and not take a part of it.
func (c *chunker) endsBefore(text string, size, room int, b block) bool {
	if size <= room {
		return false
	}
	isWorthKeeping := c.size >= c.least && c.largest > 0
	return isWorthKeeping || b.level > 0 || room <= c.limit/4 || opensWithLinkOver(text, room)
}

func (c *chunker) enter(heading block) {
	c.headings = slices.DeleteFunc(slices.Clone(c.headings), func(h block) bool { return h.level >= heading.level })
	c.headings, c.section = append(c.headings, heading), 0
}

func (c *chunker) write(text string) {
	c.open.WriteString(text)
	c.size += utf8.RuneCountInString(text)
}

func (c *chunker) flush() {
	// A heading that is as long as a page would be copied to every chunk under it.
	const maxTitle = 300
	chunk := Chunk{Text: strings.TrimRight(c.open.String(), " \n"), Headings: make([]string, len(c.namedFor))}
	for i, h := range c.namedFor {
		chunk.Headings[i], _ = cutAt(h.title, maxTitle)
		chunk.Anchor = cmp.Or(h.anchor, chunk.Anchor)
	}
	if chunk.Text != "" {
		c.chunks = append(c.chunks, chunk)
	}
	c.repeat = ""
	if c.inProse && c.overlap > 0 {
		c.repeat = endOf(chunk.Text, c.overlap)
	}
	c.open.Reset()
	c.size, c.section, c.largest = 0, 0, 0
}

// sentenceEnds are those of the Latin, Chinese, Indic, Arabic, Armenian, Ethiopic and Burmese scripts.
var sentenceEnds = []string{". ", "! ", "? ", "。", "！", "？", "। ", "॥ ", "؟ ", "۔ ", "։ ", "። ", "။ "}

// link matches a link or an image as this package writes them, and a link around an image.
var link = regexp.MustCompile(`!?\[(?:\\.|!\[(?:\\.|[^\]\\])*\]\([^)\s]*\)|[^\]\\])*\]\([^)\s]*\)`)

// longestLink is how many bytes past a cut the end of a link is looked for.
const longestLink = 2 << 10

// linksIn finds the links that start in the first bytes of a text.
func linksIn(text string, bytes int) [][]int {
	if !strings.Contains(text[:min(bytes+1, len(text))], "[") {
		return nil
	}
	return link.FindAllStringIndex(text[:min(bytes+longestLink, len(text))], -1)
}

func opensWithLinkOver(text string, size int) bool {
	links := linksIn(text, 1)
	return len(links) > 0 && links[0][0] == 0 && utf8.RuneCountInString(text[:links[0][1]]) > size
}

// masked gives the first bytes of a text, with nothing inside a link that could be taken for a place to cut.
func masked(text string, bytes int, links [][]int) string {
	mask := []byte(text[:bytes])
	for _, span := range links {
		for i := span[0]; i < min(span[1], bytes); i++ {
			mask[i] = 'x'
		}
	}
	return string(mask)
}

// cutAt takes at most limit characters off a text, and ends them with a line, else a sentence, else a word. It cuts a
// link only if that alone is over the limit.
func cutAt(text string, limit int) (part, rest string) {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end == len(text) {
		return text, ""
	}
	links := linksIn(text, end)
	for _, span := range links {
		if span[0] > 0 && span[0] < end && end < span[1] {
			end = span[0]
		}
	}
	window := masked(text, end+1, links)
	if i := strings.LastIndexByte(window, '\n'); i > 0 {
		return text[:i], text[i+1:]
	}
	for _, stops := range [][]string{sentenceEnds, {" "}} {
		best := 0
		for _, stop := range stops {
			if i := strings.LastIndex(window[:end], stop); i > 0 {
				best = max(best, i+len(stop))
			}
		}
		if best > end/4 {
			return strings.TrimRight(text[:best], " "), text[best:]
		}
	}
	return text[:end], text[end:]
}

// endOf gives at most limit characters from the end of a text's last line: whole sentences, else whole words.
func endOf(text string, limit int) string {
	text = text[strings.LastIndexByte(text, '\n')+1:]
	start := len(text)
	for ; limit > 0 && start > 0; limit-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start == 0 {
		return text
	}
	window := masked(text, len(text), linksIn(text, len(text)))
	for _, stops := range [][]string{sentenceEnds, {" "}} {
		best := len(text)
		for _, stop := range stops {
			from := max(start-len(stop), 0)
			if i := strings.Index(window[from:], stop); i >= 0 {
				best = min(best, from+i+len(stop))
			}
		}
		if best < len(text) {
			return text[best:]
		}
	}
	if window != text {
		return ""
	}
	return text[start:] // Its script has no spaces.
}
