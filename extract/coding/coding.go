// Package coding undoes the content codings of HTTP, for responses off the network and out of archives alike.
package coding

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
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
	gzip   gzip.Reader // for headers alone
	flate  io.ReadCloser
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
			_, _ = d.peeker.Discard(2) // Browsers do without the checksum that should follow the stream.
		}
		return d.inflate(), nil
	default:
		if !bytes.HasPrefix(magic, []byte(gzipMagic)) {
			return &d.peeker, nil // Something on the way has decompressed it and left the header.
		}
		members := &gzipMembers{Decoder: d}
		return members, members.next()
	}
}

const gzipMagic = "\x1f\x8b"

func (d *Decoder) inflate() io.Reader {
	if used, ok := d.flate.(flate.Resetter); !ok || used.Reset(&d.peeker, nil) != nil {
		d.flate = flate.NewReader(&d.peeker)
	}
	return d.flate
}

// gzipMembers reads every member of a gzip stream. As browsers do, it ignores whatever a server prints after the last,
// and takes one that is whole but for its trailer, which a gzip.Reader cannot tell from one that is cut off.
type gzipMembers struct {
	*Decoder
	member io.Reader // nil after the last
	sum    uint32
}

func (g *gzipMembers) next() error {
	err := g.gzip.Reset(&g.peeker)
	g.member = g.inflate()
	g.sum = 0
	return err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if g.member == nil {
		return 0, io.EOF
	}
	n, err := g.member.Read(p)
	g.sum = crc32.Update(g.sum, crc32.IEEETable, p[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	const trailer = 8
	g.member = nil
	after, _ := g.peeker.Peek(trailer + len(gzipMagic))
	switch {
	case len(after) >= trailer && binary.LittleEndian.Uint32(after) != g.sum:
		return n, gzip.ErrChecksum
	case len(after) > trailer && string(after[trailer:]) == gzipMagic:
		_, _ = g.peeker.Discard(trailer)
		return n, g.next()
	default:
		return n, io.EOF
	}
}
