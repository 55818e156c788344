package classify

// Vector is a page after weighting. Each block has a fixed length, so the dot product of two vectors is the weighted
// sum of their blocks' cosines. Columns are those of one Weighting; each appears once, in no useful order.
type Vector struct {
	Columns []int32
	Values  []float32
}

func (v Vector) squaredLength() float64 {
	sum := 0.0
	for _, x := range v.Values {
		sum += float64(x) * float64(x)
	}
	return sum
}

// Dense has a value for every column of a Weighting: a centroid, a query, or a class's weights.
type Dense []float32

// Add adds a multiple of v.
func (d Dense) Add(v Vector, times float64) {
	factor, values := float32(times), v.Values[:len(v.Columns)]
	for i, column := range v.Columns {
		d[column] += factor * values[i]
	}
}

// Dot is the dot product with v.
func (d Dense) Dot(v Vector) float64 {
	// Four sums, so that each addition need not wait for the one before.
	var a, b, c, e float32
	columns, values := v.Columns, v.Values
	for ; len(columns) >= 4 && len(values) >= 4; columns, values = columns[4:], values[4:] {
		a += d[columns[0]] * values[0]
		b += d[columns[1]] * values[1]
		c += d[columns[2]] * values[2]
		e += d[columns[3]] * values[3]
	}
	for i, column := range columns {
		a += d[column] * values[i]
	}
	return float64(a + b + c + e)
}
