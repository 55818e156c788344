package store

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// takeBack removes the pages of which a power cut took a part, as if their visits had not been committed.
func (c *crawl) takeBack(ctx context.Context, torn [][]byte) error {
	if len(torn) == 0 {
		return nil
	}
	var seqs []uint64
	for _, key := range torn {
		seqs = append(seqs, uint64(lastID(key)))
	}
	slices.Sort(seqs)
	seqs = slices.Compact(seqs)
	return c.update(ctx, func(t *txn) {
		t.out.Durable = true
		for _, seq := range seqs {
			p := t.pages.edit(seq)
			t.editCounts().countPage(p, t.editSite(siteOf(p.URL)), -1)
			t.links.edit(p.ID)
			t.link(p.ID).losePage()
			*p = Page{}
			t.out.set(numberKey(kv.Features, seq), nil)
			t.out.set(numberKey(kv.Responses, seq), nil)
		}
		for _, seq := range seqs {
			t.checkCopies(seq, time.Now())
		}
	})
}

// losePage queues a link whose page is no more, ahead of those that were never fetched.
func (l *Link) losePage() {
	l.Seq, l.State, l.Reason, l.Target = 0, Queued, Reason{}, ""
	l.Tries, l.Hops = 0, 0
	l.Score, l.Given = 1, 1
}
