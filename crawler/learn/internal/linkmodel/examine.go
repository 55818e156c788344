package linkmodel

import (
	"slices"
	"unicode/utf8"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// examiner gives links their features.
type examiner struct {
	features
	Setting
	model   *Model
	words   []extract.Term // scratch
	name    []extract.Term // the words of the link's URL and anchors, each once
	meaning vectors.Vector // scratch

	// A fetched link's own outcome is in every table. To train on it as if it were still queued, own is taken off each
	// tally, and the words' opinions come from a usage without its page.
	own     table.Tally
	ownPage *sample.Page
	usage   *usage
}

func (e *examiner) examine(link *store.Link) {
	e.features, e.name = features{traits: e.traits[:0]}, e.name[:0]
	m := &e.measures
	m[anyLink], m[harvest], m[age] = 1, e.model.Harvest, e.model.Age
	m[muchLinked] = num.Log(float32(max(len(link.Referrals), 1)))
	m[beside] = e.lean(e.model.Beside.Get(uint32(link.ID)), besideDoubt)
	host := sample.HostKey(link.URL)
	site, shape := e.site(host), shapeKey(host, link.URL)
	e.examineSite(&site)
	e.examineURL(link.URL, host, shape)
	e.examineReferrals(link)
	e.examineName()
	e.examineMeaning(link)
	e.examineCatalogue(link, &site, shape)
	for _, group := range e.Ignored {
		e.ignore(group)
	}
}

func (e *examiner) opinion(word extract.Term) opinion {
	if e.usage != nil {
		return e.usage.opinion(word)
	}
	return e.model.Lexicon.opinion(word)
}

// mostBase is the most that is expected of a group with no outcomes yet. A run of hits in one list says little of the next.
const mostBase = 0.25

func (e *examiner) base() float32 { return min(e.model.Base, mostBase) }

func (e *examiner) outcomes(key uint32) table.Tally { return e.model.Outcomes.Get(key).Less(e.own) }

// lean is how much better than an untried group a group of pages has turned out. Doubt is in pages.
func (e *examiner) lean(t table.Tally, doubt float32) float32 {
	return t.Rate(e.base(), doubt) - e.base()
}

// density is high for a group of some size that holds much of what has been found. A list of everything holds all the
// seeds too, so its record alone says nothing.
func (e *examiner) density(t table.Tally, size float32) float32 {
	const usualWanted = 50
	found := max(t.Wanted-0.5, 0) / (e.model.Found + 2)
	return num.Log(1 + 3*t.Rate(0, 0.5)*found*max(e.model.Found, usualWanted)/(size+5))
}

// novelty falls from 1 as a group is tried, through a half at half as many pages.
func novelty(t table.Tally, half float32) float32 { return half / (half + max(t.Pages, 0)) }

// The keys of the groups whose outcomes are tallied.
func hubKey(r *store.Referral) uint32       { return uint32(r.From) }
func listKey(r *store.Referral) uint32      { return table.Mix(uint32(r.From), r.Path) }
func paragraphKey(r *store.Referral) uint32 { return table.Mix(r.Segment, uint32(r.From)) }
func urlWordKey(host uint32, word extract.Term) uint32 {
	return table.Mix(host, uint32(word))
}

// maxURLWords is how many words at the end of a URL are read. The last few name its page, the others its section.
const maxURLWords = 12

// urlWords are valid until the examiner next reads any words.
func (e *examiner) urlWords(url string) []extract.Term {
	e.words = e.Analyzer.Words(e.words[:0], sample.PathText(url), e.model.Language)
	return e.words[max(len(e.words)-maxURLWords, 0):]
}

func (e *examiner) examineURL(url string, host, shape uint32) {
	m := &e.measures
	m[folder] = e.lean(e.outcomes(sample.FolderKey(url)), 3)
	m[sameShape] = e.lean(e.outcomes(shape), 3)
	m[shapeNews] = e.model.News.Get(shape).Rate(usualNews, 1) - usualNews
	e.add(traitShape, shapeOf(sample.Path(url), 'a'), 1)
	words := e.urlWords(url)
	var named naming
	for _, word := range words {
		e.add(traitURL, uint32(word), 1/num.Sqrt(float32(len(words))))
		if e.addToName(word) {
			e.raise(likeURLs, e.lean(e.outcomes(urlWordKey(host, word)), 1.5))
			named.add(e.model.cue(word))
		}
	}
	m[nameCue], m[nameRuledOut] = min(named.wanted, mostNamed), min(named.ruledOut, 1)
}

// addToName reports whether a word is new to the link's name.
func (e *examiner) addToName(word extract.Term) bool {
	if slices.Contains(e.name, word) {
		return false
	}
	e.name = append(e.name, word)
	return true
}

// examineName reads the words of the URL and the anchors as one text. Some sites name a page in its address and others
// in its links, so either must do.
func (e *examiner) examineName() {
	const usualWords = 5
	words := float32(len(e.name) + 1)
	for _, word := range e.name {
		o := e.opinion(word)
		e.measures[nameWords] += o.of(mentioned) / num.Sqrt(words)
		e.raise(nameBest, o.of(mentioned))
		e.raise(nameTitles, o.of(titled))
	}
	e.measures[nameLength] = num.Log(words / usualWords)
}

// naming sums the weights of the cues in some words.
type naming struct{ wanted, ruledOut float32 }

// mostNamed is the most that several cues together count for.
const mostNamed = 1.5

func (n *naming) add(cue float32) {
	n.wanted, n.ruledOut = n.wanted+max(cue, 0), n.ruledOut+max(-cue, 0)
}

// shapeOf hashes a text with each run of letters, and of digits, made one. Capitals become capital.
func shapeOf(text string, capital byte) (shape uint32) {
	var last byte
	for _, c := range []byte(text) {
		switch {
		case c >= '0' && c <= '9':
			c = '0'
		case c >= 'A' && c <= 'Z':
			c = capital
		case c >= 'a' && c <= 'z', c >= utf8.RuneSelf, c == '_', c == '-':
			c = 'a'
		}
		if c != last {
			shape, last = shape*31+uint32(c), c
		}
	}
	return shape
}

// Names of one kind look alike, and often end alike: course numbers, people, minerals, diseases.
const spellingValue = 2

func (e *examiner) examineSpelling(anchor string, share float32) {
	const shapeBytes, endingBytes = 24, 3
	if anchor != "" {
		e.add(traitSpelling, shapeOf(anchor[:min(len(anchor), shapeBytes)], 'A'), spellingValue*share)
		e.add(traitSpelling, ^shapeOf(anchor[:1], 'A'), spellingValue*share)
		e.add(traitSpelling, table.Hash(anchor[max(len(anchor)-endingBytes, 0):]), spellingValue*share)
	}
}

func (e *examiner) examineReferrals(link *store.Link) {
	m := &e.measures
	share := 1 / float32(max(len(link.Referrals)-countSilent(link), 1))
	var sources, flow table.Tally
	for i := range link.Referrals {
		r := &link.Referrals[i]
		anchor, summary := sample.SplitContext(r.Context)
		e.examineAnchor(anchor, share)
		if r.From == 0 { // a sitemap, a feed or a search
			e.examineSummary(summary)
			continue
		}
		from := e.source(r)
		e.add(traitSource, from.Class, share)
		e.add(traitPath, r.Path, share)
		e.examineSpelling(r.Source.Anchor, share)
		e.raise(sourceNews, from.News)
		flow.Add(from.Yield, 1/(from.Links+3))
		// What a site repeats on every page is no page's vote, and says nothing of the links in it but by their anchors.
		if !r.Region.IsContent() || e.Templates.Has(sample.HostKey(r.Source.URL), r.Segment) {
			m[inTemplate] += share
			continue
		}
		sources.Add(from.Yield, 1)
		e.examineSource(r, &from, share)
		if hub := e.lean(e.outcomes(hubKey(r)), 3); sources.Pages == 1 || hub > m[bestHub] {
			m[bestHub] = hub
		}
	}
	m[unwantedSources] = num.Log(1 + max(sources.Pages-sources.Wanted, 0))
	m[closeSources], m[focusedSources] = e.lean(flow, 0.01), num.Log(1+30*flow.Wanted)
}

func (e *examiner) examineSource(r *store.Referral, from *source, share float32) {
	m := &e.measures
	e.raise(sourceCue, (1-from.Yield)*from.Cue)
	e.raise(sourceMentions, from.Mentions)
	e.raise(listedOnSubject, from.Lists)
	inList := e.outcomes(listKey(r))
	e.raise(denseList, e.density(inList, float32(r.Siblings)))
	e.raise(denseHub, e.density(e.outcomes(hubKey(r)), from.Links))
	m[list] += share * e.lean(inList, 2)
	m[untriedList] += share * novelty(inList, 2)
	m[paragraph] += share * e.lean(e.outcomes(paragraphKey(r)), 1)
}

// usualLinks is how many links a page outside the sample is taken to have, beside those of the list in question.
const usualLinks = 20

// source gives the model's view of a linking page, or else what was thought of it when it was fetched.
func (e *examiner) source(r *store.Referral) source {
	if i := e.model.Pages.Find(uint32(r.From)); i >= 0 {
		return e.model.Sources[i]
	}
	return source{Yield: r.Relevance, Class: table.Hash(""), Links: float32(r.Siblings) + usualLinks, News: usualNews, Cue: e.cueIn(r.Source.Title)}
}

// cueIn is the weight of the best cue in a title.
func (e *examiner) cueIn(title string) (cue float32) {
	const titleBytes = 100
	if len(e.model.Cues) == 0 {
		return 0
	}
	e.words = e.Analyzer.Words(e.words[:0], title[:min(len(title), titleBytes)], e.model.Language)
	for _, word := range e.words {
		cue = max(cue, e.model.cue(word))
	}
	return cue
}

func (e *examiner) examineAnchor(anchor []uint32, share float32) {
	if len(anchor) == 0 {
		return
	}
	var named naming
	for _, marked := range anchor {
		word := sample.Unmarked(marked)
		e.addToName(word)
		named.add(e.model.cue(word))
		e.add(traitAnchor, uint32(word), 0.7*share)
	}
	e.raise(nameCue, min(named.wanted, mostNamed)/num.Sqrt(num.Sqrt(float32(len(anchor)))))
	e.raise(nameRuledOut, min(named.ruledOut, 1))
}
