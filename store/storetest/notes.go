package storetest

import (
	"sync"

	"github.com/forage/forage/store"
)

func concurrentNotes(f *fixture) {
	const writers, edits = 4, 5
	errs := make([]error, writers*edits)
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for e := range edits {
				_, errs[w*edits+e] = store.EditNote(f.t.Context(), f, "tally", func(n *int) { *n++ })
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		f.ok(err)
	}
	n, err := store.ReadNote[int](f.t.Context(), f, "tally")
	f.ok(err)
	equal(f, "the tally", n, writers*edits)
}
