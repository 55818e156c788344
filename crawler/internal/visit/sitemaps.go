package visit

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
)

// UsualSitemap is where a site that names no sitemap may have one.
const UsualSitemap = "/sitemap.xml"

// Sitemaps gives those that a permit's rules name, or else the usual one.
func (p *Permit) Sitemaps() (urls []string) {
	for _, named := range p.Rules.Sitemaps {
		if url, err := extract.Resolve(p.origin+"/", named); err == nil {
			urls = append(urls, url)
		}
	}
	if len(urls) == 0 {
		return []string{p.origin + UsualSitemap}
	}
	return urls
}

var namesList = regexp.MustCompile(`(?i)xml|sitemap|feed|rss|atom|\.txt`)

// readSitemap fetches a job's link as a sitemap. Many are only guessed at, so one that is not there is no failure.
func (a *attempt) readSitemap(ctx context.Context) {
	url := a.out.Visit.URL
	if !a.get(ctx, fetch.Request{URL: url, Kind: fetch.Sitemap}) {
		return
	}
	var list feed.List
	if a.settleByStatus() {
		// Sites send a wrong guess to some page, which would be lost if it were read as a sitemap.
		if to := a.out.Visit.Target; to != "" && !a.Link.Seed && !namesList.MatchString(to) {
			a.settle(store.Read, store.Reason{Kind: "no sitemap", Detail: "it leads to " + to})
		} else if a.out.Visit.State == store.Failed {
			a.out.Visit.State = store.Read
		}
	} else {
		var err error
		list, err = feed.Parse(url, a.out.Response.Header, a.out.Response.Body)
		a.takeList(list, err)
	}
	v := &a.out.Visit
	if url == Origin(url)+UsualSitemap && v.State == store.Read && len(list.Pages)+len(list.Sitemaps) == 0 {
		v.Sitemaps = append(v.Sitemaps, a.otherPlaces(Origin(url))...)
	}
}

// otherPlaces are where a site's sitemap may be, if it is not in the usual place: under another name, or in the folder of
// a seed.
func (a *attempt) otherPlaces(origin string) []string {
	const mostPlaces, mostSeeds = 3, 1000
	places, seeds := []string{origin + "/sitemap_index.xml"}, a.Policy.Scope.Seeds()
	for _, seed := range seeds[:min(len(seeds), mostSeeds)] {
		path, _, _ := strings.Cut(seed, "?")
		folder := path[:strings.LastIndexByte(path, '/')]
		if strings.HasPrefix(folder, origin+"/") && len(places) < mostPlaces && !slices.Contains(places, folder+UsualSitemap) {
			places = append(places, folder+UsualSitemap)
		}
	}
	return places
}
