package storetest

import (
	"cmp"
	"slices"
	"testing"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// recount is what the store keeps running, worked out again from its links and pages.
type recount struct {
	store.Counts
	sites  map[string]*store.Site
	queues map[string][]store.Link
}

func (r *recount) site(url string) *store.Site {
	name := extract.Site(extract.Host(url))
	if r.sites[name] == nil {
		r.sites[name] = &store.Site{Name: name}
	}
	return r.sites[name]
}

func (r *recount) addLink(l store.Link) {
	r.States[l.State]++
	if l.Reason.Kind != "" {
		if r.Reasons[l.State] == nil {
			r.Reasons[l.State] = map[string]int{}
		}
		r.Reasons[l.State][l.Reason.Kind]++
	}
	if l.State == store.Failed {
		r.site(l.URL).Failed++
	}
	if l.State == store.Queued {
		r.Queued++
		r.site(l.URL).Queued++
		r.queues[extract.Host(l.URL)] = append(r.queues[extract.Host(l.URL)], l)
		if l.Seed || l.Example {
			r.Pending++
		}
	}
}

func (r *recount) addPage(p store.Page) {
	r.Pages++
	r.site(p.URL).Pages++
	if p.IsGone() {
		r.Gone++
		return
	}
	if p.Repeat == store.ExactDuplicate {
		r.Duplicates++
		return
	}
	if p.Repeat == store.NearDuplicate {
		r.NearDuplicates++
	}
	if p.Verdict.Label != "" {
		r.Labels[p.Verdict.Label]++
	}
	if p.Verdict.Wanted {
		r.Wanted++
		r.site(p.URL).Wanted++
	}
}

// audit checks that the counts, the sites and the queues are what the links and pages say.
func (f *fixture) audit() {
	f.fail.Helper()
	counts := f.counts()
	r := recount{sites: map[string]*store.Site{}, queues: map[string][]store.Link{}}
	r.Labels, r.States, r.Reasons = map[string]int{}, map[store.State]int{}, map[store.State]map[string]int{}
	for _, l := range f.allLinks() {
		r.addLink(l)
	}
	records := f.allRecords()
	for _, record := range records {
		r.addPage(record.Page)
		if p := record.Page; p.Repeat == store.ExactDuplicate && !p.IsGone() && record.Link.State != store.Queued {
			equal(f, "the original of "+p.URL+" has its text", slices.ContainsFunc(records, func(o store.Record) bool {
				return o.Page.URL == p.DuplicateOf && o.Page.Print.Exact == p.Print.Exact && o.Page.Counted()
			}), true)
		}
		equal(f, "Seq of a page and of its link", record.Link.Seq, record.Page.Seq)
		equal(f, "Seq of a page is within LastPage", record.Page.Seq <= uint64(counts.LastPage), true)
		equal(f, "depth of a page", record.Page.Depth, record.Link.Depth)
	}
	r.Hosts, r.Model, r.Labelled, r.Noted = len(r.queues), counts.Model, counts.Labelled, counts.Noted
	r.LastPage, r.Unmerged = counts.LastPage, counts.Unmerged
	equal(f, "counts", counts, r.Counts)

	damage, err := store.Check(f.t.Context(), f.Store)
	f.ok(err)
	equal(f, "damage", damage, store.Damage{})

	sites, err := f.Sites(f.t.Context(), 0)
	f.ok(err)
	equal(f, "number of sites", len(sites), len(r.sites))
	for _, site := range sites {
		equal(f, "site", &site, r.sites[site.Name])
	}
	for host, links := range r.queues {
		slices.SortFunc(links, func(a, b store.Link) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), a.Depth-b.Depth, cmp.Compare(a.ID, b.ID))
		})
		equal(f, "front of the queue of "+host, names(f.queue(host, 2)), names(links[:min(2, len(links))]))
		queues, err := f.Queues(f.t.Context(), []string{host, "none.test", host}, len(links)+1)
		f.ok(err)
		equal(f, "queue of "+host, [][]string{names(queues[0]), names(queues[1]), names(queues[2])}, [][]string{names(links), nil, names(links)})
	}
}

// Audit checks that a crawl agrees with itself.
func Audit(t *testing.T, s store.Store) {
	t.Helper()
	(&fixture{Store: s, t: t, fail: t}).audit()
}

// inLinksAre checks the pages that link to a URL.
func (f *fixture) inLinksAre(name string, want ...string) {
	f.fail.Helper()
	got, err := f.InLinks(f.t.Context(), ids(name))
	f.ok(err)
	slices.Sort(got[0])
	equal(f, "in-links of "+name, got[0], slices.Sorted(slices.Values(ids(want...))))
}
