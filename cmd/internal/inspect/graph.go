package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Graph reads the links into and out of pages. It remembers those it met last, since a site's pages share most of
// theirs. It is safe for concurrent use.
type Graph struct {
	*View
	sources *lru.Cache[store.ID, Link] // pages, as they are
	ends    *lru.Cache[store.ID, Link] // links, at the end of their redirects
}

// NewGraph makes a Graph that remembers nothing yet.
func NewGraph(v *View) *Graph {
	const remembered = 1 << 16
	sources, _ := lru.New[store.ID, Link](remembered) // fails only for a size under 1
	ends, _ := lru.New[store.ID, Link](remembered)
	return &Graph{v, sources, ends}
}

// Connect gives a page its in-links and out-links.
func (g *Graph) Connect(ctx context.Context, id store.ID, page *corpus.Page) error {
	sources, err := g.Records.InLinks(ctx, []store.ID{id})
	if err != nil {
		return err
	}
	in, err := g.inLinks(ctx, sources[0])
	if err != nil {
		return err
	}
	out, err := g.OutLinks(ctx, page.Doc)
	page.InLinks = list.Map(in, func(l Link) extract.InLink { return extract.InLink{URL: l.URL, Title: l.Title} })
	page.OutLinks = list.Map(out, func(l Link) string { return l.URL })
	return err
}

// inLinks describes the pages that link somewhere, in the order of their URLs.
func (g *Graph) inLinks(ctx context.Context, sources []store.ID) ([]Link, error) {
	links, err := through(g.sources, sources, func(missed []int) ([]Link, error) {
		links, err := g.Records.Links(ctx, list.Map(missed, func(i int) store.ID { return sources[i] }))
		if err != nil {
			return nil, err
		}
		return g.describe(ctx, links)
	})
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.URL, b.URL) })
	return links, err
}

// OutLinks describes where a page's links lead after known redirects, each place once, with its first anchor.
func (g *Graph) OutLinks(ctx context.Context, doc *extract.Doc) ([]Link, error) {
	ids := list.Map(doc.Links, func(l extract.Link) store.ID { return store.IDOf(l.URL) })
	ends, err := through(g.ends, ids, func(missed []int) ([]Link, error) {
		links, err := store.Follow(ctx, g.Records, list.Map(missed, func(i int) string { return doc.Links[i].URL })...)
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
func (g *Graph) describe(ctx context.Context, links []store.Link) ([]Link, error) {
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
	pages, err := g.Records.Pages(ctx, list.Map(stored, func(i int) store.ID { return links[i].ID }), 0)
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
