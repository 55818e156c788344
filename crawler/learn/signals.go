package learn

import "slices"

// signal is a measure of a link that means the same in every crawl, so it can have a weight before any link is tried.
type signal int

const (
	sigBias signal = iota

	sigWantedSources
	sigUnwantedSources
	sigFocus
	sigSourceCue
	sigSourceTitle

	sigHub
	sigBestHub
	sigList
	sigSegment

	sigFolder
	sigHost

	sigAnchorCue
	sigAnchor
	sigAnchorOpens
	sigAnchorTitle
	sigAnchorCommon
	sigAnchorBursty

	sigContextCue
	sigContext
	sigContextDwelt

	sigURL
	sigInside

	sigTemplate
	sigEntry
	sigDepth
	numSignals
)

// The groups of evidence, as explain and the benchmarks name them.
const (
	groupSources  = "linking pages"
	groupHubs     = "hubs"
	groupSiblings = "siblings"
	groupHost     = "host"
	groupAnchor   = "anchor"
	groupContext  = "context"
	groupURL      = "URL"
	groupPlace    = "place"
	groupTunnel   = "tunnelling"
)

// Groups lists the groups of evidence on a link.
func Groups() []string {
	return []string{groupAnchor, groupContext, groupURL, groupSources, groupHubs, groupSiblings, groupHost, groupPlace, groupTunnel}
}

// signals describes each signal, and gives the weights that a crawl starts from. Pages on one subject link to each
// other, while pages of one kind hang from lists, so the two goals start apart. The third weight is toward a link's
// leading to wanted pages. docs/steering.md says how they were chosen.
var signals = [numSignals]struct {
	group, name          string
	subject, kind, leads float32
}{
	sigBias: {"", "any link", -4.5, -3, -3.5},

	sigWantedSources:   {groupSources, "wanted pages that link to it", 0.5, 0, 0},
	sigUnwantedSources: {groupSources, "unwanted pages that link to it", -0.1, 0.5, 0},
	sigFocus:           {groupSources, "wanted pages that link to it and to little else", 0, -1.5, 0},
	sigSourceCue:       {groupSources, "a linking page's title names what is wanted", 2, 3, 0},
	sigSourceTitle:     {groupSources, "the words of a linking page's title", 0, 2, 0},

	sigHub:     {groupHubs, "how the linking pages' other links turned out", 1.5, 1, 0},
	sigBestHub: {groupHubs, "the best hub that links to it", 1.5, 1, 0},
	sigList:    {groupSiblings, "how the links in the same list turned out", 0.5, 3, 0},
	sigSegment: {groupSiblings, "how the links in the same paragraph turned out", 3, 0, 0},

	sigFolder: {groupHost, "how the pages in its folder turned out", 5, 1, 0},
	sigHost:   {groupHost, "how the pages on its host turned out", 1, 0, 0},

	sigAnchorCue:    {groupAnchor, "its anchor or URL names what is wanted", 2.5, 1.5, 3},
	sigAnchor:       {groupAnchor, "how pages that use its anchor's words turned out", 2.7, 1.5, 2},
	sigAnchorOpens:  {groupAnchor, "how pages that open with its anchor's words turned out", 2.5, 1, 1},
	sigAnchorTitle:  {groupAnchor, "how pages with its anchor's words in their titles turned out", 3, 4, 0},
	sigAnchorCommon: {groupAnchor, "its anchor's words are too common to name a page", -2, -4, 0},
	sigAnchorBursty: {groupAnchor, "wanted pages dwell on its anchor's words", 4, 2, 0},

	sigContextCue:   {groupContext, "the text around it names what is wanted", 0.7, 0.5, 0.5},
	sigContext:      {groupContext, "how pages that use the words around it turned out", 13, 1, 0},
	sigContextDwelt: {groupContext, "how pages that dwell on the words around it turned out", 9, 1, 0},

	sigURL:    {groupURL, "how pages that use its URL's words turned out", 3, 0.5, 0},
	sigInside: {groupURL, "it is in the folder of a wanted page that links to it", 0, -1.5, 0},

	sigTemplate: {groupPlace, "it stands in a menu or a footer", -0.5, 0, 0},
	sigEntry:    {groupPlace, "it is near a seed that is only a way in", 0, 0, 3},
	sigDepth:    {groupPlace, "its distance from the seeds", -0.1, -0.5, 0},
}

// traitKind is a kind of trait: something that a link has or has not, whose worth each crawl must learn for itself.
type traitKind uint32

const (
	traitAnchor traitKind = iota
	traitSpelling
	traitURL
	traitShape
	traitPath
	traitSource
	numTraitKinds
)

var traitKinds = [numTraitKinds]struct{ group, name string }{
	traitAnchor:   {groupAnchor, "how links with the same anchor words turned out"},
	traitSpelling: {groupAnchor, "how links with anchors of the same look turned out"},
	traitURL:      {groupURL, "how links with the same URL words turned out"},
	traitShape:    {groupURL, "how URLs of the same shape turned out"},
	traitPath:     {groupPlace, "how links in the same place in the markup turned out"},
	traitSource:   {groupSources, "how links from pages with the same label turned out"},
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

func (e *evidence) ignore(group string) {
	for i, s := range signals {
		if s.group == group {
			e.signals[i] = 0
		}
	}
	e.traits = slices.DeleteFunc(e.traits, func(t trait) bool { return traitKinds[t.kind].group == group })
}

func (e *evidence) raise(s signal, to float32) { e.signals[s] = max(e.signals[s], to) }
