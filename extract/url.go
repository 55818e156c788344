package extract

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/encoding"
)

// maxURLLength is the longest normalised URL, in bytes. Common servers refuse a longer request line.
const maxURLLength = 8192

// maxPathParts is far more than any real path has. The standard's parser takes time by the square of their number.
const maxPathParts = 100

// The causes for which a URL is refused.
var (
	errNotHTTP    = errors.New("not an http or https URL")
	errMalformed  = errors.New("not a valid URL")
	errURLTooLong = fmt.Errorf("longer than the limit of %d bytes, or %d parts of a path, for a URL", maxURLLength, maxPathParts)
)

// Normalize returns an absolute http or https URL as a browser would send it, less its credentials, its tracking and
// session parameters, and a fragment that is no route. The rest of the query stays as written.
func Normalize(raw string) (string, error) {
	return (&resolver{routes: true}).resolve(raw)
}

// routeOf gives a reference's fragment, with its "#", if it is one by which a page's scripts choose what to show:
// "#/prices" or "#!prices".
func routeOf(ref string) string {
	_, fragment, _ := strings.Cut(strings.TrimSpace(ref), "#")
	name := strings.TrimLeft(fragment, "/!")
	if name == "" || name == fragment || len(fragment) > maxURLLength {
		return ""
	}
	u, err := whatwg.Parse("http://a/#" + fragment)
	if err != nil {
		return ""
	}
	return u.Hash()
}

// WithoutRoute gives the URL that a server is asked for, of a normalised one.
func WithoutRoute(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

// Resolve reads ref as a browser reads a link on the page at base, and normalises it, less any fragment.
// Its errors do not repeat the URL, which may hold a password.
func Resolve(base, ref string) (string, error) {
	return newResolver(base).resolve(ref)
}

// ParseSeed reads a URL as users type it: with no scheme, it is https.
func ParseSeed(typed string) (string, error) {
	typed = strings.TrimFunc(typed, isBlank)
	if len(SplitSeeds(typed)) > 1 {
		return "", errSeveral
	}
	if typed == "" || typed[0] == '.' || typed[0] == '/' && !strings.HasPrefix(typed, "//") {
		return "", errMalformed
	}
	if scheme, rest := cutScheme(typed); scheme == "" || startsWithPort(rest) {
		if strings.HasPrefix(typed, "http//") || strings.HasPrefix(typed, "https//") {
			return "", errMalformed
		}
		typed = "https://" + typed
	}
	url, err := Normalize(typed)
	if err == nil && strings.ContainsAny(Host(url), "!\"$&'()*+,;=`{}") {
		return "", errMalformed // The standard lets these pass, but no name server does.
	}
	return url, err
}

var errSeveral = errors.New("this is several URLs; give each by itself")

// isBlank also knows the characters that nothing shows, which come along when an address is copied.
func isBlank(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) }

var nextSeed = regexp.MustCompile(`(?i)[,;][\s\pZ]*https?://`)

// SplitSeeds parts URLs that were typed with commas or semicolons between them. One that already holds another
// URL is left whole, since the list may be its own.
func SplitSeeds(typed string) (seeds []string) {
	for {
		at := nextSeed.FindStringIndex(typed)
		if at == nil || strings.Count(typed[:at[0]], "://") > 1 {
			return append(seeds, typed)
		}
		seeds, typed = append(seeds, typed[:at[0]]), strings.TrimLeftFunc(typed[at[0]+1:], isBlank)
	}
}

func startsWithPort(s string) bool {
	rest := strings.TrimLeft(s, "0123456789")
	return len(rest) < len(s) && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
}

// cutScheme returns no scheme for a relative reference.
func cutScheme(ref string) (scheme, rest string) {
	for i := range len(ref) {
		switch c := ref[i]; {
		case c == ':' && i > 0:
			return ref[:i], ref[i+1:]
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return "", ref
		}
	}
	return "", ref
}

// resolver resolves the links of one page.
type resolver struct {
	base   string
	plain  bool
	routes bool        // are kept
	parsed *whatwg.Url // of base; only links that are not plain need it

	encoding encoding.Encoding // of the queries; nil is UTF-8
}

func newResolver(base string) *resolver {
	return &resolver{base: base, plain: isPlain(base)}
}

func (r *resolver) resolve(ref string) (string, error) {
	var route string
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		if r.routes {
			route = routeOf(ref)
		}
		ref = ref[:i+1] // The mark stays, or spaces before it would be trimmed.
	}
	if len(ref) > 4*maxURLLength {
		return "", errURLTooLong
	}
	if scheme, _ := cutScheme(ref); scheme != "" && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		return "", errNotHTTP
	}
	url, ok := r.resolvePlain(strings.TrimSuffix(ref, "#"))
	if !ok {
		var err error
		if url, err = r.resolveAny(ref); err != nil {
			return "", err
		}
	}
	url = dropParameters(url) + route
	if len(url) > maxURLLength || tooDeep(url) {
		return "", errURLTooLong
	}
	if !fitsDNS(Host(url)) {
		return "", errMalformed
	}
	return url, nil
}

