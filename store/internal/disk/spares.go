package disk

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// spareTables hold what the user said, which no crawl can fetch again. Each also has a file of its own, which has a
// change before it is confirmed. Either copy restores the other.
//
// The file is a run of sealed writes. The first is the whole table, and the file is begun anew once it has doubled.
var spareTables = []kv.Table{kv.Labels, kv.Notes}

const leastSpareRoom = 64 << 10

func (db *DB) sparePath(table kv.Table) string {
	return filepath.Join(db.dir, spareDir, table.String())
}

func (db *DB) rowsOf(table kv.Table) (rows []kv.Row, err error) {
	err = db.View(func(r kv.Reader) error {
		found, err := r.Scan([]kv.Range{{Prefix: []byte{byte(table)}, Limit: math.MaxInt}})
		if err == nil {
			rows = found[0]
		}
		return err
	})
	return rows, err
}

func spareEntry(table kv.Table, rows []kv.Row) []byte {
	var w wire.Writer
	w.Bytes(seal([]byte{byte(table)}, joinRows(rows), whole).Value)
	return w
}

// readSpare gives the values that a table's file has by key, or nil unless all of it can be read.
func (db *DB) readSpare(table kv.Table) (values map[string][]byte, size int) {
	data, _ := os.ReadFile(db.sparePath(table))
	values = map[string][]byte{}
	for r, first := wire.Read(data), true; first || len(r.Rest()) > 0; first = false {
		payload, k := unseal([]byte{byte(table)}, r.Bytes())
		rows, err := splitRows(payload)
		if k != whole || err != nil {
			return nil, 0
		}
		for _, row := range rows {
			if values[string(row.Key)] = row.Value; row.Value == nil {
				delete(values, string(row.Key))
			}
		}
	}
	return values, len(data)
}

// settleSpare writes a table's file anew, unless it agrees with the table and has room to grow.
func (db *DB) settleSpare(table kv.Table) error {
	rows, err := db.rowsOf(table)
	if err != nil {
		return err
	}
	spare, size := db.readSpare(table)
	agrees, room := len(spare) == len(rows), leastSpareRoom-size
	for _, row := range rows {
		if kv.IsLost(row.Value) {
			return db.damaged("some of its " + table.String() + " cannot be read")
		}
		agrees = agrees && bytes.Equal(spare[string(row.Key)], row.Value)
		room += 2 * (len(row.Key) + len(row.Value))
	}
	if spare == nil {
		room = 0 // There is nothing to append to.
	}
	if db.spareRoom[table] = room; db.refusal != nil || agrees && (room >= leastSpareRoom/2 || spare == nil) {
		return nil
	}
	path, data := db.sparePath(table), spareEntry(table, rows)
	db.spareRoom[table] = 0
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := writeFile(path+".new", anew, data, db.fsync); err != nil {
		return err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return err
	}
	db.spareRoom[table] = leastSpareRoom + len(data)
	return syncDir(filepath.Dir(path))
}

// addToSpares follows a write.
func (db *DB) addToSpares(written []kv.Row) error {
	for _, table := range spareTables {
		var rows []kv.Row
		for _, row := range written {
			if kv.Table(row.Key[0]) == table {
				rows = append(rows, row)
			}
		}
		if rows == nil || db.appendSpare(table, spareEntry(table, rows)) {
			continue
		}
		if err := db.settleSpare(table); err != nil {
			return err
		}
	}
	return nil
}

// appendSpare reports whether the file had room for an entry, and took it.
func (db *DB) appendSpare(table kv.Table, entry []byte) bool {
	db.spareRoom[table] -= len(entry)
	return db.spareRoom[table] >= 0 && writeFile(db.sparePath(table), os.O_APPEND, entry, db.fsync) == nil
}

// restoreSpares makes each table what its file says, if that is whole.
func (db *DB) restoreSpares() error {
	for _, table := range spareTables {
		spare, _ := db.readSpare(table)
		if spare == nil {
			continue
		}
		rows, err := db.rowsOf(table)
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(row kv.Row) bool { return spare[string(row.Key)] != nil })
		for i := range rows {
			rows[i].Value = nil
		}
		for key, value := range spare {
			rows = appendSealed(rows, kv.Row{Key: []byte(key), Value: value})
		}
		if err := db.writeInParts(rows); err != nil {
			return err
		}
	}
	return nil
}
