package visit

import (
	"context"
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

// readSitemap fetches a job's link as a sitemap. Many are only guessed at, so one that is not there is no failure.
func (a *attempt) readSitemap(ctx context.Context) {
	url := a.out.Visit.URL
	if !a.get(ctx, fetch.Request{URL: url, Kind: fetch.Sitemap}) {
		return
	}
	if a.settleByStatus() {
		// Sites send a wrong guess to some page, which would be lost if it were read as a sitemap.
		if to := a.out.Visit.Target; to != "" && strings.HasSuffix(url, UsualSitemap) && !strings.Contains(to, "xml") && !strings.Contains(to, "sitemap") {
			a.settle(store.Read, store.Reason{Kind: "no sitemap", Detail: "it leads to " + to})
		} else if a.out.Visit.State == store.Failed {
			a.out.Visit.State = store.Read
		}
		return
	}
	a.takeList(feed.Parse(url, a.out.Response.Header, a.out.Response.Body))
}
