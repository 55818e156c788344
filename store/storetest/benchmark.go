package storetest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Benchmark times the commit of one page of 25 KB with 1,200 terms and 30 links, in batches of two sizes.
// On a small web most links are known; on an endless one all are new; and a page with none shows what they cost.
// bytes measures the store, once it is closed.
func Benchmark(b *testing.B, open func(*testing.B) (s store.Store, bytes func() int64)) {
	for _, web := range []struct {
		name                string
		hosts, paths, links int
	}{{"known", 1, 5000, 30}, {"new", 2000, 1 << 30, 30}, {"none", 2000, 1, 0}} {
		for _, size := range []int{1, 16} {
			b.Run(fmt.Sprintf("links=%s/batch=%d", web.name, size), func(b *testing.B) {
				s, bytes := open(b)
				benchmarkCommits(b, s, newPages(web.hosts, web.paths, web.links), size)
				b.StopTimer()
				if err := s.Close(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(bytes())/float64(b.N), "stored-B/op")
			})
		}
	}
}

func benchmarkCommits(b *testing.B, s store.Store, pages *pages, size int) {
	const round = 256 // pages that are made while the timer is stopped
	var visits []store.Visit
	for i := 0; i < b.N; i += size {
		if len(visits) == 0 {
			b.StopTimer()
			var seeds []store.Addition
			for range round {
				visits = append(visits, pages.next())
				seeds = append(seeds, store.Addition{URL: visits[len(visits)-1].URL})
			}
			if _, err := s.Add(b.Context(), seeds); err != nil {
				b.Fatal(err)
			}
			b.StartTimer()
		}
		if receipt, err := s.Commit(b.Context(), store.Batch{Visits: visits[:size]}, judge); err != nil || len(receipt.Pages) != size {
			b.Fatalf("stored %d pages: %v", len(receipt.Pages), err)
		}
		visits = visits[size:]
	}
}

// pages makes up visits.
type pages struct {
	dice         *rand.Rand
	hosts, paths int
	links        int
	made         int
	body         []byte
}

func newPages(hosts, paths, links int) *pages {
	p := &pages{dice: rand.New(rand.NewPCG(1, 2)), hosts: hosts, paths: paths, links: links}
	words := rand.NewZipf(p.dice, 1.1, 3, 20000)
	for len(p.body) < 25_000 {
		p.body = fmt.Appendf(p.body, "%x ", words.Uint64()*2654435761%(1<<24))
	}
	return p
}

func (p *pages) next() store.Visit {
	host, links := p.dice.IntN(p.hosts), make([]string, p.links)
	for i := range links {
		to := host
		if i%4 == 0 {
			to = p.dice.IntN(p.hosts)
		}
		links[i] = fmt.Sprintf("site%d/articles/%d", to, p.dice.IntN(p.paths))
	}
	p.made++
	v := page(fmt.Sprintf("site%d/articles/%d", host, p.made), p.dice.Float32(), links...)
	v.Page.Print = extract.Fingerprint{Exact: p.dice.Uint64(), Near: p.dice.Uint64()}
	v.Response.Body = p.body
	v.Features.Terms = extract.Terms{IDs: make([]extract.Term, 1200), Counts: make([]uint8, 1200)}
	for i := range v.Features.Terms.IDs {
		v.Features.Terms.IDs[i] = extract.Term(p.dice.Uint32())
	}
	for i := range v.Found {
		v.Found[i].Referral.Source.Title, v.Found[i].Referral.Context = "The title of the page", make([]uint32, 12)
	}
	return v
}
