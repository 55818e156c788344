//go:build unix

package fetch

import "syscall"

// poolSize leaves most of the process's file descriptors to the store and to the requests under way.
func poolSize() int {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return maxConnections
	}
	return int(min(files.Cur/4, maxConnections))
}
