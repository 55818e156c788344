package pdf

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/tetratelabs/wazero/api"
)

// sandbox is one instance of PDFium, for one file. It calls PDFium's C functions directly: go-pdfium's wrappers take
// and free memory in the sandbox for each result, which costs several times the call, and a page needs thousands.
//
// After a call has failed, all later ones return zero, so a caller need only look at err when it is done.
type sandbox struct {
	stepped func() // tells the watchdog that the work goes on
	err     error

	lookUp    reflect.Value
	functions map[string]function
	memory    api.Memory
	stack     [8]uint64
	out       pointer // to outBytes for the results of one call
}

// pointer is an address in the sandbox, or any other 32-bit argument or result.
type pointer = uint32

const outBytes = 4096

type function interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

// newSandbox uses reflection because go-pdfium hands out its implementation, but has its types in an internal package.
func newSandbox(instance pdfium.Pdfium) *sandbox {
	implementation := reflect.ValueOf(instance.GetImplementation())
	s := &sandbox{lookUp: implementation.MethodByName("Fn"), functions: map[string]function{}}
	s.memory, _ = reflect.TypeAssert[api.Memory](implementation.Elem().FieldByName("Module").MethodByName("Memory").Call(nil)[0].Elem())
	return s
}

func (s *sandbox) call(name string, arguments ...pointer) pointer {
	if s.err != nil {
		return 0
	}
	f := s.functions[name]
	if f == nil {
		f, _ = reflect.TypeAssert[function](s.lookUp.Call([]reflect.Value{reflect.ValueOf(name)})[0].Elem())
		s.functions[name] = f
	}
	for i, argument := range arguments {
		s.stack[i] = uint64(argument)
	}
	s.err = f.CallWithStack(context.Background(), s.stack[:]) // Killing the instance is what ends a call.
	if s.err != nil {
		return 0
	}
	return pointer(s.stack[0])
}

// number calls a function that returns an int, which is negative for none.
func (s *sandbox) number(name string, arguments ...pointer) int {
	return int(int32(s.call(name, arguments...)))
}

// each calls a function for each index below a count, until a call fails.
func (s *sandbox) each(count int) func(yield func(pointer) bool) {
	return func(yield func(pointer) bool) {
		for i := range count {
			if s.err != nil || !yield(pointer(i)) {
				return
			}
		}
	}
}

// put copies bytes into the sandbox, for as long as that lasts.
func (s *sandbox) put(data []byte) pointer {
	at := s.call("malloc", pointer(len(data)))
	if at == 0 || !s.memory.Write(at, data) {
		s.err = errTrapped
	}
	return at
}

// name writes a C string at the end of the space for results.
func (s *sandbox) name(text string) pointer {
	at := s.out + outBytes - pointer(len(text)) - 1
	s.memory.WriteString(at, text+"\x00")
	return at
}

// slot is the address of the ith result of 32 bits.
func (s *sandbox) slot(i pointer) pointer { return s.out + 4*i }

func (s *sandbox) intAt(i pointer) pointer {
	n, _ := s.memory.ReadUint32Le(s.slot(i))
	return n
}

// floatAt gives zero for what is no number or lies far off any page, so that sorting and sums stay sound.
func (s *sandbox) floatAt(i pointer) float64 {
	const limit = 1e6
	if f := float64(math.Float32frombits(s.intAt(i))); math.Abs(f) < limit {
		return f
	}
	return 0
}

// bytesOut is a result of this length, or nothing if it did not fit.
func (s *sandbox) bytesOut(length pointer) []byte {
	if length > outBytes {
		return nil
	}
	data, _ := s.memory.Read(s.out, length)
	return data
}

func (s *sandbox) stringOut(length pointer) string {
	return strings.TrimRight(string(s.bytesOut(length)), "\x00")
}

func (s *sandbox) utf16Out(length pointer) string {
	data := s.bytesOut(length)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return strings.TrimRight(string(utf16.Decode(units)), "\x00")
}
