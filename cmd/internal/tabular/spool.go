package tabular

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/extract"
)

// MaxColumns is the most that a table of records gets. The rarest of any more are left out.
const MaxColumns = 1000

// maxSurveyed bounds the names that are counted to choose those.
const maxSurveyed = 100 * MaxColumns

// spoolWriter serves the formats that name their columns and types before the first row, when only the rows can tell
// them. It keeps the rows in a temporary file, and writes the table when it is closed.
type spoolWriter struct {
	columns []column[Row]
	open    func([]column[spooledRow]) (Writer[spooledRow], error)
	omitted *int // counts the columns past MaxColumns

	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
	rows    int
	found   map[string]*surveyed
}

type spooledRow map[string]cell

// surveyed is what is known of a column of the table.
type surveyed struct {
	name   string
	kind   kind
	source int // which of the writer's columns gives it
	rows   int // that have it
}

func newSpoolWriter(columns []column[Row], omitted *int, open func([]column[spooledRow]) (Writer[spooledRow], error)) (Writer[Row], error) {
	for _, value := range []any{time.Time{}, numbers{}, map[string]float64{}, extract.Components{}} {
		gob.Register(value)
	}
	file, err := os.CreateTemp("", "forage-rows-")
	if err != nil {
		return nil, fmt.Errorf("cannot keep the rows until their columns are known: %w", err)
	}
	_ = os.Remove(file.Name()) // So nothing is left after a crash. Windows refuses, and Close tries again.
	s := &spoolWriter{columns: columns, open: open, omitted: omitted, file: file, buffer: bufio.NewWriter(file), found: map[string]*surveyed{}}
	s.encoder = gob.NewEncoder(s.buffer)
	return s, nil
}

func (s *spoolWriter) Write(row *Row) error {
	cells := spooledRow{}
	for i, c := range s.columns {
		for _, one := range c.cells(row) {
			if s.found[one.Name] == nil && len(s.found) < maxSurveyed {
				s.found[one.Name] = &surveyed{name: one.Name, kind: one.Kind, source: i}
			}
			if known := s.found[one.Name]; known != nil {
				known.kind = known.kind.wider(one.Kind)
				known.rows++
				cells[one.Name] = one
			}
		}
	}
	s.rows++
	return s.encoder.Encode(cells)
}

// table chooses the columns. Those of one source stand together: a record's name first, then its properties from the
// commonest down, each with the fields inside it.
func (s *spoolWriter) table() (columns []column[spooledRow]) {
	found := slices.SortedFunc(maps.Values(s.found), func(a, b *surveyed) int { return cmp.Or(b.rows-a.rows, cmp.Compare(a.name, b.name)) })
	propertyOf := func(c *surveyed) string { return strings.Split(c.name, ".")[0] }
	rank := map[string]int{"name": -1}
	kept := make([][]*surveyed, len(s.columns))
	for i, c := range found {
		if i >= MaxColumns && s.columns[c.source].name == allProperties {
			*s.omitted++
			continue
		}
		rank[propertyOf(c)] = cmp.Or(rank[propertyOf(c)], i+1)
		kept[c.source] = append(kept[c.source], c)
	}
	for i, source := range s.columns {
		if len(kept[i]) == 0 && source.name != allProperties && s.found[source.name] == nil { // It was asked for, so it is there.
			kept[i] = []*surveyed{{name: source.name, kind: source.kind}}
		}
		slices.SortStableFunc(kept[i], func(a, b *surveyed) int { return rank[propertyOf(a)] - rank[propertyOf(b)] })
		for _, c := range kept[i] {
			columns = append(columns, column[spooledRow]{c.name, c.kind, func(row *spooledRow) any { return (*row)[c.name].as(c.kind) }})
		}
	}
	return columns
}

func (s *spoolWriter) Close() error {
	defer os.Remove(s.file.Name())
	defer s.file.Close()
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, 0); err != nil {
		return err
	}
	w, err := s.open(s.table())
	if err != nil {
		return err
	}
	decoder := gob.NewDecoder(s.file)
	for range s.rows {
		var row spooledRow
		if err := decoder.Decode(&row); err != nil {
			return errors.Join(errors.New("cannot read back the rows"), err)
		}
		if err := w.Write(&row); err != nil {
			return err
		}
	}
	return w.Close()
}
