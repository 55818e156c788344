package extract

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saintfish/chardet"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/forage/forage/extract/internal/scan"
)

// UTF8 decodes a page's body as a browser would: by its byte-order mark, its Content-Type, or its meta tag or XML
// declaration, in that order. One that declares nothing is UTF-8 if it is valid as that, and else what a detector says.
func UTF8(header http.Header, body []byte) []byte {
	return decode(charsetOf(header, body), body)
}

func decode(name string, body []byte) []byte {
	if name != "utf-8" {
		encoding, _ := charset.Lookup(name)
		body, _ = encoding.NewDecoder().Bytes(body) // Decoders replace what they cannot read, and do not fail.
	}
	return bytes.TrimPrefix(body, []byte("\ufeff"))
}

// usualCharset is what browsers assume in most of the world.
const usualCharset = "windows-1252"

var (
	// Servers put much beside it that package mime refuses.
	charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?([\w.:-]+)`)
	xmlDeclaration   = regexp.MustCompile(`^<\?xml(?:[^>]*encoding=["']([\w-]+))?`)
)

// charsetOf returns a name from the WHATWG Encoding Standard.
func charsetOf(header http.Header, body []byte) string {
	if len(body) > 0 && body[0] >= utf8.RuneSelf { // as every byte-order mark begins
		if _, name, marked := charset.DetermineEncoding(body[:min(len(body), 3)], ""); marked {
			return name
		}
	}
	for _, contentType := range slices.Backward(header.Values("Content-Type")) {
		if name := charsetIn(contentType); name != "" {
			return name
		}
	}
	if name := declaredCharset(header.Get("Content-Type"), body); name != "" {
		return name
	}
	return detectCharset(body)
}

func charsetIn(contentType string) string {
	match := charsetParameter.FindStringSubmatch(contentType)
	if match == nil {
		return ""
	}
	_, name := charset.Lookup(match[1])
	return name
}

// declaredCharset is what a page says of itself, or "".
func declaredCharset(contentType string, body []byte) (name string) {
	if xml := xmlDeclaration.FindSubmatch(body[:min(len(body), 256)]); xml != nil {
		if _, name = charset.Lookup(string(xml[1])); strings.Contains(contentType, "xml") {
			return readableAsASCII(cmp.Or(name, "utf-8"))
		}
	}
	if IsPlainText(contentType, body) {
		return ""
	}
	return readableAsASCII(cmp.Or(metaCharset(body), name))
}

// readableAsASCII corrects a declaration that could not have been read if it were true.
func readableAsASCII(name string) string {
	switch name {
	case "utf-16le", "utf-16be":
		return "utf-8"
	case "x-user-defined":
		return usualCharset
	}
	return name
}

// metaCharset takes the first meta tag that names a charset, however late. A browser that meets one reads the page again.
func metaCharset(body []byte) string {
	if !bytes.Contains(body, []byte("harset")) && !bytes.Contains(body, []byte("HARSET")) && !bytes.Contains(body, []byte("harSet")) {
		return ""
	}
	z := scan.New(body)
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		if kind != scan.StartTag || z.Atom != atom.Meta {
			continue
		}
		_, name := charset.Lookup(z.Attribute("charset"))
		if name == "" && strings.EqualFold(z.Attribute("http-equiv"), "content-type") {
			name = charsetIn(z.Attribute("content"))
		}
		if name != "" {
			return name
		}
	}
	return ""
}

func detectCharset(body []byte) string {
	const noEvidence = 10 // the confidence that the detector gives to what is merely possible
	switch {
	case !slices.ContainsFunc(body, isPastASCII):
		return usualCharset
	case utf8.Valid(body) && bytes.IndexByte(body, escape) < 0:
		return "utf-8"
	}
	results, _ := chardet.NewTextDetector().DetectAll(textSample(body)) // It fails only if it has no result.
	// Equals come in any order.
	slices.SortFunc(results, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, cmp.Compare(a.Charset, b.Charset))
	})
	for _, result := range results {
		_, name := charset.Lookup(strings.Replace(result.Charset, "GB-18030", "gb18030", 1))
		if name != "" && name != "replacement" && result.Confidence > noEvidence {
			return name
		}
	}
	return usualCharset
}

// escape is the byte with which ISO-2022-JP leaves ASCII.
const escape = 0x1b

func isPastASCII(c byte) bool { return c >= utf8.RuneSelf || c == escape }

// textSample gives the detector, which reads only the start of its input, the texts that are not plain ASCII.
func textSample(body []byte) (sample []byte) {
	const size = 8 << 10
	z, inScript := scan.New(body), false
	for kind := z.Next(); kind != scan.End && len(sample) < size; kind = z.Next() {
		if first := slices.IndexFunc(z.Raw, isPastASCII); kind == scan.Text && first >= 0 && !inScript {
			text := z.Raw[max(0, first-size/8):]
			sample = append(append(sample, text[:min(len(text), size)]...), ' ')
		}
		inScript = kind == scan.StartTag && (z.Atom == atom.Script || z.Atom == atom.Style)
	}
	if len(sample) == 0 {
		return body
	}
	return sample
}
