package crawler

import (
	"context"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/robots"
	"github.com/forage/forage/extract"
)

const (
	// RFC 9309 asks for five redirects to be followed, and for a copy not to be used after a day.
	robotsRedirects = 5
	robotsLife      = 24 * time.Hour

	robotsMemory   = 32 << 20 // bytes of cached rules
	robotsOverhead = 512

	robotsPath = "/robots.txt"
)

// permit is what is known of one origin's robots.txt: its rules, or else where to ask for them next.
type permit struct {
	origin string
	rules  *robots.Rules
	url    string // that gave the rules, or is to be asked
	hops   int

	expires time.Time
	mapped  bool // its sitemaps have been queued; only the engine touches this
}

func (p *permit) size() int {
	if p.rules == nil {
		return len(p.url) + robotsOverhead
	}
	return p.rules.Size() + robotsOverhead
}

// readRobots makes the next request for a permit, and caches what that shows. It returns nil if the origin is closed for now.
func (w *workers) readRobots(ctx context.Context, p *permit) (*permit, fetch.Response, error) {
	response, err := w.client.Get(ctx, fetch.Request{URL: p.url, Kind: fetch.Robots})
	next := &permit{origin: p.origin, url: p.url, expires: time.Now().Add(robotsLife)}
	switch status := response.Status; {
	case err != nil, passing(&response), status/100 == 5:
		w.robots.forget(p.origin)
		return nil, response, err
	case status/100 == 2:
		next.rules = robots.Parse(response.Body)
	case status/100 != 3 || response.Location == "" || p.hops == robotsRedirects || w.client.Refuses(response.Location):
		next.rules = &robots.Rules{} // there is none to be had, which closes nothing
	default:
		next.url, next.hops = response.Location, p.hops+1
	}
	w.robots.add(next)
	if owner, ok := ownerOf(p.url); ok && owner != p.origin && next.rules != nil && response.Status/100 != 3 {
		w.robots.add(&permit{origin: owner, rules: next.rules, url: p.url, expires: next.expires})
	}
	return next, response, nil
}

// ownerOf gives the origin whose own robots.txt a URL is.
func ownerOf(url string) (origin string, ok bool) {
	origin = originOf(url)
	return origin, url[len(origin):] == robotsPath
}

// robotsCache keeps the most recently used permits, up to a size. It is safe for concurrent use.
type robotsCache struct {
	mu      sync.Mutex
	permits *simplelru.LRU[string, *permit]
	size    int
}

func newRobotsCache() *robotsCache {
	c := &robotsCache{}
	c.permits, _ = simplelru.NewLRU(math.MaxInt, func(_ string, p *permit) { c.size -= p.size() }) // fails only for a size under 1
	return c
}

// get gives an origin's permit. Where its robots.txt redirects to one that has been read, that is not asked for again.
func (c *robotsCache) get(origin string, now time.Time) *permit {
	p := c.find(origin, now)
	if p == nil {
		return &permit{origin: origin, url: origin + robotsPath}
	}
	if p.rules != nil {
		return p
	}
	if owner, ok := ownerOf(p.url); ok {
		if shared := c.find(owner, now); shared != nil && shared.rules != nil {
			p = &permit{origin: origin, rules: shared.rules, url: shared.url, expires: shared.expires}
			c.add(p)
		}
	}
	return p
}

func (c *robotsCache) find(origin string, now time.Time) *permit {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, ok := c.permits.Get(origin); ok && now.Before(p.expires) {
		return p
	}
	return nil
}

func (c *robotsCache) add(p *permit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.permits.Remove(p.origin)
	c.permits.Add(p.origin, p)
	for c.size += p.size(); c.size > robotsMemory; {
		c.permits.RemoveOldest()
	}
}

func (c *robotsCache) forget(origin string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.permits.Remove(origin)
}

// originOf is the scheme, host and port of a normalised URL: all that one robots.txt speaks for.
func originOf(url string) string {
	return url[:strings.Index(url, "://")+len("://")+len(extract.Host(url))]
}
