package postgres

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/kv"
)

// maxStatement is about the most bytes of rows in one statement, far below the protocol's limit of a gigabyte.
const maxStatement = 32 << 20

// edit is a row to write, with the version that it will have. Each write adds one to a row's version, which starts
// at 1, so a write can check that the row is as it was read.
type edit struct {
	kv.Row
	lane, version int32
	checked       bool
}

// statement tells apart the edits that cannot share one, and orders them. Large values go first, so that on a slow link
// the rows that others want are locked last; and all updates lock in one order.
func (e *edit) statement() int {
	n := 4 * int(e.Key[0])
	if !kv.Table(e.Key[0]).Bulky() {
		n += 4 << 8
	}
	if len(e.Value) > 0 {
		n += 2
	}
	if e.checked {
		n++
	}
	return n
}

// write queues the statements for an update's changes.
func (t *tx) write(changes kv.Changes) error {
	if err := t.readSums(changes.Rows); err != nil {
		return err
	}
	edits := make([]edit, 0, len(changes.Rows))
	for _, row := range changes.Rows {
		if e, needed := t.editOf(row); needed {
			edits = append(edits, e)
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.statement()-b.statement(), bytes.Compare(a.Key, b.Key)) })
	for len(edits) > 0 {
		n, size := 0, 0
		for ; n < len(edits) && edits[n].statement() == edits[0].statement() && size < maxStatement; n++ {
			size += len(edits[n].Key) + len(edits[n].Value)
		}
		t.upload += size
		t.writeEdits(edits[:n])
		edits = edits[n:]
	}
	t.post(changes.Offers, t.backend.token(changes.Worker))
	return nil
}

// readSums reads the kv.Summed rows that the update sets without having read them.
func (t *tx) readSums(rows []kv.Row) (err error) {
	var keys [][]byte
	for _, row := range rows {
		if _, seen := t.seen[string(row.Key)]; !seen && kv.Summed(row.Key) {
			keys = append(keys, row.Key)
		}
	}
	if keys != nil {
		_, err = t.Get(keys)
	}
	return err
}

func (t *tx) editOf(row kv.Row) (e edit, needed bool) {
	parts, seen := t.seen[string(row.Key)]
	e = edit{Row: row, version: 1, checked: seen && row.Guard != kv.Loose}
	if kv.Summed(row.Key) {
		return t.partOf(e, parts), true
	}
	if len(parts) == 0 {
		return e, len(row.Value) > 0 || !seen
	}
	e.version = parts[0].version + 1
	return e, kv.Table(row.Key[0]) != kv.Links || !bytes.Equal(row.Value, parts[0].value)
}

// partOf turns the new value of a kv.Summed row into that of the update's own part.
func (t *tx) partOf(e edit, parts []part) edit {
	if e.Guard != kv.Exact {
		e.lane = t.lane
	}
	var own part
	if i := slices.IndexFunc(parts, func(p part) bool { return p.lane == e.lane }); i >= 0 {
		own = parts[i]
	}
	if len(e.Value) == 0 {
		e.checked = false
	} else if value := (store.Rows{}).Sum(e.Key, total(e.Key, parts), own.value, e.Value); kv.IsLost(value) { // A repair replaces it.
		t.queue(`DELETE FROM `+tableName(kv.Table(e.Key[0]))+` WHERE key = $1`, e.Key)
	} else {
		e.Value, e.version = value, own.version+1
	}
	return e
}

// writeEdits queues one statement.
func (t *tx) writeEdits(edits []edit) {
	first, table := &edits[0], kv.Table(edits[0].Key[0])
	rows, values := make([]kv.Row, len(edits)), make([][]byte, len(edits))
	versions, lanes := make([]int32, len(edits)), make([]int32, len(edits))
	for i, e := range edits {
		rows[i], values[i], versions[i], lanes[i] = e.Row, e.Value, e.version, e.lane
	}
	keys := keysOf(rows)
	switch {
	case len(first.Value) > 0 && first.checked:
		t.queue(upserts[table].checked, append([]any{keys, values, versions, lanes}, typedTables[table].arrays(t.conn, rows)...)...)
	case len(first.Value) > 0:
		t.queue(upserts[table].plain, append([]any{keys, values, versions, lanes}, typedTables[table].arrays(t.conn, rows)...)...)
	case first.checked:
		t.queue(`
			WITH deleted AS (
				DELETE FROM `+tableName(table)+` t USING unnest($1::bytea[], $2::integer[]) AS u (key, version)
				WHERE t.key = u.key AND t.version + 1 = u.version RETURNING 1)
			SELECT forage.expect(count(*) = cardinality($1)) FROM deleted`, keys, versions)
	default:
		t.queue(`DELETE FROM `+tableName(table)+` WHERE key = ANY($1)`, keys)
	}
	if table == kv.Pages {
		t.keepPool(keys, first)
	}
}

// keepPool takes the numbers of new pages out of the pool, and puts back those of pages that are deleted.
func (t *tx) keepPool(keys [][]byte, like *edit) {
	numbers := make([]int64, len(keys))
	for i, key := range keys {
		numbers[i] = numberOf(key)
	}
	if len(like.Value) == 0 {
		t.queue(`
			INSERT INTO forage.numbers SELECT number FROM unnest($1::bigint[]) number, forage.minted WHERE number <= minted.n
			ON CONFLICT DO NOTHING`, numbers)
	} else if !like.checked {
		t.queue(`DELETE FROM forage.numbers WHERE n = ANY($1)`, numbers)
	}
}

type upsert struct{ plain, checked string }

// upserts has the statements that write each table. Their parameters are keys, values, versions, lanes and the typed columns.
var upserts = func() (all [kv.LastTable + 1]upsert) {
	for table := kv.FirstTable; table <= kv.LastTable; table++ {
		t, lane := typedTables[table], ""
		if inParts(table) {
			lane = ", lane"
		}
		plain := fmt.Sprintf(`
			INSERT INTO %[1]s AS t (key, value, version %[2]s %[3]s) SELECT key, value, version %[2]s %[4]s
			FROM unnest($1::bytea[], $2::bytea[], $3::integer[], $4::integer[] %[5]s) AS u (key, value, version, lane %[3]s)
			ON CONFLICT (key %[2]s) DO UPDATE SET value = excluded.value, version = t.version + 1 %[6]s`,
			tableName(table), lane, t.each("NAME", 0), t.each("NAME::TYPE", 0), t.each("ARRAY", 4), t.each("NAME = excluded.NAME", 0))
		// A row that was read and has since been deleted is inserted, which leaves xmax 0, with a version above 1.
		checked := `WITH written AS (` + plain + ` WHERE t.version + 1 = excluded.version RETURNING xmax <> 0 OR version = 1 AS expected)
			SELECT forage.expect(count(*) FILTER (WHERE expected) = cardinality($1)) FROM written`
		all[table] = upsert{plain, checked}
	}
	return all
}()
