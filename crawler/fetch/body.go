package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/forage/forage/extract/coding"
	"github.com/forage/forage/extract/readers"
)

var decoders = sync.Pool{New: func() any { return new(coding.Decoder) }}

// A body is what Colly reads a response from: the server's bytes, decompressed, and held to a limit both before and
// after. Colly's own limit would cut a page in silence, and only before decompression.
type body struct {
	wire    wire
	decoder *coding.Decoder
	plain   io.Reader
	// forgives says which errors only end the body.
	forgives func(error) bool
	cut      bool // one of them did

	isPacked bool // so its declared length says nothing of its size
	given    int64
	onLarge  func() error // is called once largeBytes have been read, if it is set
}

// largeBytes is how much of a body each worker may hold without asking for room.
const largeBytes = 2 << 20

// open undoes the content codings, and returns the body's first bytes, which are still to be read.
func (b *body) open(header http.Header, limit int64) []byte {
	b.wire.limit, b.isPacked = limit, header["Content-Encoding"] != nil
	b.decoder, _ = decoders.Get().(*coding.Decoder)
	rest, err := b.decoder.Decode(&b.wire, header["Content-Encoding"], limit)
	var head []byte
	if err == nil {
		head, err = io.ReadAll(io.LimitReader(rest, readers.HeadBytes))
	}
	if err != nil {
		rest = failingReader{err}
	}
	b.plain = io.MultiReader(bytes.NewReader(head), rest)
	return head
}

// narrow lowers the limit of a body that is open.
func (b *body) narrow(limit int64) {
	b.wire.limit = limit
	b.plain = coding.Limit(b.plain, limit)
	if b.wire.length > limit {
		b.plain = failingReader{coding.ErrTooLarge}
	}
}

func (b *body) Read(p []byte) (int, error) {
	if wait := b.onLarge; wait != nil && b.given >= largeBytes {
		b.onLarge = nil
		if err := wait(); err != nil {
			return 0, err
		}
	}
	n, err := b.plain.Read(p)
	b.given += int64(n)
	switch {
	case err == nil, err == io.EOF:
		return n, err
	case b.forgives(err):
		b.cut = true
		return n, io.EOF
	default:
		return n, b.wire.explain(err)
	}
}

func (b *body) Close() error {
	if b.decoder != nil {
		b.decoder.Release()
		decoders.Put(b.decoder)
		b.decoder = nil
	}
	return b.wire.source.Close()
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// The wire is a body as it was sent.
type wire struct {
	ctx          context.Context // the request's
	source       io.ReadCloser
	length       int64 // as declared, or -1
	taken, limit int64

	heard  time.Time // when bytes last came
	failed error     // the connection's own error
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := coding.Limit(w.source, max(w.limit-w.taken, 0)).Read(p)
	w.taken += int64(n)
	if n > 0 {
		w.heard = time.Now()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		w.failed = causeOf(w.ctx, err)
	}
	return n, err
}

// explain tells a fault of the connection from a fault in the body it carried.
func (w *wire) explain(err error) error {
	switch {
	case errors.Is(err, coding.ErrTooLarge):
		return &Error{Kind: KindTooLarge, Err: fmt.Errorf("the body is over the limit of %d MiB", w.limit>>20)}
	case w.failed == nil:
		return &Error{Kind: kindBadResponse, Err: fmt.Errorf("the body does not decompress: %w", err)}
	case isTimeout(w.failed) && time.Since(w.heard) < stallTime:
		return &Error{Kind: KindTooSlow, Err: errors.New("the body was still arriving at the time limit")}
	default:
		e := describe(w.failed)
		e.Blame = BlamePage // The host did answer.
		return e
	}
}

// causeOf is why a request was ended, if it was, and otherwise its own error.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
