// Package feed reads the documents that list pages: sitemaps, and RSS, Atom and JSON feeds.
//
// Many lists are not well-formed, and an XML parser stops at the first fault. So the reader here takes one entry at a
// time and builds no tree: a fault costs at most the entry that it is in.
package feed

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/forage/forage/extract"
)

// The limits of one list. The first two are the sitemap protocol's own.
const (
	MaxBytes = 50 << 20 // decompressed
	maxURLs  = 50_000

	// maxGrowth is how much longer than the list itself its addresses may be once they are resolved. It lets every
	// entry of a full list be relative to a base of 80 bytes.
	maxGrowth = 4 << 20
)

// largeBytes is how far a gzipped list may unpack without waiting for its turn. It is small on the wire, so its
// download has asked for no room, and each core could otherwise hold one at its full size.
const largeBytes = 2 << 20

// largeTurns are those of the whole process.
var largeTurns = make(chan struct{}, 2)

// ErrNoList says that a document is something else, and not a broken list.
var ErrNoList = errors.New("it is no feed or sitemap")

// A List names pages or, if it is a sitemap index, other sitemaps.
type List struct {
	Title    string // a feed's; a sitemap has none
	Language string // as a feed declares it, in lower case and without its region
	Pages    []Entry
	Sitemaps []Entry
}

// Entry is one listed page. All but its URL may be empty, and its texts are one line each, with no markup.
type Entry struct {
	URL        string // normalised
	Title      string
	Summary    string // the start of its summary, or else of its content
	Categories []string
	Date       time.Time // when it last changed, or else when it was published; in UTC
}

// Context is what a list says about an entry beside its title.
func (e *Entry) Context() string {
	return strings.TrimSpace(strings.Join(e.Categories, ", ") + "\n" + e.Summary)
}

// Parse reads a feed, a sitemap or an index of them, as XML, as JSON or as one URL a line, gzipped or not. The header
// may be nil. If the list breaks off or is past a limit, the entries up to that point are returned with the error.
func Parse(url string, header http.Header, body []byte) (List, error) {
	plain, cut := gunzip(body, largeBytes)
	if cut != nil && len(plain) == largeBytes {
		largeTurns <- struct{}{}
		defer func() { <-largeTurns }()
		plain, cut = gunzip(body, MaxBytes)
	}
	text := bytes.TrimLeft(decode(header, plain), " \t\r\n\ufeff")

	l := listReader{url: url, room: len(text) + maxGrowth}
	var err error
	switch {
	case bytes.HasPrefix(text, []byte("{")):
		err = l.readJSON(text)
	case bytes.HasPrefix(text, []byte("<")), roots[firstElement(text)] != Unknown:
		err = l.readXML(text)
	case cut != nil: // its last line may be half an address
		err = l.readLines(text[:bytes.LastIndexByte(text, '\n')+1])
	default:
		err = l.readLines(text)
	}
	if cut != nil {
		err = cut
	}
	return l.List, err
}

type listReader struct {
	List
	url     string
	entries int
	room    int // bytes left for resolved addresses
}

// draft is an entry as it is written. Its texts may hold markup.
type draft struct {
	bases              []string // each relative to the one before, and the first to the list's URL
	link, permalink    string   // the second serves where there is no link
	title              string
	summary, content   string
	categories         []string
	updated, published string
	isSitemap          bool
}

// add passes over an entry that has no web address.
func (l *listReader) add(d *draft) error {
	ref := strings.TrimSpace(d.link)
	if ref == "" && isWebAddress(d.permalink) {
		ref = strings.TrimSpace(d.permalink)
	}
	if ref == "" {
		return nil
	}
	l.entries++
	if l.entries > maxURLs {
		return fmt.Errorf("it lists over %d URLs", maxURLs)
	}
	if l.entries*len(l.url) > MaxBytes { // each link is stored with the address that it was found at
		return fmt.Errorf("its own address is too long for over %d entries", l.entries-1)
	}
	base := l.url
	for _, next := range d.bases {
		if resolved, err := extract.Resolve(base, next); err == nil {
			base = resolved
		}
	}
	url, err := extract.Resolve(base, repairUTF8(ref))
	l.room -= len(url)
	if len(d.bases) > 0 { // a long one takes time, even where the link does not keep it
		l.room -= max(len(base)-len(url), 0)
	}
	if l.room < 0 {
		return fmt.Errorf("its addresses, once resolved, are over %d MiB longer than itself", maxGrowth>>20)
	}
	switch {
	case err != nil:
	case d.isSitemap:
		l.Sitemaps = append(l.Sitemaps, d.entry(url))
	default:
		l.Pages = append(l.Pages, d.entry(url))
	}
	return nil
}

func (d *draft) entry(url string) Entry {
	e := Entry{URL: url, Title: titleOf(d.title), Summary: summaryOf(d.summary), Date: dateOf(d.updated)}
	if e.Summary == "" {
		e.Summary = summaryOf(d.content)
	}
	if e.Date.IsZero() {
		e.Date = dateOf(d.published)
	}
	for _, category := range d.categories[:min(len(d.categories), maxCategories)] {
		if name := titleOf(category); name != "" {
			e.Categories = append(e.Categories, name)
		}
	}
	return e
}

func (l *listReader) readLines(text []byte) error {
	for line := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		// Any words at all would resolve as a relative URL.
		if link := string(line); isWebAddress(link) {
			if err := l.add(&draft{link: link}); err != nil {
				return err
			}
		}
	}
	return nil
}

func isWebAddress(text string) bool {
	scheme, _, found := strings.Cut(strings.TrimSpace(text), "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
