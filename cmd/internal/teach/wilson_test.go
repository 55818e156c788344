package teach

import (
	"math"
	"testing"
)

func TestWilsonInterval(t *testing.T) {
	for _, c := range []struct {
		right, checks float64
		low, high     float64
	}{{0, 0, 0, 1}, {5, 10, 0.2366, 0.7634}, {10, 10, 0.7225, 1}, {0, 10, 0, 0.2775}} {
		if low, high := wilson(c.right, c.checks); math.Abs(low-c.low) > 1e-4 || math.Abs(high-c.high) > 1e-4 {
			t.Errorf("wilson(%v, %v) = %v, %v", c.right, c.checks, low, high)
		}
	}
}
