package disk

import (
	"bytes"
	"encoding/binary"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/store/internal/kv"
)

func TestFilterLacksNoRowAndMostOthers(t *testing.T) {
	const keys = 20_000
	key := func(n int) []byte { return binary.BigEndian.AppendUint32([]byte{byte(kv.Links)}, uint32(n)) }
	filter, mistaken := new(written), 0
	for n := range keys {
		filter.add([]kv.Row{{Key: key(n)}})
	}
	for n := range keys {
		if filter.lacks(key(n)) {
			t.Fatalf("key %d is said to be missing", n)
		}
		if !filter.lacks(key(keys + n)) {
			mistaken++
		}
	}
	if mistaken > keys/1000 {
		t.Errorf("%d of %d other keys passed", mistaken, keys)
	}
}

func writersValue(db *DB, key []byte) (value []byte) {
	must(0, db.Prepare(func(r kv.Reader) error {
		value = must(r.Get([][]byte{key}))[0]
		return nil
	}))
	return value
}

// The writer reads through the filter and the cache. The filter knows only a folder that began empty.
func TestWriterReadsWhatWasWritten(t *testing.T) {
	dir, want := t.TempDir(), map[string][]byte{}
	db := must(Open(dir, true))
	db.Start()
	anyKey := rapid.Custom(func(t *rapid.T) []byte {
		table := rapid.SampledFrom([]kv.Table{kv.Links, kv.Edges, kv.Features}).Draw(t, "table")
		return []byte{byte(table), rapid.Byte().Draw(t, "row")}
	})
	rapid.Check(t, func(t *rapid.T) {
		row := kv.Row{Key: anyKey.Draw(t, "written"), Value: rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "value")}
		must(0, db.Write(kv.Changes{Rows: []kv.Row{row}}))
		want[string(row.Key)] = row.Value
		for _, key := range [][]byte{row.Key, anyKey.Draw(t, "read")} {
			if got := writersValue(db, key); !bytes.Equal(got, want[string(key)]) {
				t.Fatalf("row %x is %x, want %x", key, got, want[string(key)])
			}
		}
	})
	if db.written == nil {
		t.Error("a new folder has no filter")
	}
	must(0, db.Close())

	db = must(Open(dir, false))
	defer db.Close()
	db.Start()
	for key, value := range want {
		if got := writersValue(db, []byte(key)); !bytes.Equal(got, value) {
			t.Fatalf("after opening again, row %x is %x, want %x", key, got, value)
		}
	}
}
