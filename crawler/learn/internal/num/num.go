// Package num is the arithmetic of learning, in float32.
package num

import (
	"math"
	"slices"
)

// Log is the natural logarithm.
func Log(x float32) float32 { return float32(math.Log(float64(x))) }

// Exp is e to the power of x.
func Exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// Sqrt is the square root.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// MaxOdds keeps a chance off 0 and 1, where float32 could no longer tell two apart.
const MaxOdds = 14

// Chance turns log-odds into a probability.
func Chance(odds float32) float32 { return 1 / (1 + Exp(-Clamp(odds, -MaxOdds, MaxOdds))) }

// Odds turns a probability into log-odds.
func Odds(chance float32) float32 { return Clamp(Log(chance/(1-chance)), -MaxOdds, MaxOdds) }

// Clamp brings x within bounds.
func Clamp(x, low, high float32) float32 { return min(max(x, low), high) }

// One is 1 for yes and 0 for no.
func One(yes bool) float32 {
	if yes {
		return 1
	}
	return 0
}

// Fade falls from 1 at 0, through a half at half.
func Fade(x int, half float32) float32 {
	ratio := float32(x) / half
	return 1 / (1 + ratio*ratio)
}

// Sum adds values up.
func Sum(values []float32) (sum float32) {
	for _, x := range values {
		sum += x
	}
	return sum
}

// MeanOfBest is the mean of the n highest values, or 0 of none.
func MeanOfBest(values []float32, n int) float32 {
	sorted := slices.Sorted(slices.Values(values))
	best := sorted[max(len(sorted)-n, 0):]
	return Sum(best) / float32(max(len(best), 1))
}
