package fetch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Cookie is one that the user brings from a browser, or that a site sets.
type Cookie struct {
	Domain      string // lower case, with no leading dot
	Subdomains  bool
	Path        string
	Secure      bool
	HTTPOnly    bool      // a rendered page's scripts cannot read it
	Expires     time.Time // zero for a session cookie
	Name, Value string
}

const (
	maxCookieFileBytes = 16 << 20
	maxBadLines        = 20
	httpOnlyMark       = "#httponly_"
)

// ReadCookies reads a cookies.txt, the Netscape format that browser extensions
// and curl write. Its error lists the bad lines by number and quotes none.
func ReadCookies(r io.Reader) ([]Cookie, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxCookieFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxCookieFileBytes:
		return nil, fmt.Errorf("it is over %d MiB: export only the cookies of the sites to crawl", maxCookieFileBytes>>20)
	case json.Valid(data):
		return nil, errors.New("it is JSON: export the cookies in the Netscape (cookies.txt) format")
	}
	var cookies []Cookie
	var bad []error
	number := 0
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		number++
		line = strings.TrimSpace(line)
		httpOnly := strings.HasPrefix(strings.ToLower(line), httpOnlyMark)
		if httpOnly {
			line = line[len(httpOnlyMark):]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if c, err := parseCookie(line); err == nil {
			c.HTTPOnly = httpOnly
			cookies = append(cookies, c)
		} else if bad = append(bad, fmt.Errorf("line %d: %w", number, err)); len(bad) == maxBadLines {
			return nil, errors.Join(append(bad, errors.New("and perhaps more: is this a cookies.txt?"))...)
		}
	}
	if len(bad) > 0 {
		return nil, errors.Join(bad...)
	}
	if len(cookies) == 0 {
		return nil, errors.New("it holds no cookies: log in with the browser, then export them again")
	}
	return cookies, nil
}

func parseCookie(line string) (Cookie, error) {
	f := cookieFields(line)
	if len(f) < 7 {
		return Cookie{}, errors.New("want domain, subdomains, path, secure, expiry, name and value, with tabs between them")
	}
	domain, hasDot := strings.CutPrefix(f[0], ".")
	host, ok := parseHost(domain)
	if !ok {
		return Cookie{}, errors.New("the first field is not a domain")
	}
	subdomains, err1 := strconv.ParseBool(f[1])
	secure, err2 := strconv.ParseBool(f[3])
	if err1 != nil || err2 != nil {
		return Cookie{}, errors.New("the second and fourth fields must be TRUE or FALSE")
	}
	c := Cookie{Domain: endpointOf("", host).name, Subdomains: subdomains || hasDot, Path: f[2], Secure: secure, Name: f[5], Value: f[6]}
	if f[4] != "" {
		seconds, err := strconv.ParseFloat(f[4], 64)
		if err != nil {
			return Cookie{}, errors.New("the fifth field must be the expiry in seconds since 1970, or 0")
		}
		if seconds > 0 {
			const year9999 = 253370764800
			c.Expires = time.Unix(int64(min(seconds, year9999)), 0)
		}
	}
	if !httpguts.ValidHeaderFieldValue(c.Name + c.Value) {
		return Cookie{}, errors.New("the name or value holds a control character")
	}
	return c, nil
}

// cookieFields splits a line at tabs or, where an editor has replaced them, at
// spaces. The value may be missing, and may hold spaces.
func cookieFields(line string) []string {
	fields := strings.SplitN(line, "\t", 7)
	if len(fields) < 6 {
		fields = fields[:0]
		rest := strings.ReplaceAll(line, "\t", " ")
		for len(fields) < 6 && rest != "" {
			field, after, _ := strings.Cut(rest, " ")
			fields, rest = append(fields, field), strings.TrimLeft(after, " ")
		}
		if rest != "" {
			fields = append(fields, rest)
		}
	}
	if len(fields) == 6 {
		fields = append(fields, "")
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}
