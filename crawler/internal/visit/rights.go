package visit

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/robots"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// KindReserved is the Reason.Kind of a page that is reserved against the crawl's purpose.
const KindReserved = "reserved"

// ReservedReason says who reserves a page against which uses.
func ReservedReason(who string, against extract.Uses) store.Reason {
	return store.Reason{Kind: KindReserved, Detail: who + " is reserved against " + strings.Join(against.Names(), " and ")}
}

// MiningURL is where to ask for the origin's tdmrep.json, once its Rules are known. It is empty if that has been read,
// or if they close it.
func (p *Permit) MiningURL() string {
	if allowed, _ := p.Rules.Allows(robots.MiningPath); !allowed || p.mining != nil {
		return ""
	}
	return cmp.Or(p.miningURL, p.origin+robots.MiningPath)
}

// Rights gives what the files that have been read say of a URL.
func (p *Permit) Rights(url string) store.SiteRights {
	rights := store.SiteRights{Reserved: p.Rules.Reserved(url), ReadRobots: true, ReadMining: p.mining != nil}
	if p.mining != nil {
		allowed, _ := p.mining.Allows(url)
		rights.Mining = !allowed
	}
	return rights
}

// readMining is readRobots for a tdmrep.json. By TDMRep, a site that fails to serve one reserves nothing that way,
// so only an answer that asks for patience closes the origin.
func (v *Visitor) readMining(ctx context.Context, p *Permit) (*Permit, fetch.Response, error) {
	response, err := v.client.Get(ctx, fetch.Request{URL: p.MiningURL(), Kind: fetch.Robots})
	next := *p
	switch status := response.Status; {
	case err != nil && p.miningURL == "", status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return nil, response, err
	case err == nil && status/100 == 2:
		next.mining = robots.ParseMining(response.Body)
	case status/100 == 3 && response.Location != "" && p.hops < robotsRedirects && !v.client.Refuses(response.Location):
		next.miningURL = response.Location
		next.hops++
	default:
		next.mining = &robots.Rules{}
	}
	v.keep(&next)
	return &next, response, nil
}
