package vectors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/dgraph-io/ristretto/v2/z"
	"golang.org/x/sys/cpu"
)

// maxHeader is the safetensors format's own limit on its header, in bytes.
const maxHeader = 100_000_000

// tensorFile is a mapped safetensors file: the length of a JSON header in eight bytes, the header, and then the
// numbers, little-endian and row by row. It is unmapped and closed when nothing refers to it.
type tensorFile struct {
	source  *os.File
	start   int64 // of data in the source
	data    []byte
	tensors map[string]tensorHeader
}

type tensorHeader struct {
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func mapTensors(path string) (f *tensorFile, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close() // It was only read.
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() <= 8 {
		return nil, fmt.Errorf("it is cut off after %d bytes", info.Size())
	}
	mapped, err := z.Mmap(file, false, info.Size())
	if err != nil {
		return nil, err
	}
	f = &tensorFile{source: file}
	runtime.AddCleanup(f, func(mapped []byte) { _ = z.Munmap(mapped) }, mapped)
	if err := f.readHeader(mapped); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *tensorFile) readHeader(file []byte) error {
	length := binary.LittleEndian.Uint64(file)
	switch {
	case strings.HasPrefix(string(file[:min(len(file), 32)]), "version https://git-lfs"):
		return errors.New("it is a Git LFS pointer, not the model: run git lfs pull")
	case length > maxHeader || file[8] != '{':
		return errors.New("it is not in the safetensors format")
	case 8+length > uint64(len(file)):
		return fmt.Errorf("it is cut off after %d bytes", len(file))
	}
	if err := json.Unmarshal(file[8:8+length], &f.tensors); err != nil {
		return fmt.Errorf("its header is damaged: %w", err)
	}
	f.start = int64(8 + length)
	f.data = file[f.start:]
	var end int64
	for _, t := range f.tensors {
		end = max(end, t.Offsets[1])
	}
	if missing := end - int64(len(f.data)); missing > 0 {
		return fmt.Errorf("it is cut off: the last %d bytes are missing", missing)
	}
	return nil
}

// matrix is one tensor of a file. A tensor of one dimension has one column.
type matrix struct {
	file       *tensorFile
	start      int64 // of data in the source
	data       []byte
	rows, cols int
	number     numberType
	isFloat32  bool
}

func (f *tensorFile) matrix(name string, dimensions int) (*matrix, error) {
	t := f.tensors[name]
	number, ok := numberTypes[t.Type]
	if !ok {
		return nil, fmt.Errorf("%s holds numbers of the unknown type %q", name, t.Type)
	}
	if len(t.Shape) != dimensions {
		return nil, fmt.Errorf("%s has %d dimensions, not %d", name, len(t.Shape), dimensions)
	}
	rows, cols := t.Shape[0], int64(1)
	if dimensions == 2 {
		cols = t.Shape[1]
	}
	start, end := t.Offsets[0], t.Offsets[1]
	if rows <= 0 || rows > math.MaxInt32 || cols <= 0 || cols > math.MaxUint16 ||
		start < 0 || end < start || end-start != rows*cols*int64(number.size) {
		return nil, fmt.Errorf("the shape of %s, %v, does not fit its bytes", name, t.Shape)
	}
	return &matrix{file: f, start: f.start + start, data: f.data[start:end], rows: int(rows), cols: int(cols), number: number, isFloat32: t.Type == "F32"}, nil
}

// row copies a row into dst.
func (m *matrix) row(dst Vector, i int) {
	defer runtime.KeepAlive(m.file)
	if all := m.inPlace(); all != nil {
		copy(dst, all[i*m.cols:][:m.cols])
		return
	}
	size := m.number.size
	data := m.data[i*m.cols*size:][:m.cols*size]
	for j := range dst {
		dst[j] = m.number.decode(data[j*size:])
	}
}

// readRow is row for a large table, of which a crawl would in time map every page into its memory. It reads the file.
func (m *matrix) readRow(dst Vector, i int) {
	if m.inPlace() != nil {
		size := m.cols * m.number.size
		into := unsafe.Slice((*byte)(unsafe.Pointer(&dst[:m.cols][0])), size)
		if _, err := m.file.source.ReadAt(into, m.start+int64(i)*int64(size)); err == nil {
			return
		}
	}
	m.row(dst, i)
}

// inPlace gives the file's own bytes as numbers, valid while it is mapped, or nil if the processor cannot read them so.
func (m *matrix) inPlace() []float32 {
	first := unsafe.Pointer(&m.data[0])
	aligned := uintptr(first)%unsafe.Alignof(float32(0)) == 0
	if m.isFloat32 && aligned && !cpu.IsBigEndian {
		return unsafe.Slice((*float32)(first), m.rows*m.cols)
	}
	return nil
}

// floats returns all the numbers: in place, or else as a copy.
func (m *matrix) floats() []float32 {
	if all := m.inPlace(); all != nil {
		return all
	}
	all := make([]float32, m.rows*m.cols)
	for i := range m.rows {
		m.row(all[i*m.cols:][:m.cols], i)
	}
	return all
}

// at returns a number of a matrix that has one column.
func (m *matrix) at(i int) float32 {
	var value [1]float32
	m.row(value[:], i)
	return value[0]
}

type numberType struct {
	size   int
	decode func([]byte) float32
}

var numberTypes = map[string]numberType{
	"F64":  {8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }},
	"F32":  {4, decodeFloat32},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
	"F16":  {2, decodeHalf},
	"I64":  {8, func(b []byte) float32 { return float32(int64(binary.LittleEndian.Uint64(b))) }},
	"I32":  {4, func(b []byte) float32 { return float32(int32(binary.LittleEndian.Uint32(b))) }},
	"I8":   {1, func(b []byte) float32 { return float32(int8(b[0])) }},
}

func decodeFloat32(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }

// decodeHalf moves the bits of an IEEE half into place, and corrects the exponent's bias from 15 to 127.
func decodeHalf(b []byte) float32 {
	half := uint32(binary.LittleEndian.Uint16(b))
	return math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
}
