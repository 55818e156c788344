package tabular

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/forage/forage/store/corpus"
)

// csvWriter writes a header and one row a page. Lists and maps are JSON in their cells, and an unknown field is empty.
type csvWriter[R any] struct {
	w       *csv.Writer
	columns []column[R]
	encoder jsonEncoder
}

func newCSVWriter[R any](w io.Writer, columns []column[R]) (Writer[R], error) {
	c := &csvWriter[R]{w: csv.NewWriter(bufio.NewWriterSize(w, 64<<10)), columns: columns}
	return c, c.w.Write(columnNames(columns))
}

func (c *csvWriter[R]) Write(row *R) error {
	cells := make([]string, len(c.columns))
	for i, column := range c.columns {
		switch value := column.value(row).(type) {
		case nil:
		case string:
			cells[i] = corpus.GuardCell(withoutControls(value))
		case float64:
			cells[i] = strconv.FormatFloat(value, 'f', -1, 64)
		case time.Time:
			cells[i] = value.Format(time.RFC3339Nano)
		default:
			encoded, err := c.encoder.append(nil, value)
			if err != nil {
				return fmt.Errorf("field %s: %w", column.name, err)
			}
			cells[i] = string(encoded)
		}
	}
	return c.w.Write(cells)
}

func (c *csvWriter[R]) Close() error {
	c.w.Flush()
	return c.w.Error()
}

// withoutControls replaces the characters that a terminal would obey, since CSV has no way to escape them.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
