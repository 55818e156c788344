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

	listedOnSubject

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
	sameShape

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
	spelledInside

	inFeed
	missedByFeed
	onlyInSitemap
	summaryCue
	summaryMentioned
	summaryDwelt

	likelyListing
	listingCue
	listingOfMapped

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
	groupCatalog  = "catalogue"
	groupListings = "listings"
	groupTunnel   = "tunnelling"
)

// Groups lists the groups of evidence on a link.
func Groups() []string {
	return []string{groupAnchor, groupContext, groupURL, groupMeaning, groupSources, groupHubs, groupSiblings, groupHost, groupPlace, groupCatalog, groupListings, groupTunnel}
}

// description is a feature's group, the key of its fitted weights, and how explain words it.
type description struct{ group, key, name string }

var measures = [numMeasures]description{
	anyLink: {"", "level.any-link", "any link"},

	wantedSources:   {groupSources, "wanted-sources", "how relevant the pages that link to it are"},
	unwantedSources: {groupSources, "level.unwanted-sources", "how irrelevant the pages that link to it are"},
	closeSources:    {groupSources, "close-sources", "the relevance that flows to it along links"},
	focusedSources:  {groupSources, "focused-sources", "how relevant the pages are that link to it and to little else"},
	sourceCue:       {groupSources, "source-cue", "a linking page's title names what is wanted"},
	sourceMentions:  {groupSources, "source-mentions", "a linking page dwells on the topic's words"},
	sourceTitle:     {groupSources, "source-title", "the words of a linking page's title"},

	hubs:        {groupHubs, "hubs", "how the linking pages' other links turned out"},
	bestHub:     {groupHubs, "best-hub", "the best hub that links to it"},
	list:        {groupSiblings, "list", "how the links in the same list turned out"},
	denseList:   {groupSiblings, "dense-list", "how many of the wanted pages its lists hold, for their length"},
	denseHub:    {groupHubs, "dense-hub", "how many of the wanted pages its linking pages list, for their length"},
	paragraph:   {groupSiblings, "paragraph", "how the links in the same paragraph turned out"},
	beside:      {groupSiblings, "beside", "how the links just before and after it turned out"},
	untriedList: {groupSiblings, "level.untried-list", "little of its list has been tried"},

	folder:        {groupHost, "folder", "how the pages in its folder turned out"},
	host:          {groupHost, "host", "how the pages on its host turned out"},
	untriedHost:   {groupHost, "untried-host", "little of its host has been seen"},
	untriedFolder: {groupHost, "level.untried-folder", "little of its folder has been seen"},

	anchorCue:       {groupAnchor, "cue", "its anchor or URL names what is wanted"},
	anchorRuledOut:  {groupAnchor, "level.anchor-ruled-out", "its anchor or URL names what is ruled out"},
	anchorMentioned: {groupAnchor, "anchor-mentioned", "how pages that use its anchor's words turned out"},
	anchorOpens:     {groupAnchor, "anchor-opens", "how pages that open with its anchor's words turned out"},
	anchorTitles:    {groupAnchor, "anchor-titles", "how pages with its anchor's words in their titles turned out"},
	anchorCommon:    {groupAnchor, "level.anchor-common", "its anchor's words are too common to name a page"},
	anchorBursty:    {groupAnchor, "level.anchor-bursty", "wanted pages dwell on its anchor's words"},

	contextCue:       {groupContext, "context-cue", "the text around it names what is wanted"},
	contextMentioned: {groupContext, "context-mentioned", "how pages that use the words around it turned out"},
	contextDwelt:     {groupContext, "context-dwelt", "how pages that dwell on the words around it turned out"},

	urlCue:        {groupURL, "cue-twice", "both its anchor and its URL name what is wanted"},
	urlMentioned:  {groupURL, "url-mentioned", "how pages that use its URL's words turned out"},
	likeURLs:      {groupURL, "like-urls", "how the pages whose URLs share a word with it turned out"},
	sameShape:     {groupURL, "same-shape", "how the pages of its site with such addresses turned out"},
	spelledInside: {groupURL, "spelled-inside", "its anchor or URL holds a wanted word within a longer one"},
	insideWanted:  {groupURL, "inside-wanted", "how relevant a linking page in its folder is"},

	meansWanted: {groupMeaning, "means-wanted", "how near its words are in meaning to the wanted pages"},
	meansTopic:  {groupMeaning, "means-topic", "how near its words are in meaning to the topic"},

	listedOnSubject: {groupListings, "listed-on-subject", "how near the subject the listings are that list it"},
	likelyListing:   {groupListings, "level.likely-listing", "how often pages with such addresses only list others"},
	listingCue:      {groupListings, "listing-cue", "it looks like a listing that is named for what is wanted"},
	listingOfMapped: {groupListings, "level.listing-of-mapped", "it looks like a listing, on a site whose catalogue is known"},

	inFeed:           {groupCatalog, "level.in-feed", "its site's feed lists it"},
	missedByFeed:     {groupCatalog, "level.missed-by-feed", "its site's feed lists most pages, and not this one"},
	onlyInSitemap:    {groupCatalog, "level.only-in-sitemap", "only a sitemap lists it"},
	summaryCue:       {groupCatalog, "summary-cue", "its summary in a feed names what is wanted"},
	summaryMentioned: {groupCatalog, "summary-mentioned", "how pages that use its summary's words turned out"},
	summaryDwelt:     {groupCatalog, "summary-dwelt", "how pages that dwell on its summary's words turned out"},

	inTemplate: {groupPlace, "level.in-template", "it stands in a menu or a footer"},
	muchLinked: {groupPlace, "level.much-linked", "how many pages link to it"},
	nearEntry:  {groupPlace, "level.near-entry", "it is near a seed that is only a way in"},
	depth:      {groupPlace, "level.depth", "its distance from the seeds"},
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
	traitAnchor:   {groupAnchor, "trait-anchor", "how links with the same anchor words turned out"},
	traitSpelling: {groupAnchor, "trait-spelling", "how links with anchors of the same look turned out"},
	traitURL:      {groupURL, "trait-url", "how links with the same URL words turned out"},
	traitShape:    {groupURL, "trait-shape", "how URLs of the same shape turned out"},
	traitPath:     {groupPlace, "trait-path", "how links in the same place in the markup turned out"},
	traitSource:   {groupSources, "trait-source", "how links from pages with the same label turned out"},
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
