package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// isCutOff reports whether a file lacks its end.
func isCutOff(body []byte) bool {
	end := bytes.LastIndex(body, []byte("%%EOF"))
	return end < 0 || bytes.Contains(body[end:], []byte(" obj"))
}

// loss says which pages could not be read, or nothing.
func (d *document) loss(body []byte) string {
	// PDFium takes a page whose content is missing or corrupt for a blank one, or reads it as far as it can.
	pages, isCorrupt := d.unread, hasCorruptContent(body)
	if isCorrupt || isCutOff(body) {
		pages = slices.Compact(slices.Sorted(slices.Values(slices.Concat(pages, d.blank))))
	}
	const maxNamed = 10
	named := strings.ReplaceAll(strings.Trim(fmt.Sprint(pages[:min(len(pages), maxNamed)]), "[]"), " ", ", ")
	switch {
	case len(pages) > maxNamed:
		return fmt.Sprintf("pages %s and %d more of the PDF cannot be read", named, len(pages)-maxNamed)
	case len(pages) > 1:
		return "pages " + named + " of the PDF cannot be read"
	case len(pages) == 1:
		return "page " + named + " of the PDF cannot be read"
	case isCorrupt:
		return "the PDF is damaged, so part of a page may be missing"
	}
	return ""
}

// hasCorruptContent reports whether a stream that may be a page's content does not decompress. Fonts, pictures and
// the like say what they are, and a page's content does not.
func hasCorruptContent(body []byte) bool {
	if bytes.Contains(body, []byte("/Encrypt")) {
		return false
	}
	left := int64(maxMemory)
	for left > 0 {
		before, rest, found := bytes.Cut(body, []byte("stream"))
		data, after, isWhole := bytes.Cut(rest, []byte("endstream"))
		if !found || !isWhole {
			break
		}
		body = after
		has := func(key string) bool {
			return bytes.Contains(before[max(0, bytes.LastIndex(before, []byte("obj"))):], []byte(key))
		}
		if !has("/FlateDecode") || has("/ASCIIHex") || slices.ContainsFunc([]string{"/Type", "/Subtype", "/Length1", "/N "}, has) {
			continue
		}
		data = bytes.TrimLeft(data, " \r\n")
		var packed io.Reader = bytes.NewReader(data)
		if has("/ASCII85Decode") {
			data, _, _ = bytes.Cut(data, []byte("~>"))
			packed = ascii85.NewDecoder(bytes.NewReader(data))
		}
		plain, err := zlib.NewReader(packed)
		if err == nil {
			var n int64
			n, err = io.CopyN(io.Discard, plain, left)
			left -= n
		}
		// Some programs leave out the checksum, and an empty stream has no header.
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return true
		}
	}
	return false
}
