package fetch

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/forage/forage/crawler/internal/cache"
)

// A dialer connects to hosts under the guard, and remembers their addresses.
type dialer struct {
	guard  *guard
	lookUp func(ctx context.Context, network, name string) ([]netip.Addr, error)
	names  *cache.Cache[string, []netip.Addr] // in the resolver's order of preference
}

func newDialer(g *guard) *dialer {
	return &dialer{guard: g, lookUp: net.DefaultResolver.LookupNetIP, names: cache.New[string, []netip.Addr](maxNames)}
}

// resolve gives a name's addresses, which the caller must not change.
func (d *dialer) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	if list, known := d.names.Get(name); known {
		return list, nil
	}
	list, err := d.lookUp(ctx, "ip", name)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
	}
	for i := range list {
		list[i] = list[i].Unmap()
	}
	d.names.Put(name, list, 1, time.Now().Add(nameLifetime))
	return list, nil
}

// dial judges each address at the moment it is dialled, so a name cannot be
// made to resolve one way for the check and another for the connection.
func (d *dialer) dial(ctx context.Context, _, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	to := endpointOf("", address)
	list, err := d.resolve(ctx, to.name)
	if err != nil {
		return nil, err
	}
	var socket net.Dialer
	if !d.guard.off && !d.guard.trusts(to) {
		socket.Control = refusePrivate
	}
	conn, err := race(ctx, alternate(list), func(ctx context.Context, addr netip.Addr) (net.Conn, error) {
		return socket.DialContext(ctx, "tcp", net.JoinHostPort(addr.String(), to.port))
	})
	if err != nil {
		d.names.Forget(to.name) // The host may have moved.
	}
	return conn, err
}

// alternate gives the first few addresses, IPv4 and IPv6 in turn.
func alternate(list []netip.Addr) []netip.Addr {
	rest := slices.Clone(list)
	var order []netip.Addr
	for next := 0; len(rest) > 0 && len(order) < maxAddresses; {
		taken := rest[next]
		order = append(order, taken)
		rest = slices.Delete(rest, next, next+1)
		next = max(slices.IndexFunc(rest, func(a netip.Addr) bool { return a.Is4() != taken.Is4() }), 0)
	}
	return order
}

// race tries each address once the one before has failed or had its head start, as RFC 8305 describes. The standard
// dialer does so only for names that it resolves itself. If all fail, the error is the first address's.
func race(ctx context.Context, list []netip.Addr, connect func(context.Context, netip.Addr) (net.Conn, error)) (net.Conn, error) {
	type attempt struct {
		index int
		conn  net.Conn
		err   error
	}
	ended, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	errs := make([]error, len(list))
	for begun, failed := 0, 0; failed < len(list); {
		var headStartOver <-chan time.Time
		if begun < len(list) {
			go func(i int) {
				conn, err := connect(ctx, list[i])
				select {
				case ended <- attempt{i, conn, err}:
				case <-decided:
					if err == nil {
						_ = conn.Close()
					}
				}
			}(begun)
			begun++
			headStartOver = time.After(headStart)
		}
		select {
		case <-headStartOver:
		case a := <-ended:
			if a.err == nil {
				return a.conn, nil
			}
			errs[a.index] = a.err
			failed++
		}
	}
	return nil, cmp.Or(errs...)
}
