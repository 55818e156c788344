//go:build !linux

package disk

// allocate is for Linux. Windows gives a mapped file its blocks at once, and macOS copies on write.
func allocate(string) error { return nil }
