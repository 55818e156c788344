package fetch

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/forage/forage/extract"
)

// The guard keeps requests from private addresses, but for those the user named.
type guard struct {
	off bool

	mu      sync.RWMutex
	trusted map[endpoint]bool
	// cleartext holds the endpoints that the user gave as http, and secure the
	// sites given as https.
	cleartext map[endpoint]bool
	secure    map[string]bool
}

func newGuard(off bool) *guard {
	return &guard{off: off, trusted: map[endpoint]bool{}, cleartext: map[endpoint]bool{}, secure: map[string]bool{}}
}

func (g *guard) trust(u *url.URL, mayBePrivate bool) {
	e := endpointOf(u.Scheme, u.Host)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.trusted[e] = mayBePrivate
	if u.Scheme == "https" {
		g.secure[extract.Site(e.name)] = true
	} else {
		g.cleartext[e] = true
	}
}

func (g *guard) trusts(e endpoint) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.trusted[e]
}

// downgraded reports whether u is plain http on a site that the user gave as https.
func (g *guard) downgraded(u *url.URL) bool {
	if u.Scheme == "https" {
		return false
	}
	e := endpointOf(u.Scheme, u.Host)
	g.mu.RLock()
	defer g.mu.RUnlock()
	return !g.cleartext[e] && g.secure[extract.Site(e.name)]
}

// refuses judges a host by its spelling, which is all there is behind a proxy.
func (g *guard) refuses(e endpoint) bool {
	return !g.off && isPrivateName(e.name) && !g.trusts(e)
}

func refusePrivate(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || isPrivate(to.Addr()) {
		return privateError(address)
	}
	return nil
}

func privateError(address string) *Error {
	return &Error{Kind: KindPrivate, Blame: BlameHost, Err: errors.New(address + " is on this machine or a private network, and no seed of yours names it")}
}

// isPrivateName reports whether a lower-case host names this machine, or spells
// a private address in any way that a proxy or a resolver might accept.
func isPrivateName(name string) bool {
	name = strings.TrimRight(name, ".")
	if !isPlainName(name) {
		if addr, err := netip.ParseAddr(name); err == nil {
			return isPrivate(addr)
		}
		u, err := whatwg.Parse("http://" + name)
		if err != nil {
			return true
		}
		name = strings.TrimRight(u.Hostname(), ".")
		if addr, err := netip.ParseAddr(name); err == nil {
			return isPrivate(addr)
		}
	}
	switch name {
	case "localhost", "localhost.localdomain", "localhost4", "localhost6", "ip6-localhost", "ip6-loopback":
		return true
	}
	return strings.HasSuffix(name, ".localhost")
}

// isPlainName reports whether a host can be nothing but the domain name it looks like.
func isPlainName(name string) bool {
	for _, c := range []byte(name) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	return last != "" && last[0] >= 'a'
}

var (
	// Beyond what netip knows: from IANA's registry of special-purpose addresses.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),     // this network
		netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT
		netip.MustParsePrefix("192.0.0.0/24"),  // protocol assignments
		netip.MustParsePrefix("198.18.0.0/15"), // benchmarking
		netip.MustParsePrefix("240.0.0.0/4"),   // reserved
		netip.MustParsePrefix("2001::/32"),     // Teredo
	}
	publicIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

// isPrivate reports whether an address is not on the public internet. An IPv6
// address that stands for an IPv4 one is judged as that.
func isPrivate(addr netip.Addr) bool {
	addr = addr.WithZone("").Unmap()
	switch b := addr.As16(); {
	case nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(b[2:6]))
	case addr.Is6() && !publicIPv6.Contains(addr):
		return true
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}
