package corpus

import (
	"bytes"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

func TestBatchesKeepEveryPageAndTheirLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pages []store.Page
		for i, size := range rapid.SliceOf(rapid.IntRange(0, 2*batchBytes)).Draw(t, "sizes") {
			pages = append(pages, store.Page{ID: store.ID(i), Size: size})
		}
		most := rapid.IntRange(1, 8).Draw(t, "most")
		var again []store.Page
		for batch := range Batches(Values(pages), most) {
			if len(batch) == 0 || len(batch) > most || len(batch) > 1 && batch.size() > batchBytes {
				t.Fatalf("a batch has %d pages and %d bytes", len(batch), batch.size())
			}
			again = append(again, batch...)
		}
		if !slices.Equal(again, pages) {
			t.Fatalf("%d of %d pages came back", len(again), len(pages))
		}
	})
}

func TestMapHoldsFewLargeItemsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held atomic.Int64
		large := slices.Repeat([]Batch{{{Size: bytesAhead / 2}}}, 20)
		results := 0
		for range Map(t.Context(), Values(large), func(Batch) (int64, error) { return held.Add(1), nil }) {
			synctest.Wait()
			if n := held.Load(); n > 2 {
				t.Fatalf("%d items are held", n)
			}
			held.Add(-1)
			results++
		}
		equal(t, "results", results, len(large))
	})
}

func TestTextOnlyKeepsWhatIsRead(t *testing.T) {
	paper := store.Response{Status: 200, Body: bytes.Repeat([]byte("%PDF-"), 1<<20), Rendered: []byte("<p>bees")}
	slim := TextOnly(paper)
	equal(t, "text and bytes", []any{slim.Doc("http://a.test/").Text, len(slim.Body)}, []any{"bees", readers.HeadBytes})
	paper.Rendered = nil
	equal(t, "bytes of a page that is read from its body", len(TextOnly(paper).Body), len(paper.Body))
}
