package classify

import (
	"encoding/binary"

	"github.com/forage/forage/extract"
)

// encoder and decoder carry the body of a model file: slices of little-endian numbers, each after its length.
type encoder struct{ bytes []byte }

// decoder remembers the first fault, and yields empty slices from then on.
type decoder struct {
	bytes  []byte
	faulty bool
}

type number interface {
	uint8 | int32 | float32 | extract.Term
}

func writeSlice[T number](e *encoder, values []T) {
	e.bytes = binary.LittleEndian.AppendUint32(e.bytes, uint32(len(values)))
	e.bytes, _ = binary.Append(e.bytes, binary.LittleEndian, values) // fails only on types of no fixed size
}

func readSlice[T number](d *decoder) []T {
	if d.require(len(d.bytes) >= 4); !d.ok() {
		return nil
	}
	n, rest := int64(binary.LittleEndian.Uint32(d.bytes)), d.bytes[4:]
	if d.require(n*int64(binary.Size(T(0))) <= int64(len(rest))); !d.ok() {
		return nil
	}
	values := make([]T, n)
	used, err := binary.Decode(rest, binary.LittleEndian, values)
	d.require(err == nil)
	d.bytes = rest[used:]
	return values
}

func (d *decoder) require(holds bool) { d.faulty = d.faulty || !holds }

func (d *decoder) ok() bool { return !d.faulty }
