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
	harvest
	age

	focusedSources
	closeSources
	unwantedSources
	sourceCue
	sourceMentions
	sourceNews
	listedOnSubject

	bestHub
	denseHub
	list
	denseList
	paragraph
	beside
	untriedList

	hostHints
	hostLately
	untriedHost
	foreignHost
	folder
	sameShape
	shapeNews
	likeURLs

	nameCue
	nameRuledOut
	nameBest
	nameWords
	nameTitles
	nameLength
	meansWanted
	meansTopic

	inFeed
	missedByFeed
	onlyInSitemap
	summaryCue
	summaryWords

	likelyListing
	listingCue
	listingOfMapped

	inTemplate
	muchLinked
	numMeasures
)

// The groups of evidence, as explain and the benchmarks name them.
const (
	groupSources  = "linking pages"
	groupHubs     = "hubs"
	groupSiblings = "siblings"
	groupHost     = "host"
	groupName     = "anchor"
	groupURL      = "URL"
	groupMeaning  = "meaning"
	groupPlace    = "place"
	groupCatalog  = "catalogue"
	groupListings = "listings"
	groupTunnel   = "tunnelling"
)

// Groups lists the groups of evidence on a link.
func Groups() []string {
	return []string{groupName, groupURL, groupMeaning, groupSources, groupHubs, groupSiblings, groupHost, groupPlace, groupCatalog, groupListings, groupTunnel}
}

// description is a feature's group, the key of its fitted weights, and how explain words it.
type description struct{ group, key, name string }

var measures = [numMeasures]description{
	anyLink: {"", "level.any-link", "any link"},
	harvest: {"", "level.harvest", "how often the crawl's pages have been wanted"},
	age:     {"", "level.age", "how many pages the crawl has seen"},

	focusedSources:  {groupSources, "sources.focused", "how relevant the pages are that link to it and to little else"},
	closeSources:    {groupSources, "sources.close", "the relevance that flows to it along links"},
	unwantedSources: {groupSources, "level.unwanted-sources", "how irrelevant the pages that link to it are"},
	sourceCue:       {groupSources, "sources.cue", "a linking page's title names what is wanted"},
	sourceMentions:  {groupSources, "sources.mentions", "a linking page dwells on the topic's words"},
	sourceNews:      {groupSources, "level.source-news", "how many new links a linking page brought"},

	bestHub:     {groupHubs, "hubs.best", "the best hub that links to it"},
	denseHub:    {groupHubs, "hubs.dense", "how many of the wanted pages its linking pages list, for their length"},
	list:        {groupSiblings, "siblings.list", "how the links in the same list turned out"},
	denseList:   {groupSiblings, "siblings.dense", "how many of the wanted pages its lists hold, for their length"},
	paragraph:   {groupSiblings, "siblings.paragraph", "how the links in the same paragraph turned out"},
	beside:      {groupSiblings, "siblings.beside", "how the links just before and after it turned out"},
	untriedList: {groupSiblings, "level.untried-list", "little of its list has been tried"},

	hostHints:   {groupHost, "host.hints", "how near the subject its host's pages and listings come"},
	hostLately:  {groupHost, "host.lately", "how its host's latest pages turned out, beside its earlier ones"},
	untriedHost: {groupHost, "host.untried", "little of its host has been seen"},
	foreignHost: {groupHost, "level.foreign-host", "its host is in another language than most pages"},

	folder:    {groupURL, "address.folder", "how the pages in its folder turned out"},
	sameShape: {groupURL, "address.shape", "how the pages of its site with such addresses turned out"},
	shapeNews: {groupURL, "level.shape-news", "how many new links the pages with such addresses brought"},
	likeURLs:  {groupURL, "address.words", "how the pages whose URLs share a word with it turned out"},

	nameCue:      {groupName, "name.cue", "its anchor or URL names what is wanted"},
	nameRuledOut: {groupName, "level.ruled-out", "its anchor or URL names what is ruled out"},
	nameBest:     {groupName, "name.best", "how pages that use the best word of its anchor or URL turned out"},
	nameWords:    {groupName, "name.words", "how pages that use the words of its anchor and URL turned out"},
	nameTitles:   {groupName, "name.titles", "how pages with those words in their titles turned out"},
	nameLength:   {groupName, "level.name-length", "how many words its anchor and URL have"},

	meansWanted: {groupMeaning, "meaning.wanted", "how near its words are in meaning to the wanted pages"},
	meansTopic:  {groupMeaning, "meaning.topic", "how near its words are in meaning to the topic"},

	listedOnSubject: {groupListings, "listings.on-subject", "how near the subject the listings are that list it"},
	likelyListing:   {groupListings, "level.likely-listing", "how often pages with such addresses only list others"},
	listingCue:      {groupListings, "listings.cue", "it looks like a listing that is named for what is wanted"},
	listingOfMapped: {groupListings, "level.listing-of-mapped", "it looks like a listing, on a site whose catalogue is known"},

	inFeed:        {groupCatalog, "level.in-feed", "its site's feed lists it"},
	missedByFeed:  {groupCatalog, "level.missed-by-feed", "its site's feed lists most pages, and not this one"},
	onlyInSitemap: {groupCatalog, "level.only-in-sitemap", "only a sitemap lists it"},
	summaryCue:    {groupCatalog, "summary.cue", "its summary in a feed names what is wanted"},
	summaryWords:  {groupCatalog, "summary.words", "how pages that use its summary's words turned out"},

	inTemplate: {groupPlace, "level.in-template", "it stands in a menu or a footer"},
	muchLinked: {groupPlace, "level.much-linked", "how many pages link to it"},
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
	traitAnchor:   {groupName, "trait-anchor", "how links with the same anchor words turned out"},
	traitSpelling: {groupName, "trait-spelling", "how links with anchors of the same look turned out"},
	traitURL:      {groupURL, "trait-url", "how links with the same URL words turned out"},
	traitShape:    {groupURL, "trait-shape", "how URLs of the same shape turned out"},
	traitPath:     {groupPlace, "trait-path", "how links in the same place in the markup turned out"},
	traitSource:   {groupSources, "trait-source", "how links from pages with the same label turned out"},
}

// features are a link as the model sees it.
type features struct {
	measures [numMeasures]float32
	traits   []logistic.Sparse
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
