package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Host is the counts of one host of a site.
type Host struct {
	Name   string `json:"host"`
	Pages  int    `json:"pages"`
	Wanted int    `json:"wanted"`
}

// HostsBySite gives the hosts that have pages, the most wanted first. The store counts by site only, so this reads
// the head of every page.
func (s *Service) HostsBySite(ctx context.Context) (map[string][]Host, error) {
	counts, err := s.Records().Counts(ctx)
	if err != nil {
		return nil, err
	}
	hosts := map[string]Host{}
	for page, err := range corpus.Heads(ctx, s.Records(), counts.LastPage, func(*store.Page) bool { return true }) {
		if err != nil {
			return nil, err
		}
		name := extract.Host(page.URL)
		host := Host{Name: name, Pages: hosts[name].Pages + 1, Wanted: hosts[name].Wanted}
		if page.Counted() && page.Verdict.Wanted {
			host.Wanted++
		}
		hosts[name] = host
	}
	bestFirst := func(a, b Host) int { return cmp.Or(b.Wanted-a.Wanted, b.Pages-a.Pages, cmp.Compare(a.Name, b.Name)) }
	sites := map[string][]Host{}
	for _, host := range slices.SortedFunc(maps.Values(hosts), bestFirst) {
		site := extract.Site(host.Name)
		sites[site] = append(sites[site], host)
	}
	return sites, nil
}

// Site is the counts of one registrable domain.
type Site struct {
	Name   string `json:"site"`
	Pages  int    `json:"pages"`
	Wanted int    `json:"wanted"`
	Queued int    `json:"queued"`
	Failed int    `json:"failed"`
}

// Sites lists the sites with the most wanted pages, then the most pages.
func (s *Service) Sites(ctx context.Context, limit int) ([]Site, error) {
	sites, err := s.Records().Sites(ctx, limit)
	return list.Map(sites, func(site store.Site) Site { return Site(site) }), err
}
