// Package feed reads the documents that list pages: sitemaps, and RSS and Atom feeds.
//
// One streaming reader serves all three, so a list that breaks off still gives the entries before the break, and no
// nesting can exhaust the stack.
package feed

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/forage/forage/extract"
)

// The limits of one list. The first two are the sitemap protocol's own.
const (
	MaxBytes = 50 << 20 // decompressed
	maxURLs  = 50_000

	maxDepth = 512
	maxItem  = 4 << 20 // one line, tag or text
)

// A List names pages or, if it is a sitemap index, other sitemaps. Its URLs are normalised.
type List struct {
	Title    string // a feed's; a sitemap has none
	Pages    []Entry
	Sitemaps []string
}

// Entry is one listed page.
type Entry struct {
	URL   string
	Title string // empty in a sitemap
}

// Parse reads a feed, a sitemap or an index of them, as XML or as one URL a line, gzipped or not. If it is broken or
// past a limit, the entries up to that point are returned with the error.
func Parse(url string, body []byte) (List, error) {
	var r io.Reader = bytes.NewReader(body)
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return List{}, fmt.Errorf("list %s: %w", url, err)
		}
	}
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	text := bufio.NewReader(withoutControls{transform.NewReader(limited, unicode.BOMOverride(transform.Nop))})

	l := listReader{base: url}
	read := l.readLines
	if head, _ := text.Peek(text.Size()); bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		read = l.readXML
	}
	err := read(text)
	if limited.N == 0 {
		err = fmt.Errorf("it is over the limit of %d MiB", MaxBytes>>20)
	}
	if err != nil {
		return l.List, fmt.Errorf("list %s: %w", url, err)
	}
	return l.List, nil
}

// withoutControls turns into spaces the control characters that XML forbids, and that sites paste into titles.
type withoutControls struct{ io.Reader }

func (w withoutControls) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	for i, c := range p[:n] {
		if c < ' ' && c != '\n' && c != '\r' {
			p[i] = ' '
		}
	}
	return n, err
}

type listReader struct {
	List
	base    string
	entries int
}

// add passes over an entry that is no web address.
func (l *listReader) add(e entry) error {
	ref := strings.TrimSpace(e.link)
	if ref == "" {
		return nil
	}
	l.entries++
	if l.entries > maxURLs {
		return fmt.Errorf("it lists over %d URLs", maxURLs)
	}
	switch url, err := extract.Resolve(e.base, ref); {
	case err != nil:
	case e.isSitemap:
		l.Sitemaps = append(l.Sitemaps, url)
	default:
		l.Pages = append(l.Pages, Entry{url, e.title})
	}
	return nil
}

func (l *listReader) readLines(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxItem)
	for lines.Scan() {
		// Any words at all would resolve as a relative URL.
		if line := lines.Text(); isWebAddress(line) {
			if err := l.add(entry{base: l.base, link: line}); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

func isWebAddress(text string) bool {
	scheme, _, found := strings.Cut(strings.TrimSpace(text), "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
