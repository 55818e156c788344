package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/forage/forage/extract/coding"
	"github.com/forage/forage/extract/readers"
)

var errTooLarge = coding.ErrTooLarge

// bodies reads response bodies, reusing buffers and decompressors so that a
// page costs one allocation of its own size.
type bodies struct {
	pool sync.Pool // of *scratch
}

type scratch struct {
	buffer  bytes.Buffer
	decoder coding.Decoder
}

// maxPooledBytes keeps one huge page from holding its buffer for good.
const maxPooledBytes = 2 << 20

// read returns the decompressed body, or else the type of the file that it is.
func (b *bodies) read(kind Kind, served *http.Response) (body []byte, fileType string, err error) {
	s, _ := b.pool.Get().(*scratch)
	if s == nil {
		s = new(scratch)
	}
	defer func() {
		if s.buffer.Cap() <= maxPooledBytes {
			s.buffer.Reset()
			s.decoder.Release()
			b.pool.Put(s)
		}
	}()

	limit, succeeded := kind.byteLimit(), served.StatusCode/100 == 2
	if !succeeded {
		limit = maxErrorBytes
	}
	wire := &capped{r: served.Body, left: limit}
	fileType, err = s.fill(wire, served, limit, succeeded && kind == Page)
	switch {
	case fileType != "":
		return nil, fileType, nil
	case err == nil, !succeeded: // The status is the answer, whatever became of its body.
		return bytes.Clone(s.buffer.Bytes()), "", nil
	case kind == Robots && errors.Is(err, errTooLarge):
		// Half a rule would be another rule.
		whole := bytes.LastIndexAny(s.buffer.Bytes(), "\r\n") + 1
		return bytes.Clone(s.buffer.Bytes()[:whole]), "", nil
	default:
		return nil, "", wire.explain(err, limit)
	}
}

// fill decompresses a body into the buffer. If only a page will do, it stops as
// soon as it sees a file, or a page that is sure to be too large.
func (s *scratch) fill(wire io.Reader, served *http.Response, limit int64, pageOnly bool) (fileType string, err error) {
	r, err := s.decoder.Decode(wire, served.Header["Content-Encoding"], limit)
	if err != nil {
		return "", err
	}
	if pageOnly {
		_, err := io.CopyN(&s.buffer, r, readers.HeadBytes)
		fileType, reader := readers.Identify(served.Header.Get("Content-Type"), s.buffer.Bytes())
		if reader == nil || reader.Converts() || reader.IsList() {
			return fileType, nil
		}
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		if served.ContentLength > limit {
			return "", errTooLarge
		}
	}
	_, err = s.buffer.ReadFrom(r)
	return "", err
}

// capped is a reader that fails past a limit, where io.LimitReader would end in silence.
type capped struct {
	r    io.Reader
	left int64

	heard  time.Time // when bytes last came
	failed error     // r's own error
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p[:min(int64(len(p)), c.left+1)])
	if int64(n) > c.left {
		n, c.left = int(c.left), 0
		return n, errTooLarge
	}
	c.left -= int64(n)
	if n > 0 {
		c.heard = time.Now()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		c.failed = err
	}
	return n, err
}

// explain tells a fault of the connection from a fault in the body it carried.
func (c *capped) explain(err error, limit int64) error {
	switch {
	case errors.Is(err, errTooLarge):
		return &Error{Kind: KindTooLarge, Err: fmt.Errorf("the body is over the limit of %d MiB", limit>>20)}
	case c.failed == nil:
		return &Error{Kind: KindBadResponse, Err: fmt.Errorf("the body does not decompress: %w", err)}
	case isTimeout(c.failed) && time.Since(c.heard) < stallTime:
		return &Error{Kind: KindTooSlow, Err: errors.New("the body was still arriving at the time limit")}
	default:
		e := describe(c.failed)
		e.Blame = BlamePage // The host did answer.
		return e
	}
}
