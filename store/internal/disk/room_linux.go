package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/forage/forage/store/internal/kv"
)

// allocate gives a sparse file all its blocks, where the file system can.
func allocate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return unlessMissing(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && errors.Is(unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, info.Size()), unix.ENOSPC) {
		return kv.ErrDiskFull
	}
	return err
}
