package store

import (
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/forage/forage/store/internal/wire"
)

// maxBody is far above any body that a crawl accepts. It stops a damaged length from taking the memory.
const maxBody = 256 << 20

// zstdMark goes before a body in Zstandard. One in S2 begins with its length, which is not 0.
const zstdMark = 0

// Neither can fail with these options.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBody))
		return decoder
	})
)

// compressor writes bodies in S2, which is the quicker, or in Zstandard, which is the tighter.
type compressor struct {
	tight   bool
	scratch []byte
}

func (z *compressor) put(w *wire.Writer, body []byte) {
	switch {
	case len(body) == 0:
		z.scratch = z.scratch[:0]
	case z.tight:
		z.scratch = zstdEncoder().EncodeAll(body, append(z.scratch[:0], zstdMark))
	default:
		z.scratch = s2.Encode(z.scratch[:cap(z.scratch)], body)
	}
	w.Bytes(z.scratch)
}

func readCompressed(r *wire.Reader) []byte {
	packed := r.Bytes()
	if packed == nil {
		return nil
	}
	if packed[0] == zstdMark {
		if body, err := zstdDecoder().DecodeAll(packed[1:], nil); err == nil {
			return body
		}
	} else if n, err := s2.DecodedLen(packed); err == nil && n <= maxBody {
		if body, err := s2.Decode(nil, packed); err == nil {
			return body
		}
	}
	r.Fail()
	return nil
}
