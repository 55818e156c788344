package store

import (
	"context"

	"github.com/forage/forage/store/internal/kv"
)

// requeueTorn queues the last pages again if they lost their features or response. Badger keeps large values in a log
// of their own, so a power cut, unlike a kill, can take those of the last second and leave the rest of their commits.
func (c *crawl) requeueTorn(ctx context.Context) error {
	torn, err := view(ctx, c, (*txn).tornPages)
	if err != nil || len(torn) == 0 {
		return err
	}
	return c.update(ctx, func(t *txn) { t.queueAgain(torn) })
}

// tornPages walks back from the last page until it has passed a run of whole ones.
func (t *txn) tornPages() (torn []*Page) {
	const run = 64
	for seq, whole := uint64(t.counts().Pages), 0; seq > 0 && whole < run && t.err == nil; seq-- {
		parts := t.get([][]byte{numberKey(kv.Features, seq), numberKey(kv.Responses, seq)})
		if whole++; parts[0] == nil || parts[1] == nil {
			torn, whole = append(torn, t.pages.get(seq)), 0
		}
	}
	return torn
}
