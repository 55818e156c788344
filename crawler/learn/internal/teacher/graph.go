package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/linkgraph"
)

// graph is the ways in which the pages of a sample are neighbours.
type graph struct {
	links  int              // between the sampled pages
	out    [][]int32        // the sampled pages that each links to
	linked linkgraph.Ties   // either way
	beside linkgraph.Ties   // their links stand near each other on some page, as the parts of a chapter do in its contents
	lists  linkgraph.Groups // linked from one list or paragraph
	hubs   linkgraph.Groups // linked from one page
	tags   linkgraph.Groups // that link to one URL, fetched or not
	names  linkgraph.Groups // whose URLs share a folder or a word
	hosts  linkgraph.Groups
}

const (
	// A linked page counts for 1 / (its links + fewLinks), so that menus count for little, and more if it links back.
	fewLinks = 3
	mutual   = 5
	// Links stand beside each other if at most this many apart.
	besideReach = 4
)

func newGraph(pages []*sample.Page) *graph {
	var ids table.Index
	var places []int32
	for i, p := range pages {
		if int(ids.Add(uint32(p.ID))) == len(places) {
			places = append(places, int32(i))
		}
	}
	g := &graph{out: make([][]int32, len(pages))}
	positions, in := make([][]int, len(pages)), make([][]int32, len(pages))
	for i, p := range pages {
		for position, id := range p.Out {
			if n := ids.Find(id); n >= 0 {
				g.out[i], positions[i] = append(g.out[i], places[n]), append(positions[i], position)
				in[places[n]] = append(in[places[n]], int32(i))
			}
		}
		g.links += len(g.out[i])
		g.hubs = append(g.hubs, linkgraph.Group{Members: g.out[i], Size: len(p.Out)})
	}
	g.tieLinked(pages, in)
	g.tieBeside(positions, in)
	g.group(pages)
	return g
}

func (g *graph) tieLinked(pages []*sample.Page, in [][]int32) {
	g.linked = make(linkgraph.Ties, len(pages))
	for i := range pages {
		ties := make([]linkgraph.Tie, 0, len(in[i])+len(g.out[i]))
		for _, j := range slices.Concat(in[i], g.out[i]) {
			ties = append(ties, linkgraph.Tie{To: j, Weight: 1 / float32(len(pages[j].Out)+len(in[j])+fewLinks)})
		}
		for k := len(in[i]); k < len(ties); k++ {
			if _, back := slices.BinarySearch(in[i], ties[k].To); back {
				ties[k].Weight *= mutual - 1 // it is listed twice
			}
		}
		g.linked[i] = ties
	}
}

func (g *graph) tieBeside(positions [][]int, in [][]int32) {
	g.beside = make(linkgraph.Ties, len(g.out))
	for hub, targets := range g.out {
		at := positions[hub]
		for a := range targets {
			for b := a + 1; b < len(targets) && at[b]-at[a] <= besideReach; b++ {
				i, j := targets[a], targets[b]
				weight := 1 / float32((at[b]-at[a])*max(len(in[i]), len(in[j])))
				g.beside[i] = append(g.beside[i], linkgraph.Tie{To: j, Weight: weight})
				g.beside[j] = append(g.beside[j], linkgraph.Tie{To: i, Weight: weight})
			}
		}
	}
}

func (g *graph) group(pages []*sample.Page) {
	var lists, tags, names, hosts grouper
	for i, p := range pages {
		for j := range p.Link.Referrals {
			if r := &p.Link.Referrals[j]; r.From != 0 {
				lists.add(table.Mix(uint32(r.From), r.Path), i, int(r.Siblings))
				lists.add(table.Mix(r.Segment, uint32(r.From)), i, 0)
			}
		}
		for _, id := range p.Out {
			tags.add(id, i, 0)
		}
		if p.URL == "" {
			continue
		}
		for _, word := range p.Words.Path {
			names.add(uint32(word), i, 0)
		}
		names.add(sample.FolderKey(p.URL), i, 0)
		hosts.add(p.Host, i, 0)
	}
	g.lists, g.tags, g.names, g.hosts = lists.groups(), tags.groups(), names.groups(), hosts.groups()
}

// spread lets values flow between neighbours.
func (g *graph) spread(values []float32) []float32 {
	return linkgraph.Spread(values, g.linked, g.lists, g.names)
}

// mostExcess keeps an index of pages on the subject from passing for one of them.
const mostExcess = 0.5

// excess is the logarithm of how many pages on a subject each page links to, over how many a page on it would with as
// many links. It stays near 0 where such pages seldom link to each other.
func (g *graph) excess(chances []float32) []float32 {
	cited := make([]float32, len(g.out))
	var usual table.Tally
	for i, targets := range g.out {
		for _, to := range targets {
			cited[i] += chances[to]
		}
		usual.Wanted += chances[i] * cited[i]
		usual.Pages += chances[i] * float32(g.hubs[i].Size)
	}
	rate := usual.Rate(0, 1)
	return mapped(cited, func(i int, x float32) float32 {
		return min(num.Log((x+1)/(rate*float32(g.hubs[i].Size)+1)), mostExcess)
	})
}

// grouper sorts pages into groups by key.
type grouper struct {
	keys    table.Index
	sizes   []int
	counts  []int32
	entries []struct{ group, page int32 }
}

func (g *grouper) add(key uint32, page, size int) {
	group := g.keys.Add(key)
	if int(group) == len(g.sizes) {
		g.sizes, g.counts = append(g.sizes, size), append(g.counts, 0)
	}
	g.counts[group]++
	g.entries = append(g.entries, struct{ group, page int32 }{group, int32(page)})
}

// groups are those with more than one page.
func (g *grouper) groups() linkgraph.Groups {
	groups, free := make(linkgraph.Groups, len(g.sizes)), make([]int32, len(g.entries))
	for i, n := range g.counts {
		groups[i], free = linkgraph.Group{Members: free[:0:n], Size: g.sizes[i]}, free[n:]
	}
	for _, e := range g.entries {
		groups[e.group].Members = append(groups[e.group].Members, e.page)
	}
	return slices.DeleteFunc(groups, func(group linkgraph.Group) bool { return len(group.Members) < 2 })
}
