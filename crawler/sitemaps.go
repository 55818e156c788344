package crawler

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
)

const (
	usualSitemap = "/sitemap.xml"

	// Sitemaps come before pages, until this many links are queued, or this many of one host's have been read in a run.
	floodedAt = 100_000
	satedAt   = 64
)

// namesSitemap finds the seeds that are read as sitemaps, whether or not others are looked for.
var namesSitemap = regexp.MustCompile(`(?i)://[^/]+/.*sitemap[^?]*\.xml(\.gz)?(\?|$)`)

// sitemaps gives those that a permit's rules name, or else the usual one.
func (p *permit) sitemaps() (urls []string) {
	for _, named := range p.rules.Sitemaps {
		if url, err := extract.Resolve(p.origin+"/", named); err == nil {
			urls = append(urls, url)
		}
	}
	if len(urls) == 0 {
		return []string{p.origin + usualSitemap}
	}
	return urls
}

// rationSitemaps puts further sitemaps behind the pages, once the committed jobs have brought enough of them.
func (e *engine) rationSitemaps(jobs []*job) {
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.kind == sitemapJob }) {
		return
	}
	next := *e.judge
	next.flooded = next.flooded || e.totals.Queued >= floodedAt
	for _, j := range jobs {
		if host := j.task.Host; j.visit.State == store.Read {
			if e.sitemapsRead[host]++; e.sitemapsRead[host] == satedAt {
				next.sated = map[string]bool{host: true}
				maps.Copy(next.sated, e.judge.sated)
			}
		}
	}
	if next.flooded != e.judge.flooded || len(next.sated) != len(e.judge.sated) {
		e.judge, e.trainer.sweepAgain = &next, true
		e.frontier.Rescore(next.score)
	}
}

// readSitemap fetches a job's link as a sitemap. Many are only guessed at, so one that is not there is no failure.
func (w *workers) readSitemap(ctx context.Context, j *job) {
	url := j.visit.URL
	if !w.get(ctx, j, fetch.Request{URL: url, Kind: fetch.Sitemap}) {
		return
	}
	if j.settleByStatus() {
		// Sites send a wrong guess to some page, which would be lost if it were read as a sitemap.
		if to := j.visit.Target; to != "" && strings.HasSuffix(url, usualSitemap) && !strings.Contains(to, "xml") && !strings.Contains(to, "sitemap") {
			j.settle(store.Read, "no sitemap", "it leads to "+to)
		} else if j.visit.State == store.Failed {
			j.visit.State = store.Read
		}
		return
	}
	sitemap, err := feed.Parse(url, j.response.Body)
	if j.settle(store.Read, "sitemap", "a sitemap, whose entries were taken as links"); err != nil {
		j.settle(store.Read, "bad sitemap", err.Error())
	}
	j.visit.Sitemaps = append(j.visit.Sitemaps, sitemap.Sitemaps...)
	listed := map[store.ID]bool{}
	for _, page := range sitemap.Pages {
		if id := store.IDOf(page.URL); !listed[id] {
			listed[id] = true
			referral := store.Referral{Source: extract.InLink{URL: url, Title: sitemap.Title, Anchor: page.Title}}
			j.visit.Found = append(j.visit.Found, store.Found{ID: id, URL: page.URL, Referral: referral})
		}
	}
}
