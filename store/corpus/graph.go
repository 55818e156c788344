package corpus

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	maxRedirects = 20
	maxExcerpt   = 255      // bytes kept of an anchor or a title
	chunkSize    = 64 << 10 // edges in one allocation, so that growing copies nothing
)

// graph is the links between the pages of an input. It holds no page text: a link costs 16 bytes and, unless it is
// a common one, its anchor. After finish it is safe for concurrent use.
type graph struct {
	pages     []node
	index     map[store.ID]int
	redirects map[store.ID]redirect
	aliases   map[store.ID][]string // after finish: the URLs whose redirects end at a URL
	anchors   anchorPool

	found [][]edge   // before finish
	in    [][]origin // after it: for each page, the links to it
}

type node struct{ url, title string }

type redirect struct{ from, to string }

type edge struct {
	to store.ID
	origin
}

// origin is where a link stands: a page's index, and an anchor's in the pool.
type origin struct{ page, anchor uint32 }

func newGraph() *graph {
	return &graph{index: map[store.ID]int{}, redirects: map[store.ID]redirect{}, anchors: anchorPool{seed: maphash.MakeSeed()}}
}

func (g *graph) addRedirect(url, target string) { g.redirects[store.IDOf(url)] = redirect{url, target} }

// addPage records a page and, if doc is not nil, its links. Several captures of one URL are one page.
func (g *graph) addPage(url string, doc *extract.Doc) {
	if url == "" {
		return
	}
	id := store.IDOf(url)
	page, known := g.index[id]
	if !known {
		page = len(g.pages)
		g.index[id] = page
		g.pages = append(g.pages, node{url: strings.Clone(url)})
	}
	if doc == nil {
		return
	}
	g.pages[page].title = strings.Clone(excerpt(doc.Title))
	for _, link := range doc.Links {
		if n := len(g.found); n == 0 || len(g.found[n-1]) == chunkSize {
			g.found = append(g.found, make([]edge, 0, chunkSize))
		}
		chunk := &g.found[len(g.found)-1]
		*chunk = append(*chunk, edge{store.IDOf(link.URL), origin{uint32(page), g.anchors.add(excerpt(link.Anchor))}})
	}
}

func excerpt(text string) string {
	if len(text) <= maxExcerpt {
		return text
	}
	return strings.ToValidUTF8(text[:maxExcerpt], "")
}

// finish files each link under the page that it leads to, and drops those that leave the input.
func (g *graph) finish() {
	g.aliases = map[store.ID][]string{}
	for from, r := range g.redirects {
		if end, _ := g.follow(from); end != from {
			g.aliases[end] = append(g.aliases[end], r.from)
		}
	}
	for _, urls := range g.aliases {
		slices.Sort(urls)
	}

	g.in = make([][]origin, len(g.pages))
	for i, chunk := range g.found {
		for _, e := range chunk {
			end, _ := g.follow(e.to)
			if to, ok := g.index[end]; ok && to != int(e.page) {
				g.in[to] = append(g.in[to], e.origin)
			}
		}
		g.found[i] = nil
	}
	// One link from each page is kept: its first that has an anchor.
	for to, links := range g.in {
		slices.SortStableFunc(links, func(a, b origin) int {
			return cmp.Or(cmp.Compare(a.page, b.page), cmp.Compare(min(b.anchor, 1), min(a.anchor, 1)))
		})
		g.in[to] = slices.CompactFunc(links, func(a, b origin) bool { return a.page == b.page })
	}
}

// follow goes along the known redirects as far as a page, or their end, and gives the last one's target if there was
// one. A loop ends where it began.
func (g *graph) follow(id store.ID) (end store.ID, target string) {
	end = id
	for range maxRedirects + 1 {
		next, redirects := g.redirects[end]
		if _, isPage := g.index[end]; isPage || !redirects {
			return end, target
		}
		end, target = store.IDOf(next.to), next.to
	}
	return id, ""
}

// find gives the page that a URL leads to.
func (g *graph) find(url string) (id store.ID, ok bool) {
	id, _ = g.follow(store.IDOf(url))
	_, ok = g.index[id]
	return id, ok
}

// resolve gives the end of a URL's known redirects, whether or not a page is there.
func (g *graph) resolve(url string) string {
	end, target := g.follow(store.IDOf(url))
	if page, ok := g.index[end]; ok {
		return g.pages[page].url
	}
	return cmp.Or(target, url)
}

func (g *graph) inLinks(url string) []extract.InLink {
	page, ok := g.index[store.IDOf(url)]
	if !ok || len(g.in[page]) == 0 {
		return nil
	}
	links := make([]extract.InLink, len(g.in[page]))
	for i, link := range g.in[page] {
		from := g.pages[link.page]
		links[i] = extract.InLink{URL: from.url, Title: from.title, Anchor: g.anchors.get(link.anchor)}
	}
	return links
}

func (g *graph) redirectedFrom(url string) []string { return g.aliases[store.IDOf(url)] }

// sample shows what the pages' URLs look like.
func (g *graph) sample() string {
	if len(g.pages) == 0 {
		return `"": the records have no url`
	}
	return g.pages[0].url
}

// anchorPool packs anchors end to end, each after its length. A small table remembers recent ones, so that
// the menus that every page repeats are stored about once. The empty anchor is number 0.
type anchorPool struct {
	chunks [][]byte
	recent [1 << 16]uint32
	seed   maphash.Seed
}

// A number is a chunk's index and an offset in it, which gives the pool 4 GiB. Anchors past that are dropped.
const (
	poolChunk  = 1 << 20
	poolChunks = 1<<12 - 1
)

func (p *anchorPool) add(anchor string) uint32 {
	if anchor == "" {
		return 0
	}
	recent := &p.recent[uint16(maphash.String(p.seed, anchor))]
	if string(p.bytes(*recent)) == anchor {
		return *recent
	}
	if n := len(p.chunks); n == 0 || len(p.chunks[n-1])+1+len(anchor) > poolChunk {
		if n == poolChunks {
			return 0
		}
		p.chunks = append(p.chunks, make([]byte, 0, poolChunk))
	}
	chunk := &p.chunks[len(p.chunks)-1]
	*recent = uint32(len(p.chunks))*poolChunk + uint32(len(*chunk))
	*chunk = append(append(*chunk, byte(len(anchor))), anchor...)
	return *recent
}

func (p *anchorPool) get(number uint32) string { return string(p.bytes(number)) }

func (p *anchorPool) bytes(number uint32) []byte {
	if number == 0 {
		return nil
	}
	rest := p.chunks[number/poolChunk-1][number%poolChunk:]
	return rest[1 : 1+int(rest[0])]
}
