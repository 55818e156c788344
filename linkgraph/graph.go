// Package linkgraph holds sparse directed graphs and ranks their nodes by Kleinberg's HITS.
//
// One Graph type serves both of Forage's uses: pages that point to the terms they hold, and pages that point to
// pages. The same graph always gives the same ranking.
package linkgraph

// Graph is a 0/1 matrix of sources by targets, stored by row. Sources and targets are numbered apart, each from 0.
// In a graph of hyperlinks they are the same nodes, and Targets is len(Links).
type Graph struct {
	Links   [][]int32 // Links[s] lists the targets that source s points to, each once
	Targets int

	SourceWeights []float64 // what each source's links count for; nil is 1 for all
}
