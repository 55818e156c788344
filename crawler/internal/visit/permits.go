package visit

import (
	"context"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/robots"
	"github.com/forage/forage/extract"
)

const (
	// RobotsLife is how long a copy of a robots.txt is used. RFC 9309 asks for that, and for five redirects to be followed.
	RobotsLife      = 24 * time.Hour
	robotsRedirects = 5

	robotsMemory   = 32 << 20 // bytes of cached rules
	robotsOverhead = 512

	robotsPath = "/robots.txt"
)

// Permit is what is known of one origin's robots.txt: its rules, or else where to ask for them next.
type Permit struct {
	origin string
	Rules  *robots.Rules
	URL    string // that gave the rules, or is to be asked
	hops   int

	expires time.Time
	Mapped  bool // its sitemaps have been queued; only the scheduler touches this
}

func (p *Permit) size() int {
	if p.Rules == nil {
		return len(p.URL) + robotsOverhead
	}
	return p.Rules.Size() + robotsOverhead
}

// readRobots makes the next request for a permit, and caches what that shows. It returns nil if the origin is closed for now.
func (v *Visitor) readRobots(ctx context.Context, p *Permit) (*Permit, fetch.Response, error) {
	response, err := v.client.Get(ctx, fetch.Request{URL: p.URL, Kind: fetch.Robots})
	next := &Permit{origin: p.origin, URL: p.URL, expires: time.Now().Add(RobotsLife)}
	switch status := response.Status; {
	case err != nil, Passing(&response), status/100 == 5:
		v.Permits.forget(p.origin)
		return nil, response, err
	case status/100 == 2:
		next.Rules = robots.Parse(response.Body)
	case status/100 != 3 || response.Location == "" || p.hops == robotsRedirects || v.client.Refuses(response.Location):
		next.Rules = &robots.Rules{} // there is none to be had, which closes nothing
	default:
		next.URL, next.hops = response.Location, p.hops+1
	}
	v.Permits.add(next)
	if owner, ok := ownerOf(p.URL); ok && owner != p.origin && next.Rules != nil && response.Status/100 != 3 {
		v.Permits.add(&Permit{origin: owner, Rules: next.Rules, URL: p.URL, expires: next.expires})
	}
	return next, response, nil
}

// IsOwn reports whether the rules came from the robots.txt of the origin that served them, and so hold for it too.
func (p *Permit) IsOwn() bool {
	_, own := ownerOf(p.URL)
	return own
}

// ownerOf gives the origin whose own robots.txt a URL is.
func ownerOf(url string) (origin string, ok bool) {
	origin = Origin(url)
	return origin, url[len(origin):] == robotsPath
}

// Permits keeps the most recently used permits, up to a size. It is safe for concurrent use.
type Permits struct {
	mu      sync.Mutex
	permits *simplelru.LRU[string, *Permit]
	size    int
}

// NewPermits returns an empty cache.
func NewPermits() *Permits {
	c := &Permits{}
	c.permits, _ = simplelru.NewLRU(math.MaxInt, func(_ string, p *Permit) { c.size -= p.size() }) // fails only for a size under 1
	return c
}

// Get gives an origin's permit. Where its robots.txt redirects to one that has been read, that is not asked for again.
func (c *Permits) Get(origin string, now time.Time) *Permit {
	p := c.find(origin, now)
	if p == nil {
		return &Permit{origin: origin, URL: origin + robotsPath}
	}
	if p.Rules != nil {
		return p
	}
	if owner, ok := ownerOf(p.URL); ok {
		if shared := c.find(owner, now); shared != nil && shared.Rules != nil {
			p = &Permit{origin: origin, Rules: shared.Rules, URL: shared.URL, expires: shared.expires}
			c.add(p)
		}
	}
	return p
}

func (c *Permits) find(origin string, now time.Time) *Permit {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, ok := c.permits.Get(origin); ok && now.Before(p.expires) {
		return p
	}
	return nil
}

func (c *Permits) add(p *Permit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.permits.Remove(p.origin)
	c.permits.Add(p.origin, p)
	for c.size += p.size(); c.size > robotsMemory; {
		c.permits.RemoveOldest()
	}
}

func (c *Permits) forget(origin string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.permits.Remove(origin)
}

// Origin is the scheme, host and port of a normalised URL: all that one robots.txt speaks for.
func Origin(url string) string {
	return url[:strings.Index(url, "://")+len("://")+len(extract.Host(url))]
}
