package learn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// witness gathers the evidence on links.
type witness struct {
	evidence
	links     *linkModel
	templates *templates
	analyzer  *extract.Analyzer
	ignored   []string
	words     []extract.Term // scratch

	// A fetched link's own outcome is in every table. To train on it as if it were still queued, own is taken off each
	// tally, and the words' opinions come from a usage without its page.
	own   tally
	usage *usage
}

func (w *witness) examine(link *store.Link) {
	w.evidence = evidence{traits: w.traits[:0]}
	w.signals[sigBias], w.signals[sigDepth] = 1, log(float32(max(link.Depth, 1)))
	w.examineURL(link.URL)
	w.examineReferrals(link)
	for _, group := range w.ignored {
		w.ignore(group)
	}
}

func (w *witness) opinion(word uint32) opinion {
	if w.usage != nil {
		return w.usage.opinion(word)
	}
	return w.links.Lexicon.opinion(word)
}

func (w *witness) isCue(word extract.Term) bool { return slices.Contains(w.links.Cues, word) }

// untried is the most that is expected of a group with no outcomes yet. A run of hits in one list says little of the next.
const untried = 0.25

// lean is how much better than an untried group a group of pages has turned out. Doubt is in pages.
func (w *witness) lean(key uint32, doubt float32) float32 {
	t, base := w.links.Outcomes.get(key), min(w.links.Base, untried)
	return tally{t.Wanted - w.own.Wanted, t.Pages - w.own.Pages}.rate(base, doubt) - base
}

// The keys of the groups whose outcomes are tallied.
func hubKey(r *store.Referral) uint32     { return uint32(r.From) }
func listKey(r *store.Referral) uint32    { return mix(uint32(r.From), r.Path) }
func segmentKey(r *store.Referral) uint32 { return mix(r.Segment, uint32(r.From)) }
func folderKey(url string) uint32         { return hash(folderOf(strings.TrimSuffix(url, "/"))) }

func folderOf(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return url[:strings.LastIndexByte(url, '/')+1]
}

// maxURLWords is how many words at the end of a URL are read. The last few name its page, the others its section.
const maxURLWords = 12

