package scope

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/store"
)

const (
	minFilters    = 3  // a query with fewer parameters is never given up
	maxFilterSets = 32 // ways to combine the names of one page's parameters
	maxStale      = 64 // new combinations of known values that showed nothing new

	filteredPages = 2048
)

// filters watches the pages that are fetched with several parameters. A shop's filters only combine the same values
// anew, and show the same goods. A site that serves all its articles from one address brings new values and new words.
type filters struct {
	pages *simplelru.LRU[string, *filteredPage]
	shown memory // each page's parameters and words
}

type filteredPage struct {
	sets  map[string]bool
	stale int
}

func (f *filters) saw(a address, text string) news {
	page, ok := f.pages.Get(a.page)
	if !ok {
		page = &filteredPage{sets: map[string]bool{}}
		f.pages.Add(a.page, page)
	}
	if len(page.sets) < maxFilterSets {
		page.sets[setOf(a.query)] = true
	}
	about := subject(a.page)
	newValues, told := f.shown.noteAll(about, strings.SplitSeq(a.query, "&")), f.shown.read(about, text)
	switch {
	case newValues > 0:
	case !told.some():
		page.stale++
	case page.stale > 0:
		page.stale--
	}
	return told
}

// exhausted reports whether a link is one more combination, on a page that has had enough of its kind.
func (f *filters) exhausted(link *store.Link, a address) bool {
	page, ok := f.pages.Get(a.page)
	if !ok || len(page.sets) < maxFilterSets && page.stale < maxStale {
		return false
	}
	parameters := strings.Split(a.query, "&")
	if len(parameters) < minFilters {
		return false
	}
	for i := range link.Referrals {
		added, dropped := change(link.Referrals[i].Source.URL, parameters)
		leaps := len(added) > 2 || len(added) == 2 && dropped >= 2 // further than a filter would, as from a list to an article
		turnsPage := len(added) > 0 && !slices.ContainsFunc(added, func(parameter string) bool { return !paging.MatchString(parameter) })
		if leaps || turnsPage && page.stale < maxStale {
			return false
		}
	}
	return len(page.sets) >= maxFilterSets && !page.sets[setOf(a.query)] ||
		!slices.ContainsFunc(parameters, func(parameter string) bool { return !f.shown.has(subject(a.page), parameter) })
}

var paging = regexp.MustCompile(`(?i)^(p|\w*(page|start|offset|limit)\w*)=\d+$`)

// change compares a link's parameters with those of the page that it is on.
func change(from string, parameters []string) (added []string, dropped int) {
	before := strings.Split(split(from).query, "&")
	added = slices.DeleteFunc(slices.Clone(parameters), func(parameter string) bool { return slices.Contains(before, parameter) })
	return added, len(before) - (len(parameters) - len(added))
}

func setOf(query string) string { return strings.Join(parameterNames(query), "&") }
