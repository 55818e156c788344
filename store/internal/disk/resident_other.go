//go:build !linux

package disk

// shedder is for Linux, which counts mapped files toward the size of a process.
func (*DB) shedder() func() { return func() {} }