func (w *witness) examineURL(url string) {
	host := extract.Host(url)
	_, path, _ := strings.Cut(url[strings.Index(url, "/")+1:], host)
	w.signals[sigHost], w.signals[sigFolder] = w.lean(hash(host), 5), w.lean(folderKey(url), 3)
	w.add(traitShape, shapeOf(strings.TrimSuffix(path, "index.html"), 'a'), 1)
	w.words = w.analyzer.Words(w.words[:0], path, w.links.Language)
	words := w.words[max(len(w.words)-maxURLWords, 0):]
	n := float32(len(words))
	for i, word := range words {
		w.signals[sigURL] += w.opinion(uint32(word)).of(mentioned) / n
		w.add(traitURL, uint32(word), 1/sqrt(n))
		if i >= len(words)-3 && w.isCue(word) {
			w.signals[sigAnchorCue] = 0.3
		}
	}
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

func (w *witness) examineSpelling(anchor string, share float32) {
	const shapeBytes, endingBytes = 24, 3
	if anchor != "" {
		w.add(traitSpelling, shapeOf(anchor[:min(len(anchor), shapeBytes)], 'A'), spellingValue*share)
		w.add(traitSpelling, ^shapeOf(anchor[:1], 'A'), spellingValue*share)
		w.add(traitSpelling, hash(anchor[max(len(anchor)-endingBytes, 0):]), spellingValue*share)
	}
}

// entryFade is how much of the promise of a way in is left after each further link.
const entryFade = 0.5

func (w *witness) examineReferrals(link *store.Link) {
	s := &w.signals
	share := 1 / float32(max(len(link.Referrals), 1))
	var sources tally
	var focus float32
	for i := range link.Referrals {
		r := &link.Referrals[i]
		// What a site repeats on every page is no page's vote, and says nothing of the links in it but by their anchors.
		template := !r.Region.IsContent() || w.templates.has(hostKey(r.Source.URL), r.Segment)
		anchor, around := splitContext(r.Context)
		if w.examineAnchor(anchor, share); !template {
			w.examineContext(around, share)
		}
		if r.From == 0 { // a sitemap
			continue
		}
		from := w.source(r)
		w.add(traitSource, from.Class, share)
		w.add(traitPath, r.Path, share)
		w.examineSpelling(r.Source.Anchor, share)
		if entries := [...]float32{1, 1, entryFade, entryFade * entryFade}; link.Depth < len(entries) {
			w.raise(sigEntry, (1-from.Yield)*entries[link.Depth]/(1+float32(r.Siblings)/200))
		}
		if template {
			s[sigTemplate] += share
			continue
		}
		sources = tally{sources.Wanted + from.Yield, sources.Pages + 1}
		focus += from.Yield * 30 / float32(int(r.Siblings)+5)
		w.raise(sigSourceCue, (1-from.Yield)*one(from.Cue))
		w.raise(sigSourceTitle, (1-from.Yield)*from.Title)
		if strings.HasPrefix(link.URL, folderOf(r.Source.URL)) {
			s[sigInside] += share * from.Yield
		}
		hub := w.lean(hubKey(r), 3)
		if s[sigHub] += share * hub; sources.Pages == 1 || hub > s[sigBestHub] {
			s[sigBestHub] = hub
		}
		s[sigList] += share * w.lean(listKey(r), 2)
		s[sigSegment] += share * w.lean(segmentKey(r), 1)
	}
	s[sigWantedSources], s[sigUnwantedSources] = log(1+sources.Wanted), log(1+max(sources.Pages-sources.Wanted, 0))
	s[sigFocus] = log(1 + focus)
}

// source gives the model's view of a linking page, or else what was thought of it when it was fetched.
func (w *witness) source(r *store.Referral) source {
	if i := w.links.Pages.find(uint32(r.From)); i >= 0 {
		return w.links.Sources[i]
	}
	return w.newSource(r.Relevance, "", r.Source.Title)
}

func (w *witness) newSource(yield float32, class, title string) source {
	const titleBytes = 100
	s := source{Yield: yield, Class: hash(class)}
	w.words = w.analyzer.Words(w.words[:0], title[:min(len(title), titleBytes)], w.links.Language)
	for _, word := range w.words {
		s.Cue, s.Title = s.Cue || w.isCue(word), max(s.Title, w.opinion(uint32(word)).of(opensWith))
	}
	return s
}

func (w *witness) examineContext(around []uint32, share float32) {
	s := &w.signals
	for _, word := range around {
		o, part := w.opinion(word), share/float32(len(around)+1)
		s[sigContext] += part * o.of(mentioned)
		s[sigContextDwelt] += part * o.of(dweltOn)
		w.raise(sigContextCue, one(w.isCue(extract.Term(word))))
	}
}

func (w *witness) examineAnchor(anchor []uint32, share float32) {
	if len(anchor) == 0 {
		return
	}
	s := &w.signals
	n := float32(len(anchor))
	var cues, title float32
	best, rarest := float32(-1), float32(1)
	for _, word := range anchor {
		word &^= inAnchor
		o := w.opinion(word)
		s[sigAnchorOpens] += share / n * o.of(opensWith)
		s[sigAnchorBursty] += share / n * o.of(bursty)
		best, title, rarest = max(best, o.of(mentioned)), max(title, o.of(titled)), min(rarest, o.of(common))
		cues += one(w.isCue(extract.Term(word)))
		w.add(traitAnchor, word, 0.7*share)
	}
	w.raise(sigAnchorCue, sqrt(cues/n))
	s[sigAnchor] += share * best
	s[sigAnchorTitle] += share * title
	s[sigAnchorCommon] += share * rarest
}
