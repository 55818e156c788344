package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const warcMagic = "WARC/"

// Capture is one HTTP response out of a WARC file, of any status and type.
type Capture struct {
	URL      string // normalised
	Date     time.Time
	Response store.Response // with no transfer or content coding left, and no cookies
	Label    string         // from the metadata record that Forage writes after a response
	Err      error          // why this response could not be read; the records after it still can

	given          string // the URL as it was recorded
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

// ReadWARC yields the http and https responses in a WARC file, gzipped or not, in order.
// A file that is cut off or damaged yields its whole records and then a *DamageError.
func ReadWARC(path string) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		f, err := openFile(path)
		if err != nil {
			yield(Capture{}, err)
			return
		}
		defer f.Close()
		r, err := gunzip(f)
		if err != nil {
			yield(Capture{}, &DamageError{path, "at its start", err})
			return
		}
		readCaptures(r, path)(yield)
	}
}

// readCaptures holds each capture back until the records that annotate it have passed.
func readCaptures(r *bufio.Reader, name string) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		var held Capture
		var heldID string
		release := func() bool { return held.URL == "" || held.release(yield) }
		for n := 1; ; n++ {
			rec, err := readRecord(r)
			if err != nil {
				if release() && (n == 1 || !errors.Is(err, io.EOF)) {
					yield(Capture{}, warcError(name, n, held.URL, err))
				}
				return
			}
			if capture, ok := rec.capture(); ok {
				if !release() {
					return
				}
				held, heldID = capture, rec.header.Get("Warc-Record-Id")
			} else if heldID != "" && rec.header.Get("Warc-Refers-To") == heldID {
				rec.annotate(&held)
			}
		}
	}
}

// release yields a capture, after a redirect from each URL that its metadata says led to it.
func (c Capture) release(yield func(Capture, error) bool) bool {
	for _, from := range c.redirectedFrom {
		moved := store.Response{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {c.URL}}}
		if url, err := extract.Normalize(from); err == nil && !yield(Capture{URL: url, Date: c.Date, Response: moved}, nil) {
			return false
		}
	}
	return yield(c, nil)
}

var errNoRecord = errors.New("no WARC record starts here")

func warcError(name string, record int, lastURL string, err error) error {
	switch {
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

// warcRecord is a record as it stands in the file.
type warcRecord struct {
	header   http.Header
	block    []byte
	tooLarge bool // the block was skipped
}

// readRecord gives io.EOF only between records.
func readRecord(r *bufio.Reader) (warcRecord, error) {
	if err := findRecord(r); err != nil {
		return warcRecord{}, err
	}
	header, err := readHeader(r)
	if err != nil {
		return warcRecord{}, unexpected(err)
	}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || length < 0 {
		return warcRecord{}, errors.New("the record has no valid Content-Length")
	}
	rec := warcRecord{header: header, tooLarge: length > maxBody}
	if rec.tooLarge {
		_, err = io.CopyN(io.Discard, r, length)
	} else {
		rec.block = make([]byte, length)
		_, err = io.ReadFull(r, rec.block)
	}
	return rec, unexpected(err)
}

// findRecord reads past the blank lines that end a record and the version line that starts the next.
func findRecord(r *bufio.Reader) error {
	for {
		line, err := readLine(r, maxHeader)
		switch {
		case len(line) == 0 && err != nil:
			return err
		case len(line) == 0:
			continue
		case bytes.HasPrefix(line, []byte(warcMagic)), err != nil && strings.HasPrefix(warcMagic, string(line)):
			return unexpected(err)
		}
		return errNoRecord
	}
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readHeader reads named fields up to a blank line. Unlike net/textproto it passes over a malformed line,
// since an archive holds whatever a server sent.
func readHeader(r *bufio.Reader) (http.Header, error) {
	header := make(http.Header, 8)
	var last []string
	for size := 0; size <= maxHeader; {
		line, err := readLine(r, maxHeader)
		size += len(line)
		name, value, named := strings.Cut(string(line), ":")
		switch {
		case len(line) == 0:
			return header, err
		case line[0] == ' ' || line[0] == '\t':
			if len(last) > 0 && len(last[len(last)-1]) < maxPreamble {
				last[len(last)-1] += " " + string(bytes.TrimSpace(line))
			}
		case named:
			name = http.CanonicalHeaderKey(strings.TrimSpace(name))
			header[name] = append(header[name], strings.TrimSpace(value))
			last = header[name]
		}
		if err != nil {
			return header, err
		}
	}
	return nil, fmt.Errorf("a header is larger than %d MiB", maxHeader>>20)
}

// capture reads a response or resource record for an http or https URL.
func (rec warcRecord) capture() (Capture, bool) {
	kind := strings.ToLower(rec.header.Get("Warc-Type"))
	if kind != "response" && kind != "resource" {
		return Capture{}, false
	}
	// WARC 1.0's grammar put the URL in angle brackets, and wget follows it.
	target := strings.Trim(rec.header.Get("Warc-Target-Uri"), "<>")
	url, err := extract.Normalize(target)
	if err != nil {
		return Capture{}, false
	}
	c := Capture{URL: url, given: target}
	c.Date, _ = time.Parse(time.RFC3339Nano, rec.header.Get("Warc-Date")) // a page is of use without its date
	switch {
	case rec.tooLarge:
		c.Err = errTooLarge
	case kind == "resource":
		c.Response = store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": rec.header["Content-Type"]}, Body: rec.block}
	default:
		c.Response, c.Err = parseResponse(rec.block)
	}
	return c, true
}

// annotate adds what a metadata or conversion record says about a capture.
func (rec warcRecord) annotate(c *Capture) {
	switch rec.header.Get("Warc-Type") {
	case "metadata":
		fields, _ := readHeader(bufio.NewReader(bytes.NewReader(rec.block))) // the fields end with the block
		c.redirectedFrom = append(c.redirectedFrom, fields.Values(redirectedFrom)...)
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
