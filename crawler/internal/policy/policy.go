// Package policy decides whether a link is queued, and with what score.
//
// A Policy is immutable: a new model or scope makes a new one. No model runs inside a store's transaction. Workers score
// the new links of a page beforehand (Promises), the commit uses those scores (Ranker), and the links whose evidence it
// merged are scored afterwards (Score). The sweep then brings their stored scores up to date.
package policy

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// ScoreLeast is the lowest score. It is above 0, which means no link at all.
	ScoreLeast = 1e-6
	// scoreUnsure is for a sitemap of a site that has no seed.
	scoreUnsure = 0.5
	// What a refresh has found new is ranked in this much room above store.ScoreFresh, and so ahead of the older queue.
	freshRange = 0.4
)

var (
	noFollowReason = store.Reason{Kind: "nofollow", Detail: "every link to it is marked nofollow"}
	privateReason  = store.Reason{Kind: fetch.KindPrivate, Detail: "it is a private address that no seed of yours names; --allow-private would admit it"}
)

// Policy is all that bears on a link's state and score at one moment.
type Policy struct {
	Scope   *scope.Scope
	Model   *learn.Model
	Refuses func(url string) bool // the address guard

	Breadth bool                      // score by depth alone
	Steer   func(*store.Link) float32 // scores in the model's place

	Flooded bool            // the queue is so long that more sitemaps can wait until it is short
	Sated   map[string]bool // hosts whose further sitemaps can wait for their pages
}

// Admit says whether a link is Queued, or else why not.
func (p *Policy) Admit(link *store.Link) (store.State, store.Reason) {
	switch {
	case link.Hops > store.MaxRedirects:
		return store.Failed, store.Reason{Kind: "too many redirects", Detail: fmt.Sprintf("over %d redirects in a row led to it", store.MaxRedirects)}
	case p.Refuses(link.URL):
		return store.Outside, privateReason
	case (link.Example || link.Sitemap) && !p.Scope.Blocks(extract.Host(link.URL)):
		return store.Queued, store.Reason{}
	}
	return p.AdmitPage(link)
}

// AdmitPage is what a link would be if it were no example.
func (p *Policy) AdmitPage(link *store.Link) (store.State, store.Reason) {
	if link.Seed || p.Scope.Blocks(extract.Host(link.URL)) { // the user's word outranks patterns and rules of thumb, but a redirect may have left the scope
		if reason, out := p.Scope.Excludes(extract.Host(link.URL)); out {
			return store.Outside, reason
		}
		return store.Queued, store.Reason{}
	}
	if link.Depth == store.Unreached {
		return store.Outside, store.ReasonUnreached
	}
	if state, reason := p.Scope.CheckLink(link); state != store.Queued {
		return state, reason
	}
	follows := func(r store.Referral) bool { return !r.NoFollow }
	named := link.Given > 0 || link.Seq != 0
	if !named && len(link.Referrals) > 0 && !slices.ContainsFunc(link.Referrals, follows) {
		return store.Outside, noFollowReason
	}
	return store.Queued, store.Reason{}
}

// Score gives a queued link its score.
func (p *Policy) Score(link *store.Link) { p.scoreBy(link, p.promise) }

// scoreBy leaves to promise only the links that no rule gives a score.
func (p *Policy) scoreBy(link *store.Link, promise func(*store.Link) float32) {
	switch {
	case link.Seq != 0, link.Score == store.ScoreList:
		link.Score = max(link.Score, store.ScoreRevisit)
	case link.Example:
		link.Score = store.ScoreExample
	case link.Seed:
		link.Score = store.ScoreSeed
	case link.Sitemap && (p.Flooded || p.Sated[extract.Host(link.URL)]):
		link.Score = ScoreLeast
	case link.Sitemap && p.Scope.HasSeedOn(extract.Host(link.URL)):
		link.Score = store.ScoreSitemap
	case link.Sitemap:
		link.Score = scoreUnsure
	case p.Breadth && p.Steer == nil:
		link.Score = 1 / float32(1+link.Depth)
	default:
		link.Score = max(promise(link), ScoreLeast)
	}
	if link.Fresh && link.Score <= 1 {
		link.Score = store.ScoreFresh + freshRange*link.Score
	}
}

func (p *Policy) promise(link *store.Link) float32 {
	if p.Steer != nil {
		return min(p.Steer(link), 1)
	}
	return p.Model.ScoreLink(link)
}

func (p *Policy) rankBy(promise func(*store.Link) float32) store.Ranker {
	return func(link *store.Link) {
		link.State, link.Reason = p.Admit(link)
		if link.State == store.Queued {
			p.scoreBy(link, promise)
		}
	}
}

// Ranker is for a commit. It runs no model: a link keeps the score that it has, or takes the one promised for it.
// One with neither is as promising as the page that links to it, until it is read from the queue or swept.
func (p *Policy) Ranker(promises map[store.ID]float32) store.Ranker {
	return p.rankBy(func(link *store.Link) float32 {
		if link.Score > 0 && link.Score <= 1 {
			return link.Score
		}
		if score, ok := promises[link.ID]; ok || len(link.Referrals) == 0 {
			return max(score, min(link.Given, 1))
		}
		return max(link.Referrals[0].Relevance/2, min(link.Given, 1))
	})
}

// Sweeper is for one step of a sweep. The store asks about each link before it takes its lock, and again under the lock
// about those that moved. The second answer is from memory.
func (p *Policy) Sweeper() store.Ranker {
	scores := map[store.ID]float32{}
	return p.rankBy(func(link *store.Link) float32 {
		score, ok := scores[link.ID]
		if !ok {
			score = p.promise(link)
			scores[link.ID] = score
		}
		return score
	})
}

// Scored remembers most of the links that have lately been given a promise, in a fixed room and with no lock.
// To forget one costs only the time to score it again.
type Scored [1 << 17]atomic.Uint64

func (s *Scored) add(id store.ID) (isNew bool) {
	slot := &s[uint64(id)%uint64(len(s))]
	return slot.Load() != uint64(id) && slot.Swap(uint64(id)) != uint64(id)
}

// Promises scores the links that were found on a page, look new and would be queued, on the evidence of that page alone.
func (p *Policy) Promises(from *store.Link, found []store.Found, scored *Scored) map[store.ID]float32 {
	if len(found) == 0 || p.Breadth && p.Steer == nil {
		return nil
	}
	promises := map[store.ID]float32{}
	link := &store.Link{Depth: from.Depth + 1, InLinks: 1, Referrals: make([]store.Referral, 1)}
	for i := range found {
		if !scored.add(found[i].ID) {
			continue
		}
		link.ID = found[i].ID
		link.URL = found[i].URL
		link.Referrals[0] = found[i].Referral
		if !from.Sitemap {
			link.Referrals[0].From = from.ID
		}
		if state, _ := p.AdmitPage(link); state == store.Queued {
			promises[link.ID] = p.promise(link)
		}
	}
	return promises
}
