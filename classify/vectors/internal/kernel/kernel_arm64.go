package kernel

// Every arm64 processor has NEON.
var accelerated = true

//go:noescape
func multiplyTile(t *tile)
