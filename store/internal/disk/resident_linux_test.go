package disk

import "testing"

func TestSheddingLosesNothing(t *testing.T) {
	const rows = 1500
	dir := t.TempDir()
	db := must(Open(dir, true))
	must(0, db.Write(generation(1, rows)))
	must(0, db.Close()) // Now the rows are in a table.
	db = must(Open(dir, false))
	defer db.Close()
	generationOf(t, db, rows)

	before := mappedBytes()
	db.shedMapped()
	if shed := before - mappedBytes(); shed < rows*2000 {
		t.Errorf("only %d bytes were shed", shed)
	}
	if generationOf(t, db, rows) != 1 {
		t.Error("the rows changed")
	}
}
