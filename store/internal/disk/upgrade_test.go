package disk

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/dgraph-io/badger/v4"

	"github.com/forage/forage/store/internal/kv"
)

const oldMemTable = 16 << 20

// formatOne writes a folder as the first release did: small values, values in 2 and in 256 pieces, and large ones.
func formatOne(dir string) (rows []kv.Row) {
	random := rand.NewChaCha8([32]byte{})
	add := func(table kv.Table, size int) {
		rows = append(rows, kv.Row{Key: []byte{byte(table), byte(len(rows))}, Value: make([]byte, size)})
		must(random.Read(rows[len(rows)-1].Value))
	}
	add(kv.Notes, 255*oldPieceSize+1)
	add(kv.Labels, 30)
	add(kv.Links, oldPieceSize+1)
	add(kv.Features, 9000)
	add(kv.Responses, 100)
	for range 5 {
		add(kv.Responses, 300_000)
	}
	write(filepath.Join(dir, formatFile), fmt.Sprintf(formatLine, 1))
	old := must(badger.Open(tuned(filepath.Join(dir, badgerDir)).WithMemTableSize(oldMemTable).WithValueThreshold(oldPieceSize + 1).WithValueLogFileSize(8 << 20)))
	for _, row := range rows {
		must(0, old.Update(func(txn *badger.Txn) error {
			if kv.Table(row.Key[0]).Bulky() {
				return txn.Set(row.Key, row.Value)
			}
			pieces := slices.Collect(slices.Chunk(row.Value, oldPieceSize))
			for n := 1; n < len(pieces); n++ {
				must(0, txn.Set(slices.Concat([]byte{oldPieceTable}, row.Key, []byte{byte(n)}), pieces[n]))
			}
			return txn.SetEntry(badger.NewEntry(row.Key, pieces[0]).WithMeta(byte(len(pieces) - 1)))
		}))
	}
	must(0, old.Close())
	return rows
}

func allRows(db *DB) (rows []kv.Row) {
	for table := kv.FirstTable; table <= kv.LastTable; table++ {
		rows = append(rows, scanRows(db, kv.Range{Prefix: []byte{byte(table)}, Limit: math.MaxInt})...)
	}
	return rows
}

func TestTheLargerLogOfAKilledReleaseIsRead(t *testing.T) {
	const rows, perWrite = 200_000, 1000
	dir, killed := t.TempDir(), t.TempDir()
	db := must(Open(dir, true))
	must(0, db.stopBadger())
	must(0, db.startBadger(tuned(db.index).WithMemTableSize(oldMemTable)))
	for first := 0; first < rows; first += perWrite {
		var changes kv.Changes
		for i := range perWrite {
			changes.Rows = append(changes.Rows, kv.Row{Key: queueKey(1, first+i), Value: []byte(kv.Present)})
		}
		must(0, db.Write(changes))
	}
	must(0, os.CopyFS(killed, os.DirFS(dir)))
	must(0, db.Close())

	db = must(Open(killed, false))
	defer db.Close()
	if got := len(allRows(db)); got != rows {
		t.Errorf("%d rows, want %d", got, rows)
	}
}

func TestUpgradeGoesOnFromAnyPoint(t *testing.T) {
	original := t.TempDir()
	want := formatOne(original)
	for n, done := 1, false; !done; n++ {
		dir, injected := t.TempDir(), errors.New("injected failure")
		must(0, os.CopyFS(dir, os.DirFS(original)))
		db, countdown := newDB(dir), n
		db.fsync = func(*os.File) error {
			if countdown--; countdown <= 0 {
				return injected
			}
			return nil
		}
		_, err := db.open(false)
		if done = err == nil; done {
			db.packs.fsync = (*os.File).Sync
			must(0, db.Close())
		} else if !errors.Is(err, injected) {
			t.Fatal(err)
		}
		if text := must(os.ReadFile(filepath.Join(dir, formatFile))); !bytes.HasPrefix(text, []byte(formatText(false))) {
			t.Errorf("after failure %d an older Forage would open %q", n, text)
		}
		db = must(Open(dir, false))
		if !reflect.DeepEqual(allRows(db), want) || db.upgrading || scanRows(db, kv.Range{Prefix: []byte{oldPieceTable}, Limit: 1}) != nil {
			t.Errorf("after failure %d the rows changed, or are not all upgraded", n)
		}
		must(0, db.Close())
	}
}

func TestUpgradeKeepsWhatFollowsDamage(t *testing.T) {
	dir := t.TempDir()
	want := formatOne(dir)
	log := must(filepath.Glob(filepath.Join(dir, badgerDir, "*.vlog")))[0]
	data := must(os.ReadFile(log))
	data[bytes.Index(data, want[5].Value)+7] ^= 1
	write(log, string(data))
	want[5].Value = kv.Lost()

	for _, room := range []uint64{0, math.MaxUint64} { // With no room it is read as it is.
		db := newDB(dir)
		db.free = func(string) (uint64, error) { return room, nil }
		must(db.open(false))
		if !reflect.DeepEqual(allRows(db), want) || db.upgrading != (room == 0) {
			t.Errorf("with %d bytes free, other rows than the damaged one changed", room)
		}
		must(0, db.Close())
	}
}
