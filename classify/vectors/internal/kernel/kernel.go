// Package kernel has the arithmetic that a transformer spends its time on.
//
// Activations are held with a row for each feature and a column for each token. A layer is then weights × activations,
// in which the weights are read one number at a time and the tokens a vector at a time. So the weights are used as they
// lie in the model's file, with no packed copy, and whatever is done to each token is done to many at once.
package kernel

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

const (
	// A tile of the product is kept in registers: 12 of the 16 on amd64, and 24 of the 32 on arm64.
	tileRows, tileCols = 6, 16

	// maxDepth is how many rows of the right-hand matrix one pass reads. For 128 tokens they take 220 kB, and so stay
	// in the second-level cache.
	maxDepth = 384
)

// Matrix is stored row by row. Stride is the distance from one row to the next.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Reshape makes m a matrix of activations, in its own memory if that is large enough. The contents are undefined.
// Its rows are padded to whole tiles, and to an odd number of them, so that a column spreads over all of the cache's sets.
func (m *Matrix) Reshape(rows, cols int) {
	m.Rows, m.Cols = rows, cols
	m.Stride = (padded(cols)/tileCols | 1) * tileCols
	if size := rows * m.Stride; size <= cap(m.Data) {
		m.Data = m.Data[:size]
	} else {
		m.Data = make([]float32, size)
	}
}

func padded(cols int) int { return (cols + tileCols - 1) / tileCols * tileCols }

// Row returns one row, without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns count rows, from the row start on. They share m's memory.
func (m Matrix) Slice(start, count int) Matrix {
	return Matrix{m.Data[start*m.Stride:][:count*m.Stride], count, m.Cols, m.Stride}
}

// Product is A×B, with Bias[i] added to row i. B must have been made by Reshape.
type Product struct {
	A, B       Matrix
	Bias       []float32 // may be nil
	TransposeA bool
}

// Store writes the product to c, which must have been made by Reshape.
func (p Product) Store(c Matrix) { p.multiply(c, false) }

// AddTo adds the product to c, which must have been made by Reshape.
func (p Product) AddTo(c Matrix) { p.multiply(c, true) }

func (p Product) multiply(c Matrix, add bool) {
	rows, depth := p.A.Rows, p.A.Cols
	if p.TransposeA {
		rows, depth = depth, rows
	}
	// The assembly checks no bounds.
	if rows != c.Rows || depth != p.B.Rows || p.B.Cols != c.Cols {
		panic("kernel: the shapes do not match")
	}
	p.A.mustHold(p.A.Cols)
	p.B.mustHold(padded(c.Cols))
	c.mustHold(padded(c.Cols))
	if accelerated {
		p.multiplyTiles(c, add)
	} else {
		p.multiplyPortably(c, add)
	}
}

func (m Matrix) mustHold(cols int) {
	if m.Stride < cols || len(m.Data) < (m.Rows-1)*m.Stride+cols {
		panic("kernel: a matrix is smaller than its shape")
	}
}

// tile is the work of one call to the assembly: tileRows rows of the product, a tile at a time. Steps are in bytes.
type tile struct {
	a, c         [tileRows]*float32
	bias         [tileRows]float32
	b            *float32
	aStep, bStep int
	depth, count int
	add          bool
}

func (p Product) multiplyTiles(c Matrix, add bool) {
	const floatSize = 4
	rowStep, depthStep := p.A.Stride, 1
	if p.TransposeA {
		rowStep, depthStep = depthStep, rowStep
	}
	for from := 0; from < p.B.Rows; from += maxDepth {
		t := tile{
			b:     &p.B.Data[from*p.B.Stride],
			aStep: depthStep * floatSize,
			bStep: p.B.Stride * floatSize,
			depth: min(maxDepth, p.B.Rows-from),
			count: padded(c.Cols) / tileCols,
			add:   add || from > 0,
		}
		for top := 0; top < c.Rows; top += tileRows {
			for i := range tileRows {
				// A tile that hangs over the edge repeats the last row. All rows are read before any is written.
				row := min(top+i, c.Rows-1)
				t.a[i] = &p.A.Data[row*rowStep+from*depthStep]
				t.c[i] = &c.Data[row*c.Stride]
				if p.Bias != nil && from == 0 {
					t.bias[i] = p.Bias[row]
				}
			}
			multiplyTile(&t)
		}
	}
}

func (p Product) multiplyPortably(c Matrix, add bool) {
	transpose, keep := blas.NoTrans, float32(0)
	if p.TransposeA {
		transpose = blas.Trans
	}
	if add {
		keep = 1
	}
	blas32.Gemm(transpose, blas.NoTrans, 1, p.A.general(), p.B.general(), keep, c.general())
	for i, bias := range p.Bias {
		row := c.Row(i)
		for j := range row {
			row[j] += bias
		}
	}
}

func (m Matrix) general() blas32.General {
	return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
}
