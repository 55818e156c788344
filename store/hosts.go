package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
)

// hostRow is what is stored of a host.
type hostRow struct {
	Pace
	queued int
	best   float32

	changed, released bool // in this transaction
}

func (h *hostRow) offer() kv.Offer {
	return kv.Offer{
		Host: h.Host, Queued: h.queued > 0, Best: h.best, Failing: h.Failures > 0, ReadyAt: h.ReadyAt,
		Changed: h.changed, Release: h.released,
	}
}

func (t *txn) hostsWhere(keep func(*hostRow) bool) (hosts []hostRow) {
	each(&t.loader, kv.Hosts, readHost, func(h hostRow) {
		if keep(&h) {
			hosts = append(hosts, h)
		}
	})
	return hosts
}

// offers reads the hosts that have queued links.
func offers(r kv.Reader) ([]kv.Offer, error) {
	t := newTxn(r)
	var offers []kv.Offer
	for _, h := range t.hostsWhere(func(h *hostRow) bool { return h.queued > 0 }) {
		offers = append(offers, h.offer())
	}
	return offers, t.err
}

func (c *crawl) Heartbeat(ctx context.Context, beat Heartbeat) (Grant, error) {
	if len(beat.Release) > 0 {
		if err := c.updateAside(ctx, func(t *txn) { t.release(beat.Worker, beat.Release) }); err != nil {
			return Grant{}, err
		}
	}
	counts, err := c.Counts(ctx)
	if err != nil {
		return Grant{}, err
	}
	request := kv.Request{Worker: beat.Worker, Want: beat.Want, Best: beat.Best, Servers: beat.Servers, Leave: beat.Leave, Hosts: counts.Hosts}
	leased, err := c.backend.Lease(ctx, request)
	if err != nil {
		return Grant{}, err
	}
	grant := Grant{
		Changed: leased.Changed, Expired: leased.Expired, Share: request.Share(leased.Workers), Free: leased.Free,
		Best: min(leased.Best, 1), Workers: leased.Workers, Leader: leased.Leader, Totals: counts.Totals,
		Mail: leased.Mail || leased.Workers == 1 && counts.Unmerged > 0,
	}
	if len(leased.Leases) == 0 && len(leased.Changed) == 0 {
		return grant, nil
	}
	return view(ctx, c, func(t *txn) Grant {
		for _, host := range leased.Changed {
			t.hosts.want(Twin(host))
		}
		grant.Hosts = t.describe(leased.Leases)
		grant.Twins = t.waitingTwins(leased.Changed)
		return grant
	})
}

func (t *txn) waitingTwins(hosts []string) (twins []Pace) {
	for _, host := range hosts {
		if twin := t.hosts.get(Twin(host)); twin.RetryAt.After(time.Now()) {
			twins = append(twins, twin.Pace)
		}
	}
	return twins
}

// setPace also has the holder of the host's twin hear of a new Retry-After.
func (t *txn) setPace(pace Pace) {
	h := t.editHost(pace.Host)
	asksAnew := pace.RetryAt.After(h.RetryAt)
	h.Pace = pace
	if twin := Twin(pace.Host); asksAnew && t.hosts.get(twin).queued > 0 {
		t.editHost(twin).changed = true
	}
}

func (t *txn) release(worker string, releases []Release) {
	names := make([]string, len(releases))
	for i, r := range releases {
		names[i] = r.Host
		t.hosts.want(r.Host)
	}
	holds := t.meet(worker, names, nil, false)
	for _, r := range releases {
		if holds[r.Host] == kv.NotHeld {
			continue
		}
		h := t.editHost(r.Host)
		h.Pace, h.released = r.Pace, true
		// A holder that has not heard of a change does not know the best link. A failing host keeps its place for when it is due.
		if holds[r.Host] == kv.Held && r.Failures == 0 && h.queued > 0 && r.Best >= 0 {
			h.best = r.Best
		}
	}
}

func (t *txn) describe(leases []kv.Lease) (hosts []Host) {
	for _, lease := range leases {
		t.hosts.want(lease.Host)
		t.hosts.want(Twin(lease.Host))
		t.sites.want(extract.Site(lease.Host))
	}
	for _, lease := range leases {
		h := t.hosts.get(lease.Host)
		host := Host{Pace: h.Pace, Best: h.best, SitePages: t.sites.get(extract.Site(lease.Host)).Pages, Abandoned: lease.Abandoned}
		host.Heed(t.hosts.get(Twin(lease.Host)).Pace, time.Now())
		hosts = append(hosts, host)
	}
	return hosts
}

func (c *crawl) Workers(ctx context.Context) ([]Worker, error) {
	live, err := c.backend.Workers(ctx)
	var workers []Worker
	for i, w := range live {
		workers = append(workers, Worker{Name: w.Name, Since: w.Since, Hosts: w.Hosts, Leader: i == 0, Servers: w.Servers})
	}
	return workers, err
}

func (c *crawl) Paces(ctx context.Context, hosts []string) ([]Pace, error) {
	return view(ctx, c, func(t *txn) (paces []Pace) {
		if len(hosts) == 0 {
			for _, h := range t.hostsWhere(func(h *hostRow) bool { return h.Failures > 0 }) {
				paces = append(paces, h.Pace)
			}
			slices.SortFunc(paces, func(a, b Pace) int { return cmp.Compare(a.Host, b.Host) })
		}
		for _, name := range hosts {
			t.hosts.want(name)
		}
		for _, name := range hosts {
			pace := t.hosts.get(name).Pace
			pace.Host = name
			paces = append(paces, pace)
		}
		return paces
	})
}

func (c *crawl) Sites(ctx context.Context, limit int) ([]Site, error) {
	return view(ctx, c, func(t *txn) (sites []Site) {
		queued := map[string]int{}
		each(&t.loader, kv.Hosts, readHost, func(h hostRow) { tally(queued, extract.Site(h.Host), h.queued) })
		each(&t.loader, kv.Sites, readSite, func(s Site) {
			s.Queued = queued[s.Name]
			delete(queued, s.Name)
			if s != (Site{Name: s.Name}) {
				sites = append(sites, s)
			}
		})
		for name, n := range queued {
			sites = append(sites, Site{Name: name, Queued: n})
		}
		slices.SortFunc(sites, func(a, b Site) int {
			return cmp.Or(b.Wanted-a.Wanted, b.Pages-a.Pages, b.Queued-a.Queued, cmp.Compare(a.Name, b.Name))
		})
		if limit > 0 && limit < len(sites) {
			return slices.Clone(sites[:limit])
		}
		return sites
	})
}
