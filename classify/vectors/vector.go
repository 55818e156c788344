package vectors

import "math"

// Vector is a point in a model's space of meanings. A nil Vector means nothing: it adds nothing and is like nothing.
// Vectors that meet must come from one Table.
type Vector []float32

// Dot returns the dot product, which for unit vectors is the cosine of their angle.
func (v Vector) Dot(w Vector) float32 {
	if len(v) == 0 || len(w) == 0 {
		return 0
	}
	// Four sums keep the processor from waiting on one.
	var a, b, c, d float32
	for len(v) >= 8 && len(w) >= 8 {
		a += v[0]*w[0] + v[4]*w[4]
		b += v[1]*w[1] + v[5]*w[5]
		c += v[2]*w[2] + v[6]*w[6]
		d += v[3]*w[3] + v[7]*w[7]
		v, w = v[8:], w[8:]
	}
	for i, x := range v {
		a += x * w[i]
	}
	return a + b + c + d
}

// Add adds scale times w to v, in place.
func (v Vector) Add(w Vector, scale float32) {
	for len(v) >= 4 && len(w) >= 4 {
		v[0] += scale * w[0]
		v[1] += scale * w[1]
		v[2] += scale * w[2]
		v[3] += scale * w[3]
		v, w = v[4:], w[4:]
	}
	for i, x := range w {
		v[i] += scale * x
	}
}

// Scale multiplies v by a factor, in place.
func (v Vector) Scale(factor float32) {
	for i := range v {
		v[i] *= factor
	}
}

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
