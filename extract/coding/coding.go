// Package coding undoes the content codings of HTTP, for responses off the network and out of archives alike.
package coding

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Accepted is the value of an Accept-Encoding header that asks for all that a Decoder undoes.
const Accepted = "gzip, deflate, br, zstd"

const (
	maxCodings    = 3
	maxZstdWindow = 8 << 20 // RFC 9659
)

// ErrTooLarge is the error of a body that is over its limit.
var ErrTooLarge = errors.New("body too large")

// A Decoder reads one body at a time, and keeps what is costly to make. The zero value is ready.
type Decoder struct {
	peeker bufio.Reader
	gzip   gzip.Reader
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

// Decode undoes the codings that Content-Encoding lists. Every layer is capped,
// or an inner one could expand without end into nothing.
func (d *Decoder) Decode(r io.Reader, header []string, limit int64) (io.Reader, error) {
	codings := listCodings(header)
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("it is compressed %d times over", len(codings))
	}
	for i, coding := range slices.Backward(codings) {
		layer := d
		if i > 0 {
			layer = new(Decoder)
		}
		plain, err := layer.open(coding, r)
		if err != nil {
			return nil, err
		}
		r = &capped{plain, limit}
	}
	return r, nil
}

// Release lets go of the last body, so that a Decoder can be kept without it.
func (d *Decoder) Release() { d.peeker.Reset(nil) }

// Limit returns a reader that fails with ErrTooLarge past a limit, where io.LimitReader would end in silence.
func Limit(r io.Reader, limit int64) io.Reader { return &capped{r, limit} }

type capped struct {
	r    io.Reader
	left int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p[:min(int64(len(p)), c.left+1)])
	if int64(n) > c.left {
		n, err = int(c.left), ErrTooLarge
	}
	c.left -= int64(n)
	return n, err
}

// listCodings passes over other words, as browsers do: servers put "none" and
// even charsets here.
func listCodings(header []string) []string {
	var codings []string
	for _, line := range header {
		for word := range strings.SplitSeq(line, ",") {
			switch word = strings.ToLower(strings.TrimSpace(word)); word {
			case "gzip", "x-gzip", "deflate", "br", "zstd":
				codings = append(codings, word)
			}
		}
	}
	return codings
}

func (d *Decoder) open(coding string, r io.Reader) (io.Reader, error) {
	d.peeker.Reset(r)
	magic, err := d.peeker.Peek(2)
	if errors.Is(err, io.EOF) && len(magic) == 0 {
		return &d.peeker, nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch coding {
	case "br":
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		return d.brotli, d.brotli.Reset(&d.peeker)
	case "zstd":
		if d.zstd == nil {
			// With a concurrency of one it starts no goroutine, and needs no Close.
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
			if err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(&d.peeker)
	case "deflate":
		// The standard means zlib, but many servers send the bare stream.
		if len(magic) == 2 && magic[0]&0x0f == 8 && (int(magic[0])<<8|int(magic[1]))%31 == 0 {
			return zlib.NewReader(&d.peeker)
		}
		return flate.NewReader(&d.peeker), nil
	default:
		if !bytes.HasPrefix(magic, []byte(gzipMagic)) {
			return &d.peeker, nil // Something on the way has decompressed it and left the header.
		}
		return gzipMembers{d}, d.openMember()
	}
}

const gzipMagic = "\x1f\x8b"

func (d *Decoder) openMember() error {
	err := d.gzip.Reset(&d.peeker)
	d.gzip.Multistream(false)
	return err
}

// gzipMembers reads every member of a gzip stream and, as browsers do, ignores
// whatever a server prints after the last.
type gzipMembers struct{ *Decoder }

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		if magic, _ := g.peeker.Peek(2); string(magic) == gzipMagic {
			err = g.openMember()
		}
	}
	return n, err
}
