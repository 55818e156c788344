package extract

import (
	"net/netip"
	"strconv"
	"strings"
)

// resolvePlain joins ref to the base as strings, which is right for most links and many times cheaper than the
// standard's parser. It declines whatever that parser might spell differently.
func (r *resolver) resolvePlain(ref string) (url string, ok bool) {
	if scheme, _ := cutScheme(ref); scheme != "" {
		return ref, isPlain(ref)
	}
	if !r.plain {
		return "", false
	}
	_, target := splitURL(r.base)
	origin := len(r.base) - len(target)
	page, _, _ := strings.Cut(r.base, "?")
	switch {
	case ref == "":
		return r.base, true
	case strings.HasPrefix(ref, "//"):
		url = r.base[:strings.IndexByte(r.base, '/')] + ref
		return url, isPlain(url)
	case ref[0] == '/':
		url = r.base[:origin] + ref
	case ref[0] == '?':
		url = page + ref
	default:
		folder := strings.LastIndexByte(page, '/')
		for ref = strings.TrimPrefix(ref, "./"); strings.HasPrefix(ref, "../"); ref = ref[3:] {
			folder = max(origin, strings.LastIndexByte(page[:folder], '/'))
		}
		url = page[:folder+1] + ref
	}
	return url, isPlainTarget(url[origin:])
}

// isPlain reports whether the standard's parser is sure to leave url as it is.
func isPlain(url string) bool {
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return false
	}
	host, target := splitURL(url)
	name, port, hasPort := strings.Cut(host, ":")
	return isPlainName(name) && (!hasPort || isPlainPort(port)) && isPlainTarget(target)
}

func isPlainName(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	if last == "" || strings.Contains(name, "xn--") {
		return false
	}
	for i := range len(name) {
		if c := name[i]; c-'a' >= 26 && !isDigit(c) && c != '-' && c != '.' {
			return false
		}
	}
	if isDigit(last[0]) {
		_, err := netip.ParseAddr(name)
		return err == nil
	}
	return true
}

func isPlainPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && port[0] != '0' && n != 80 && n != 443
}

func isPlainTarget(target string) bool {
	if target == "" {
		return false
	}
	for i := range len(target) {
		switch c := target[i]; c {
		case '/':
			if next, _ := unescapeAt(target, min(i+1, len(target)-1)); next == '.' {
				return false
			}
		case '!', '$', '%', '&', '(', ')', '*', '+', ',', ':', ';', '=', '?', '@':
		default:
			if !isUnreserved(c) {
				return false
			}
		}
	}
	return true
}
