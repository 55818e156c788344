package dashboard

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// contentPolicy allows the dashboard's own files and nothing else. With Trusted Types required and no policy allowed,
// not even its own scripts can turn a string into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard admits the requests that have the token and come from the dashboard's own origin.
//
// The token is the first part of the path, or a bearer token. It is not a cookie, because a browser would send that to
// every other server on localhost too.
type guard struct {
	token string
	names []string // by which the server may be called
	open  bool     // it listens beyond loopback, so any of the machine's addresses may be used
	next  http.Handler
}

func newGuard(o Options, next http.Handler) *guard {
	g := &guard{token: o.token, names: []string{"localhost", strings.ToLower(o.host)}, next: next}
	if ip, err := netip.ParseAddr(o.host); err == nil && ip.IsUnspecified() {
		g.open = true
		if name, err := os.Hostname(); err == nil {
			g.names = append(g.names, strings.ToLower(name))
		}
	}
	return g
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy":      contentPolicy,
		"Cache-Control":                "no-store",
		"Referrer-Policy":              "no-referrer",
		"X-Content-Type-Options":       "nosniff",
		"X-DNS-Prefetch-Control":       "off",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch origin := r.Header.Get("Origin"); {
	case !g.isOwn(r.Host):
		refuse(w, r, http.StatusForbidden, fmt.Sprintf("the dashboard does not answer to the host %q; use the address that Forage printed", r.Host))
	case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
		refuse(w, r, http.StatusForbidden, fmt.Sprintf("the dashboard takes no requests from the origin %q", origin))
	case g.isToken(first) && r.URL.Path == "/"+first:
		http.Redirect(w, r, r.URL.Path+"/", http.StatusTemporaryRedirect)
	case g.isToken(first):
		http.StripPrefix("/"+first, g.next).ServeHTTP(w, r)
	case g.isToken(bearer):
		g.next.ServeHTTP(w, r)
	default:
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, r, http.StatusUnauthorized, "the token is missing, or is an earlier run's; open the whole address that Forage printed")
	}
}

func (g *guard) isToken(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(g.token)) == 1
}

// isOwn turns down the names that another site could point at this machine. Any port will do, as a tunnel changes it.
func (g *guard) isOwn(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	ip, err := netip.ParseAddr(name)
	return slices.Contains(g.names, name) || err == nil && (g.open || ip.IsLoopback())
}
