package robots

import (
	"strconv"
	"strings"
	"sync"

	"github.com/temoto/robotstxt"
)

// anchor goes before both pattern and path, because temoto would match a pattern
// with a wildcard anywhere in a path. No canonical path holds a "^".
const anchor = "/^"

// A rule is one Allow or Disallow line. temoto matches it alone, since its own
// order among rules is not the RFC's.
type rule struct {
	allow   bool
	line    string
	pattern string // canonical, after the anchor
	// matcher compiles on first use: most rules of a large file are never reached.
	matcher func() *robotstxt.Group
}

func newRule(allow bool, written string) rule {
	r := rule{allow: allow, line: "Disallow: " + written}
	if allow {
		r.line = "Allow: " + written
	}
	if !strings.HasPrefix(written, "*") {
		written = pathOfPattern(written)
	}
	written, toEnd := strings.CutSuffix(written, "$")
	pieces := strings.Split(written, "*")
	for i, piece := range pieces {
		pieces[i] = canonical(piece)
	}
	pattern := anchor + strings.Join(pieces, "*")
	if toEnd {
		pattern += "$"
	}
	r.pattern = pattern
	r.matcher = sync.OnceValue(func() *robotstxt.Group { return compile(pattern) })
	return r
}

// pathOfPattern mends the two common slips: a whole URL, and no leading slash.
func pathOfPattern(written string) string {
	if strings.HasPrefix(written, "http://") || strings.HasPrefix(written, "https://") {
		return pathOf(written)
	}
	if !strings.HasPrefix(written, "/") {
		return "/" + written
	}
	return written
}

// compile returns a group that refuses exactly the paths that match, or nil for a
// pattern too large for a regular expression.
func compile(pattern string) *robotstxt.Group {
	data, err := robotstxt.FromString("User-agent: *\nDisallow: " + pattern + "\n")
	if err != nil {
		return nil
	}
	return data.FindGroup("*")
}

// priority puts the longer pattern first, and Allow before an equal Disallow.
func (r *rule) priority() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

func (r *rule) matches(path string) bool {
	// A path must hold a pattern's literal pieces in order. That rules out nearly
	// every rule, with no regular expression built or run.
	rest, first := path, true
	for piece := range strings.SplitSeq(strings.TrimSuffix(r.pattern, "$"), "*") {
		var found bool
		if first {
			rest, found = strings.CutPrefix(rest, piece)
		} else {
			_, rest, found = strings.Cut(rest, piece)
		}
		if !found {
			return false
		}
		first = false
	}
	group := r.matcher()
	if group == nil {
		return !r.allow
	}
	return !group.Test(path)
}

// canonical gives every spelling of a path the same one (RFC 9309 section 2.2.2).
// Unreserved characters are decoded; delimiters stay as they were, encoded or not;
// all else is encoded, and with it the signs that mean something in a pattern.
func canonical(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r > '~' || !isUnreserved(byte(r)) && !isDelimiter(byte(r)) }) {
		return path
	}
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(path)+8)
	for i := 0; i < len(path); i++ {
		c, encoded := path[i], false
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, encoded = byte(n), true
				i += 2
			}
		}
		if isUnreserved(c) || (isDelimiter(c) && !encoded) {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}

func isUnreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

// isDelimiter leaves out the brackets and the apostrophe, which browsers encode
// in some places and not in others.
func isDelimiter(c byte) bool {
	return strings.IndexByte("/?:@!&()+,;=", c) >= 0
}
