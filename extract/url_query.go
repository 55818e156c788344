package extract

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
)

var nonASCII = regexp.MustCompile(`[^[:ascii:]]+`)

// encodeQuery escapes a link's query in the encoding of its page, as browsers do. Its path is always sent in UTF-8.
func encodeQuery(ref string, in encoding.Encoding) string {
	page, query, hasQuery := strings.Cut(ref, "?")
	if in == nil || !hasQuery {
		return ref
	}
	return page + "?" + nonASCII.ReplaceAllStringFunc(query, func(text string) string {
		encoded, _ := encoding.HTMLEscapeUnsupported(in.NewEncoder()).String(text) // With those escapes, it cannot fail.
		return url.QueryEscape(encoded)
	})
}
