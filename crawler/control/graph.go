package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/linkgraph"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// graph reads the links into and out of pages. It remembers those it met last, since a site's pages share most of
// theirs. It is safe for concurrent use.
type graph struct {
	*snapshot
	sources *lru.Cache[store.ID, Link] // pages, as they are
	ends    *lru.Cache[store.ID, Link] // links, at the end of their redirects
}

func newGraph(v *snapshot) *graph {
	const remembered = 1 << 16
	sources, _ := lru.New[store.ID, Link](remembered) // fails only for a size under 1
	ends, _ := lru.New[store.ID, Link](remembered)
	return &graph{v, sources, ends}
}

// connect gives a page its in-links and out-links.
func (g *graph) connect(ctx context.Context, id store.ID, page *corpus.Page) error {
	sources, err := g.records.InLinks(ctx, []store.ID{id})
	if err != nil {
		return err
	}
	in, err := g.inLinks(ctx, sources[0])
	if err != nil {
		return err
	}
	out, err := g.outLinks(ctx, page.Doc)
	page.InLinks = mapped(in, func(l Link) extract.InLink { return extract.InLink{URL: l.URL, Title: l.Title} })
	page.OutLinks = mapped(out, func(l Link) string { return l.URL })
	return err
}

// inLinks describes the pages that link somewhere, in the order of their URLs.
func (g *graph) inLinks(ctx context.Context, sources []store.ID) ([]Link, error) {
	links, err := through(g.sources, sources, func(missed []int) ([]Link, error) {
		links, err := g.records.Links(ctx, mapped(missed, func(i int) store.ID { return sources[i] }))
		if err != nil {
			return nil, err
		}
		return g.describe(ctx, links)
	})
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.URL, b.URL) })
	return links, err
}

// outLinks describes where a page's links lead after known redirects, each place once, with its first anchor.
func (g *graph) outLinks(ctx context.Context, doc *extract.Doc) ([]Link, error) {
	ids := mapped(doc.Links, func(l extract.Link) store.ID { return store.IDOf(l.URL) })
	ends, err := through(g.ends, ids, func(missed []int) ([]Link, error) {
		links, err := follow(ctx, g.records, mapped(missed, func(i int) string { return doc.Links[i].URL }))
		if err != nil {
			return nil, err
		}
		return g.describe(ctx, links)
	})
	links, place := make([]Link, 0, len(ends)), make(map[string]int, len(ends))
	for i, end := range ends {
		at, seen := place[end.URL]
		if !seen {
			at, links = len(links), append(links, end)
			place[end.URL] = at
		}
		links[at].Anchor = cmp.Or(links[at].Anchor, doc.Links[i].Anchor)
	}
	return links, err
}

// describe gives a link the relevance of its page if it has one, and else the link model's score.
func (g *graph) describe(ctx context.Context, links []store.Link) ([]Link, error) {
	described := make([]Link, len(links))
	var stored []int
	for i := range links {
		l := &links[i]
		described[i] = Link{URL: strings.Clone(l.URL), State: stateName(l.State)}
		if l.Seq != 0 {
			stored = append(stored, i)
		} else {
			described[i].Relevance = g.linkScore(l)
		}
	}
	if len(stored) == 0 {
		return described, nil
	}
	pages, err := g.records.Pages(ctx, mapped(stored, func(i int) store.ID { return links[i].ID }), 0)
	for n := range pages {
		p, l := &pages[n].Page, &described[stored[n]]
		l.Title, l.Relevance = p.Title, float64(p.Verdict.Relevance)
	}
	return described, err
}

// through gives a link for each id, from the cache or else from load, which is told the places of those it must read.
func through(cache *lru.Cache[store.ID, Link], ids []store.ID, load func(missed []int) ([]Link, error)) ([]Link, error) {
	links := make([]Link, len(ids))
	var missed []int
	for i, id := range ids {
		var ok bool
		if links[i], ok = cache.Get(id); !ok {
			missed = append(missed, i)
		}
	}
	if len(missed) == 0 {
		return links, nil
	}
	loaded, err := load(missed)
	if err != nil {
		return nil, err
	}
	for n, i := range missed {
		links[i] = loaded[n]
		cache.Add(ids[i], loaded[n])
	}
	return links, nil
}

