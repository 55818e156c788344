//go:build !linux

package disk

// shedMapped is for Linux, which counts mapped files toward the size of a process.
func (*DB) shedMapped(int) {}
