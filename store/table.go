package store

import (
	"fmt"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// loader reads rows in batches: asking for a row only notes it, and using one reads all that were noted. So the rules
// can be written one row at a time, and still cost few round trips.
//
// After the first error every row reads as absent, and the error ends the transaction.
type loader struct {
	reader kv.Reader
	keys   [][]byte
	slots  []interface{ fill(value []byte) error }
	err    error

	lenient bool // a lost value is given as it is, and is no error
}

func (l *loader) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

func (l *loader) flush() {
	keys, slots := l.keys, l.slots
	l.keys, l.slots = nil, nil
	for i, value := range l.get(keys) {
		if err := slots[i].fill(value); err != nil {
			l.damaged(keys[i])
		}
	}
}

func (l *loader) get(keys [][]byte) [][]byte {
	if l.err == nil && len(keys) > 0 {
		values, err := l.reader.Get(keys)
		l.fail(err)
		for i, value := range values {
			l.checkLost(keys[i], value)
		}
		if l.err == nil {
			return values
		}
	}
	return make([][]byte, len(keys))
}

func (l *loader) getOne(key []byte) []byte { return l.get([][]byte{key})[0] }

// getEvenLost is get for a caller that can do without a value that is lost.
func (l *loader) getEvenLost(keys [][]byte) [][]byte {
	defer func(was bool) { l.lenient = was }(l.lenient)
	l.lenient = true
	return l.get(keys)
}

func (l *loader) scan(ranges ...kv.Range) [][]kv.Row {
	if l.err == nil && len(ranges) > 0 {
		found, err := l.reader.Scan(ranges)
		l.fail(err)
		for _, rows := range found {
			for _, row := range rows {
				l.checkLost(row.Key, row.Value)
			}
		}
		if l.err == nil {
			return found
		}
	}
	return make([][]kv.Row, len(ranges))
}

func (l *loader) checkLost(key, value []byte) {
	if kv.IsLost(value) && !l.lenient {
		l.damaged(key)
	}
}

func (l *loader) damaged(key []byte) {
	l.fail(fmt.Errorf("the crawl %w (%s: row %x cannot be read)", ErrDamaged, kv.Table(key[0]), key[1:]))
}

// decode reads a row that must be there.
func decode[V any](l *loader, row kv.Row, read func(*wire.Reader) V) V {
	r := wire.Read(row.Value)
	v := read(&r)
	if r.Err() != nil {
		l.damaged(row.Key)
	}
	return v
}

// encode gives one value by itself.
func encode[V any](v *V, put func(*wire.Writer, *V)) []byte {
	var w wire.Writer
	put(&w, v)
	return w
}

// bulkyStep is how many large values are read at once.
const bulkyStep = 64

// steps reads a whole table, some rows at a time. An error of the loader ends it.
func (l *loader) steps(table kv.Table, use func([]kv.Row)) {
	next := kv.Range{Prefix: []byte{byte(table)}, Limit: 4096}
	if table.Bulky() {
		next.Limit = bulkyStep
	}
	for {
		rows := l.scan(next)[0]
		if len(rows) > 0 {
			next.From = kv.After(rows[len(rows)-1].Key)
			use(rows)
		}
		if len(rows) < next.Limit {
			return
		}
	}
}

// each reads every row of a table.
func each[V any](l *loader, table kv.Table, read func(*wire.Reader) V, use func(V)) {
	l.steps(table, func(rows []kv.Row) {
		for _, row := range rows {
			use(decode(l, row, read))
		}
	})
}

// table is the rows of one kind that a transaction has touched. Each is read once and written once.
type table[K comparable, V any] struct {
	loader *loader
	key    func(K) []byte
	read   func(*wire.Reader) V
	slots  map[K]*slot[K, V]
	edited []*slot[K, V] // in the order of their first edit
}

type slot[K comparable, V any] struct {
	table          *table[K, V]
	key            []byte
	value          V // zero if there is no such row
	loaded, edited bool
	found          bool // there is such a row
	guard          kv.Guard
}

func (s *slot[K, V]) fill(value []byte) error {
	if s.loaded = true; value == nil {
		return nil
	}
	s.found = true
	r := wire.Read(value)
	s.value = s.table.read(&r)
	return r.Err()
}

func newTable[K comparable, V any](l *loader, key func(K) []byte, read func(*wire.Reader) V) table[K, V] {
	return table[K, V]{loader: l, key: key, read: read}
}

// want notes that a row will be used.
func (t *table[K, V]) want(id K) *slot[K, V] {
	s := t.slots[id]
	if s == nil {
		s = t.blank(id)
		s.loaded = false
		t.loader.keys, t.loader.slots = append(t.loader.keys, s.key), append(t.loader.slots, s)
	}
	return s
}

// expect makes room for so many rows, if none has been touched.
func (t *table[K, V]) expect(rows int) {
	if t.slots == nil {
		t.slots = make(map[K]*slot[K, V], rows)
	}
}

// blank starts a row from nothing, without reading it.
func (t *table[K, V]) blank(id K) *slot[K, V] {
	t.expect(0)
	s := &slot[K, V]{table: t, key: t.key(id), loaded: true}
	t.slots[id] = s
	return s
}

func (t *table[K, V]) load(id K) *slot[K, V] {
	s := t.want(id)
	if !s.loaded {
		t.loader.flush()
	}
	return s
}

// get gives a row to read.
func (t *table[K, V]) get(id K) *V { return &t.load(id).value }

// need is get for a row that must be there.
func (t *table[K, V]) need(id K) *V {
	s := t.load(id)
	if !s.found {
		t.loader.damaged(s.key)
	}
	return &s.value
}

// edit gives a row that will be written.
func (t *table[K, V]) edit(id K) *V {
	s := t.load(id)
	if !s.edited {
		s.edited, t.edited = true, append(t.edited, s)
	}
	return &s.value
}

// save hands the edited rows to out.
func (t *table[K, V]) save(out *output, put func(*wire.Writer, *V)) {
	for _, s := range t.edited {
		out.encode(s.key, func(w *wire.Writer) { put(w, &s.value) })
		out.Rows[len(out.Rows)-1].Guard = s.guard
	}
}

// output gathers the changes of a transaction.
type output struct {
	kv.Changes
	buffer wire.Writer // shared by many small values
}

func (o *output) set(key, value []byte) { o.Rows = append(o.Rows, kv.Row{Key: key, Value: value}) }

func (o *output) encode(key []byte, put func(*wire.Writer)) {
	const usualValue = 2 << 10 // holds a link with all its referrals
	if cap(o.buffer) < usualValue {
		o.buffer = make(wire.Writer, 0, 8*usualValue)
	}
	put(&o.buffer)
	n := len(o.buffer)
	o.set(key, o.buffer[:n:n])
	o.buffer = o.buffer[n:]
}
