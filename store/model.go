package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// A model is stored in pieces, and a list of their hashes. Most trainings leave most of it as it was, so only the
// pieces that changed are written.
const modelPiece = 64 << 10

func pieceKey(i int) []byte { return numberKey(kv.Model, uint64(i)) }

func (t *txn) modelHashes() []uint64 {
	key := nameKey(kv.Meta, metaModel)
	value := t.getOne(key)
	if value == nil {
		return nil
	}
	return decode(&t.loader, kv.Row{Key: key, Value: value}, readHashes)
}

func readHashes(r *wire.Reader) []uint64 { return wire.List(r, 8, (*wire.Reader).Uint64) }

// modelOf joins the pieces of the model, and reports whether they have these hashes.
func (t *txn) modelOf(hashes []uint64) (data []byte, matches bool) {
	keys := make([][]byte, len(hashes))
	for i := range keys {
		keys[i] = pieceKey(i)
	}
	pieces := t.get(keys)
	return slices.Concat(pieces...), slices.EqualFunc(pieces, hashes, func(piece []byte, hash uint64) bool { return xxhash.Sum64(piece) == hash })
}

func (c *crawl) Model(ctx context.Context) (version int, data []byte, err error) {
	data, err = view(ctx, c, func(t *txn) []byte {
		version = t.counts().Model
		data, matches := t.modelOf(t.modelHashes())
		if !matches {
			t.damaged(nameKey(kv.Meta, metaModel))
		}
		return data
	})
	return version, data, err
}

func (c *crawl) PutModel(ctx context.Context, version int, data []byte) error {
	pieces := slices.Collect(slices.Chunk(data, modelPiece))
	return c.update(ctx, func(t *txn) {
		if newest := t.counts().Model; version <= newest {
			t.fail(fmt.Errorf("version %d: %w, version %d", version, ErrStaleModel, newest))
		}
		t.meta.want(metaCounts).guard = kv.Exact
		t.editCounts().Model, t.out.Durable = version, true
		stored := t.modelHashes()
		var list wire.Writer
		list.Int(len(pieces))
		for i, piece := range pieces {
			hash := xxhash.Sum64(piece)
			if list.Uint64(hash); i >= len(stored) || stored[i] != hash {
				t.out.set(pieceKey(i), piece)
			}
		}
		for i := len(pieces); i < len(stored); i++ {
			t.out.set(pieceKey(i), nil)
		}
		t.out.set(nameKey(kv.Meta, metaModel), list)
	})
}
