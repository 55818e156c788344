package store

import (
	"context"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// takeBack removes the pages whose responses a power cut took, as if their visits had not been committed.
func (c *crawl) takeBack(ctx context.Context, responses [][]byte) error {
	if len(responses) == 0 {
		return nil
	}
	return c.update(ctx, func(t *txn) {
		t.out.Durable = true
		var seqs []uint64
		for _, key := range responses {
			seq := uint64(lastID(key))
			seqs = append(seqs, seq)
			p := t.pages.edit(seq)
			t.editCounts().countPage(p, t.editSite(siteOf(p.URL)), -1)
			t.links.edit(p.ID)
			t.link(p.ID).losePage()
			*p = Page{}
			t.out.set(numberKey(kv.Features, seq), nil)
			t.out.set(key, nil)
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
