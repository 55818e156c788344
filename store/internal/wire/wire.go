// Package wire writes and reads the compact binary values that rows are made of.
//
// A Reader takes any bytes: it never panics, and allocates no more than its input could describe.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"
	"unsafe"
)

// ErrDamaged says that bytes are not what a Writer wrote.
var ErrDamaged = errors.New("a record is damaged")

// Writer appends values to itself.
type Writer []byte

// Byte writes one byte.
func (w *Writer) Byte(v byte) { *w = append(*w, v) }

// Int writes a number in as few bytes as it needs; a negative one needs ten.
func (w *Writer) Int(v int) { *w = binary.AppendUvarint(*w, uint64(v)) }

// Uint32 writes four bytes.
func (w *Writer) Uint32(v uint32) { *w = binary.LittleEndian.AppendUint32(*w, v) }

// Uint64 writes eight bytes.
func (w *Writer) Uint64(v uint64) { *w = binary.LittleEndian.AppendUint64(*w, v) }

// Float writes four bytes.
func (w *Writer) Float(v float32) { w.Uint32(math.Float32bits(v)) }

// Flags writes up to eight truths in one byte.
func (w *Writer) Flags(flags ...bool) {
	var bits byte
	for i, set := range flags {
		if set {
			bits |= 1 << i
		}
	}
	w.Byte(bits)
}

// Text writes a string with its length.
func (w *Writer) Text(v string) {
	w.Int(len(v))
	*w = append(*w, v...)
}

// Bytes writes bytes with their length.
func (w *Writer) Bytes(v []byte) {
	w.Int(len(v))
	*w = append(*w, v...)
}

// Time writes an instant, without its zone.
func (w *Writer) Time(v time.Time) {
	*w = binary.AppendUvarint(*w, uint64(v.Unix()))
	w.Int(v.Nanosecond())
}

// Duration writes a length of time.
func (w *Writer) Duration(v time.Duration) { *w = binary.AppendUvarint(*w, uint64(v)) }

// PutHashes writes a list of 32-bit hashes.
func PutHashes[T ~uint32](w *Writer, hashes []T) {
	w.Int(len(hashes))
	b := slices.Grow(*w, 4*len(hashes))
	for _, h := range hashes {
		b = binary.LittleEndian.AppendUint32(b, uint32(h))
	}
	*w = b
}

// Reader reads what a Writer wrote, in the same order. After the first fault it gives zeros.
type Reader struct {
	rest    []byte
	shared  string // the input's end, after Share
	room    []uint32
	damaged bool
}

// Read starts to read data.
func Read(data []byte) Reader { return Reader{rest: data} }

// Err is ErrDamaged if any read so far has failed.
func (r *Reader) Err() error {
	if r.damaged {
		return ErrDamaged
	}
	return nil
}

// Fail marks the input as damaged.
func (r *Reader) Fail() { r.rest, r.damaged = nil, true }

// Rest is what has not been read.
func (r *Reader) Rest() []byte { return r.rest }

func (r *Reader) take(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return make([]byte, n)
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *Reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Byte reads one byte.
func (r *Reader) Byte() byte { return r.take(1)[0] }

// Int reads a number.
func (r *Reader) Int() int { return int(r.uvarint()) }

// Count reads the length of a list whose items take at least size bytes each.
func (r *Reader) Count(size int) int {
	n := r.Int()
	if n < 0 || n > len(r.rest)/size {
		r.Fail()
		return 0
	}
	return n
}

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// Float reads four bytes.
func (r *Reader) Float() float32 { return math.Float32frombits(r.Uint32()) }

// Flags reads up to eight truths.
func (r *Reader) Flags(flags ...*bool) {
	bits := r.Byte()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

// Share has all later texts cut from the input itself, which must then never change. That saves their copies where most
// of it is text.
func (r *Reader) Share() { r.shared = unsafe.String(unsafe.SliceData(r.rest), len(r.rest)) }

// Text reads a string.
func (r *Reader) Text() string {
	text := r.Bytes()
	if r.shared == "" {
		return string(text)
	}
	end := len(r.shared) - len(r.rest)
	return r.shared[end-len(text) : end]
}

// Bytes reads bytes, which stay part of the input. No bytes are nil.
func (r *Reader) Bytes() []byte {
	if n := r.Count(1); n > 0 {
		return r.take(n)
	}
	return nil
}

// Time reads an instant, in UTC.
func (r *Reader) Time() time.Time { return time.Unix(int64(r.uvarint()), int64(r.Int())).UTC() }

// Duration reads a length of time.
func (r *Reader) Duration() time.Duration { return time.Duration(r.uvarint()) }

// Hashes reads a list of 32-bit hashes.
func Hashes[T ~uint32](r *Reader) []T { return fill(r, make([]T, r.Count(4))) }

// FewHashes is Hashes for one of many short lists, which it cuts from one allocation.
func (r *Reader) FewHashes() []uint32 {
	n := r.Count(4)
	if n > len(r.room) {
		r.room = make([]uint32, max(n, min(len(r.rest)/8, 256)))
	}
	hashes := r.room[:n:n]
	r.room = r.room[n:]
	return fill(r, hashes)
}

func fill[T ~uint32](r *Reader, hashes []T) []T {
	if len(hashes) == 0 {
		return nil
	}
	b := r.take(4 * len(hashes))
	for i := range hashes {
		hashes[i] = T(binary.LittleEndian.Uint32(b[4*i:]))
	}
	return hashes
}

// List reads a list whose items take at least size bytes each. An empty list is nil; any other has room for one more.
func List[T any](r *Reader, size int, item func(*Reader) T) []T {
	n := r.Count(size)
	if n == 0 {
		return nil
	}
	items := make([]T, n, n+1)
	for i := range items {
		items[i] = item(r)
	}
	return items
}
