package fetch

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
)

// readHeader makes a Response, but for its body, and gives its cookies to the jar.
func (c *Client) readHeader(call Request, u *url.URL, status int, served http.Header, location string) Response {
	now := time.Now()
	r := Response{Status: status, Header: maps.Clone(served), RetryAfter: retryAfter(served, now)}
	if !call.anonymous && !c.withholdsCookies(u) {
		r.cookies = served["Set-Cookie"]
	}
	for _, line := range r.cookies {
		if cookie, ok := parseSetCookie(line, u, now); ok && c.jar.set(cookie) {
			r.SetCookie = true
		}
	}
	if location != "" {
		r.Header.Set("Location", location)
	}
	if location != "" && status/100 == 3 {
		r.Location, _ = extract.Resolve(call.URL, escapeBytes(location)) // Empty says that it leads nowhere.
	}
	if types := served["Content-Type"]; len(types) > 1 {
		r.Header.Set("Content-Type", lastContentType(types))
	}
	for _, name := range [...]string{"Content-Encoding", "Content-Length", "Transfer-Encoding", "Connection", "Keep-Alive"} {
		delete(r.Header, name)
	}
	c.secrets.scrub(r.Header)
	return r
}

// lastContentType chooses among several as the Fetch Standard does: the last that names a type, unless it only
// repeats the type before it and drops the charset.
func lastContentType(values []string) (chosen string) {
	for _, value := range values {
		mediaType := readers.MediaType(value)
		if mediaType != "" && (mediaType != readers.MediaType(chosen) || strings.Contains(strings.ToLower(value), "charset")) {
			chosen = value
		}
	}
	return chosen
}

// escapeBytes keeps a Location's bytes as they were sent, as browsers do, where they are not UTF-8.
func escapeBytes(location string) string {
	if utf8.ValidString(location) {
		return location
	}
	var escaped []byte
	for _, c := range []byte(location) {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}

// retryAfter reads Retry-After as seconds or as a date. A date is measured from
// the response's own Date, since the server's clock may differ from ours.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		if seconds > 0 {
			return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
		}
		return 0
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}
