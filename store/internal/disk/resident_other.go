//go:build !linux

package disk

// resident is for Linux, which counts mapped files toward the size of a process.
type resident struct{}

func (*DB) noteLookups(int64) {}

func (*DB) shedChore() {}
