package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"
)

// A Header is sent to one host. A Host with no port means the standard ports and
// those of trusted URLs.
type Header struct {
	Host, Name, Value string
}

// ParseHeader reads "Name: value" or "HOST=Name: value". For the first, the
// caller fills in Host. An error never quotes the value.
func ParseHeader(flag string) (Header, error) {
	var h Header
	// A value may hold "=" too, but then what comes before it is no host.
	if before, after, ok := strings.Cut(flag, "="); ok && strings.Contains(after, ":") {
		if host, ok := parseHost(before); ok && !strings.HasPrefix(host, "cookie:") {
			h.Host, flag = host, after
		}
	}
	name, value, ok := strings.Cut(flag, ":")
	if !ok {
		return Header{}, errors.New(`a header has no colon: write it as "Name: value" or "HOST=Name: value"`)
	}
	h.Name, h.Value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
	if err := h.check(); err != nil {
		return Header{}, err
	}
	return h, nil
}

// parseHost reads a host with an optional port, bare or as a URL.
func parseHost(typed string) (string, bool) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if !strings.HasPrefix(typed, "http://") && !strings.HasPrefix(typed, "https://") {
		typed = "//" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || u.User != nil || len(u.Path) > 1 {
		return "", false
	}
	host, err := idna.ToASCII(u.Host)
	return host, err == nil
}

func (h Header) check() error {
	if !httpguts.ValidHeaderFieldName(h.Name) {
		return errors.New(`a header's name is empty or holds a space or a sign: write it as "Name: value" or "HOST=Name: value"`)
	}
	if !httpguts.ValidHeaderFieldValue(h.Value) {
		return fmt.Errorf("the value of header %s holds a line break or a control character: remove it", h.Name)
	}
	return nil
}

// secrets are what the user gave that must not be stored or shown.
type secrets struct {
	headers []Header
	values  []string
}

// minSecretLength keeps "en" or "1" from being hunted down as a secret.
const minSecretLength = 8

func newSecrets(o Options) (secrets, error) {
	s := secrets{headers: slices.Clone(o.Headers)}
	for i, h := range s.headers {
		if err := h.check(); err != nil {
			return secrets{}, err
		}
		host, ok := parseHost(h.Host)
		if !ok {
			return secrets{}, fmt.Errorf(`header %s names no host: write it as "HOST=%[1]s: value"`, h.Name)
		}
		s.headers[i].Host = host
		// The token of "Bearer token" may be echoed alone.
		s.values = append(s.values, h.Value, h.Value[strings.LastIndexAny(h.Value, " =")+1:])
	}
	for _, c := range o.Cookies {
		s.values = append(s.values, c.Value)
	}
	s.values = slices.DeleteFunc(s.values, func(v string) bool { return len(v) < minSecretLength })
	return s, nil
}

// identify adds the headers and cookies that belong to a request's host.
func (c *Client) identify(u *url.URL, header http.Header) {
	earlier := "; " + header.Get("Cookie") // A rendered page's own are newer than the jar's.
	var held []*http.Cookie
	if !c.withholdsCookies(u) {
		held = c.jar.get(u)
	}
	for _, h := range c.secrets.headers {
		if !c.belongs(h, u) || c.guard.downgraded(u) {
			continue
		}
		if http.CanonicalHeaderKey(h.Name) == "Cookie" {
			addUnrenewed(header, h.Value, held)
		} else {
			header.Set(h.Name, h.Value)
		}
	}
	for _, cookie := range held {
		// AddCookie would drop the quotes and commas that real values hold.
		if !strings.Contains(earlier, "; "+cookie.Name+"=") {
			addCookie(header, cookie.Name+"="+cookie.Value)
		}
	}
}

// addUnrenewed adds the cookies of a Cookie header that the user gave, but for those that the site has since set anew.
func addUnrenewed(header http.Header, given string, held []*http.Cookie) {
	for pair := range strings.SplitSeq(given, ";") {
		pair = strings.TrimSpace(pair)
		name, _, _ := strings.Cut(pair, "=")
		if pair != "" && !slices.ContainsFunc(held, func(c *http.Cookie) bool { return c.Name == name }) {
			addCookie(header, pair)
		}
	}
}

// withholdsCookies reports whether a URL is on a site that the user has a login for, and yet must not get it.
func (c *Client) withholdsCookies(u *url.URL) bool {
	return c.jar.logsIn(u) && (c.guard.downgraded(u) || c.logsIn != nil && !c.logsIn(u.Host))
}

func (c *Client) belongs(h Header, u *url.URL) bool {
	to := endpointOf(u.Scheme, u.Host)
	own := endpointOf(u.Scheme, h.Host)
	hasPort := (&url.URL{Host: h.Host}).Port() != ""
	return to == own || (to.name == own.name && !hasPort && c.guard.trusts(to))
}

func addCookie(header http.Header, pair string) {
	if earlier := header.Get("Cookie"); earlier != "" {
		pair = earlier + "; " + pair
	}
	header.Set("Cookie", pair)
}

// scrub removes cookies and credentials from a response's header, and any field
// in which the server echoes a secret.
func (s secrets) scrub(header http.Header) {
	for name, values := range header {
		switch name {
		case "Set-Cookie", "Set-Cookie2", "Cookie", "Authorization", "Authentication-Info", "Proxy-Authorization", "Proxy-Authentication-Info":
			delete(header, name)
		case "Content-Type": // It may well echo the user's Accept, and a page needs it.
		default:
			if slices.ContainsFunc(values, s.within) {
				delete(header, name)
			}
		}
	}
}

func (s secrets) within(text string) bool {
	return slices.ContainsFunc(s.values, func(v string) bool { return strings.Contains(text, v) })
}

func (s secrets) hide(text string) string {
	for _, v := range s.values {
		text = strings.ReplaceAll(text, v, "[secret]")
	}
	return text
}

// maxErrorLength bounds an error's text, in which net/http quotes the server.
const maxErrorLength = 300

// redact makes an error fit to store and show.
func (s secrets) redact(e *Error) *Error {
	text := e.Err.Error()
	if len(text) <= maxErrorLength && !s.within(text) {
		return e
	}
	text = s.hide(text)
	clean := *e
	clean.Err = errors.New(strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], ""))
	return &clean
}
