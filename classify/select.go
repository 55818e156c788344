package classify

import (
	"cmp"
	"math"
	"slices"
)

// selectTerms keeps the terms whose authority is at least floor. The baselines keep as many
// terms as that would, but choose them by how well they tell the classes of pages apart.
func (b *block) selectTerms(d *dataset, pages []int, method string, floor float64) {
	if method == SelectHITS {
		b.keepOnly(func(column int) bool { return b.authority[column] >= floor })
		return
	}
	candidates := where(upTo(len(b.terms)), func(column int) bool { return b.kept[column] })
	quota := len(where(candidates, func(column int) bool { return b.authority[column] >= floor }))
	merits := b.merits(d, pages, method)
	slices.SortStableFunc(candidates, func(x, y int) int { return cmp.Compare(merits[y], merits[x]) })
	chosen := make([]bool, len(b.terms))
	for _, column := range candidates[:quota] {
		chosen[column] = true
	}
	b.keepOnly(func(column int) bool { return chosen[column] })
}

// merits are, for each term, its greatest chi-square over the classes or its information gain.
func (b *block) merits(d *dataset, pages []int, method string) []float64 {
	merits, holders := make([]float64, len(b.terms)), b.holders(pages)
	for class := range d.labels {
		members := where(pages, func(page int) bool { return d.classes[page] == class })
		for column, both := range b.holders(members) {
			c := contingency{float64(both), float64(holders[column]), float64(len(members)), float64(len(pages))}
			if method == SelectChi2 {
				merits[column] = max(merits[column], c.chiSquare())
			} else {
				merits[column] += c.information()
			}
		}
	}
	return merits
}

// holders counts, for each term, the pages among these that hold it.
func (b *block) holders(pages []int) []int32 {
	counts := make([]int32, len(b.terms))
	for _, page := range pages {
		for _, column := range b.columns[page] {
			counts[column]++
		}
	}
	return counts
}

// contingency counts the pages that hold a term, that are in a class, that are both, and all of them.
type contingency struct{ both, term, class, all float64 }

func (c contingency) chiSquare() float64 {
	spread := c.term * (c.all - c.term) * c.class * (c.all - c.class)
	if spread == 0 {
		return 0
	}
	excess := c.both*c.all - c.term*c.class
	return c.all * excess * excess / spread
}

// information is this class's part of the mutual information between the term and the label.
func (c contingency) information() float64 {
	return cellInformation(c.both, c.term, c.class, c.all) + cellInformation(c.class-c.both, c.all-c.term, c.class, c.all)
}

// cellInformation is one cell's part of the mutual information of a table, given the sums of its row and column.
func cellInformation(cell, row, column, all float64) float64 {
	if cell == 0 {
		return 0
	}
	return cell / all * math.Log(cell*all/(row*column))
}
