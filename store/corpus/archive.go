package corpus

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// Capture is one HTTP response out of a WARC file, of any status and type.
type Capture struct {
	URL      string // normalised
	Date     time.Time
	Response store.Response // with no transfer or content coding left, and no cookies
	Label    string         // from the metadata record that Forage writes after a response
	Reserved extract.Uses   // from there too
	Err      error          // why this response could not be read; the records after it still can

	File      string // the archive that it is in
	Truncated bool   // the archiver kept only the start of its body
	Revisit   bool   // its body is that of another record, and it comes after all that have their own

	given          string   // the URL as it was recorded
	names          []string // its own, or its original's while it lacks its body
	lacksBody      bool
	redirectedFrom []string
}

// Redirect gives the normalised URL that the response redirects to, if it does.
func (c Capture) Redirect() string {
	location := c.Response.Header.Get("Location")
	if c.Response.Status/100 != 3 || location == "" {
		return ""
	}
	target, err := extract.Resolve(c.URL, location)
	if err != nil {
		return ""
	}
	return target
}

// ReadWARC yields the http and https responses in WARC, WET or WACZ files, plain or compressed, in order.
// A file that is cut off or damaged yields its whole records and then a *DamageError, which is the end.
func ReadWARC(paths ...string) iter.Seq2[Capture, error] {
	read := func(ctx context.Context, emit func(Capture)) error {
		var archives []archive
		var repeats revisits
		for i, path := range paths {
			archives = append(archives, archive{path, path})
			err := archives[i].captures(ctx, func(c Capture) {
				if c.lacksBody {
					repeats.hold(c)
				} else {
					emit(c)
				}
			})
			if err != nil {
				return err
			}
		}
		repeats.resolve(ctx, archives, emit)
		return nil
	}
	return source[Capture](read).all(context.Background())
}

// archive is a file of WARC records, which the user may know by another name than its path.
type archive struct{ name, path string }

func (a archive) captures(ctx context.Context, emit func(Capture)) error {
	return withContent(a.name, a.path, func(r *bufio.Reader) error { return readCaptures(ctx, r, a.name, emit) })
}

// readCaptures holds each capture back until the records that annotate it have passed.
func readCaptures(ctx context.Context, r *bufio.Reader, name string, emit func(Capture)) error {
	var held Capture
	var heldID string
	for n := 1; ctx.Err() == nil; n++ {
		rec, err := readRecord(r)
		if err != nil {
			held.release(emit)
			return warcError(name, n, held.URL, err)
		}
		if heldID != "" && rec.header.Get("Warc-Refers-To") == heldID && rec.kind() != "revisit" {
			rec.annotate(&held)
		} else if capture, ok := rec.capture(); ok {
			held.release(emit)
			capture.File = name
			held, heldID = capture, rec.header.Get("Warc-Record-Id")
		}
	}
	return ctx.Err()
}

// release emits a capture, if there is one, after a redirect from each URL that its metadata says led to it.
func (c Capture) release(emit func(Capture)) {
	for _, from := range c.redirectedFrom {
		moved := store.Response{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {c.URL}}}
		if url, err := extract.Normalize(from); err == nil {
			emit(Capture{URL: url, Date: c.Date, Response: moved, File: c.File})
		}
	}
	if c.URL != "" {
		emit(c)
	}
}

var errNoRecord = errors.New("no WARC record starts here")

// warcError is nil for the end of a whole file.
func warcError(name string, record int, lastURL string, err error) error {
	switch {
	case errors.Is(err, io.EOF) && record > 1:
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s is empty: it holds no WARC record", name)
	case record == 1 && errors.Is(err, errNoRecord):
		return fmt.Errorf("%s is not a WARC file: it does not start with WARC/1.0 or WARC/1.1", name)
	}
	place := fmt.Sprintf("in record %d", record)
	if lastURL != "" {
		place += ", after " + lastURL
	}
	return &DamageError{name, place, err}
}

func (rec warcRecord) kind() string { return strings.ToLower(rec.header.Get("Warc-Type")) }

// targetOf drops the angle brackets that WARC 1.0's grammar put around a URL, and that wget writes.
func targetOf(header http.Header, name string) string { return strings.Trim(header.Get(name), "<>") }

// capture reads a record that stands for an http or https URL. A conversion record does where it is the text of a
// page, as in a WET file.
func (rec warcRecord) capture() (Capture, bool) {
	switch rec.kind() {
	case "response", "resource", "revisit":
	case "conversion":
		if mediaType := readers.MediaType(rec.header.Get("Content-Type")); mediaType != readers.Text && mediaType != readers.HTML {
			return Capture{}, false
		}
	default:
		return Capture{}, false
	}
	target := targetOf(rec.header, "Warc-Target-Uri")
	url, err := extract.Normalize(target)
	if err != nil {
		return Capture{}, false
	}
	c := Capture{URL: url, given: target, names: namesOfResponse(rec.header, url)}
	c.Date, _ = time.Parse(time.RFC3339Nano, rec.header.Get("Warc-Date")) // a page is of use without its date
	c.Truncated = rec.header["Warc-Truncated"] != nil || rec.header["Warc-Segment-Number"] != nil
	switch {
	case rec.tooLarge:
		c.Err = errTooLarge
	case rec.kind() == "response":
		c.Response, c.Err = parseResponse(rec.block)
	case rec.kind() == "revisit":
		c.Response, _ = parseResponse(rec.block) // It need not hold a header.
		c.Revisit, c.Truncated, c.names = true, false, namesOfOriginal(rec.header, url)
		c.lacksBody = c.Response.Status < http.StatusMultipleChoices || c.Response.Status == http.StatusNotModified
	default:
		c.Response = store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": rec.header["Content-Type"]}, Body: rec.block}
	}
	return c, true
}

// annotate adds what a metadata or conversion record says about a capture.
func (rec warcRecord) annotate(c *Capture) {
	switch rec.kind() {
	case "metadata":
		fields, _ := readHeader(bufio.NewReader(bytes.NewReader(rec.block))) // the fields end with the block
		c.redirectedFrom = append(c.redirectedFrom, fields.Values("redirected_from")...)
		reserved, _ := extract.ParseUses(fields.Get("Reserved")) // Another program's field of that name says nothing.
		c.Reserved |= reserved
		if label := fields.Get("Label"); label != "" {
			c.Label = label
		}
	case "conversion":
		if rec.header.Get("Content-Type") == utf8HTML {
			c.Response.Rendered = rec.block
		}
	}
}

const utf8HTML = "text/html; charset=utf-8"
