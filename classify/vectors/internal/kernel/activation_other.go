//go:build !amd64

package kernel

// GELU replaces each number x with x Φ(x), where Φ is the normal distribution function.
func GELU(m Matrix) { geluPortably(m) }

// Softmax replaces each column x with exp(scale x), divided by its sum.
func Softmax(m Matrix, scale float32) { softmaxPortably(m, scale) }
