package kernel

import "math"

// erfTerms are the coefficients of formula 7.1.28 in Abramowitz and Stegun's handbook, highest power first:
// 1 - erf(z) = (1 + a1 z + ... + a6 z^6)^-16 for z ≥ 0, to within 3e-7.
var erfTerms = [...]float32{0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1}

// leastExponent bounds how far below the largest a score counts. A smaller weight would change no sum, and could make a
// subnormal number, on which some processors are a hundred times slower.
const leastExponent = -40

// geluPortably uses x Φ(x) = max(x, 0) - |x|/2 (1 - erf(|x|/√2)).
func geluPortably(m Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		for j, x := range row {
			size := float32(math.Abs(float64(x)))
			z := size * (1 / math.Sqrt2)
			var power float32
			for _, term := range erfTerms {
				power = power*z + term
			}
			power *= power
			power *= power
			power *= power
			power *= power
			row[j] = max(x, 0) - size/2/power
		}
	}
}

func softmaxPortably(m Matrix, scale float32) {
	for j := range m.Cols {
		column := m.Data[j : (m.Rows-1)*m.Stride+j+1]
		largest := column[0]
		for i := 0; i < len(column); i += m.Stride {
			largest = max(largest, column[i])
		}
		var sum float32
		for i := 0; i < len(column); i += m.Stride {
			column[i] = float32(math.Exp(float64(max((column[i]-largest)*scale, leastExponent))))
			sum += column[i]
		}
		for i := 0; i < len(column); i += m.Stride {
			column[i] /= sum
		}
	}
}

// LayerNorm brings each column to a mean of 0 and a variance of 1, then multiplies row i by gain[i] and adds bias[i].
func LayerNorm(m Matrix, gain, bias []float32, epsilon float32) {
	means, scales := make([]float32, m.Cols), make([]float32, m.Cols)
	share := 1 / float32(m.Rows)
	for i := range m.Rows {
		for j, x := range m.Row(i)[:len(means)] {
			means[j] += x * share
		}
	}
	for i := range m.Rows {
		for j, x := range m.Row(i)[:len(means)] {
			scales[j] += (x - means[j]) * (x - means[j])
		}
	}
	for j, squares := range scales {
		scales[j] = float32(1 / math.Sqrt(float64(squares*share+epsilon)))
	}
	for i := range m.Rows {
		row, rowGain, rowBias := m.Row(i)[:len(means)], gain[i], bias[i]
		for j, x := range row {
			row[j] = (x-means[j])*scales[j]*rowGain + rowBias
		}
	}
}
