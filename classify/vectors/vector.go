package vectors

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"
)

// blas uses the processor's vector instructions.
var blas gonum.Implementation

// Vector is a point in a model's space of meanings. A nil Vector means nothing: it adds nothing and is like nothing.
// Vectors that meet must come from one Table.
type Vector []float32

// Dot returns the dot product, which for unit vectors is the cosine of their angle.
func (v Vector) Dot(w Vector) float32 {
	if len(v) == 0 || len(w) == 0 {
		return 0
	}
	return blas.Sdot(len(v), v, 1, w, 1)
}

// Add adds scale times w to v, in place.
func (v Vector) Add(w Vector, scale float32) { blas.Saxpy(len(w), scale, w, 1, v, 1) }

// Scale multiplies v by a factor, in place.
func (v Vector) Scale(factor float32) { blas.Sscal(len(v), factor, v, 1) }

// Norm returns the length of v.
func (v Vector) Norm() float32 { return float32(math.Sqrt(float64(v.Dot(v)))) }

// Normalize scales v to unit length, in place, and returns it. It returns nil if v has no direction.
func (v Vector) Normalize() Vector {
	norm := v.Norm()
	if !isLength(norm) {
		return nil
	}
	v.Scale(1 / norm)
	return v
}

// isLength reports whether a norm can be divided by.
func isLength(norm float32) bool { return norm > 1e-12 && norm < math.MaxFloat32 }
