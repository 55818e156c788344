package linkgraph

import "math"

// Relation is one way in which the nodes of a graph are neighbours.
type Relation interface {
	// Gather adds the values of each node's neighbours to its Mean. A node is never its own neighbour.
	Gather(values []float32, means []Mean)
}

// Mean is a weighted mean under way.
type Mean struct{ Sum, Weight float32 }

// Around gives each node the mean value of its neighbours. Its own counts for ownWeight, which must be above 0, so a
// node with no neighbours keeps its own.
func Around(values, own []float32, ownWeight float32, relations ...Relation) []float32 {
	means := make([]Mean, len(values))
	for _, r := range relations {
		r.Gather(values, means)
	}
	around := make([]float32, len(values))
	for i, mean := range means {
		around[i] = (mean.Sum + own[i]*ownWeight) / (mean.Weight + ownWeight)
	}
	return around
}

// Ties lists the neighbours of each node, one by one.
type Ties [][]Tie

// Tie is a neighbour, and how much it counts.
type Tie struct {
	To     int32
	Weight float32
}

// Gather makes Ties a Relation.
func (t Ties) Gather(values []float32, means []Mean) {
	for i, ties := range t {
		for _, tie := range ties {
			means[i].Sum += tie.Weight * values[tie.To]
			means[i].Weight += tie.Weight
		}
	}
}

// Groups makes neighbours of all that share a group, such as a list or a folder, at a cost that is linear in its size.
type Groups []Group

// Group is a set of nodes.
type Group struct {
	Members []int32 // each once
	Size    int     // with the members that are not nodes; 0 if there are none such
}

func (g *Group) size() float32 { return float32(max(g.Size, len(g.Members))) }

func (g *Group) sum(values []float32) (sum float32) {
	for _, member := range g.Members {
		sum += values[member]
	}
	return sum
}

// Gather makes Groups a Relation. A neighbour counts for its group's size to the power of -1.5, so that a large group
// as a whole says less than a small one.
func (groups Groups) Gather(values []float32, means []Mean) {
	for i := range groups {
		g := &groups[i]
		size, sum := g.size(), g.sum(values)
		weight := 1 / (size * float32(math.Sqrt(float64(size))))
		for _, member := range g.Members {
			means[member].Sum += weight * max(sum-values[member], 0)
			means[member].Weight += weight * float32(len(g.Members)-1)
		}
	}
}

// unseenWeight is what a member that is no node counts for in Best, as a value of 0.
const unseenWeight = 0.05

// Best gives each node the highest mean among its groups, without its own value and with doubt more values of 0.
func (groups Groups) Best(values []float32, doubt float32) []float32 {
	best := make([]float32, len(values))
	for i := range groups {
		g := &groups[i]
		seen := float32(len(g.Members))
		sum, others := g.sum(values), seen-1+doubt+unseenWeight*(g.size()-seen)
		for _, member := range g.Members {
			best[member] = max(best[member], (sum-values[member])/others)
		}
	}
	return best
}
