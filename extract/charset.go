package extract

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

var xmlDeclaration = regexp.MustCompile(`^<\?xml(?:[^>]*encoding=["']([\w-]+))?`)

// UTF8 decodes a page's body by its byte-order mark, its Content-Type, or its XML declaration or meta tag, in that order.
func UTF8(contentType string, body []byte) []byte {
	text, _ := decode(contentType, body)
	return text
}

// decode also gives the encoding in which the page's links send their queries, or nil for UTF-8.
func decode(contentType string, body []byte) (text []byte, queries encoding.Encoding) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain {
		if xml := xmlDeclaration.FindSubmatch(body[:min(len(body), 256)]); xml != nil && strings.Contains(contentType, "xml") {
			encoding, name, _ = charset.DetermineEncoding(body, "text/xml; charset="+cmp.Or(string(xml[1]), "utf-8"))
		} else if meta := lateDeclaration(body); meta != nil {
			encoding, name, _ = charset.DetermineEncoding(meta, "")
		}
	}
	if name != "utf-8" {
		body, _ = encoding.NewDecoder().Bytes(body) // Decoders replace what they cannot read, and do not fail.
	}
	if !strings.HasPrefix(name, "utf-") && name != "replacement" {
		queries = encoding
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), queries
}

// lateDeclaration returns the first meta tag that declares a charset, if it ends past the 1,024 bytes that the charset
// package reads. A browser that meets one reads the page again.
func lateDeclaration(body []byte) []byte {
	const prescan = 1024
	if len(body) <= prescan || !bytes.Contains(body, []byte("harset")) && !bytes.Contains(body, []byte("HARSET")) {
		return nil
	}
	z := html.NewTokenizer(bytes.NewReader(body))
	for end := 0; z.Next() != html.ErrorToken; {
		end += len(z.Raw())
		if !bytes.EqualFold(z.Raw()[:min(len(z.Raw()), len("<meta"))], []byte("<meta")) {
			continue
		}
		tag := bytes.Clone(z.Raw())
		for _, a := range z.Token().Attr {
			if a.Key == "charset" || a.Key == "content" && strings.Contains(strings.ToLower(a.Val), "charset=") {
				if end <= prescan {
					return nil
				}
				return tag
			}
		}
	}
	return nil
}
