package crawler

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/robots"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// RFC 9309 asks for five redirects to be followed, and for a copy not to be used after a day.
	robotsRedirects = 5
	robotsLife      = 24 * time.Hour

	robotsMemory   = 32 << 20 // bytes of cached rules
	robotsOverhead = 512

	usualSitemap = "/sitemap.xml"
)

// readRobots fetches the robots.txt of a job's link. It leaves the job without rules if the host is closed for now.
func (w *workers) readRobots(ctx context.Context, j *job) {
	request := fetch.Request{URL: originOf(j.visit.URL) + "/robots.txt", Kind: fetch.Robots}
	for hops := 0; w.get(ctx, j, request) && !passing(&j.response); hops++ {
		switch status := j.response.Status; {
		case status/100 == 2:
			j.rules = robots.Parse(j.response.Body)
			return
		case status/100 == 5:
			return
		case status/100 != 3 || j.response.Location == "" || hops == robotsRedirects || w.client.Refuses(j.response.Location):
			j.rules = &robots.Rules{} // there is none to be had, which closes nothing
			return
		}
		request.URL = j.response.Location
		select {
		case <-time.After(w.options.Delay):
		case <-ctx.Done():
		}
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
	sitemap, err := robots.ParseSitemap(url, j.response.Body)
	if j.settle(store.Read, "sitemap", "a sitemap, whose entries were taken as links"); err != nil {
		j.settle(store.Read, "bad sitemap", err.Error())
	}
	j.visit.Sitemaps = append(j.visit.Sitemaps, sitemap.Sitemaps...)
	listed := map[store.ID]bool{}
	for _, page := range sitemap.Pages {
		if id := store.IDOf(page); !listed[id] {
			listed[id] = true
			referral := store.Referral{Source: extract.InLink{URL: url}}
			j.visit.Found = append(j.visit.Found, store.Found{ID: id, URL: page, Referral: referral})
		}
	}
}

// permit is one origin's robots.txt.
type permit struct {
	rules    *robots.Rules
	sitemaps []string // not yet queued; the origin's next visit takes them along
	expires  time.Time
	size     int
}

// robotsCache keeps the most recently used permits, up to a size.
type robotsCache struct {
	permits *simplelru.LRU[string, *permit]
	size    int
}

func newRobotsCache() *robotsCache {
	c := &robotsCache{}
	c.permits, _ = simplelru.NewLRU(math.MaxInt, func(_ string, p *permit) { c.size -= p.size }) // fails only for a size under 1
	return c
}

func (c *robotsCache) get(origin string, now time.Time) *permit {
	if p, ok := c.permits.Get(origin); ok && now.Before(p.expires) {
		return p
	}
	return nil
}

// add keeps the rules that a job has read, and if asked for sitemaps, those that they name or else the usual one.
func (c *robotsCache) add(j *job, sitemaps bool) {
	origin := originOf(j.visit.URL)
	p := &permit{rules: j.rules, expires: j.endedAt.Add(robotsLife), size: j.rules.Size() + robotsOverhead}
	if sitemaps {
		for _, named := range j.rules.Sitemaps {
			if url, err := extract.Resolve(origin+"/", named); err == nil {
				p.sitemaps = append(p.sitemaps, url)
			}
		}
		if len(p.sitemaps) == 0 {
			p.sitemaps = []string{origin + usualSitemap}
		}
	}
	c.permits.Remove(origin)
	c.permits.Add(origin, p)
	for c.size += p.size; c.size > robotsMemory; {
		c.permits.RemoveOldest()
	}
}

// originOf is the scheme, host and port of a normalised URL: all that one robots.txt speaks for.
func originOf(url string) string {
	return url[:strings.Index(url, "://")+len("://")+len(extract.Host(url))]
}
