package store

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// This file is the Edges table, which says what links to a URL beyond the referrals that its link keeps.
//
// Most edges lead to the few pages that a whole site links to, and a row for each would be half of all that a crawl
// writes. So a commit puts such edges in one row, as a part of the backlog. A full backlog is filed as one row for each
// target.

// The backlog is filed once it has so many parts or edges. Every query for in-links reads all of it.
const (
	backlogParts = 64
	backlogEdges = 16 << 10
)

// edge is also the key of its row.
type edge struct{ to, from ID }

// edgeKind is the first byte of a row's value.
type edgeKind byte

const (
	noEdge       edgeKind = iota
	linkEdge              // from is a page that links to the target
	redirectEdge          // from redirects to the target, so its in-links are the target's too
	linkEdges             // pages that link to the target follow, and from is only a hash of them
	backlogRow            // the target is 0, which is no URL. Row 0 has the backlog's size, and rows 1 and up are its parts
)

func (e edge) key() []byte {
	key := binary.BigEndian.AppendUint64(append(make([]byte, 0, 17), byte(kv.Edges)), uint64(e.to))
	return binary.BigEndian.AppendUint64(key, uint64(e.from))
}

func backlogKey(row int) []byte { return edge{from: ID(row)}.key() }

type backlogSize struct{ parts, edges int }

func readBacklogSize(r *wire.Reader) backlogSize {
	r.Byte()
	return backlogSize{parts: min(r.Int(), backlogParts), edges: r.Int()}
}

func readBacklogPart(r *wire.Reader) []edge {
	r.Byte()
	return wire.List(r, 16, func(r *wire.Reader) edge { return edge{to: ID(r.Uint64()), from: ID(r.Uint64())} })
}

func readLinkEdges(r *wire.Reader) []ID {
	r.Byte()
	return wire.List(r, 8, func(r *wire.Reader) ID { return ID(r.Uint64()) })
}

func (t *txn) backlogSize() backlogSize {
	row := kv.Row{Key: backlogKey(0)}
	if row.Value = t.getOne(row.Key); row.Value == nil {
		return backlogSize{}
	}
	return decode(&t.loader, row, readBacklogSize)
}

// backlog gives the parts of the stored backlog. A repair may have dropped some.
func (t *txn) backlog(size backlogSize) (parts [][]edge) {
	var keys [][]byte
	for i := range size.parts {
		keys = append(keys, backlogKey(1+i))
	}
	for i, value := range t.get(keys) {
		if value != nil {
			parts = append(parts, decode(&t.loader, kv.Row{Key: keys[i], Value: value}, readBacklogPart))
		}
	}
	return parts
}

// saveEdges turns the transaction's edges into rows.
func (t *txn) saveEdges() {
	for e, kind := range t.edges {
		t.out.encode(e.key(), func(w *wire.Writer) {
			if kind != noEdge {
				w.Byte(byte(kind))
			}
		})
	}
	if len(t.bulkEdges) == 0 {
		return
	}
	if _, shared := t.reader.(kv.SharedTx); shared { // The workers would contend for one backlog.
		t.fileEdges([][]edge{t.bulkEdges})
		return
	}
	size := t.backlogSize()
	if size.parts < backlogParts && size.edges+len(t.bulkEdges) < backlogEdges {
		size = backlogSize{size.parts + 1, size.edges + len(t.bulkEdges)}
		t.putBacklogPart(size.parts, t.bulkEdges)
	} else {
		t.fileEdges(append(t.backlog(size), t.bulkEdges))
		size = backlogSize{} // The parts stay until they are overwritten: a deleted row slows the scans that pass it.
	}
	t.out.encode(backlogKey(0), func(w *wire.Writer) {
		w.Byte(byte(backlogRow))
		w.Int(size.parts)
		w.Int(size.edges)
	})
}

func (t *txn) putBacklogPart(row int, edges []edge) {
	t.out.encode(backlogKey(row), func(w *wire.Writer) {
		w.Byte(byte(backlogRow))
		w.Int(len(edges))
		for _, e := range edges {
			w.Uint64(uint64(e.to))
			w.Uint64(uint64(e.from))
		}
	})
}

// fileEdges writes one row for each target.
func (t *txn) fileEdges(parts [][]edge) {
	sources := map[ID][]ID{}
	for _, part := range parts {
		for _, e := range part {
			sources[e.to] = append(sources[e.to], e.from)
		}
	}
	for to, pages := range sources {
		w := append(make(wire.Writer, 0, 1+binary.MaxVarintLen32+8*len(pages)), byte(linkEdges))
		w.Int(len(pages))
		for _, page := range pages {
			w.Uint64(uint64(page))
		}
		t.out.set(edge{to: to, from: ID(xxhash.Sum64(w))}.key(), w)
	}
}

// inGraph holds what leads straight to each of some links.
type inGraph map[ID]*inEdges

type inEdges struct{ pages, redirects []ID }

// incoming reads the edges into the links, and into all that redirects to them.
func (t *txn) incoming(ids []ID) inGraph {
	graph := inGraph{}
	for len(ids) > 0 {
		var fresh []ID
		var ranges []kv.Range
		for _, id := range ids {
			if graph[id] != nil {
				continue
			}
			graph[id] = &inEdges{}
			if id != 0 {
				fresh = append(fresh, id)
				ranges = append(ranges, kv.Range{Prefix: numberKey(kv.Edges, id), Limit: math.MaxInt})
			}
		}
		links, edges := t.wholeLinks(fresh), t.scan(ranges...)
		ids = nil
		for i, id := range fresh {
			in := graph[id]
			for _, ref := range links[i].Referrals {
				in.pages = append(in.pages, ref.From)
			}
			for _, row := range edges[i] {
				t.readEdges(in, row)
			}
			ids = append(ids, in.redirects...)
		}
	}
	for _, part := range t.backlog(t.backlogSize()) {
		for _, e := range part {
			if in := graph[e.to]; in != nil {
				in.pages = append(in.pages, e.from)
			}
		}
	}
	return graph
}

func (t *txn) readEdges(in *inEdges, row kv.Row) {
	switch edgeKind(row.Value[0]) {
	case redirectEdge:
		in.redirects = append(in.redirects, lastID(row.Key))
	case linkEdges:
		in.pages = append(in.pages, decode(&t.loader, row, readLinkEdges)...)
	default:
		in.pages = append(in.pages, lastID(row.Key))
	}
}

// sources lists the pages that link to id, in the order of their ids.
func (g inGraph) sources(id ID) []ID {
	pages, seen := map[ID]bool{}, map[ID]bool{}
	for todo := []ID{id}; len(todo) > 0; todo = todo[1:] {
		if !seen[todo[0]] {
			seen[todo[0]] = true
			todo = append(todo, g[todo[0]].redirects...)
			for _, page := range g[todo[0]].pages {
				pages[page] = true
			}
		}
	}
	delete(pages, id)
	delete(pages, 0) // A sitemap.
	return slices.Sorted(maps.Keys(pages))
}
