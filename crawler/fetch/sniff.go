package fetch

import (
	"net/http"
	"strings"
)

// sniffBytes is how much of a body decides whether it is a page.
const sniffBytes = 1024

// sniffFile returns the media type of a body that is no page, and "" for a page.
// The declared type stands unless the first bytes plainly contradict it.
func sniffFile(contentType string, head []byte) string {
	declared := mediaType(contentType)
	sniffed := mediaType(http.DetectContentType(head))
	switch declared {
	case "text/html", "application/xhtml+xml", "text/plain", "":
		if isBinary(sniffed, head) && !strings.Contains(strings.ToLower(contentType), "utf-16") {
			return sniffed
		}
		if declared == "" && sniffed == "text/xml" && !opensHTML(head) {
			return sniffed
		}
		return ""
	case "application/octet-stream":
		if sniffed == "text/html" {
			return ""
		}
		if isBinary(sniffed, head) {
			return sniffed
		}
	}
	if opensHTML(head) {
		return ""
	}
	return declared
}

// mediaType returns a Content-Type's type and subtype, or "" if it names none.
func mediaType(contentType string) string {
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
	if sniffed == "application/pdf" || sniffed == "application/postscript" {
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
	return controls > max(2, len(head)/50) && !opensHTML(head)
}

// opensHTML reports whether the first element, past any XML declaration and
// comments, is that of an HTML document.
func opensHTML(head []byte) bool {
	rest := strings.ToLower(string(head))
	for {
		rest = strings.TrimLeft(rest, "\ufeff\x00 \t\r\n")
		switch {
		case strings.HasPrefix(rest, "<?"):
			_, rest, _ = strings.Cut(rest, ">")
		case strings.HasPrefix(rest, "<!--"):
			_, rest, _ = strings.Cut(rest, "-->")
		default:
			return strings.HasPrefix(rest, "<!doctype html") || strings.HasPrefix(rest, "<html") || strings.HasPrefix(rest, "<head>")
		}
	}
}
