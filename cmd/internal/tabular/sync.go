package tabular

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store"
)

// What a row of a sync asks of an index.
const (
	opUpsert = "upsert"
	opDelete = "delete"
)

// Restless lists the default fields that move with each model or revisit while the page stays as it is. Every field
// that a sync writes counts as a change, so it writes these only on request.
func Restless() []string { return []string{"score", "scores", "relevance", "fetched_at"} }

// syncWriter passes on the rows that differ from those of the last sync, and a delete for each row that has not come
// again. The rows and the sync file are both in the order of the pages' numbers, so it holds one page of each.
type syncWriter struct {
	*Sync
	rows    Writer[Row]
	columns []column[Row] // those that are compared
	encoder jsonEncoder
	encoded []byte

	page    syncedPage        // the one whose rows are coming
	before  map[string]uint64 // its rows of the last sync that have not come yet
	repeats map[string]int    // how many of its rows have had each key

	op, id string // of the row that is being written
}

func (s *Sync) newWriter(fields Fields, columns []column[Row], open func([]column[Row]) (Writer[Row], error)) (Writer[Row], error) {
	// A chunk's number moves whenever one is added above it.
	columns = slices.DeleteFunc(columns, func(c column[Row]) bool { return c.name == "url" || c.name == "chunk" && !fields.Has("chunk") })
	url := plainColumns()[0]
	w := &syncWriter{Sync: s, columns: append([]column[Row]{url}, columns...)}
	written := []column[Row]{
		{"op", kindText, func(*Row) any { return w.op }},
		{"id", kindText, func(*Row) any { return w.id }},
		url,
	}
	for _, c := range columns {
		if c.name == "op" || c.name == "id" {
			return nil, fmt.Errorf("a sync writes a field %s of its own; give yours another name", c.name)
		}
		written = append(written, column[Row]{c.name, c.kind, func(r *Row) any {
			if w.op == opDelete {
				return nil
			}
			return c.value(r)
		}})
	}
	var err error
	w.rows, err = open(written)
	return w, err
}

func (w *syncWriter) Write(row *Row) error {
	if row.Seq != w.page.Seq {
		if err := w.turnTo(row.Seq); err != nil {
			return err
		}
		w.page.URL = row.URL
	}
	hash, err := w.hash(row)
	if err != nil {
		return err
	}
	id := w.idOf(row)
	w.page.Rows[id] = hash
	old, sent := w.before[id]
	delete(w.before, id)
	if sent && old == hash {
		w.Unchanged++
		return nil
	}
	w.Upserts++
	w.op, w.id = opUpsert, id
	return w.rows.Write(row)
}

// idOf names a row by its page and, for a chunk, by its headings and its place under them. So an edit to one section
// moves no id in another. A record goes by its name in the same way.
func (w *syncWriter) idOf(row *Row) string {
	key := fmt.Sprintf("%016x", uint64(store.IDOf(row.URL)))
	if len(row.Chunks) > 0 {
		key += fmt.Sprintf("-%08x", uint32(xxhash.Sum64String(strings.Join(row.Chunks[row.chunk].Headings, "\n"))))
	}
	if name := row.record.Field("name"); name != nil {
		key += fmt.Sprintf("-%08x", uint32(xxhash.Sum64String(name.Values[0])))
	}
	w.repeats[key]++
	if n := w.repeats[key]; n > 1 {
		return fmt.Sprintf("%s-%d", key, n)
	}
	return key
}

func (w *syncWriter) hash(row *Row) (hash uint64, err error) {
	w.encoded = w.encoded[:0]
	for _, c := range w.columns {
		value := c.value(row)
		if value == nil {
			continue
		}
		if w.encoded, err = w.encoder.append(append(w.encoded, c.name...), value); err != nil {
			return 0, fmt.Errorf("field %s: %w", c.name, err)
		}
	}
	return xxhash.Sum64(w.encoded), nil
}

// turnTo ends the open page, deletes the pages that the last sync had between it and the page with a number, and opens that.
func (w *syncWriter) turnTo(seq uint64) error {
	if w.page.Seq != 0 {
		if err := w.deleteRows(w.page.URL, w.before); err != nil {
			return err
		}
		if err := w.record(w.page); err != nil {
			return err
		}
	}
	w.page, w.before, w.repeats = syncedPage{Seq: seq, Rows: map[string]uint64{}}, nil, map[string]int{}
	for w.last.page.Seq != 0 && w.last.page.Seq <= seq {
		if old := w.last.page; old.Seq == seq {
			w.before = old.Rows
		} else if err := w.deleteRows(old.URL, old.Rows); err != nil {
			return err
		}
		if err := w.last.advance(); err != nil {
			return err
		}
	}
	return nil
}

func (w *syncWriter) deleteRows(url string, rows map[string]uint64) error {
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		w.Deletes++
		w.op, w.id = opDelete, id
		if err := w.rows.Write(&Row{URL: url}); err != nil {
			return err
		}
	}
	return nil
}

func (w *syncWriter) Close() error {
	if err := w.turnTo(math.MaxUint64); err != nil {
		return err
	}
	return w.rows.Close()
}
