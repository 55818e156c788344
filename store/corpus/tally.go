package corpus

import "unicode/utf8"

// MaxCell is the most characters that Excel holds in one cell.
const MaxCell = 32_767

// Tally counts what a user should be told of the pages that were written.
type Tally struct {
	NoContent int // pages whose main text was asked for and not found
	Chunks    int
	LongCells int // pages with a field that is longer than MaxCell
}

// Add counts a page.
func (t *Tally) Add(row *Row, fields Fields) {
	t.Chunks += len(row.Chunks)
	if fields.Content != "" && row.Content == "" {
		t.NoContent++
	}
	isLong := func(text string) bool { return len(text) > MaxCell && utf8.RuneCountInString(text) > MaxCell }
	if fields.Has("text") && isLong(row.Text) || isLong(row.HTML) || (fields.Chunk == 0 || fields.Chunk > MaxCell) && isLong(row.Content) {
		t.LongCells++
	}
}
