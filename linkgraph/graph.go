// Package linkgraph holds sparse directed graphs and ranks their nodes by Kleinberg's HITS.
//
// One Graph type serves both of Forage's uses: pages that point to the terms they hold, and pages that point to
// pages. The same graph always gives the same ranking.
package linkgraph

import "slices"

// Graph is a 0/1 matrix of sources by targets, stored by row. Sources and targets are numbered apart, each from 0.
// In a graph of hyperlinks they are the same nodes, and Targets is len(Links).
type Graph struct {
	Links   [][]int32 // Links[s] lists the targets that source s points to, each once
	Targets int

	// A link counts for the product of the weights at its two ends. Nil gives every node a weight of 1.
	SourceWeights []float64
	TargetWeights []float64
}

// Edge is a link from one numbered node to another.
type Edge struct{ From, To int32 }

// FromEdges builds the graph of hyperlinks among nodes 0 to nodes-1. A repeated edge counts once, and a node's link
// to itself not at all.
func FromEdges(nodes int, edges []Edge) Graph {
	degree := make([]int, nodes)
	for _, e := range edges {
		degree[e.From]++
	}
	links, free := make([][]int32, nodes), make([]int32, len(edges))
	for node, n := range degree {
		links[node], free = free[:0:n], free[n:]
	}
	for _, e := range edges {
		if e.From != e.To {
			links[e.From] = append(links[e.From], e.To)
		}
	}
	for node, targets := range links {
		slices.Sort(targets)
		links[node] = slices.Compact(targets)
	}
	return Graph{Links: links, Targets: nodes}
}
