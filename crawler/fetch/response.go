package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/forage/forage/extract"
)

// read turns what a server sent into a Response.
func (c *Client) read(call call, u *url.URL, served *http.Response) (Response, error) {
	r := Response{Status: served.StatusCode, Header: served.Header}
	if r.Header == nil {
		r.Header = http.Header{}
	}
	if !call.anonymous && len(r.Header["Set-Cookie"]) > 0 {
		r.SetCookie = c.jar.set(u, served.Cookies())
	}
	if target := r.Header.Get("Location"); r.Status/100 == 3 && target != "" {
		r.Location, _ = extract.Resolve(call.url, escapeBytes(target)) // Empty says that it leads nowhere.
	}
	r.RetryAfter = retryAfter(r.Header, time.Now())

	var err error
	if r.Body, r.FileType, err = c.bodies.read(call.kind, served); err != nil {
		return Response{}, err
	}
	for _, name := range [...]string{"Content-Encoding", "Content-Length", "Transfer-Encoding", "Connection", "Keep-Alive"} {
		delete(r.Header, name)
	}
	c.secrets.scrub(r.Header)
	return r, nil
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
