package logistic

import (
	"math"
	"testing"

	"github.com/forage/forage/crawler/learn/internal/num"
)

func TestItFindsTheRateOfEachTrait(t *testing.T) {
	var cases Cases
	rates, bias := []float32{0.1, 0.5, 0.8}, []float32{1}
	for i, rate := range rates {
		for range 3000 {
			cases.Add(bias, []Sparse{{uint32(i), 1}}, rate, 1)
		}
	}
	w := cases.Solve(Prior{Means: []float32{0}, Spreads: []float32{1}, SparseSpread: 0.4})
	for i, rate := range rates {
		if got := num.Chance(w.Odds(bias, []Sparse{{uint32(i), 1}})); math.Abs(float64(got-rate)) > 0.02 {
			t.Errorf("a trait that paid %v of the time has chance %v", rate, got)
		}
	}
}

func TestWithNoCasesItKeepsThePrior(t *testing.T) {
	w := new(Cases).Solve(Prior{Means: []float32{2, -1}, Spreads: []float32{1, 1}})
	if odds := w.Odds([]float32{1, 3}, []Sparse{{7, 1}}); odds != -1 {
		t.Errorf("the odds are %v, want -1", odds)
	}
}
