package extract

import "sync"

// Analyzer turns pages into terms. It is safe for concurrent use. It keeps its working memory, so reuse it.
type Analyzer struct {
	rules      Rules
	collectors sync.Pool
}

// NewAnalyzer returns an Analyzer that follows the rules.
func NewAnalyzer(rules Rules) *Analyzer {
	return &Analyzer{rules: rules}
}

// Rules returns the rules that the Analyzer follows.
func (a *Analyzer) Rules() Rules { return a.rules }

// Terms returns all of a page's blocks but those made from in-links.
func (a *Analyzer) Terms(d *Doc) Terms {
	c := a.collector(d.Language)
	defer a.collectors.Put(c)
	a.rules.pageBlocks(c, d)
	return c.terms()
}

// InLinkTerms returns the blocks made from the links to the page at url, which is in that language.
func (a *Analyzer) InLinkTerms(url string, in []InLink, language string) Terms {
	c := a.collector(language)
	defer a.collectors.Put(c)
	a.rules.inLinkBlocks(c, url, in)
	return c.terms()
}

// Spell returns the spelling of each term of a page and its in-links. It is many times slower than Terms.
func (a *Analyzer) Spell(d *Doc, in []InLink) map[Term]string {
	c := a.collector(d.Language)
	defer a.collectors.Put(c)
	c.spellings = map[Term]string{}
	a.rules.pageBlocks(c, d)
	a.rules.inLinkBlocks(c, d.URL, in)
	return c.spellings
}

// Words appends the terms that the words of a text have in BlockText, in order and without stop words.
func (a *Analyzer) Words(dst []Term, text, language string) []Term {
	c := a.collector(language)
	defer a.collectors.Put(c)
	for s := (wordScanner{text: text}); s.at < len(text); {
		for _, t := range c.read(&s) {
			if t.kind&(c.dropped|stopWord) == 0 {
				dst = append(dst, t.term(BlockText))
			}
		}
	}
	return dst
}

// Pairs returns the terms that two words have in BlockText where they stand side by side, in either order.
func (a *Analyzer) Pairs(first, second, language string) []Term {
	c := a.collector(language)
	defer a.collectors.Put(c)
	words := c.read(&wordScanner{text: first + " " + second})
	if len(words) != 2 {
		return nil
	}
	return []Term{termOf(BlockText, pairHash(words[0].hash, words[1].hash)), termOf(BlockText, pairHash(words[1].hash, words[0].hash))}
}

// Components are a page's six components as people read them: how often each stem occurs. No map is nil.
type Components struct {
	URL      map[string]int `json:"url" parquet:"url"`
	Anchor   map[string]int `json:"anchor" parquet:"anchor"`
	Title    map[string]int `json:"title" parquet:"title"`
	Text     map[string]int `json:"text" parquet:"text"`
	InLinks  map[string]int `json:"in_links" parquet:"in_links"`
	OutLinks map[string]int `json:"out_links" parquet:"out_links"`
}

// Components returns the six components, stemmed and without stop words. They are the same under any Rules.
func (a *Analyzer) Components(d *Doc, in []InLink) Components {
	var anchors, outLinks, inLinks []string
	for _, l := range d.Links {
		anchors, outLinks = append(anchors, l.Anchor), append(outLinks, urlText(l.URL))
	}
	for _, l := range in {
		inLinks = append(inLinks, urlText(l.URL))
	}
	s := Rules{}.stemmer(d.Language)
	return Components{
		URL: s.count(urlText(d.URL)), Anchor: s.count(anchors...), Title: s.count(d.Title, d.Headings),
		Text: s.count(d.Text), InLinks: s.count(inLinks...), OutLinks: s.count(outLinks...),
	}
}

func (s *stemmer) count(texts ...string) map[string]int {
	words := map[string]int{}
	for _, text := range texts {
		for scanner := (wordScanner{text: text}); scanner.next(); {
			words[scanner.word()]++
		}
	}
	stems := make(map[string]int, len(words))
	for text, n := range words {
		if stem, kind := s.spell(text, false); kind&stopWord == 0 {
			stems[stem] += n
		}
	}
	return stems
}

func (a *Analyzer) collector(language string) *collector {
	c, ok := a.collectors.Get().(*collector)
	if !ok {
		c = &collector{dropped: a.rules.dropped(), foldDigits: !a.rules.Paper}
	}
	if !ok || c.language != language {
		c.stemmer, c.language = a.rules.stemmer(language), language
	}
	c.spellings = nil
	c.thesaurus, c.semantic = a.rules.Thesaurus, [NumComponents]bool{}
	if c.thesaurus != nil && (language == "" || language == "en") {
		c.semantic = a.rules.Semantic
	}
	c.counter.reset()
	return c
}
