package corpus

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// warcWriter writes WARC 1.1, one gzip member a record. A page is a response record; then a conversion record if a
// browser rendered it; then a metadata record for its label and redirects. Pages are compressed on every core and written in order.
type warcWriter struct {
	w       *bufio.Writer
	infoID  string
	zippers sync.Pool
	pending []chan []byte // pages being compressed, oldest first
}

func newWARCWriter(w io.Writer) (*warcWriter, error) {
	ww := &warcWriter{w: bufio.NewWriterSize(w, 64<<10), infoID: newRecordID()}
	ww.zippers.New = func() any { return gzip.NewWriter(nil) }
	var info bytes.Buffer
	ww.appendRecord(&info, []byte(namedFields("software", "Forage", "format", "WARC File Format 1.1")),
		"WARC-Type", "warcinfo", "WARC-Record-ID", ww.infoID, "WARC-Date", warcDate(time.Time{}), "Content-Type", warcFields)
	_, err := ww.w.Write(info.Bytes())
	return ww, err
}

const (
	warcFields = "application/warc-fields"

	redirectedFrom    = "redirected_from"
	maxRedirectedFrom = 100 // so that a metadata record stays under maxHeader
)

var errNoResponse = errors.New("a WARC file holds responses from the web, which records and HTML files are not; choose jsonl, csv or parquet")

func (w *warcWriter) Write(row *Row) error {
	if row.Response.Status == 0 || !strings.HasPrefix(row.URL, "http") {
		return errNoResponse
	}
	records, page := make(chan []byte, 1), *row
	go func() { records <- w.page(&page) }()
	w.pending = append(w.pending, records)
	return w.drain(2 * runtime.GOMAXPROCS(0))
}

func (w *warcWriter) Close() error {
	if err := w.drain(0); err != nil {
		return err
	}
	return w.w.Flush()
}

func (w *warcWriter) drain(leave int) error {
	for len(w.pending) > leave {
		records := <-w.pending[0]
		w.pending = w.pending[1:]
		if _, err := w.w.Write(records); err != nil {
			return err
		}
	}
	return nil
}

func (w *warcWriter) page(row *Row) []byte {
	var out bytes.Buffer
	add := func(kind, id, contentType string, block []byte, more ...string) {
		w.appendRecord(&out, block, append([]string{
			"WARC-Type", kind, "WARC-Record-ID", id, "WARC-Date", warcDate(row.FetchedAt), "WARC-Target-URI", row.URL,
			"WARC-Warcinfo-ID", w.infoID, "Content-Type", contentType,
		}, more...)...)
	}
	id := newRecordID()
	add("response", id, "application/http;msgtype=response", httpBlock(row), "WARC-Payload-Digest", digest(row.Response.Body))
	if row.Response.Rendered != nil {
		add("conversion", newRecordID(), utf8HTML, row.Response.Rendered, "WARC-Refers-To", id)
	}
	if block := metadataBlock(row); len(block) > 0 {
		add("metadata", newRecordID(), warcFields, block, "WARC-Refers-To", id)
	}
	return out.Bytes()
}

// appendRecord takes the header's names and values in turn. Writes to a bytes.Buffer cannot fail.
func (w *warcWriter) appendRecord(out *bytes.Buffer, block []byte, header ...string) {
	zipper := w.zippers.Get().(*gzip.Writer)
	defer w.zippers.Put(zipper)
	zipper.Reset(out)
	header = append(header, "WARC-Block-Digest", digest(block), "Content-Length", strconv.Itoa(len(block)))
	_, _ = io.WriteString(zipper, "WARC/1.1\r\n"+namedFields(header...)+"\r\n")
	_, _ = zipper.Write(block)
	_, _ = io.WriteString(zipper, "\r\n\r\n")
	_ = zipper.Close()
}

// httpBlock is the response as it was served, but for its cookies and its codings: the body is stored decoded.
func httpBlock(row *Row) []byte {
	response := row.Response
	header := http.Header{}
	for name, values := range response.Header {
		if name = http.CanonicalHeaderKey(name); !isWithheldHeader(name) {
			header[name] = values
		}
	}
	header.Set("Content-Length", strconv.Itoa(len(response.Body)))
	block := bytes.NewBuffer(make([]byte, 0, 1024+len(response.Body)))
	fmt.Fprintf(block, "HTTP/1.1 %03d %s\r\n", response.Status, http.StatusText(response.Status))
	_ = header.Write(block) // it cannot fail, and it makes line breaks in a value spaces
	block.WriteString("\r\n")
	block.Write(response.Body)
	return block.Bytes()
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
	var block []byte
	// A crawl keeps no response of a redirect, so none is made up. Yet a replay must find its way to the page.
	for _, url := range row.RedirectedFrom[:min(len(row.RedirectedFrom), maxRedirectedFrom)] {
		block = append(block, namedFields(redirectedFrom, url)...)
	}
	if row.Label == "" {
		return block
	}
	var encoder jsonEncoder
	for _, c := range plainColumns() {
		value := c.value(row)
		if value == nil || value == "" || c.name == "url" || c.name == "title" || c.name == "text" || c.name == "fetched_at" {
			continue
		}
		text, ok := value.(string)
		if !ok {
			encoded, _ := encoder.append(nil, value) // only a NaN fails, and is left empty
			text = string(encoded)
		}
		block = append(block, namedFields(c.name, text)...)
	}
	return block
}

// namedFields takes names and values in turn, and keeps each value on its line.
func namedFields(pairs ...string) string {
	var fields strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fields.WriteString(pairs[i] + ": " + strings.ReplaceAll(withoutControls(pairs[i+1]), "\n", " ") + "\r\n")
	}
	return fields.String()
}

// digest is SHA-1 in base 32, which is what the indexes of web archives hold.
func digest(data []byte) string {
	sum := sha1.Sum(data)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

func warcDate(t time.Time) string {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
}

// newRecordID is a version 4 UUID.
func newRecordID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
