package linkmodel

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
)

// A feed's entry keeps some words of its title, and some of its categories and summary.
const (
	mostTitleWords   = 16
	mostSummaryWords = 40
)

// Entries lists the pages of a sitemap or a feed, each once, with what it says of them.
func Entries(url string, list feed.List, analyzer *extract.Analyzer) []store.Found {
	language := languageOf(list)
	found, listed := make([]store.Found, 0, len(list.Pages)), make(map[store.ID]bool, len(list.Pages))
	var words []extract.Term
	for _, entry := range list.Pages {
		id := store.IDOf(entry.URL)
		if listed[id] {
			continue
		}
		listed[id] = true
		r := store.Referral{Source: extract.InLink{URL: url, Title: list.Title, Anchor: entry.Title}}
		words = analyzer.Words(words[:0], entry.Title, language)
		r.Context = appendWords(nil, words[:min(len(words), mostTitleWords)], sample.InAnchor)
		words = analyzer.Words(words[:0], entry.Context(), language)
		r.Context = appendWords(r.Context, words[:min(len(words), mostSummaryWords)], 0)
		found = append(found, store.Found{ID: id, URL: entry.URL, Referral: r})
	}
	return found
}

// languageOf goes by a feed's words, since its template says "en" over any text.
func languageOf(list feed.List) string {
	const entries = 10
	var text strings.Builder
	for _, entry := range list.Pages[:min(len(list.Pages), entries)] {
		text.WriteString(entry.Title + " " + entry.Summary + " ")
	}
	return extract.FromText("", "", text.String()).Language
}

// catalogued reports whether a feed lists a link, and whether a feed or a sitemap does.
func catalogued(link *store.Link) (fed, mapped bool) {
	for i := range link.Referrals {
		if r := &link.Referrals[i]; r.From == 0 {
			return len(r.Context) > 0, true
		}
	}
	return false, false
}

// countSilent counts the referrals that say nothing of a link but that it exists.
func countSilent(link *store.Link) int {
	fed, mapped := catalogued(link)
	return int(num.One(mapped && !fed))
}

// shapeKey groups the addresses of one host that have the same form and, if they lie in a folder, the same first one.
func shapeKey(host uint32, url string) uint32 {
	path := sample.Path(url)
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if rest == "" || !strings.ContainsFunc(first, func(c rune) bool { return c > '9' }) {
		first = ""
	}
	return table.Mix(table.Mix(host, table.Hash(first)), shapeOf(path, 'a'))
}

// usualListings is the share of listings among addresses of an untried form.
const usualListings = 0.25

// examineCatalogue comes after the link's anchors and URL have been examined.
func (e *examiner) examineCatalogue(link *store.Link, site *site, shape uint32) {
	m := &e.measures
	fed, mapped := catalogued(link)
	listings := e.model.Listings.Get(shape)
	if e.ownPage != nil {
		listings = listings.Less(table.Tally{Wanted: e.ownPage.Features.Listing, Pages: 1})
	}
	m[inFeed], m[onlyInSitemap] = num.One(fed), num.One(mapped && !fed && len(link.Referrals) == 1)
	m[missedByFeed] = num.One(!fed) * site.Fed.Rate(0, 2)
	m[likelyListing] = num.One(!fed) * listings.Rate(usualListings, 1)
	m[listingCue] = m[likelyListing] * m[nameCue]
	m[listingOfMapped] = m[likelyListing] * site.Mapped.Rate(0, 1)
}

func (e *examiner) examineSummary(words []uint32) {
	const doubt = 5 // more words that say nothing
	var named naming
	for i, word := range words {
		e.measures[summaryWords] += e.opinion(extract.Term(word)).of(mentioned) / num.Sqrt(float32(len(words)+doubt))
		if cue := e.model.cue(extract.Term(word)); cue != 0 && !slices.Contains(words[:i], word) {
			named.add(cue)
		}
	}
	e.measures[summaryCue] = min(named.wanted, mostNamed)
}
