package disk

import (
	"bytes"
	"testing"

	"github.com/forage/forage/store/internal/kv"
)

func TestSheddingLosesNothing(t *testing.T) {
	dir := t.TempDir()
	db := must(Open(dir, true))
	must(0, db.Write(generation(1, large)))
	must(0, db.Close()) // Now the rows are in a table.
	db = must(Open(dir, false))
	defer db.Close()
	body := kv.Row{Key: []byte{byte(kv.Responses)}, Value: bytes.Repeat([]byte("body"), 4<<20)}
	must(0, db.Write(kv.Changes{Rows: []kv.Row{body}}))
	generationOf(t, db, large)

	before := mappedBytes()
	db.shedMapped(0)
	if shed := before - mappedBytes(); shed < len(body.Value)+large*2000 {
		t.Errorf("only %d bytes were shed", shed)
	}
	if generationOf(t, db, large) != 1 || !bytes.Equal(scanRows(db, kv.Range{Prefix: body.Key, Limit: 1})[0].Value, body.Value) {
		t.Error("the rows changed")
	}
}
