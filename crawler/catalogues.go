package crawler

import (
	"maps"

	"github.com/forage/forage/crawler/internal/catalogue"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// This file decides which sitemaps and feeds are read, and when.

// seeksCatalogues reports whether the crawl looks for the catalogues of its good sites. Under a limit on depth it does
// not: a sitemap puts a whole site one link away.
func (o *Options) seeksCatalogues() bool {
	return !o.NoSitemaps && o.steered() && o.Scope.MaxDepth == nil
}

// addCatalogues has the visit of a seed, or of a wanted page, queue its site's sitemaps and the feed that it declares.
func (s *scheduler) addCatalogues(f *flight) {
	page, doc := f.visit.Page, f.outcome.Doc
	seed, wanted := f.task.Link.Seed, page != nil && page.Verdict.Wanted
	good := s.options.seeksCatalogues() && (seed || wanted) || s.options.Sitemaps && seed
	if !good || doc == nil {
		return
	}
	origin := visit.Origin(f.visit.URL)
	if permit := s.workers.visitor.Permit(origin); permit.Rules != nil && !s.mapped.Contains(origin) {
		s.mapped.Add(origin, struct{}{})
		f.visit.Sitemaps = append(f.visit.Sitemaps, permit.Sitemaps()...)
	}
	if s.mayReadFeed(doc) && !s.mapped.Contains(doc.Feed) {
		s.mapped.Add(doc.Feed, struct{}{})
		f.visit.Sitemaps = append(f.visit.Sitemaps, doc.Feed)
	}
}

// mayReadFeed reports whether a page declares a feed that the crawl may ask for. One on the page's own host is exempt
// from the patterns, as a sitemap is. One elsewhere must not take the crawl to a host that they keep it from.
func (s *scheduler) mayReadFeed(doc *extract.Doc) bool {
	if doc.Feed == "" || doc.Feed == doc.URL {
		return false
	}
	if extract.Host(doc.Feed) == extract.Host(doc.URL) {
		return true
	}
	state, _ := s.policy.Scope.Check(doc.Feed, 0)
	return state != store.Outside
}

// admitListed says whether a list, or a link that only a list gave, is worth a request. What the user asked for is read
// whole and wherever it lies, and so is a list that a refresh reads again.
func (s *scheduler) admitListed(link *store.Link) (store.State, store.Reason) {
	if s.options.Sitemaps || !s.options.seeksCatalogues() || link.Score >= store.ScoreSeed {
		return store.Queued, store.Reason{}
	}
	if reason, out := s.policy.Scope.Excludes(extract.Host(link.URL)); out && link.Sitemap {
		return store.Outside, reason
	}
	if reason, refused := s.catalogues.Refuses(link); refused {
		return store.Trap, reason
	}
	return store.Queued, store.Reason{}
}

// Sitemaps come before pages, until this many links are queued, or this many of one host's have been read in a run at
// the user's wish.
var (
	floodedAt = 100_000
	satedAt   = 64
)

// countForCatalogue notes what a committed visit brought, and puts further lists behind the pages once there are enough.
func (s *scheduler) countForCatalogue(f *flight, receipt *store.Receipt) {
	if f.outcome == nil || f.visit.State == store.Queued || f.visit.State == store.Redirected {
		return
	}
	page, host := storedPage(f, receipt), f.task.Host
	lists := s.catalogues.Count(&f.task.Link, page != nil && page.Repeat != store.ExactDuplicate)
	enough := catalogue.FreeLists
	if s.options.Sitemaps || !s.options.seeksCatalogues() {
		enough = satedAt
	}
	floods, sates := !s.policy.Flooded && s.totals.Queued >= floodedAt, lists >= enough && !s.policy.Sated[host]
	if f.visit.State != store.Read || !floods && !sates {
		return
	}
	s.revise(func(p *policy.Policy) {
		p.Flooded = p.Flooded || floods
		sated := map[string]bool{}
		maps.Copy(sated, p.Sated)
		sated[host] = lists >= enough
		p.Sated = sated
	})
	s.sweeper.redo()
	s.rescore()
}
