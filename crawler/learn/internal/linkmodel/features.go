package linkmodel

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// measure is a dense feature of a link. It means the same in every crawl, so it has a weight before any link is tried.
type measure int

const (
	anyLink measure = iota

	wantedSources
	unwantedSources
	closeSources
	focusedSources
	sourceCue
	sourceMentions
	sourceTitle

	hubs
	bestHub
	denseHub
	list
	denseList
	paragraph
	beside
	untriedList

	folder
	host
	untriedHost
	untriedFolder

	anchorCue
	anchorRuledOut
	anchorMentioned
	anchorOpens
	anchorTitles
	anchorCommon
	anchorBursty

	contextCue
	contextMentioned
	contextDwelt

	urlCue
	urlMentioned
	likeURLs
	insideWanted

	meansWanted
	meansTopic

	inTemplate
	muchLinked
	nearEntry
	depth
	numMeasures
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
	groupMeaning  = "meaning"
	groupPlace    = "place"
	groupTunnel   = "tunnelling"
)

// Groups lists the groups of evidence on a link.
func Groups() []string {
	return []string{groupAnchor, groupContext, groupURL, groupMeaning, groupSources, groupHubs, groupSiblings, groupHost, groupPlace, groupTunnel}
}

// description is how explain shows a feature. A measure's fitted weights go by its name.
type description struct{ group, name string }

var measures = [numMeasures]description{
	anyLink: {"", "any link"},

	wantedSources:   {groupSources, "wanted pages that link to it"},
	unwantedSources: {groupSources, "unwanted pages that link to it"},
	closeSources:    {groupSources, "the relevance that flows to it along links"},
	focusedSources:  {groupSources, "wanted pages that link to it and to little else"},
	sourceCue:       {groupSources, "a linking page's title names what is wanted"},
	sourceMentions:  {groupSources, "a linking page dwells on the topic's words"},
	sourceTitle:     {groupSources, "the words of a linking page's title"},

	hubs:        {groupHubs, "how the linking pages' other links turned out"},
	bestHub:     {groupHubs, "the best hub that links to it"},
	list:        {groupSiblings, "how the links in the same list turned out"},
	denseList:   {groupSiblings, "a short list that holds it holds many of the wanted pages"},
	denseHub:    {groupHubs, "a page with few links has it among many of the wanted pages"},
	paragraph:   {groupSiblings, "how the links in the same paragraph turned out"},
	beside:      {groupSiblings, "how the links just before and after it turned out"},
	untriedList: {groupSiblings, "little of its list has been tried"},

	folder:        {groupHost, "how the pages in its folder turned out"},
	host:          {groupHost, "how the pages on its host turned out"},
	untriedHost:   {groupHost, "little of its host has been seen"},
	untriedFolder: {groupHost, "little of its folder has been seen"},

	anchorCue:       {groupAnchor, "its anchor names what is wanted"},
	anchorRuledOut:  {groupAnchor, "its anchor or URL names what is ruled out"},
	anchorMentioned: {groupAnchor, "how pages that use its anchor's words turned out"},
	anchorOpens:     {groupAnchor, "how pages that open with its anchor's words turned out"},
	anchorTitles:    {groupAnchor, "how pages with its anchor's words in their titles turned out"},
	anchorCommon:    {groupAnchor, "its anchor's words are too common to name a page"},
	anchorBursty:    {groupAnchor, "wanted pages dwell on its anchor's words"},

	contextCue:       {groupContext, "the text around it names what is wanted"},
	contextMentioned: {groupContext, "how pages that use the words around it turned out"},
	contextDwelt:     {groupContext, "how pages that dwell on the words around it turned out"},

	urlCue:       {groupURL, "its URL names what is wanted"},
	urlMentioned: {groupURL, "how pages that use its URL's words turned out"},
	likeURLs:     {groupURL, "how the pages whose URLs share a word with it turned out"},
	insideWanted: {groupURL, "it is in the folder of a wanted page that links to it"},

	meansWanted: {groupMeaning, "how near its words are in meaning to the wanted pages"},
	meansTopic:  {groupMeaning, "how near its words are in meaning to the topic"},

	inTemplate: {groupPlace, "it stands in a menu or a footer"},
	muchLinked: {groupPlace, "how many pages link to it"},
	nearEntry:  {groupPlace, "it is near a seed that is only a way in"},
	depth:      {groupPlace, "its distance from the seeds"},
}

// traitKind is a kind of sparse feature: something that a link has or has not, whose worth each crawl must learn.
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

var traitKinds = [numTraitKinds]description{
	traitAnchor:   {groupAnchor, "how links with the same anchor words turned out"},
	traitSpelling: {groupAnchor, "how links with anchors of the same look turned out"},
	traitURL:      {groupURL, "how links with the same URL words turned out"},
	traitShape:    {groupURL, "how URLs of the same shape turned out"},
	traitPath:     {groupPlace, "how links in the same place in the markup turned out"},
	traitSource:   {groupSources, "how links from pages with the same label turned out"},
}

// features are a link as the model sees it.
type features struct {
	measures   [numMeasures]float32
	traits     []logistic.Sparse
	unexplored float32 // what it is worth for being on a seed's host that has had no fair look
}

// A trait's key holds its kind in these low bits.
const kindMask = 7

func kindOf(trait logistic.Sparse) traitKind { return traitKind(trait.Key & kindMask) }

func (f *features) add(kind traitKind, key uint32, value float32) {
	f.traits = append(f.traits, logistic.Sparse{Key: table.Mix(0, key)&^kindMask | uint32(kind), Value: value})
}

func (f *features) raise(m measure, to float32) { f.measures[m] = max(f.measures[m], to) }

func (f *features) ignore(group string) {
	for i, m := range measures {
		if m.group == group {
			f.measures[i] = 0
		}
	}
	f.traits = slices.DeleteFunc(f.traits, func(t logistic.Sparse) bool { return traitKinds[kindOf(t)].group == group })
}
