package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// eachWay runs a test with the assembly, if this processor has any, and without.
func eachWay(t *testing.T, test func(*rapid.T, *rand.Rand)) {
	defer func(was bool) { accelerated = was }(accelerated)
	for _, accelerated = range slices.Compact([]bool{accelerated, false}) {
		t.Run(fmt.Sprint("accelerated=", accelerated), rapid.MakeCheck(func(t *rapid.T) {
			test(t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		}))
	}
}

// randomMatrix has NaN in its padding, which must reach no result.
func randomMatrix(random *rand.Rand, rows, cols int, spread float64) Matrix {
	var m Matrix
	m.Reshape(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(math.NaN())
		if i%m.Stride < cols {
			m.Data[i] = float32(random.NormFloat64() * spread)
		}
	}
	return m
}

func (m Matrix) at(i, j int) float64 { return float64(m.Row(i)[j]) }

func (m Matrix) clone() Matrix {
	m.Data = slices.Clone(m.Data)
	return m
}

func compare(t *rapid.T, got Matrix, tolerance float64, want func(i, j int) float64) {
	for i := range got.Rows {
		for j := range got.Cols {
			if expected := want(i, j); !(math.Abs(got.at(i, j)-expected) <= tolerance) {
				t.Fatalf("row %d, column %d is %v, want %v", i, j, got.at(i, j), expected)
			}
		}
	}
}

func TestProductIsTheSumOfProducts(t *testing.T) {
	eachWay(t, func(t *rapid.T, random *rand.Rand) {
		rows, cols := rapid.IntRange(1, 20).Draw(t, "rows"), rapid.IntRange(1, 50).Draw(t, "cols")
		depth := rapid.SampledFrom([]int{1, 7, 32, maxDepth, maxDepth + 1, 2*maxDepth + 5}).Draw(t, "depth")
		p := Product{A: randomMatrix(random, rows, depth, 1), B: randomMatrix(random, depth, cols, 1)}
		left := p.A.at
		if rapid.Bool().Draw(t, "transpose") {
			p.A, p.TransposeA = randomMatrix(random, depth, rows, 1), true
			left = func(i, k int) float64 { return p.A.at(k, i) }
		}
		if rapid.Bool().Draw(t, "bias") {
			p.Bias = randomMatrix(random, 1, rows, 1).Row(0)
		}
		want := func(i, j int) (sum float64) {
			for k := range depth {
				sum += left(i, k) * p.B.at(k, j)
			}
			if p.Bias != nil {
				sum += float64(p.Bias[i])
			}
			return sum
		}
		before := randomMatrix(random, rows+2, cols, 1)
		stored, added := before.clone(), before.clone()
		p.Store(stored.Slice(1, rows))
		p.AddTo(added.Slice(1, rows))
		compare(t, stored, 1e-3, func(i, j int) float64 {
			if i == 0 || i > rows {
				return before.at(i, j)
			}
			return want(i-1, j)
		})
		compare(t, added.Slice(1, rows), 1e-3, func(i, j int) float64 { return before.at(i+1, j) + want(i, j) })
	})
}

func TestAProductOfTheWrongShapePanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	square := randomMatrix(random, 4, 4, 1)
	for name, b := range map[string]Matrix{
		"too few rows": randomMatrix(random, 3, 4, 1),
		"no padding":   {make([]float32, 16), 4, 4, 4},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it did not panic")
				}
			}()
			Product{A: square, B: b}.Store(square.clone())
		})
	}
}

func drawMatrix(t *rapid.T, random *rand.Rand) Matrix {
	spread := rapid.SampledFrom([]float64{0.1, 3, 1000}).Draw(t, "spread")
	return randomMatrix(random, rapid.IntRange(1, 40).Draw(t, "rows"), rapid.IntRange(1, 40).Draw(t, "cols"), spread)
}

func TestGELUAgreesWithErf(t *testing.T) {
	eachWay(t, func(t *rapid.T, random *rand.Rand) {
		m := drawMatrix(t, random)
		got := m.clone()
		GELU(got)
		compare(t, got, 2e-6, func(i, j int) float64 { return m.at(i, j) / 2 * (1 + math.Erf(m.at(i, j)/math.Sqrt2)) })
	})
}

func TestSoftmaxAgreesWithExp(t *testing.T) {
	eachWay(t, func(t *rapid.T, random *rand.Rand) {
		const scale = 0.25
		m := drawMatrix(t, random)
		got := m.clone()
		Softmax(got, scale)
		compare(t, got, 2e-6, func(i, j int) float64 {
			var sum float64
			for k := range m.Rows {
				sum += math.Exp(scale * (m.at(k, j) - m.at(i, j)))
			}
			return 1 / sum
		})
	})
}

func TestLayerNormStandardizesColumns(t *testing.T) {
	eachWay(t, func(t *rapid.T, random *rand.Rand) {
		const epsilon = 1e-3
		m := drawMatrix(t, random)
		got, terms := m.clone(), randomMatrix(random, 2, m.Rows, 1)
		LayerNorm(got, terms.Row(0), terms.Row(1), epsilon)
		compare(t, got, 1e-3, func(i, j int) float64 {
			var mean, variance float64
			for k := range m.Rows {
				mean += m.at(k, j) / float64(m.Rows)
			}
			for k := range m.Rows {
				variance += math.Pow(m.at(k, j)-mean, 2) / float64(m.Rows)
			}
			return (m.at(i, j)-mean)/math.Sqrt(variance+epsilon)*terms.at(0, i) + terms.at(1, i)
		})
	})
}

// BenchmarkProduct has the shapes of MiniLM's layers, on 128 tokens.
func BenchmarkProduct(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{384, 384}, {1536, 384}, {384, 1536}} {
		rows, depth, cols := shape[0], shape[1], 128
		b.Run(fmt.Sprintf("%dx%d", rows, depth), func(b *testing.B) {
			p := Product{A: randomMatrix(random, rows, depth, 1), B: randomMatrix(random, depth, cols, 1)}
			c := randomMatrix(random, rows, cols, 1)
			for b.Loop() {
				p.Store(c)
			}
			b.ReportMetric(float64(2*rows*depth*cols*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	}
}
