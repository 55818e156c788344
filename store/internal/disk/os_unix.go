//go:build unix

package disk

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/forage/forage/store/internal/kv"
)

func lock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return kv.ErrInUse
	} else if err != nil {
		return fmt.Errorf("not on a disk that can lock files: %w", err)
	}
	return nil
}

func freeSpace(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}

// syncDir puts the names in a folder on disk. Some file systems cannot, and say so with EINVAL.
func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); !errors.Is(err, unix.EINVAL) {
		return err
	}
	return nil
}

// checkOpenFiles fails where Badger, which keeps every table open, would end the process for want of one more.
func checkOpenFiles(tables int) error {
	const others = 48
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur < uint64(tables+others) {
		return fmt.Errorf("it needs %d open files and may have %d; raise that with ulimit -n", tables+others, limit.Cur)
	}
	return nil
}
