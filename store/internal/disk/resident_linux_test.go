package disk

import "testing"

func TestSheddingLosesNothing(t *testing.T) {
	dir := t.TempDir()
	db := must(Open(dir, true))
	must(0, db.Write(generation(1, large)))
	must(0, db.Close()) // Now the rows are in a table.
	db = must(Open(dir, false))
	defer db.Close()
	generationOf(t, db, large)

	before := mappedBytes()
	db.shedMapped(0)
	if shed := before - mappedBytes(); shed < large*2000 {
		t.Errorf("only %d bytes were shed", shed)
	}
	if generationOf(t, db, large) != 1 {
		t.Error("the rows changed")
	}
}
