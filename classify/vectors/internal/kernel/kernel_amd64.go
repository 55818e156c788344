package kernel

import (
	"math"

	"golang.org/x/sys/cpu"
)

var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// GELU replaces each number x with x Φ(x), where Φ is the normal distribution function.
func GELU(m Matrix) {
	if !accelerated {
		geluPortably(m)
		return
	}
	m.mustHold(padded(m.Cols))
	for i := range m.Rows {
		geluRow(&m.Data[i*m.Stride], padded(m.Cols), &erfTerms, 1/math.Sqrt2)
	}
}

// Softmax replaces each column x with exp(scale x), divided by its sum.
func Softmax(m Matrix, scale float32) {
	if !accelerated {
		softmaxPortably(m, scale)
		return
	}
	const lanes, floatSize = 8, 4
	m.mustHold(padded(m.Cols))
	for j := 0; j < m.Cols; j += lanes {
		softmaxColumns(&m.Data[j], m.Rows, m.Stride*floatSize, &exp2Terms, scale*math.Log2E, leastExponent*math.Log2E)
	}
}

// exp2Terms are Taylor's series for 2^x, highest power first. For |x| ≤ 1/2 it is right to within 2e-7.
var exp2Terms = [...]float32{
	math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 / 720,
	math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 / 120,
	math.Ln2 * math.Ln2 * math.Ln2 * math.Ln2 / 24,
	math.Ln2 * math.Ln2 * math.Ln2 / 6,
	math.Ln2 * math.Ln2 / 2,
	math.Ln2,
	1,
}

//go:noescape
func multiplyTile(t *tile)

//go:noescape
func geluRow(row *float32, count int, terms *[7]float32, scale float32)

//go:noescape
func softmaxColumns(top *float32, rows, step int, terms *[7]float32, scale, least float32)
