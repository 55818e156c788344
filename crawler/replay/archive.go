// Package replay stands in for the network. An Archive answers requests from WARC
// files, and a Web from sites that it makes up and whose true labels it knows.
// Neither opens a connection or looks up a name.
package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/klauspost/compress/s2"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// An Archive is an http.RoundTripper over WARC files. It keeps their responses in a
// temporary file, so its memory grows with the number of URLs alone. It is safe
// for concurrent use.
type Archive struct {
	spool   *os.File
	size    int64
	index   map[store.ID]entry
	notices []string
}

// An entry finds a response in the spool: its header as JSON, then its body, in one S2 block.
type entry struct {
	offset, date int64
	size, header int32
	status       int16
	merit        merit
}

// Merit chooses among captures of one URL. Of equals, the later wins.
type merit uint8

const (
	roundabout merit = iota // a redirect to the same URL, as a cookie check or a dropped session id leaves
	failure
	redirect
	truncated
	success
)

// Open reads the archives through once. It fails if one is cut off or damaged: a
// crawl of what is left would record the missing pages as gone.
func Open(paths ...string) (*Archive, error) {
	spool, err := os.CreateTemp("", "forage-replay-")
	if err != nil {
		return nil, spoolError(err)
	}
	// Where the system allows it, not even a killed process leaves the file behind.
	_ = os.Remove(spool.Name())
	a := &Archive{spool: spool, index: map[store.ID]entry{}}
	if err := a.load(paths); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func spoolError(err error) error {
	return fmt.Errorf("cannot unpack the archives into %s (set TMPDIR to a folder with room): %w", os.TempDir(), err)
}

// tally is what one file held.
type tally struct {
	read, unreadable, truncated int
	firstError                  error
}

func (a *Archive) load(paths []string) error {
	tallies := map[string]*tally{}
	for _, path := range paths {
		tallies[path] = new(tally)
	}
	for capture, err := range corpus.ReadWARC(paths...) {
		if err != nil {
			return err
		}
		t := tallies[capture.File]
		if capture.Err != nil {
			if t.unreadable++; t.unreadable == 1 {
				t.firstError = fmt.Errorf("%s: %w", capture.URL, capture.Err)
			}
			continue
		}
		t.read++
		if capture.Truncated {
			t.truncated++
		}
		if err := a.add(capture); err != nil {
			return spoolError(err)
		}
	}
	for _, path := range paths {
		t := tallies[path]
		if t.read == 0 {
			return errors.Join(fmt.Errorf("%s holds no HTTP response to replay", path), t.firstError)
		}
		if t.unreadable > 0 {
			a.notices = append(a.notices, fmt.Sprintf("%s: %d of %d responses cannot be read and will answer 404; the first is %v", path, t.unreadable, t.read+t.unreadable, t.firstError))
		}
		if t.truncated > 0 {
			a.notices = append(a.notices, fmt.Sprintf("%s holds only the start of %d of its %d responses", path, t.truncated, t.read))
		}
	}
	return nil
}

func (a *Archive) add(c corpus.Capture) error {
	id, merit := store.IDOf(c.URL), meritOf(c)
	// A revisit record comes out of order, so its date must tell whether it is the later.
	if old, ok := a.index[id]; ok && (old.merit > merit || old.merit == merit && c.Revisit && old.date > c.Date.Unix()) {
		return nil
	}
	header, err := json.Marshal(c.Response.Header)
	if err != nil {
		return err
	}
	block := s2.Encode(nil, append(header, c.Response.Body...))
	if _, err := a.spool.Write(block); err != nil {
		return err
	}
	a.index[id] = entry{a.size, c.Date.Unix(), int32(len(block)), int32(len(header)), int16(c.Response.Status), merit}
	a.size += int64(len(block))
	return nil
}

func meritOf(c corpus.Capture) merit {
	switch target := c.Redirect(); {
	case c.Response.Status/100 == 2 && c.Truncated:
		return truncated
	case c.Response.Status/100 == 2:
		return success
	case target == "":
		return failure
	case extract.Key(target) == extract.Key(c.URL):
		return roundabout
	default:
		return redirect
	}
}

// Notices says which responses could not be read, in words for the user.
func (a *Archive) Notices() []string { return a.notices }

// RoundTrip answers with the best capture of the URL, or with 404. A URL that was
// captured only under the other of http and https redirects there.
func (a *Archive) RoundTrip(r *http.Request) (*http.Response, error) {
	url, err := extract.Normalize(r.URL.String())
	if err != nil {
		return notFound(r), nil //nolint:nilerr // No archive holds such a URL.
	}
	e, ok := a.index[store.IDOf(url)]
	if ok {
		return a.read(r, e)
	}
	if other := otherScheme(url); a.index[store.IDOf(other)].merit >= truncated {
		return moved(r, other), nil
	}
	return notFound(r), nil
}

func otherScheme(url string) string {
	if rest, ok := strings.CutPrefix(url, "https:"); ok {
		return "http:" + rest
	}
	return "https:" + strings.TrimPrefix(url, "http:")
}

func (a *Archive) read(r *http.Request, e entry) (*http.Response, error) {
	block := make([]byte, e.size)
	if _, err := a.spool.ReadAt(block, e.offset); err != nil {
		return nil, fmt.Errorf("reading the unpacked archive: %w", err)
	}
	record, err := s2.Decode(nil, block)
	if err != nil {
		return nil, fmt.Errorf("reading the unpacked archive: %w", err)
	}
	var header http.Header
	if err := json.Unmarshal(record[:e.header], &header); err != nil {
		return nil, fmt.Errorf("reading the unpacked archive: %w", err)
	}
	return respond(r, int(e.status), header, record[e.header:]), nil
}

// Close removes the temporary file.
func (a *Archive) Close() error {
	err := a.spool.Close()
	_ = os.Remove(a.spool.Name()) // It is already gone, except on Windows.
	return err
}

func respond(r *http.Request, status int, header http.Header, body []byte) *http.Response {
	if header == nil {
		header = http.Header{}
	}
	return &http.Response{
		Status: strconv.Itoa(status) + " " + http.StatusText(status), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: r,
	}
}

func typed(contentType string) http.Header { return http.Header{"Content-Type": {contentType}} }

func notFound(r *http.Request) *http.Response {
	return respond(r, http.StatusNotFound, typed("text/plain"), []byte("not found\n"))
}

func moved(r *http.Request, to string) *http.Response {
	return respond(r, http.StatusMovedPermanently, http.Header{"Location": {to}}, nil)
}
