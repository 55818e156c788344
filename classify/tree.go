package classify

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	treeMaxDepth = 100
	// treeLeafCost is how many training errors a leaf must save to survive pruning. Under 1, so that a tree can be
	// grown from one page a class.
	treeLeafCost = 0.99
)

// tree is a binary decision tree, grown by Gini impurity and pruned by cost and complexity, as in CART. Nodes are in
// preorder: a page whose value is at most the threshold goes on to the next node, and any other to above.
type tree struct {
	columns    []int32 // by node; -1 at a leaf
	thresholds []float32
	above      []int32
	scores     []float32 // by node, then class: the logarithm of the class's share
}

// entry is one value of the training matrix.
type entry struct {
	column, page int32
	value        float32
}

// grower holds what all the nodes share while a tree grows.
type grower struct {
	*tree
	data    *dataset
	isAbove []bool // by page, for the split at hand
}

func newTree(ctx context.Context, d *dataset, pages []int) *tree {
	var entries []entry
	for _, page := range pages {
		for i, column := range d.vectors[page].Columns {
			if value := d.vectors[page].Values[i]; value > 0 {
				entries = append(entries, entry{column, int32(page), value})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.column != b.column {
			return int(a.column - b.column)
		}
		return cmp.Or(cmp.Compare(b.value, a.value), int(a.page-b.page))
	})
	g := grower{&tree{}, d, make([]bool, len(d.classes))}
	g.grow(ctx, pages, entries, 0)
	return g.tree
}

// grow adds the subtree for pages and returns its cost. Entries are those pages', by column and then falling value.
func (g grower) grow(ctx context.Context, pages []int, entries []entry, depth int) float64 {
	sizes, total := g.data.classSizes(pages)
	node := len(g.columns)
	g.columns, g.thresholds, g.above = append(g.columns, -1), append(g.thresholds, 0), append(g.above, 0)
	for _, size := range sizes {
		g.scores = append(g.scores, float32(math.Log((size+1/float64(len(sizes)))/(total+1))))
	}
	leafCost := total - slices.Max(sizes) + treeLeafCost
	if leafCost <= 2*treeLeafCost || depth == treeMaxDepth || ctx.Err() != nil {
		return leafCost
	}
	chosen, threshold := g.bestSplit(entries, sizes, total)
	if len(chosen) == 0 {
		return leafCost
	}
	column := chosen[0].column
	lowPages, highPages, low, high := g.divide(pages, entries, chosen)
	cost := g.grow(ctx, lowPages, low, depth+1)
	above := len(g.columns)
	if cost += g.grow(ctx, highPages, high, depth+1); cost >= leafCost {
		n := node + 1
		*g.tree = tree{g.columns[:n], g.thresholds[:n], g.above[:n], g.scores[:n*len(sizes)]}
		return leafCost
	}
	g.columns[node], g.thresholds[node], g.above[node] = column, threshold, int32(above)
	return cost
}

// bestSplit returns the entries above the threshold that leaves the purest halves, if any beats not splitting.
// A half's purity is the sum of its squared class sizes over its size, which moving one page updates in constant time.
func (g grower) bestSplit(entries []entry, sizes []float64, total float64) (chosen []entry, threshold float32) {
	const slack = 1e-9
	squares := 0.0
	for _, size := range sizes {
		squares += size * size
	}
	best, moved := squares/total+slack, make([]float64, len(sizes))
	start, high, highSquares, lowSquares := 0, 0.0, 0.0, squares
	for i, e := range entries {
		if e.column != entries[start].column {
			start, high, highSquares, lowSquares = i, 0, 0, squares
			clear(moved)
		}
		class, w := g.data.classes[e.page], g.data.weights[e.page]
		highSquares += w * (2*moved[class] + w)
		lowSquares -= w * (2*(sizes[class]-moved[class]) - w)
		moved[class] += w
		high += w
		var next float32
		if i+1 < len(entries) && entries[i+1].column == e.column {
			next = entries[i+1].value
		}
		if middle := (e.value + next) / 2; middle < e.value && total-high > slack {
			if purity := highSquares/high + lowSquares/(total-high); purity > best {
				best, chosen, threshold = purity, entries[start:i+1], middle
			}
		}
	}
	return chosen, threshold
}

// divide parts the pages of chosen from the others. It reuses the memory of entries and keeps their order.
func (g grower) divide(pages []int, entries, chosen []entry) (lowPages, highPages []int, low, high []entry) {
	for _, page := range pages {
		g.isAbove[page] = false
	}
	for _, e := range chosen {
		g.isAbove[e.page] = true
	}
	low = entries[:0]
	for _, e := range entries {
		if g.isAbove[e.page] {
			high = append(high, e)
		} else {
			low = append(low, e)
		}
	}
	copy(entries[len(low):], high)
	return where(pages, func(page int) bool { return !g.isAbove[page] }),
		where(pages, func(page int) bool { return g.isAbove[page] }), low, entries[len(low):]
}

// step follows one branch. It also returns the entry of v that was tested, or -1 if v lacks the term.
func (t *tree) step(v Vector, node int) (next, tested int) {
	tested = slices.Index(v.Columns, t.columns[node])
	if tested >= 0 && v.Values[tested] > t.thresholds[node] {
		return int(t.above[node]), tested
	}
	return node + 1, tested
}

func (t *tree) score(v Vector, scores []float64) {
	node := 0
	for t.columns[node] >= 0 {
		node, _ = t.step(v, node)
	}
	for class := range scores {
		scores[class] = float64(t.scores[node*len(scores)+class])
	}
}

// explain credits each term tested on the page's path with the change that it made to the class's score.
func (t *tree) explain(v Vector, class int) []float64 {
	labels, shares := len(t.scores)/len(t.columns), make([]float64, len(v.Columns))
	for node := 0; t.columns[node] >= 0; {
		next, tested := t.step(v, node)
		if tested >= 0 {
			shares[tested] += float64(t.scores[next*labels+class] - t.scores[node*labels+class])
		}
		node = next
	}
	return shares
}

func (t *tree) write(e *encoder) {
	writeSlice(e, t.columns)
	writeSlice(e, t.thresholds)
	writeSlice(e, t.above)
	writeSlice(e, t.scores)
}

func readTree(d *decoder, labels int) *tree {
	t := &tree{readSlice[int32](d), readSlice[float32](d), readSlice[int32](d), readSlice[float32](d)}
	nodes := len(t.columns)
	d.require(nodes > 0 && len(t.thresholds) == nodes && len(t.above) == nodes && len(t.scores) == nodes*labels)
	for node := 0; node < nodes && d.ok(); node++ {
		d.require(t.columns[node] < 0 || node < int(t.above[node]) && int(t.above[node]) < nodes)
	}
	return t
}
