package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// filesOf lists the names in dir that have an extension, in order.
func filesOf(dir, extension string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// anew is the flags with which writeFile replaces a file.
const anew = os.O_CREATE | os.O_TRUNC

// writeFile opens a file with some flags, writes data and syncs it.
func writeFile(path string, flags int, data []byte, fsync func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, fsync(file), file.Close())
}
