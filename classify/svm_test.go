package classify

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// drawDataset makes a small problem that is seldom separable, with a page in every class.
func drawDataset(t *rapid.T) *dataset {
	d := &dataset{labels: rapid.IntRange(2, 4).Draw(t, "labels"), columns: 6}
	for page := range rapid.IntRange(d.labels, 30).Draw(t, "pages") {
		v := Vector{Columns: rapid.SliceOfDistinct(rapid.Int32Range(0, 5), rapid.ID).Draw(t, "columns")}
		v.Values = rapid.SliceOfN(rapid.Float32Range(-1, 1), len(v.Columns), len(v.Columns)).Draw(t, "values")
		d.vectors, d.squares = append(d.vectors, v), append(d.squares, v.squaredLength())
		d.classes, d.weights = append(d.classes, page%d.labels), append(d.weights, rapid.Float64Range(0.1, 2).Draw(t, "weight"))
	}
	return d
}

// The primal objective is smooth and strictly convex, so its optimum is the one point where its gradient is zero.
// There, each alpha is also twice its page's cost times its slack.
func TestSVMMeetsItsOptimalityConditions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDataset(t)
		pages := upTo(len(d.classes))
		for _, m := range newSVM(d, rapid.Float64Range(0.05, 1).Draw(t, "cost")).machines {
			m.solve(t.Context(), pages[:rapid.IntRange(0, len(pages)).Draw(t, "warm start")], svmTolerance)
			m.solve(t.Context(), pages, 1e-5)
			gradient, biasGradient := append(Dense(nil), m.weights...), m.bias
			for page, v := range d.vectors {
				pull := 2 * m.cost[page] * max(0, 1-m.sign[page]*m.margin(page))
				if math.Abs(m.alpha[page]-pull) > 1e-3 {
					t.Fatalf("page %d has alpha %v, want %v", page, m.alpha[page], pull)
				}
				gradient.Add(v, -pull*m.sign[page])
				biasGradient -= pull * m.sign[page]
			}
			for _, g := range append(gradient, float32(biasGradient)) {
				if !(max(g, -g) < 2e-3) {
					t.Fatalf("the gradient is %v, and %v for the bias", gradient, biasGradient)
				}
			}
		}
	})
}
