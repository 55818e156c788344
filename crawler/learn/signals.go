package learn

import (
	"slices"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// signal is a measure of a link that means the same in every crawl.
type signal int

const (
	sigBias signal = iota
	sigBestSource
	sigMeanSource
	sigWantedSources
	sigUnwantedSources
	sigHub
	sigList
	sigFolder
	sigHost
	sigAnchor
	sigContext
	sigURL
	sigCue
	sigTemplate
	numSignals
)

// signals names each signal and gives the weight that it has before a crawl has learned anything.
var signals = [numSignals]struct {
	group, name string
	prior       float32
}{
	sigBias:            {"", "any link", -2},
	sigBestSource:      {"linking pages", "the most relevant page that links to it", 0.5},
	sigMeanSource:      {"linking pages", "the mean relevance of the pages that link to it", 1},
	sigWantedSources:   {"linking pages", "how many wanted pages link to it", 0.7},
	sigUnwantedSources: {"linking pages", "how many unwanted pages link to it", -0.5},
	sigHub:             {"hubs", "how the other links of those pages turned out", 1},
	sigList:            {"siblings", "how the links in the same list turned out", 1},
	sigFolder:          {"host", "how pages in its folder turned out", 1},
	sigHost:            {"host", "how pages on its host turned out", 1},
	sigAnchor:          {"anchor", "how pages with its anchor's words turned out", 3},
	sigContext:         {"context", "how pages with the words around it turned out", 3},
	sigURL:             {"URL", "how pages with its URL's words turned out", 1},
	sigCue:             {"anchor", "it names the topic or a target", 2},
	sigTemplate:        {"place", "it stands in a menu or footer", -0.5},
}

// traitKind is a kind of trait: something that a link has or has not, whose worth each crawl must learn.
type traitKind uint32

const (
	traitAnchor traitKind = iota
	traitURL
	traitShape
	traitPath
	traitSource
	numTraitKinds
)

var traitKinds = [numTraitKinds]struct{ group, name string }{
	traitAnchor: {"anchor", "how links with the same anchor words turned out"},
	traitURL:    {"URL", "how links with the same URL words turned out"},
	traitShape:  {"URL", "how URLs of the same shape turned out"},
	traitPath:   {"place", "how links in the same place in the markup turned out"},
	traitSource: {"linking pages", "how links from pages with the same label turned out"},
}

type trait struct {
	kind  traitKind
	key   uint32
	value float32
}

// evidence is a link as the link model sees it.
type evidence struct {
	signals [numSignals]float32
	traits  []trait
}

func (e *evidence) add(kind traitKind, key uint32, value float32) {
	e.traits = append(e.traits, trait{kind, mix(uint32(kind), key), value})
}

// witness gathers the evidence on links.
type witness struct {
	*linkModel
	model *Model
	evidence
	words []extract.Term

	// A fetched link's own outcome is in every table. To train on it as if it were still queued, it is taken out again.
	own      tally
	ownWords []float32 // by the lexicon's numbers
}

// lean is how far above the crawl's average a group of pages turned out.
func (w *witness) lean(key uint32, doubt float32) float32 {
	t := w.Outcomes.get(key)
	return tally{t.Wanted - w.own.Wanted, t.Pages - w.own.Pages}.rate(w.Base, doubt) - w.Base
}

// wordLean is the same for the pages that use a word.
func (w *witness) wordLean(word uint32) float32 {
	i := w.Lexicon.Words.Index.find(word)
	if i < 0 {
		return 0
	}
	t := w.Lexicon.Words.Of[i]
	if w.ownWords != nil {
		t = tally{t.Wanted - w.ownWords[i]*w.own.Wanted, t.Pages - w.ownWords[i]}
	}
	return t.rate(w.Base, 3) - w.Base
}

// The keys of the groups whose outcomes are tallied.
func hubKey(r *store.Referral) uint32  { return uint32(r.From) }
func listKey(r *store.Referral) uint32 { return mix(uint32(r.From), r.Path) }
func folderKey(url string) uint32 {
	url, _, _ = strings.Cut(url, "?")
	return hash(url[:strings.LastIndexByte(strings.TrimSuffix(url, "/"), '/')+1])
}

func (w *witness) examine(link *store.Link) {
	w.evidence = evidence{traits: w.traits[:0]}
	w.signals[sigBias] = 1
	w.examineURL(link.URL)
	w.examineReferrals(link)
}

func (w *witness) examineURL(url string) {
	host := extract.Host(url)
	_, path, _ := strings.Cut(url, host)
	w.signals[sigHost], w.signals[sigFolder] = w.lean(hash(host), 5), w.lean(folderKey(url), 3)
	w.words = w.model.analyzer.Words(w.words[:0], path, "")
	for _, word := range w.words {
		w.signals[sigURL] += w.wordLean(uint32(word)) / float32(len(w.words))
		w.add(traitURL, uint32(word), 1/sqrt(float32(len(w.words))))
		if slices.Contains(w.Cues, word) {
			w.signals[sigCue] = 1
		}
	}
	w.add(traitShape, shapeOf(path), 1)
}

// shapeOf hashes a path with each run of letters, and of digits, made one.
func shapeOf(path string) (shape uint32) {
	var last byte
	for _, c := range []byte(strings.TrimSuffix(path, "index.html")) {
		switch {
		case c >= '0' && c <= '9':
			c = '0'
		case c|' ' >= 'a' && c|' ' <= 'z', c == '_', c == '-':
			c = 'a'
		}
		if c != last {
			shape, last = shape*31+uint32(c), c
		}
	}
	return shape
}

func (w *witness) examineReferrals(link *store.Link) {
	s := &w.signals
	share := 1 / float32(max(len(link.Referrals), 1))
	var wanted, all float32
	for i := range link.Referrals {
		r := &link.Referrals[i]
		relevance := r.Relevance
		if at := w.Pages.find(uint32(r.From)); at >= 0 {
			relevance = w.Sources[at].Relevance
			w.add(traitSource, w.Sources[at].Class, share)
		}
		w.examineWords(r.Context, share)
		if r.From == 0 {
			continue
		}
		w.add(traitPath, r.Path, share)
		if !r.Region.IsContent() || w.model.Templates.has(hostKey(r.Source.URL), r.Segment) {
			s[sigTemplate] += share
			continue
		}
		wanted, all = wanted+relevance, all+1
		s[sigBestSource] = max(s[sigBestSource], relevance)
		s[sigHub] += share * w.lean(hubKey(r), 3)
		s[sigList] += share * w.lean(listKey(r), 2)
	}
	s[sigMeanSource] = tally{wanted, all}.rate(w.Base, 1)
	s[sigWantedSources], s[sigUnwantedSources] = log(1+wanted), log(1+max(all-wanted, 0))
}

func (w *witness) examineWords(context []uint32, share float32) {
	var anchor, around tally
	for _, word := range context {
		if word&inAnchor == 0 {
			around = tally{around.Wanted + w.wordLean(word), around.Pages + 1}
			continue
		}
		word &^= inAnchor
		anchor = tally{anchor.Wanted + w.wordLean(word), anchor.Pages + 1}
		w.add(traitAnchor, word, share*0.7)
		if slices.Contains(w.Cues, extract.Term(word)) {
			w.signals[sigCue] = 1
		}
	}
	w.signals[sigAnchor] += share * anchor.Wanted / max(anchor.Pages, 1)
	w.signals[sigContext] += share * around.Wanted / (around.Pages + 1)
}
