package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/forage/forage/store"
)

// method is a method of store.Records, with its arguments as one value and its results as another.
type method[In, Out any] struct {
	name string
	run  func(store.Records, context.Context, In) (Out, error)
}

// methods has a function for each method that was defined, which offers it on a server.
var methods []func(*rpc.Server, store.Records) error

func define[In, Out any](name string, run func(store.Records, context.Context, In) (Out, error)) method[In, Out] {
	methods = append(methods, func(server *rpc.Server, records store.Records) error {
		return server.RegisterName(name, handler[In, Out](func(args In) (Out, error) { return run(records, context.Background(), args) }))
	})
	return method[In, Out]{name, run}
}

// Request is a call's arguments. net/rpc takes exported types only.
type Request[In any] struct{ Args In }

// Reply is a call's results, or its error.
type Reply[Out any] struct {
	Results Out
	Failure *failure
}

// handler is a function in the form that net/rpc serves.
type handler[In, Out any] func(In) (Out, error)

func (h handler[In, Out]) Call(request Request[In], reply *Reply[Out]) error {
	results, err := h(request.Args)
	if err != nil {
		reply.Failure = failureOf(err)
		return nil
	}
	reply.Results = results
	return nil
}

// failure is an error as it crosses the socket. It keeps the store's errors recognisable to errors.Is.
type failure struct {
	Message string
	Causes  []string
}

func failureOf(err error) *failure {
	f := &failure{Message: err.Error()}
	for _, cause := range []error{store.ErrInUse, store.ErrStaleModel, store.ErrDiskFull, store.ErrNewerFormat, store.ErrDamaged, store.ErrReadOnly} {
		if errors.Is(err, cause) {
			f.Causes = append(f.Causes, cause.Error())
		}
	}
	return f
}

func (f *failure) Error() string        { return f.Message }
func (f *failure) Is(target error) bool { return slices.Contains(f.Causes, target.Error()) }

// client is the connection to a folder's owner, which all calls share.
type client struct {
	dir string

	mu   sync.Mutex
	conn *watchedConn
	rpc  *rpc.Client
}

// send makes one call. Only a connection that cannot be made or is lost gives errNoOwner: any other fault is reported.
func send[Out, In any](ctx context.Context, c *client, name string, args In) (zero Out, err error) {
	server, conn, err := c.connect()
	if err != nil {
		return zero, err
	}
	var reply Reply[Out]
	call := server.Go(name+".Call", Request[In]{args}, &reply, nil)
	select {
	case <-ctx.Done():
		return zero, ctx.Err()
	case <-call.Done:
	}
	switch {
	case call.Error == nil && reply.Failure == nil:
		return reply.Results, nil
	case call.Error == nil:
		return zero, reply.Failure
	case conn.lost.Load(), strings.HasSuffix(call.Error.Error(), os.ErrDeadlineExceeded.Error()):
		return zero, errNoOwner // the second is an owner that began to close while it read the request
	}
	return zero, fmt.Errorf("%s: the process that has the crawl did not understand %s; it may be another version of Forage: %w", c.dir, name, call.Error)
}

func (c *client) connect() (*rpc.Client, *watchedConn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rpc != nil && !c.conn.lost.Load() {
		return c.rpc, c.conn, nil
	}
	if c.rpc != nil {
		_ = c.rpc.Close()
	}
	conn, err := dial(c.dir)
	if err != nil {
		return nil, nil, errNoOwner
	}
	c.conn = &watchedConn{Conn: conn}
	c.rpc = rpc.NewClient(c.conn)
	return c.rpc, c.conn, nil
}

func (c *client) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rpc != nil {
		_ = c.rpc.Close()
	}
}

// watchedConn notes that it has failed, since net/rpc keeps only the text of such an error.
type watchedConn struct {
	net.Conn
	lost atomic.Bool
}

func (c *watchedConn) Read(p []byte) (int, error)  { return c.note(c.Conn.Read(p)) }
func (c *watchedConn) Write(p []byte) (int, error) { return c.note(c.Conn.Write(p)) }

func (c *watchedConn) note(n int, err error) (int, error) {
	if err != nil {
		c.lost.Store(true)
	}
	return n, err
}
