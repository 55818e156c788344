package disk

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/windows"

	"github.com/forage/forage/store/internal/kv"
)

func lock(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	// A locked byte cannot be read by others, so lock one far past the end.
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return kv.ErrInUse
	} else if err != nil {
		return fmt.Errorf("not on a disk that can lock files: %w", err)
	}
	return nil
}

func freeSpace(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return free, err
}

// syncDir has nothing to do: Windows cannot sync a folder.
func syncDir(string) error { return nil }

// checkOpenFiles has nothing to do: Windows sets no such limit.
func checkOpenFiles(int) error { return nil }
