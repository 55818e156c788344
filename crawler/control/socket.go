package control

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/forage/forage/store"
)

// A call is a run of gob values: the name of a method of store.Records, then its arguments. The answer is a failure,
// then the results if the failure is empty. A connection carries one call at a time.

// claim is the one call that is no method of store.Records: it asks the owner to give up the folder.
const claim = "claim"

// maxSocketPath is the longest path that every system's socket address holds.
const maxSocketPath = 103

// errHungUp means that the owner went away, so the call can be made again once the folder has a new one.
var errHungUp = errors.New("the folder's owner hung up")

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

func dial(dir string) (*conn, error) {
	c, err := viaShortPath(socketPath(dir), func(short string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: short})
	})
	if err != nil {
		return nil, err
	}
	return newConn(c), nil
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

// conn is one end of a connection.
type conn struct {
	net.Conn
	buffer *bufio.Writer
	out    *gob.Encoder
	in     *gob.Decoder
}

func newConn(c net.Conn) *conn {
	buffer := bufio.NewWriter(c)
	return &conn{Conn: c, buffer: buffer, out: gob.NewEncoder(buffer), in: gob.NewDecoder(c)}
}

func (c *conn) send(head any, values []any) error {
	for _, v := range append([]any{head}, values...) {
		if err := c.out.Encode(v); err != nil {
			return err
		}
	}
	return c.buffer.Flush()
}

// call makes one call, and fills the values that results point to.
func (c *conn) call(ctx context.Context, method string, args, results []any) error {
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	var f failure
	err := c.send(method, args)
	if err == nil {
		err = c.in.Decode(&f)
	}
	if err == nil && f.Message != "" {
		return f
	}
	for i := 0; err == nil && i < len(results); i++ {
		err = c.in.Decode(results[i])
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errHungUp, err)
	}
	return nil
}

// failure is an error as it crosses the socket. It keeps the store's errors recognisable to errors.Is.
type failure struct {
	Message string
	Causes  []string
}

func failureOf(err error) failure {
	if err == nil {
		return failure{}
	}
	f := failure{Message: err.Error()}
	for _, cause := range []error{store.ErrInUse, store.ErrStaleModel, store.ErrDiskFull} {
		if errors.Is(err, cause) {
			f.Causes = append(f.Causes, cause.Error())
		}
	}
	return f
}

func (f failure) Error() string        { return f.Message }
func (f failure) Is(target error) bool { return slices.Contains(f.Causes, target.Error()) }

// pool holds idle connections.
type pool struct {
	mu   sync.Mutex
	idle []*conn
}

func (p *pool) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// take gives an idle connection, or nil.
func (p *pool) take() *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c
}

func (p *pool) close() {
	for c := p.take(); c != nil; c = p.take() {
		_ = c.Close()
	}
}
