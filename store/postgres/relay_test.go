package postgres_test

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"
)

// relay stands between a store and its server, and can drop the connection in place of passing a message on.
type relay struct {
	server, addr string
	countdown    atomic.Int64
}

func newRelay(t *testing.T, server string) *relay {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { must(0, listener.Close()) })
	r := &relay{server: server, addr: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far := must(net.Dial("tcp", server))
			go r.pass(near, far)
			go r.pass(far, near)
		}
	}()
	return r
}

func (r *relay) url(direct string) string { return strings.Replace(direct, r.server, r.addr, 1) }

func (r *relay) pass(from, to net.Conn) {
	defer from.Close()
	defer to.Close()
	message := make([]byte, 64<<10)
	for {
		n, err := from.Read(message)
		if err != nil || r.countdown.Add(-1) == 0 {
			return
		}
		if _, err := to.Write(message[:n]); err != nil {
			return
		}
	}
}

// cutDuring drops the nth message that do causes, and reports whether there were so many.
func (r *relay) cutDuring(n int, do func()) bool {
	r.countdown.Store(int64(n))
	do()
	return r.countdown.Swap(0) <= 0
}
