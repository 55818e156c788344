// Package catalogue keeps account of what each host's sitemaps and feeds have been worth in a run, so that a broken,
// endless or lying one costs a few requests and no more.
package catalogue

import (
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/crawler/internal/cache"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// FreeLists is how many of a host's sitemaps and feeds are read on trust. Each pagesForList of their pages earn one more.
	FreeLists    = 8
	pagesForList = 10

	// A catalogue is disbelieved once leastDead of its entries have brought no page, and deadForLive for each that has.
	leastDead   = 8
	deadForLive = 9

	hosts = 1 << 16 // are remembered; one that is forgotten is trusted anew
)

// Accounts are those of the hosts met most lately. They are not safe for concurrent use.
type Accounts struct {
	byHost *simplelru.LRU[string, account]
}

type account struct {
	lists      int // asked for
	live, dead int // of the links that only the catalogue gave
}

// New returns empty accounts.
func New() *Accounts { return &Accounts{cache.LRU[string, account](hosts)} }

// Count notes that a link was asked for, and whether it brought a page of its own. It returns how many lists its host has cost.
func (a *Accounts) Count(link *store.Link, newPage bool) (lists int) {
	host := extract.Host(link.URL)
	c, _ := a.byHost.Get(host)
	switch {
	case link.Sitemap:
		c.lists++
	case !onlyListed(link):
		return c.lists
	case newPage:
		c.live++
	default:
		c.dead++
	}
	a.byHost.Add(host, c)
	return c.lists
}

// Refuses reports whether a link is not worth a request, by its host's account. A link from a page still queues it.
func (a *Accounts) Refuses(link *store.Link) (store.Reason, bool) {
	c, _ := a.byHost.Peek(extract.Host(link.URL))
	switch {
	case link.Sitemap && !link.Seed && c.lists >= FreeLists+c.live/pagesForList:
		return store.Reason{Kind: "sitemaps", Detail: fmt.Sprintf("%d of its host's sitemaps and feeds have been read, and brought only %d pages", c.lists, c.live)}, true
	case onlyListed(link) && c.dead >= leastDead && c.dead > deadForLive*c.live:
		return store.Reason{Kind: "sitemaps", Detail: fmt.Sprintf("only a sitemap or a feed lists it, and %d of %d such links on its host brought no page", c.dead, c.dead+c.live)}, true
	}
	return store.Reason{}, false
}

// onlyListed reports whether a link is known from no page, and was not named by the user.
func onlyListed(link *store.Link) bool {
	return len(link.Referrals) == 1 && link.Referrals[0].From == 0 && link.Seq == 0 && !link.Seed && !link.Example && link.Given == 0
}
