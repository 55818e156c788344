package readers

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/forage/forage/extract/feed"
)

// HeadBytes is how much of a body decides what it is.
const HeadBytes = 1024

// Identify returns the media type of a body, and its reader, which is nil for a file that Forage does not read.
// The declared type stands unless the first bytes plainly contradict it.
func Identify(contentType string, body []byte) (mediaType string, r *Reader) {
	head := body[:min(len(body), HeadBytes)]
	declared := MediaType(contentType)
	if r := find(func(r *Reader) bool { return r.Opens(head) }); r != nil {
		if For(declared) == r {
			return declared, r
		}
		return r.Type(), r
	}
	mediaType = declared
	sniffed := MediaType(http.DetectContentType(head))
	switch declared {
	case HTML, "application/xhtml+xml", Text, markdownType, "":
		switch {
		case isBinary(sniffed, head) && !strings.Contains(strings.ToLower(contentType), "utf-16"):
			mediaType = sniffed
		case declared == "" && sniffed == "text/xml":
			mediaType = sniffed
		case declared == "":
			mediaType = HTML
		}
	case "application/octet-stream":
		if sniffed == HTML || isBinary(sniffed, head) {
			mediaType = sniffed
		}
	}
	return mediaType, For(mediaType)
}

// MediaType returns a Content-Type's type and subtype, or "" if it names none.
func MediaType(contentType string) string {
	if end := strings.IndexAny(contentType, ";, "); end >= 0 {
		contentType = contentType[:end]
	}
	if !strings.Contains(contentType, "/") || strings.Contains(contentType, "*") || len(contentType) > 255 {
		return ""
	}
	return strings.ToLower(contentType)
}

// isBinary asks for more than a signature, since text too may start with "BM" or
// "ID3", and for more than the stray control character that real pages have.
func isBinary(sniffed string, head []byte) bool {
	if sniffed == "application/postscript" {
		return true
	}
	if strings.HasPrefix(sniffed, "text/") {
		return false
	}
	controls := 0
	for _, c := range head {
		if c < '\t' || ('\r' < c && c < ' ' && c != '\x1b') { // ISO-2022-JP is full of escapes.
			controls++
		}
	}
	return controls > max(2, len(head)/50)
}

func listsAs(format feed.Format) func(head []byte) bool {
	return func(head []byte) bool { return feed.Sniff(head) == format }
}

// opensAs makes a test of whether a document's first tag, past any XML declaration and comments, has one of the names.
func opensAs(names ...string) func(head []byte) bool {
	return func(head []byte) bool {
		tag := firstTag(head)
		for _, name := range names {
			if len(tag) > len(name) && strings.EqualFold(string(tag[:len(name)]), name) && (tag[len(name)] <= ' ' || tag[len(name)] == '>') {
				return true
			}
		}
		return false
	}
}

// firstTag returns what follows the "<" of the first tag, or nil if text comes before it.
func firstTag(rest []byte) []byte {
	for {
		rest = bytes.TrimLeft(rest, "\ufeff\x00 \t\r\n")
		switch {
		case bytes.HasPrefix(rest, []byte("<?")):
			_, rest, _ = bytes.Cut(rest, []byte(">"))
		case bytes.HasPrefix(rest, []byte("<!--")):
			_, rest, _ = bytes.Cut(rest, []byte("-->"))
		case bytes.HasPrefix(rest, []byte("<")):
			return rest[1:]
		default:
			return nil
		}
	}
}
