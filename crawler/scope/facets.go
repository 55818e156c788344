package scope

import (
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	facetSeparators = "/+,;"
	// A host may spend this much on combinations of facets: 1 for each that shows something new, and more for the rest.
	facetAllowance = 256
	staleFacetCost = facetAllowance / maxStale
)

// facets watches for filters that are written in the path. In a tree of pages, /shop/red/large exists beside /shop/large
// only by chance. Where /shop offers to add "large" and /shop/red does so again, it is a facet.
type facets struct {
	spent *simplelru.LRU[string, int] // by host, for those that have facets
	// offers holds what each page offers to add to its path, and each host's facets. Text would crowd them out.
	offers, shown memory
}

func (f *facets) saw(link *store.Link, a address, doc *extract.Doc) {
	host, page := extract.Host(link.URL), strings.TrimSuffix(a.page, "/")
	spent, faceted := f.spent.Get(host)
	if faceted && f.combines(host, a) {
		if spent++; !f.shown.read(subject(host), doc.Text).some() {
			spent += staleFacetCost - 1
		}
		f.spent.Add(host, spent)
	}
	var parent string
	for i := range link.Referrals {
		if from := strings.TrimSuffix(link.Referrals[i].Source.URL, "/"); len(from) > len(parent) && addition(from, page) != "" {
			parent = from
		}
	}
	here, above := subject(page), subject(parent)
	for i := range doc.Links {
		for part := range strings.FieldsFuncSeq(addition(page, doc.Links[i].URL), isFacetSeparator) {
			if f.offers.note(here, part); f.offers.has(above, part) {
				f.offers.note(subject(host), part)
				f.spent.Add(host, spent)
			}
		}
	}
}

// addition is what a URL adds to a page's path, if that is no more than a value, or a name and a value.
func addition(page, url string) string {
	rest, ok := strings.CutPrefix(url, page)
	if !ok || rest == "" || !isFacetSeparator(rune(rest[0])) {
		return ""
	}
	rest, _, _ = strings.Cut(rest[1:], "?")
	if strings.Count(strings.TrimSuffix(rest, "/"), "/") > 1 {
		return ""
	}
	return rest
}

func isFacetSeparator(r rune) bool { return strings.ContainsRune(facetSeparators, r) }

// combines reports whether a path ends in several facets. Numbers do not count, since every list has the same.
func (f *facets) combines(host string, a address) bool {
	parts := slices.DeleteFunc(strings.FieldsFunc(a.path, isFacetSeparator), isNumber)
	return len(parts) >= minFilters &&
		!slices.ContainsFunc(parts[len(parts)-minFilters:], func(part string) bool { return !f.offers.has(subject(host), part) })
}

// exhausted reports whether an address is one more combination, on a host that has had enough of them.
func (f *facets) exhausted(host string, a address) bool {
	spent, _ := f.spent.Get(host)
	return spent >= facetAllowance && f.combines(host, a)
}
