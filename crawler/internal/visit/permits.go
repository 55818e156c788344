package visit

import (
	"context"
	"strings"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/cache"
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

// Permit is what is known of one origin's robots.txt: its rules, or else where to ask for them next. It is immutable.
type Permit struct {
	origin string
	Rules  *robots.Rules
	URL    string // that gave the rules, or is to be asked
	hops   int

	mining    *robots.Rules // those of its tdmrep.json; nil until that has been read
	miningURL string        // where that has redirected to so far

	expires time.Time
}

// Permits are the permits that are known, by origin. Several Visitors may share them.
type Permits = cache.Cache[string, *Permit]

// NewPermits knows none yet.
func NewPermits() *Permits { return cache.New[string, *Permit](robotsMemory) }

// keep caches a permit until it expires.
func (v *Visitor) keep(p *Permit) {
	size := robotsOverhead + len(p.URL)
	if p.Rules != nil {
		size += p.Rules.Size()
	}
	if p.mining != nil {
		size += p.mining.Size()
	}
	v.permits.Put(p.origin, p, size, p.expires)
}

// readRobots makes the next request for a permit, and caches what that shows. It returns nil if the origin is closed for now.
func (v *Visitor) readRobots(ctx context.Context, p *Permit) (*Permit, fetch.Response, error) {
	if p.Rules != nil {
		return v.readMining(ctx, p)
	}
	response, err := v.client.Get(ctx, fetch.Request{URL: p.URL, Kind: fetch.Robots})
	next := &Permit{origin: p.origin, URL: p.URL, expires: time.Now().Add(RobotsLife)}
	switch status := response.Status; {
	case err != nil, Passing(&response), status/100 == 5:
		v.permits.Forget(p.origin)
		return nil, response, err
	case status/100 == 2:
		next.Rules = robots.Parse(response.Body)
	case status/100 != 3 || response.Location == "" || p.hops == robotsRedirects || v.client.Refuses(response.Location):
		next.Rules = &robots.Rules{} // there is none to be had, which closes nothing
	default:
		next.URL, next.hops = response.Location, p.hops+1
	}
	v.keep(next)
	if owner, ok := ownerOf(p.URL); ok && owner != p.origin && next.Rules != nil && response.Status/100 != 3 {
		v.keep(&Permit{origin: owner, Rules: next.Rules, URL: p.URL, expires: next.expires})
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

// Permit gives what is known of an origin. Where its robots.txt redirects to one that has been read, that is not asked
// for again.
func (v *Visitor) Permit(origin string) *Permit {
	p, known := v.permits.Get(origin)
	if !known {
		return &Permit{origin: origin, URL: origin + robotsPath}
	}
	if p.Rules != nil {
		return p
	}
	if owner, ok := ownerOf(p.URL); ok {
		if shared, known := v.permits.Get(owner); known && shared.Rules != nil {
			p = &Permit{origin: origin, Rules: shared.Rules, URL: shared.URL, expires: shared.expires}
			v.keep(p)
		}
	}
	return p
}

// Origin is the scheme, host and port of a normalised URL: all that one robots.txt speaks for.
func Origin(url string) string {
	return url[:strings.Index(url, "://")+len("://")+len(extract.Host(url))]
}
