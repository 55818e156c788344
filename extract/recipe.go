package extract

import (
	"strconv"
	"strings"
)

// rulesVersion goes up with any change to the terms that a page yields, so that stored ones are extracted again.
const rulesVersion = 4

// Rules choose the recipe for terms. The zero value is the rich recipe.
type Rules struct {
	Paper bool // one block a component; no numbers, stop words, short words or word pairs
	Skim  bool // the rich recipe reads only parts of a long text

	// The components marked in Semantic are extended, on English pages, with the concepts of their words.
	Semantic  [NumComponents]bool
	Thesaurus Thesaurus

	// Version3 reads words as the models of that rulesVersion were trained to: with stems and stop words in seven
	// languages, and every spelling apart.
	Version3 bool
}

// Stamp identifies the rules and their version. Terms compare only if their stamps are equal.
func (r Rules) Stamp() uint64 {
	stamp := uint64(rulesVersion) << 8
	if r.Version3 {
		stamp = 3 << 8
	}
	if r.Paper {
		stamp |= 1
	}
	if r.Skim {
		stamp |= 2 << NumComponents
	}
	for component, extended := range r.Semantic {
		if extended {
			stamp |= 2 << component
		}
	}
	return stamp * golden
}

// dropped is the kinds of word that make no terms.
func (r Rules) dropped() wordKind {
	if r.Paper {
		return stopWord | shortWord | number
	}
	return 0
}

const leadWords = 60 // make the block of first words

// pageBlocks and inLinkBlocks are the recipe. Blocks must be begun in ascending order.
func (r Rules) pageBlocks(c *collector, d *Doc) {
	if r.Paper {
		paperBlocks(c, d)
		return
	}
	r.wordBlocks(c, d)
	if d.URL != "" {
		_, target := splitURL(withoutFolders(d.URL))
		c.begin(BlockPath).phrases(unescape(target))
		c.begin(BlockShape).names(shapeOf(target))
		namedInTitle(c, d, target)
	}
	if len(d.Markup.TagPairs) > 0 || len(d.Links) > 0 {
		markupBlocks(c, d)
	}
}

func (r Rules) wordBlocks(c *collector, d *Doc) {
	r.text(c.begin(BlockText), d.Text)
	c.begin(BlockLead).phrases(firstWords(d, leadWords))
	c.begin(BlockTitle).phrases(d.Title)
	c.phrases(d.Headings)
	c.begin(BlockName).phrases(d.Title)
	c.begin(BlockAnchors)
	for i := range d.Links {
		c.phrases(d.Links[i].Anchor)
	}
}

// markupBlocks are those that a plain text lacks.
func markupBlocks(c *collector, d *Doc) {
	c.begin(BlockTagPairs).names(d.Markup.TagPairs)
	c.begin(BlockClasses)
	for _, class := range d.Markup.Classes {
		c.name(zeroDigits(class))
	}
	c.begin(BlockTypes).names(d.Markup.Types)
	layout(c.begin(BlockLayout), d)
	c.begin(BlockOutLinks)
	for i := range d.Links {
		c.url(d.Links[i].URL)
	}
	outPlaces(c.begin(BlockOutPlaces), d)
}

func (r Rules) inLinkBlocks(c *collector, url string, in []InLink) {
	c.begin(BlockInLinks)
	for _, l := range in {
		c.url(l.URL)
	}
	if r.Paper {
		return
	}
	c.begin(BlockInAnchors)
	for _, l := range in {
		c.phrases(l.Anchor)
	}
	c.begin(BlockInTitles)
	for _, l := range in {
		c.phrases(l.Title)
	}
	own := placeOf(url)
	inPlaces(c.begin(BlockInPlaces), own, in)
	inContexts(c.begin(BlockInContexts), own, in)
}

// paperBlocks are the five components that come from the page itself.
func paperBlocks(c *collector, d *Doc) {
	c.begin(BlockText).words(d.Text)
	c.begin(BlockTitle).words(d.Title)
	c.words(d.Headings)
	c.begin(BlockAnchors)
	for i := range d.Links {
		c.words(d.Links[i].Anchor)
	}
	c.begin(BlockURL).url(d.URL)
	c.begin(BlockOutLinks)
	for i := range d.Links {
		c.url(d.Links[i].URL)
	}
}

// firstWords starts after the banner and the menus, where the markup shows them.
func firstWords(d *Doc, n int) string {
	for _, segment := range d.Segments {
		if segment.Region.IsContent() {
			return firstOf(d.Text[segment.Start:], n)
		}
	}
	return firstOf(d.Text, n)
}

// firstOf cuts a text after n words.
func firstOf(text string, n int) string {
	s := wordScanner{text: text}
	for n > 0 && s.next() {
		n--
	}
	return text[:s.end]
}

// shapeOf describes a path in ways that carry over from one site to another.
func shapeOf(target string) []string {
	path, _, hasQuery := strings.Cut(unescape(target), "?")
	parts := strings.Split(zeroDigits(strings.ToLower(strings.TrimPrefix(path, "/"))), "/")
	last := parts[len(parts)-1]
	name, extension, _ := strings.Cut(last, ".")
	if name == "index" {
		last, extension = "", ""
	}
	depth := "depth " + strconv.Itoa(min(len(parts), 8))
	shape := []string{depth, "ends in /" + last, depth + ", ends in " + patternOf(last), "extension ." + extension}
	if len(parts) > 1 {
		shape = append(shape, "starts with /"+patternOf(parts[0]), "in folder "+patternOf(parts[len(parts)-2]))
	}
	if hasQuery {
		shape = append(shape, "has a query")
	}
	return shape
}

// patternOf turns "~ann-2" into "~a-0".
func patternOf(part string) string {
	var pattern []byte
	for i := range len(part) {
		c := part[i]
		if isLetter(c) || c >= 0x80 {
			c = 'a'
		}
		if len(pattern) < 8 && (len(pattern) == 0 || pattern[len(pattern)-1] != c) {
			pattern = append(pattern, c)
		}
	}
	return string(pattern)
}
