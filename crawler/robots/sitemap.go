package robots

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/forage/forage/extract"
)

// The limits of one sitemap, which are the protocol's own.
const (
	MaxSitemapBytes = 50 << 20 // decompressed
	MaxSitemapURLs  = 50_000

	maxSitemapDepth = 32
	maxSitemapItem  = 1 << 20 // one line, tag or text
)

// A Sitemap lists pages or, if it is an index, other sitemaps. Its URLs are normalised.
type Sitemap struct {
	Pages, Sitemaps []string
}

// ParseSitemap reads a sitemap or an index of them, as XML or as one URL a line,
// gzipped or not. If it is broken or past a limit, the URLs up to that point are
// returned with the error.
func ParseSitemap(url string, body []byte) (Sitemap, error) {
	var r io.Reader = bytes.NewReader(body)
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return Sitemap{}, fmt.Errorf("sitemap %s: %w", url, err)
		}
	}
	limited := &io.LimitedReader{R: r, N: MaxSitemapBytes + 1}
	text := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))

	s := sitemapReader{base: url}
	read := s.readLines
	if head, _ := text.Peek(text.Size()); bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		read = s.readXML
	}
	err := read(text)
	if limited.N == 0 {
		err = fmt.Errorf("it is over the limit of %d MiB", MaxSitemapBytes>>20)
	}
	if err != nil {
		return s.Sitemap, fmt.Errorf("sitemap %s: %w", url, err)
	}
	return s.Sitemap, nil
}

type sitemapReader struct {
	Sitemap
	base    string
	entries int
}

// add passes over an entry that is no web address.
func (s *sitemapReader) add(list *[]string, entry string) error {
	if entry = strings.TrimSpace(entry); entry == "" {
		return nil
	}
	if s.entries++; s.entries > MaxSitemapURLs {
		return fmt.Errorf("it lists over %d URLs", MaxSitemapURLs)
	}
	if url, err := extract.Resolve(s.base, entry); err == nil {
		*list = append(*list, url)
	}
	return nil
}

func (s *sitemapReader) readLines(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxSitemapItem)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		// Any words at all would resolve as a relative URL.
		if len(line) > 4 && bytes.EqualFold(line[:4], []byte("http")) && bytes.Contains(line, []byte("://")) {
			if err := s.add(&s.Pages, string(line)); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

func (s *sitemapReader) readXML(r io.Reader) error {
	// The decoder holds a whole tag, at many times its size if it is all attributes.
	item := &io.LimitedReader{R: r}
	d := xml.NewDecoder(item)
	d.Strict = false // Many sitemaps leave "&" bare.
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return r, nil // Its byte-order mark has been heeded.
		}
		return charset.NewReaderLabel(label, r)
	}
	var path []string
	var text []byte
	for {
		item.N = maxSitemapItem
		token, err := d.Token()
		if item.N == 0 {
			return fmt.Errorf("a tag or a text in it is over %d MiB", maxSitemapItem>>20)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			path, text = append(path, strings.ToLower(t.Name.Local)), text[:0]
			if path[0] == "html" {
				return errors.New("it is a web page")
			}
			if len(path) > maxSitemapDepth {
				return fmt.Errorf("it is nested over %d deep", maxSitemapDepth)
			}
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			if list := s.listFor(path); list != nil {
				if err := s.add(list, string(text)); err != nil {
					return err
				}
			}
			path = path[:len(path)-1]
		}
	}
}

// listFor says where an element's text belongs. A <loc> under any other parent is
// that of an image or a video.
func (s *sitemapReader) listFor(path []string) *[]string {
	if n := len(path); n >= 2 && path[n-1] == "loc" {
		switch path[n-2] {
		case "url":
			return &s.Pages
		case "sitemap":
			return &s.Sitemaps
		}
	}
	return nil
}
