//go:build !amd64 && !arm64

package kernel

var accelerated = false

func multiplyTile(*tile) { panic("kernel: there is no assembly for this processor") }
