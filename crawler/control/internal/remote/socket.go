package remote

import (
	"errors"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the longest path that every system's socket address holds.
const maxSocketPath = 103

func socketPath(dir string) string { return filepath.Join(dir, "control", "socket") }

// listen makes the folder's socket. The caller holds the folder, so a socket that is there is a dead process's.
func listen(dir string) (net.Listener, error) {
	path := socketPath(dir)
	if err := os.RemoveAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	// The socket gets a folder of its own, because a folder's mode is set as it is made and a socket's is not.
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	l, err := viaShortPath(path, func(short string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: short})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func dial(dir string) (*net.UnixConn, error) {
	return viaShortPath(socketPath(dir), func(short string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: short})
	})
}

// viaShortPath calls use with a spelling of path that fits in a socket address: if need be, through a link to its
// folder that lasts for the call.
func viaShortPath[T any](path string, use func(string) (T, error)) (none T, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return none, err
	}
	if len(path) <= maxSocketPath {
		return use(path)
	}
	temp, err := os.MkdirTemp("", "forage")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(temp)
	link := filepath.Join(temp, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
