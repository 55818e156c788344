package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// warcWriter writes WARC 1.1, one gzip member a record. A page is a response record; then a conversion record if it was
// rendered or converted to HTML; then a metadata record for its label and redirects. Records are compressed on every
// core and written in order.
type warcWriter struct {
	w       *bufio.Writer
	infoID  string
	zippers sync.Pool
	pending []pendingRecord // oldest first
	bytes   int             // of their blocks
}

// maxPending bounds the bytes that wait to be compressed and written.
const maxPending = 64 << 20

type pendingRecord struct {
	size int
	done chan zipped
}

type zipped struct {
	member []byte
	err    error
}

func newWARCWriter(w io.Writer) (Writer[Row], error) {
	ww := &warcWriter{w: bufio.NewWriterSize(w, 64<<10)}
	ww.zippers.New = func() any { return gzip.NewWriter(nil) }
	var err error
	ww.infoID, err = ww.add(gowarc.Warcinfo, warcFields, time.Time{}, block{[]byte(namedFields("software", "Forage", "format", "WARC File Format 1.1"))})
	return ww, err
}

const (
	warcFields = "application/warc-fields"

	redirectedFrom    = "redirected_from"
	maxRedirectedFrom = 100 // so that a metadata record stays within what a reader takes for a header
)

func (w *warcWriter) Write(row *Row) error {
	if row.Response.Status == 0 || !strings.HasPrefix(row.URL, "http") {
		return corpus.ErrNoResponse
	}
	about := []string{gowarc.WarcTargetURI, row.URL, gowarc.WarcWarcinfoID, w.infoID}
	id, err := w.add(gowarc.Response, "application/http;msgtype=response", row.FetchedAt, block{httpHead(row.Response), row.Response.Body}, about...)
	about = append(about, gowarc.WarcRefersTo, id)
	if err == nil && row.Response.Rendered != nil {
		_, err = w.add(gowarc.Conversion, "text/html; charset=utf-8", row.FetchedAt, block{row.Response.Rendered}, about...)
	}
	if fields := metadataBlock(row); err == nil && len(fields) > 0 {
		_, err = w.add(gowarc.Metadata, warcFields, row.FetchedAt, block{fields}, about...)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", row.URL, err)
	}
	return w.drain(4 * runtime.GOMAXPROCS(0))
}

func (w *warcWriter) Close() error {
	if err := w.drain(0); err != nil {
		return err
	}
	return w.w.Flush()
}

func (w *warcWriter) drain(leave int) error {
	for len(w.pending) > leave || w.bytes > maxPending {
		next := <-w.pending[0].done
		w.bytes -= w.pending[0].size
		w.pending = w.pending[1:]
		if next.err != nil {
			return next.err
		}
		if _, err := w.w.Write(next.member); err != nil {
			return err
		}
	}
	return nil
}

// block is a record's content, in parts so that a body need not be copied to join them.
type block [][]byte

// add builds a record and returns its id. It takes more of the header as names and values in turn. The digests are
// SHA-1 in base 32, which is what the indexes of web archives hold.
func (w *warcWriter) add(kind gowarc.RecordType, contentType string, date time.Time, content block, header ...string) (string, error) {
	builder := gowarc.NewRecordBuilder(kind, gowarc.WithAddMissingDigest(true), gowarc.WithBufferMaxMemBytes(2*maxPending),
		gowarc.WithDefaultDigestAlgorithm("sha1"), gowarc.WithDefaultDigestEncoding(gowarc.Base32))
	if date.IsZero() {
		date = time.Now()
	}
	builder.AddWarcHeaderTime(gowarc.WarcDate, date.UTC().Truncate(time.Millisecond))
	builder.AddWarcHeader(gowarc.ContentType, contentType)
	for i := 0; i < len(header); i += 2 {
		builder.AddWarcHeader(header[i], oneLine(header[i+1]))
	}
	for _, part := range content {
		if _, err := builder.Write(part); err != nil {
			return "", err
		}
	}
	record, _, err := builder.Build()
	if err != nil {
		return "", err
	}
	id, done := record.WarcHeader().Get(gowarc.WarcRecordID), make(chan zipped, 1)
	size := int(record.Block().Size())
	go func() { done <- w.zip(record) }()
	w.pending = append(w.pending, pendingRecord{size, done})
	w.bytes += size
	return id, nil
}

func (w *warcWriter) zip(record gowarc.WarcRecord) zipped {
	const usualRatio = 4
	member := bytes.NewBuffer(make([]byte, 0, bytes.MinRead+record.Block().Size()/usualRatio))
	zipper := w.zippers.Get().(*gzip.Writer)
	defer w.zippers.Put(zipper)
	zipper.Reset(member)
	_, _, err := gowarc.NewMarshaler().Marshal(zipper, record, 0)
	err = errors.Join(err, zipper.Close(), record.Close())
	return zipped{member.Bytes(), err}
}

// httpHead opens the response as it was served, but for its cookies and its codings: the body is stored decoded.
func httpHead(response store.Response) []byte {
	header := http.Header{}
	for name, values := range response.Header {
		if name = http.CanonicalHeaderKey(name); !isWithheldHeader(name) {
			header[name] = values
		}
	}
	header.Set("Content-Length", strconv.Itoa(len(response.Body)))
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %03d %s\r\n", response.Status, http.StatusText(response.Status))
	_ = header.Write(&head) // it cannot fail, and it makes line breaks in a value spaces
	head.WriteString("\r\n")
	return head.Bytes()
}

// isWithheldHeader tells the headers that describe a coding which is gone, or that may carry a session.
func isWithheldHeader(name string) bool {
	name = strings.ToLower(name)
	for _, word := range []string{"cookie", "auth", "token", "session", "secret", "api-key", "csrf", "xsrf"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return name == "content-encoding" || name == "transfer-encoding" || name == "trailer"
}

// metadataBlock holds the fields of an exported page that the response does not.
func metadataBlock(row *Row) []byte {
	var fields []byte
	// A crawl keeps no response of a redirect, so none is made up. Yet a replay must find its way to the page.
	for _, url := range row.RedirectedFrom[:min(len(row.RedirectedFrom), maxRedirectedFrom)] {
		fields = append(fields, namedFields(redirectedFrom, url)...)
	}
	if row.Reserved != 0 { // Its site's files may have said so, and they are not in the archive.
		fields = append(fields, namedFields("reserved", row.Reserved.String())...)
	}
	if row.Label == "" {
		return fields
	}
	var encoder jsonEncoder
	for _, c := range plainColumns() {
		value := c.value(row)
		if value == nil || value == "" || slices.Contains([]string{"url", "title", "text", "fetched_at", "reserved"}, c.name) {
			continue
		}
		text, ok := value.(string)
		if !ok {
			encoded, _ := encoder.append(nil, value) // only a NaN fails, and is left empty
			text = string(encoded)
		}
		fields = append(fields, namedFields(c.name, text)...)
	}
	return fields
}

// namedFields takes names and values in turn, and keeps each value on its line.
func namedFields(pairs ...string) string {
	var fields strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fields.WriteString(pairs[i] + ": " + oneLine(pairs[i+1]) + "\r\n")
	}
	return fields.String()
}

func oneLine(text string) string { return strings.ReplaceAll(withoutControls(text), "\n", " ") }
