package classify

import (
	"cmp"
	"slices"
)

// knn lets a page's nearest neighbours vote, each with its similarity. The training pages are stored by column, so a
// page is compared only with those that share a term with it.
type knn struct {
	neighbors int
	starts    []int32   // by column, and one more: where its entries begin
	pages     []int32   // by entry
	values    []float32 // by entry
	classes   []int32   // by page
	weights   []float32 // by page
}

func newKNN(d *dataset, pages []int, neighbors int) *knn {
	k := &knn{neighbors: neighbors, starts: make([]int32, d.columns+1)}
	for _, page := range pages {
		k.classes, k.weights = append(k.classes, int32(d.classes[page])), append(k.weights, float32(d.weights[page]))
		for _, column := range d.vectors[page].Columns {
			k.starts[column+1]++
		}
	}
	for column := range d.columns {
		k.starts[column+1] += k.starts[column]
	}
	k.pages, k.values = make([]int32, k.starts[d.columns]), make([]float32, k.starts[d.columns])
	next := slices.Clone(k.starts)
	for number, page := range pages {
		v := d.vectors[page]
		for i, column := range v.Columns {
			k.pages[next[column]], k.values[next[column]] = int32(number), v.Values[i]
			next[column]++
		}
	}
	return k
}

type neighbor struct {
	page       int
	similarity float32
}

// nearest lists the most similar pages, best first. A page that shares nothing with v is no neighbour.
func (k *knn) nearest(v Vector) []neighbor {
	similarities := make([]float32, len(k.classes))
	for i, column := range v.Columns {
		from, to := k.starts[column], k.starts[column+1]
		x, values := v.Values[i], k.values[from:to]
		for j, page := range k.pages[from:to] {
			similarities[page] += x * values[j]
		}
	}
	var best []neighbor
	for page, s := range similarities {
		if s > 0 && (len(best) < k.neighbors || s > best[len(best)-1].similarity) {
			at, _ := slices.BinarySearchFunc(best, s, func(n neighbor, s float32) int { return cmp.Compare(s, n.similarity) })
			best = slices.Insert(best, at, neighbor{page, s})
			best = best[:min(len(best), k.neighbors)]
		}
	}
	return best
}

// score is each class's share of the vote.
func (k *knn) score(v Vector, scores []float64) {
	clear(scores)
	total := 0.0
	for _, n := range k.nearest(v) {
		vote := float64(n.similarity * k.weights[n.page])
		scores[k.classes[n.page]] += vote
		total += vote
	}
	for class := range scores {
		scores[class] /= cmp.Or(total, 1)
	}
}

// explain is each term's part in the votes for class, less its part in the votes against.
func (k *knn) explain(v Vector, class int) []float64 {
	votes := make([]float32, len(k.classes))
	for _, n := range k.nearest(v) {
		votes[n.page] = -k.weights[n.page]
		if int(k.classes[n.page]) == class {
			votes[n.page] = k.weights[n.page]
		}
	}
	shares := make([]float64, len(v.Columns))
	for i, column := range v.Columns {
		for at := k.starts[column]; at < k.starts[column+1]; at++ {
			shares[i] += float64(votes[k.pages[at]] * k.values[at] * v.Values[i])
		}
	}
	return shares
}

func (k *knn) write(e *encoder) {
	writeSlice(e, k.starts)
	writeSlice(e, k.pages)
	writeSlice(e, k.values)
	writeSlice(e, k.classes)
	writeSlice(e, k.weights)
}

func readKNN(d *decoder, labels, columns, neighbors int) *knn {
	k := &knn{neighbors, readSlice[int32](d), readSlice[int32](d), readSlice[float32](d), readSlice[int32](d), readSlice[float32](d)}
	d.require(len(k.starts) == columns+1 && slices.IsSorted(k.starts) && allBelow(k.starts, len(k.pages)+1))
	d.require(len(k.values) == len(k.pages) && allBelow(k.pages, len(k.classes)))
	d.require(len(k.weights) == len(k.classes) && allBelow(k.classes, labels))
	return k
}

// allBelow reports whether every one of indexes fits a slice of length n.
func allBelow(indexes []int32, n int) bool {
	return !slices.ContainsFunc(indexes, func(i int32) bool { return i < 0 || int(i) >= n })
}
