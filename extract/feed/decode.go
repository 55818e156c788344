package feed

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/forage/forage/extract"
)

// Format is a kind of list.
type Format uint8

// The formats that Sniff tells apart.
const (
	Unknown Format = iota
	RSS
	Atom
	JSON
	Sitemap
)

var roots = map[string]Format{"rss": RSS, "rdf": RSS, "feed": Atom, "urlset": Sitemap, "sitemapindex": Sitemap}

// A JSON Feed's keys come in any order, so its version may be far down.
var jsonFeed = regexp.MustCompile(`^\s*\{(?s:.*)(//jsonfeed\.org|\\/jsonfeed\.org|"(home_page_url|feed_url|content_html|content_text)"\s*:)`)

// Sniff knows a list by its first bytes.
func Sniff(head []byte) Format {
	head, _ = gunzip(head, len(head)*4) // A head always breaks off.
	if bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0 {
		head = decode(nil, head)
	}
	head = bytes.TrimLeft(head, "\ufeff\x00 \t\r\n")
	switch {
	case bytes.HasPrefix(head, []byte("<")):
		return roots[firstElement(head)]
	case bytes.HasPrefix(head, []byte("{")) && jsonFeed.Match(head):
		return JSON
	}
	return Unknown
}

// gunzip returns a body that is not gzipped as it is. Past the limit, or at a fault, it returns what came before.
func gunzip(body []byte, limit int) ([]byte, error) {
	if !bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		return body, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(plain) > limit {
		return plain[:limit], fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	return plain, err
}

// decode gives a list as UTF-8, but for the stray bytes of one that wrongly says it is that already.
func decode(header http.Header, body []byte) []byte {
	const escape = 0x1b // with which ISO-2022-JP leaves ASCII
	switch {
	case bytes.HasPrefix(body, []byte("<\x00")):
		body, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(body)
		return body
	case bytes.HasPrefix(body, []byte("\x00<")):
		body, _ = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(body)
		return body
	case utf8.Valid(body) && bytes.IndexByte(body, escape) < 0:
		// Servers and templates often name another charset, and text in another is almost never valid as UTF-8.
		return body
	}
	// Whatever it is served as, it is read as XML: by its mark, its header, its declaration, or else a detector.
	_, parameters, _ := strings.Cut(header.Get("Content-Type"), ";")
	return extract.UTF8(http.Header{"Content-Type": {"text/xml;" + parameters}}, bytes.TrimLeft(body, " \t\r\n"))
}

// repairUTF8 reads each byte that is not UTF-8 as windows-1252, from which such bytes are mostly pasted.
func repairUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var repaired strings.Builder
	for i, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			c = charmap.Windows1252.DecodeByte(text[i])
		}
		repaired.WriteRune(c)
	}
	return repaired.String()
}
