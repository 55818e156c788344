package fetch

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// The pool bounds the connections that are kept for reuse. net/http cannot: it holds no HTTP/2 connection to
// MaxIdleConns, and it drops the one used longest ago, which in a crawl that takes its hosts in turn is the one that
// is needed next. So once the pool is full, those that have a connection keep it and the others get one for a request.
type pool struct {
	size int

	mu    sync.Mutex
	open  map[endpoint]int
	total int
}

type (
	dialFunc    func(ctx context.Context, network, address string) (net.Conn, error)
	endpointKey struct{}
)

// admit returns a copy of a request that is marked with its endpoint or, if there is no room, asks for its connection
// to be closed.
func (p *pool) admit(r *http.Request) *http.Request {
	to := endpointOf(r.URL.Scheme, r.URL.Host)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total < p.size || p.open[to] > 0 && p.total < 2*p.size {
		return r.WithContext(context.WithValue(r.Context(), endpointKey{}, to))
	}
	once := *r
	once.Close = true
	return &once
}

// counting counts the connections that dial makes for admitted requests, until they are closed.
func (p *pool) counting(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		to, admitted := ctx.Value(endpointKey{}).(endpoint)
		if err != nil || !admitted {
			return conn, err
		}
		p.count(to, 1)
		return &countedConn{conn, sync.OnceFunc(func() { p.count(to, -1) })}, nil
	}
}

func (p *pool) count(to endpoint, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += change
	p.open[to] += change
	if p.open[to] == 0 {
		delete(p.open, to)
	}
}

type countedConn struct {
	net.Conn
	uncount func()
}

func (c *countedConn) Close() error {
	c.uncount()
	return c.Conn.Close()
}
