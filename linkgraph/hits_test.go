package linkgraph

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// dense is the graph's weighted matrix.
func dense(g Graph) [][]float64 {
	a := make([][]float64, len(g.Links))
	for s, targets := range g.Links {
		a[s] = make([]float64, g.Targets)
		for _, t := range targets {
			a[s][t] = 1
			if g.SourceWeights != nil {
				a[s][t] = g.SourceWeights[s]
			}
		}
	}
	return a
}

func transpose(a [][]float64) [][]float64 {
	t := make([][]float64, len(a[0]))
	for _, row := range a {
		for j, x := range row {
			t[j] = append(t[j], x)
		}
	}
	return t
}

// leadingEigenvector diagonalises AAᵀ by Jacobi rotations, which share nothing with the power method. It also returns
// the second eigenvalue's share of the first.
func leadingEigenvector(a [][]float64) (vector []float64, runnerUp float64) {
	n := len(a)
	m, basis := make([][]float64, n), make([][]float64, n)
	for i := range n {
		m[i], basis[i] = make([]float64, n), make([]float64, n)
		basis[i][i] = 1
		for j := range n {
			for k := range a[i] {
				m[i][j] += a[i][k] * a[j][k]
			}
		}
	}
	for sweep := range 30 * n * n {
		if p, q := sweep/n%n, sweep%n; p < q && m[p][q] != 0 {
			sin, cos := math.Sincos(math.Atan2(2*m[p][q], m[q][q]-m[p][p]) / 2)
			rotate := func(x, y *float64) { *x, *y = cos**x-sin**y, sin**x+cos**y }
			for k := range n {
				rotate(&m[p][k], &m[q][k])
				rotate(&basis[p][k], &basis[q][k])
			}
			for k := range n {
				rotate(&m[k][p], &m[k][q])
			}
		}
	}
	values := make([]float64, n)
	for i := range n {
		values[i] = m[i][i]
	}
	vector = basis[slices.Index(values, slices.Max(values))]
	sum := 0.0
	for _, x := range vector {
		sum += x
	}
	for i := range vector {
		vector[i] /= sum
	}
	slices.Sort(values)
	return vector, values[n-2] / values[n-1]
}

func TestHITSFindsTheLeadingEigenvectors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := Graph{Targets: rapid.IntRange(2, 8).Draw(t, "targets")}
		row := rapid.SliceOfDistinct(rapid.Int32Range(0, int32(g.Targets)-1), rapid.ID)
		g.Links = rapid.SliceOfN(row, 2, 8).Draw(t, "links")
		if weight := rapid.Float64Range(0.1, 2); rapid.Bool().Draw(t, "weighted") {
			g.SourceWeights = rapid.SliceOfN(weight, len(g.Links), len(g.Links)).Draw(t, "source weights")
		}
		hubs, runnerUp := leadingEigenvector(dense(g))
		authorities, _ := leadingEigenvector(transpose(dense(g)))
		if !(runnerUp < 0.95) {
			t.Skip("no single leading eigenvector")
		}
		r, err := g.HITS(t.Context(), Tolerance)
		near := func(x, y float64) bool { return math.Abs(x-y) < 1e-5 }
		if err != nil || !slices.EqualFunc(r.Hubs, hubs, near) || !slices.EqualFunc(r.Authorities, authorities, near) {
			t.Fatalf("got %v, %v; want hubs %v and authorities %v", r, err, hubs, authorities)
		}
	})
}

func TestHITSWithNoLinks(t *testing.T) {
	for _, nodes := range []int{0, 3} {
		r, err := Graph{Links: make([][]int32, nodes), Targets: nodes}.HITS(t.Context(), Tolerance)
		if zeros := make([]float64, nodes); err != nil || !slices.Equal(r.Hubs, zeros) || !slices.Equal(r.Authorities, zeros) {
			t.Errorf("%d nodes: got %v, %v", nodes, r, err)
		}
	}
}

func TestHITSStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Graph{Links: [][]int32{{1}, nil}, Targets: 2}).HITS(ctx, Tolerance); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