// Hubs are the leading pages of the link graph.
type Hubs struct {
	Hubs        []Ranked `json:"hubs"`
	Authorities []Ranked `json:"authorities"`
}

// Ranked is a page with its hub or authority value. Those of all pages sum to 1.
type Ranked struct {
	Page
	Value float64 `json:"value"`
}

// Hubs runs HITS on the links between stored pages. With onTopic, a link counts for the relevance of the page that it
// leads to, so that what every menu points to does not lead.
func (s *Service) Hubs(ctx context.Context, limit int, onTopic bool) (Hubs, error) {
	v, err := s.now(ctx)
	if err != nil {
		return Hubs{}, err
	}
	ids, relevance, err := v.nodes(ctx)
	if err != nil {
		return Hubs{}, err
	}
	// The store lists links by their target, so this is the graph reversed, whose hubs are the true authorities.
	reversed, err := v.reversedGraph(ctx, ids)
	if err != nil {
		return Hubs{}, err
	}
	if onTopic {
		reversed.SourceWeights = relevance
	}
	ranking, err := reversed.HITS(ctx, linkgraph.Tolerance)
	if err != nil {
		return Hubs{}, err
	}
	var top Hubs
	if top.Hubs, err = v.leaders(ctx, withValues(ids, ranking.Authorities), limit); err != nil {
		return Hubs{}, err
	}
	top.Authorities, err = v.leaders(ctx, withValues(ids, ranking.Hubs), limit)
	return top, err
}

// nodes lists the pages, exact duplicates apart.
func (v *snapshot) nodes(ctx context.Context) (ids []store.ID, relevance []float64, err error) {
	for pages := range spans(v.counts.Pages, 4096) {
		records, err := v.records.ScanPages(ctx, pages.after, pages.count, 0)
		if err != nil {
			return nil, nil, err
		}
		for i := range records {
			if p := &records[i].Page; p.Repeat != store.ExactDuplicate {
				ids, relevance = append(ids, p.ID), append(relevance, float64(p.Verdict.Relevance))
			}
		}
	}
	return ids, relevance, nil
}

func (v *snapshot) reversedGraph(ctx context.Context, ids []store.ID) (linkgraph.Graph, error) {
	numbers := make(map[store.ID]int32, len(ids))
	for i, id := range ids {
		numbers[id] = int32(i)
	}
	g := linkgraph.Graph{Links: make([][]int32, 0, len(ids)), Targets: len(ids)}
	for batch, err := range corpus.Map(ctx, chunks(ids, 64), func(batch []store.ID) ([][]store.ID, error) { return v.records.InLinks(ctx, batch) }) {
		if err != nil {
			return g, err
		}
		for _, sources := range batch {
			row := make([]int32, 0, len(sources))
			for _, source := range sources {
				if n, ok := numbers[source]; ok && int(n) != len(g.Links) {
					row = append(row, n)
				}
			}
			g.Links = append(g.Links, row)
		}
	}
	return g, nil
}

// leaders gives the pages with the highest values above 0.
func (v *snapshot) leaders(ctx context.Context, values []ranked, limit int) ([]Ranked, error) {
	values = slices.DeleteFunc(values, func(r ranked) bool { return r.value <= 0 })
	slices.SortFunc(values, highestFirst)
	values = first(values, limit)
	pages, err := each(ctx, v, mapped(values, rankedID), func(r *store.Record) Page { return v.page(&r.Page, v.verdict(r)) })
	leaders := make([]Ranked, len(pages))
	for i, page := range pages {
		leaders[i] = Ranked{page, values[i].value}
	}
	return leaders, err
}

// ranked is the least that is needed to put the pages or links of a whole crawl in order.
type ranked struct {
	id    store.ID
	value float64
}

func withValues(ids []store.ID, values []float64) []ranked {
	pairs := make([]ranked, len(ids))
	for i, id := range ids {
		pairs[i] = ranked{id, values[i]}
	}
	return pairs
}

func highestFirst(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.id, b.id))
}

func rankedID(r ranked) store.ID { return r.id }
