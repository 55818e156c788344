package crawler

import (
	"fmt"
	"slices"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// What must be fetched first scores above 1, where no model's score reaches.
const (
	scoreLeast     = 1e-6 // above 0, which means no link at all
	scoreElsewhere = 0.5  // a sitemap of a site that has no seed
	scoreSitemap   = 1.5
	scoreSeed      = 2
	scoreExample   = 2.5
	scoreRevisit   = 3 // and up, as Store.Revisit gives it
)

// maxRedirects is the longest chain of redirects that is followed.
const maxRedirects = 10

var (
	noFollowReason = store.Reason{Kind: "nofollow", Detail: "every link to it is marked nofollow"}
	privateReason  = store.Reason{Kind: fetch.KindPrivate, Detail: "it is a private address that no seed names; --allow-private would admit it"}
)

// judge decides whether a link is queued, and with what score. It is immutable: a new model or scope makes a new judge.
type judge struct {
	options *Options
	client  *fetch.Client
	scope   *scope.Scope
	model   *learn.Model
	flooded bool            // the queue is so long that more sitemaps can wait until it is short
	sated   map[string]bool // hosts whose further sitemaps can wait for their pages
}

// judge is a store.Judge.
func (j *judge) judge(link *store.Link) {
	if link.State, link.Reason = j.admit(link); link.State == store.Queued {
		j.score(link)
	}
}

func (j *judge) admit(link *store.Link) (store.State, store.Reason) {
	switch {
	case link.Hops > maxRedirects:
		return store.Failed, store.Reason{Kind: "too many redirects", Detail: fmt.Sprintf("over %d redirects in a row led to it", maxRedirects)}
	case j.client.Refuses(link.URL):
		return store.Outside, privateReason
	case link.Example, link.Sitemap && !j.scope.Blocks(extract.Host(link.URL)):
		return store.Queued, store.Reason{}
	}
	return j.admitPage(link)
}

// admitPage is what a link would be if it were no example.
func (j *judge) admitPage(link *store.Link) (store.State, store.Reason) {
	if link.Seed { // the user's word outranks patterns and rules of thumb, but a redirect may have left the scope
		if reason, out := j.scope.Excludes(extract.Host(link.URL)); out {
			return store.Outside, reason
		}
		return store.Queued, store.Reason{}
	}
	if link.Depth == store.Unreached {
		return store.Outside, store.ReasonUnreached
	}
	if state, reason := j.scope.CheckLink(link); state != store.Queued {
		return state, reason
	}
	switch {
	case link.Given > 0, link.Seq != 0, slices.ContainsFunc(link.Referrals, func(r store.Referral) bool { return !r.NoFollow }):
	case len(link.Referrals) > 0:
		return store.Outside, noFollowReason
	}
	return store.Queued, store.Reason{}
}

func (j *judge) score(link *store.Link) {
	link.ScoredBy = j.model.Version()
	switch {
	case link.Seq != 0:
		link.Score = max(link.Score, scoreRevisit)
	case link.Example:
		link.Score = scoreExample
	case link.Seed:
		link.Score = scoreSeed
	case link.Sitemap && (j.flooded || j.sated[extract.Host(link.URL)]):
		link.Score = scoreLeast
	case link.Sitemap && j.scope.HasSeedOn(extract.Host(link.URL)):
		link.Score = scoreSitemap
	case link.Sitemap:
		link.Score = scoreElsewhere
	default:
		link.Score = max(j.promise(link), scoreLeast)
	}
}

func (j *judge) promise(link *store.Link) float32 {
	switch {
	case j.options.Steer != nil:
		return min(j.options.Steer(link), 1)
	case j.options.Breadth:
		return 1 / float32(1+link.Depth)
	}
	return j.model.ScoreLink(link)
}
