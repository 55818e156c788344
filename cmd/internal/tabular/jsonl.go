package tabular

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// jsonWriter writes one object a line, and leaves out the fields that are unknown.
type jsonWriter[R any] struct {
	w       *bufio.Writer
	columns []column[R]
	encoder jsonEncoder
	line    []byte // kept for its capacity
}

func newJSONWriter[R any](w io.Writer, columns []column[R]) Writer[R] {
	return &jsonWriter[R]{w: bufio.NewWriterSize(w, 64<<10), columns: columns}
}

func (j *jsonWriter[R]) Write(row *R) error {
	line := j.line[:0]
	line = append(line, '{')
	for c := range cellsOf(j.columns, row) {
		if len(line) > 1 {
			line = append(line, ',')
		}
		var err error
		if line, err = j.encoder.append(fmt.Appendf(line, "%q:", c.Name), c.Value); err != nil {
			return fmt.Errorf("field %s: %w", c.Name, err)
		}
	}
	line = append(line, '}', '\n')
	j.line = line
	_, err := j.w.Write(line)
	return err
}

func (j *jsonWriter[R]) Close() error { return j.w.Flush() }

// jsonEncoder makes JSON that is safe on a terminal. Package json alone lets DEL and the C1 controls through,
// and one of those starts an escape sequence.
type jsonEncoder struct{ scratch bytes.Buffer }

func (e *jsonEncoder) append(dst []byte, value any) ([]byte, error) {
	e.scratch.Reset()
	encoder := json.NewEncoder(&e.scratch)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	rest := bytes.TrimSuffix(e.scratch.Bytes(), []byte("\n"))
	for i := 0; i < len(rest); i++ {
		if b := rest[i]; b != 0x7f && b != 0xc2 {
			continue
		}
		if r, size := utf8.DecodeRune(rest[i:]); unicode.IsControl(r) {
			dst = fmt.Appendf(append(dst, rest[:i]...), `\u%04x`, r)
			rest, i = rest[i+size:], -1
		}
	}
	return append(dst, rest...), nil
}

// SafeJSON gives a value as one line of JSON that is safe on a terminal.
func SafeJSON(value any) ([]byte, error) { return new(jsonEncoder).append(nil, value) }
