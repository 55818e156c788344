package local

import (
	"bytes"
	"slices"
	"sort"
	"sync"

	"github.com/forage/forage/store/internal/kv"
)

// Memory is Rows that last as long as the process. The zero value is empty.
type Memory struct {
	mu   sync.RWMutex
	runs [][]kv.Row // all rows in order, cut into short runs so that an insert moves few; none is empty
}

const maxRun = 256

// View implements Rows.
func (m *Memory) View(read func(kv.Reader) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return read(memoryReader{m})
}

// Prepare implements Rows.
func (m *Memory) Prepare(read func(kv.Reader) error) error { return m.View(read) }

// Write implements Rows.
func (m *Memory) Write(changes kv.Changes) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, row := range changes.Rows {
		m.set(kv.Row{Key: bytes.Clone(row.Key), Value: bytes.Clone(row.Value)})
	}
	return nil
}

// Close implements Rows.
func (m *Memory) Close() error { return nil }

// find says where key is, or would go.
func (m *Memory) find(key []byte) (run, at int, found bool) {
	if len(m.runs) == 0 {
		return 0, 0, false
	}
	run = sort.Search(len(m.runs)-1, func(i int) bool { return bytes.Compare(m.runs[i+1][0].Key, key) > 0 })
	at, found = slices.BinarySearchFunc(m.runs[run], key, func(row kv.Row, key []byte) int { return bytes.Compare(row.Key, key) })
	return run, at, found
}

func (m *Memory) set(row kv.Row) {
	run, at, found := m.find(row.Key)
	switch {
	case len(row.Value) == 0 && !found:
	case len(row.Value) == 0 && len(m.runs[run]) == 1:
		m.runs = slices.Delete(m.runs, run, run+1)
	case len(row.Value) == 0:
		m.runs[run] = slices.Delete(m.runs[run], at, at+1)
	case found:
		m.runs[run][at] = row
	case len(m.runs) == 0:
		m.runs = [][]kv.Row{{row}}
	default:
		rows := slices.Insert(m.runs[run], at, row)
		m.runs[run] = rows
		if len(rows) > maxRun {
			m.runs[run] = slices.Clone(rows[:maxRun/2])
			m.runs = slices.Insert(m.runs, run+1, slices.Clone(rows[maxRun/2:]))
		}
	}
}

type memoryReader struct{ *Memory }

func (m memoryReader) Get(keys [][]byte) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		if run, at, found := m.find(key); found {
			values[i] = m.runs[run][at].Value
		}
	}
	return values, nil
}

func (m memoryReader) Scan(ranges []kv.Range) ([][]kv.Row, error) {
	found := make([][]kv.Row, len(ranges))
	for i, r := range ranges {
		found[i] = m.scan(r)
	}
	return found, nil
}

func (m memoryReader) scan(r kv.Range) (rows []kv.Row) {
	for run, at, _ := m.find(r.Start()); run < len(m.runs); run, at = run+1, 0 {
		for _, row := range m.runs[run][at:] {
			if len(rows) >= r.Limit || !bytes.HasPrefix(row.Key, r.Prefix) {
				return rows
			}
			rows = append(rows, row)
		}
	}
	return rows
}