// fitsDNS reports whether a host is within the limits of RFC 1035: 63 bytes for a label, and 253 for the name.
func fitsDNS(host string) bool {
	const maxLabel, maxName = 63, 253
	if len(host) <= maxLabel {
		return true
	}
	name, _, _ := strings.Cut(host, ":")
	return len(strings.TrimSuffix(name, ".")) <= maxName &&
		!slices.ContainsFunc(strings.Split(name, "."), func(label string) bool { return len(label) > maxLabel })
}

func tooDeep(url string) bool {
	if len(url) <= maxPathParts {
		return false
	}
	page, _, _ := strings.Cut(url, "?")
	return strings.Count(page, "/")+strings.Count(page, `\`) > len("//")+maxPathParts
}

// resolveAny follows the URL Standard.
func (r *resolver) resolveAny(ref string) (string, error) {
	if tooDeep(ref) {
		return "", errURLTooLong
	}
	if r.parsed == nil && r.base != "" {
		if parsed, err := whatwg.Parse(r.base); err == nil {
			r.parsed = parsed
		} else {
			r.base = "" // Absolute links hold under any base.
		}
	}
	parse := whatwg.Parse
	if r.parsed != nil {
		parse = r.parsed.Parse
	}
	u, err := parse(r.withoutCredentials(encodeQuery(ref, r.encoding)))
	if err != nil {
		return "", errMalformed
	}
	if u.Scheme() != "http" && u.Scheme() != "https" {
		return "", errNotHTTP
	}
	u.SetUsername("")
	u.SetPassword("")
	return u.Href(true), nil
}

var dropBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// withoutCredentials spares the standard's parser a name and a password, on which it takes time by the square of
// their length.
func (r *resolver) withoutCredentials(ref string) string {
	if !strings.Contains(ref, "@") {
		return ref
	}
	ref = dropBreaks.Replace(strings.TrimLeftFunc(ref, func(c rune) bool { return c <= ' ' }))
	scheme, rest := cutScheme(ref)
	authority := strings.TrimLeft(rest, `/\`)
	if len(rest)-len(authority) < 2 && (scheme == "" || r.parsed != nil && strings.EqualFold(scheme, r.parsed.Scheme())) {
		return ref // It is a path.
	}
	at := strings.LastIndexByte(authority[:strings.IndexAny(authority+"/", `/\?#`)], '@')
	return ref[:len(ref)-len(authority)] + authority[max(at, 0):]
}

// Key is the one spelling by which a normalised URL is identified: %7e, %7E and ~ are the same, and an empty query is
// none. It allocates only if it has something to change.
func Key(url string) string {
	if i := strings.IndexByte(url, '?'); i >= 0 && i == len(url)-1 {
		url = url[:i]
	}
	if !strings.Contains(url, "%") {
		return url
	}
	key := make([]byte, 0, 256)
	for i := 0; i < len(url); i++ {
		c, escaped := unescapeAt(url, i)
		if escaped {
			i += 2
		}
		if c == '%' || escaped && !isUnreserved(c) {
			const hex = "0123456789ABCDEF"
			key = append(key, '%', hex[c>>4], hex[c&15])
		} else {
			key = append(key, c)
		}
	}
	if string(key) == url {
		return url
	}
	return string(key)
}

// unescapeAt returns the byte at s[i], or the one that a percent escape there stands for.
func unescapeAt(s string, i int) (c byte, escaped bool) {
	if s[i] != '%' || i+2 >= len(s) || !isHex(s[i+1]) || !isHex(s[i+2]) {
		return s[i], false
	}
	value := func(c byte) byte { return c&15 + 9*(c>>6) }
	return value(s[i+1])<<4 | value(s[i+2]), true
}

// Host is the host of a normalised URL, with its port if it has one.
func Host(url string) string {
	host, _ := splitURL(url)
	return host
}

// splitURL returns a normalised URL's host, and its path with the query.
func splitURL(url string) (host, target string) {
	_, rest, ok := strings.Cut(url, "://")
	if !ok {
		return "", url
	}
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		return rest[:i], rest[i:]
	}
	return rest, ""
}

// Site is the registrable domain of a host. An IP address, a single label or a public suffix is its own site, and
// keeps its port: such names tell one server from another by nothing else.
func Site(host string) string {
	if strings.HasPrefix(host, "[") {
		return host
	}
	name, _, _ := strings.Cut(host, ":")
	if name == "" {
		return host
	}
	if isDigit(name[len(name)-1]) {
		if _, err := netip.ParseAddr(name); err == nil {
			return host
		}
	}
	site, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(name, "."))
	if err != nil {
		return host
	}
	return site
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isHex(c byte) bool    { return isDigit(c) || c|0x20-'a' < 6 }

func isUnreserved(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_' || c == '~'
}
