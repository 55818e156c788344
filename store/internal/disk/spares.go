package disk

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/forage/forage/store/internal/kv"
)

// spareTables hold what the user said, which no crawl can fetch again. Each also has a file of its own, which is
// replaced before a change is confirmed. Either copy restores the other.
var spareTables = []kv.Table{kv.Labels, kv.Notes}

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

// updateSpare brings a table's file up to date.
func (db *DB) updateSpare(table kv.Table) error {
	rows, err := db.rowsOf(table)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rows, func(row kv.Row) bool { return kv.IsLost(row.Value) }) {
		return db.damaged("some of its " + table.String() + " cannot be read")
	}
	path, data := db.sparePath(table), seal([]byte{byte(table)}, joinRows(rows), whole).Value
	stored, _ := os.ReadFile(path)
	if db.refusal != nil || bytes.Equal(stored, data) || stored == nil && rows == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := writeFile(path+".new", data, db.fsync); err != nil {
		return err
	}
	return errors.Join(os.Rename(path+".new", path), syncDir(filepath.Dir(path)))
}

// restoreSpares makes each table what its file says, if that is whole.
func (db *DB) restoreSpares() error {
	for _, table := range spareTables {
		data, _ := os.ReadFile(db.sparePath(table))
		payload, k := unseal([]byte{byte(table)}, data)
		if k != whole {
			continue
		}
		rows, err := db.rowsOf(table)
		if err != nil {
			return err
		}
		for i := range rows {
			rows[i].Value = nil
		}
		spare, err := splitRows(payload)
		if err != nil {
			return err
		}
		for _, row := range spare {
			rows = appendSealed(rows, row)
		}
		if err := db.writeInParts(rows); err != nil {
			return err
		}
	}
	return nil
}
