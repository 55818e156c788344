package fetch

import (
	"errors"
	"net/url"
	"strings"
)

// splitURL cuts an absolute URL into scheme, host with port, and path with query.
func splitURL(raw string) (scheme, host, target string) {
	raw, _, _ = strings.Cut(raw, "#")
	scheme, host, _ = strings.Cut(raw, "://")
	if end := strings.IndexAny(host, `/?\`); end >= 0 {
		host, target = host[:end], host[end:]
	}
	return scheme, host[strings.LastIndexByte(host, '@')+1:], target
}

// parseAsWritten returns a URL that net/http will send byte for byte. Left to
// itself it would refuse a stray "%", and spell anew a path that holds a "|".
func parseAsWritten(raw string) (*url.URL, error) {
	scheme, host, target := splitURL(raw)
	if (scheme != "http" && scheme != "https") || host == "" {
		return nil, errors.New("not an absolute http or https URL")
	}
	if strings.ContainsFunc(target, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return nil, errors.New("it holds a space or a control character")
	}
	path, query, hasQuery := strings.Cut(target, "?")
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	u := &url.URL{Scheme: scheme, Host: host, Path: path, RawPath: path, RawQuery: query, ForceQuery: hasQuery}
	if decoded, err := url.PathUnescape(path); err == nil {
		u.Path = decoded
	}
	if u.EscapedPath() != path {
		u.Opaque = "//" + host + path
	}
	return u, nil
}

// An endpoint is what a connection is made to.
type endpoint struct{ name, port string }

func endpointOf(scheme, host string) endpoint {
	u := url.URL{Host: host}
	e := endpoint{strings.ToLower(u.Hostname()), u.Port()}
	switch {
	case e.port != "":
	case scheme == "https":
		e.port = "443"
	default:
		e.port = "80"
	}
	return e
}

func endpointOfURL(url string) endpoint {
	scheme, host, _ := splitURL(url)
	return endpointOf(scheme, host)
}
