package corpus

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// batchBytes bounds the responses that one read of a store brings, unless it is of a single page.
const batchBytes = 4 << 20

// Batch is some stored pages whose responses are small enough to be read at once. Map weighs it by them.
type Batch []store.Page

// sizeOf takes a page whose size was not recorded to fill a batch.
func sizeOf(p *store.Page) int { return cmp.Or(p.Size, batchBytes) }

func (b Batch) size() (size int) {
	for i := range b {
		size += sizeOf(&b[i])
	}
	return size
}

// IDs are those of its pages.
func (b Batch) IDs() []store.ID {
	ids := make([]store.ID, len(b))
	for i := range b {
		ids[i] = b[i].ID
	}
	return ids
}

// Batches groups pages, in their order and up to most at a time.
func Batches(pages iter.Seq2[store.Page, error], most int) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		var batch Batch
		size := 0
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			size += sizeOf(&page)
			if len(batch) == most || len(batch) > 0 && size > batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, sizeOf(&page)
			}
			batch = append(batch, page)
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

// Heads yields the pages of a crawl that keep accepts, in the order they were stored, up to the one numbered last.
func Heads(ctx context.Context, records store.Records, last int, keep func(*store.Page) bool) iter.Seq2[store.Page, error] {
	const step = 1024
	return func(yield func(store.Page, error) bool) {
		for after := 0; after < last; after += step {
			end := min(after+step, last)
			heads, err := records.ScanPages(ctx, uint64(after), end-after, 0)
			if err != nil {
				yield(store.Page{}, err)
				return
			}
			for i := range heads {
				page := &heads[i].Page // Where numbers are unused, a scan runs past the end.
				if page.Seq <= uint64(end) && keep(page) && !yield(*page, nil) {
					return
				}
			}
		}
	}
}

// ReadTexts gives records the responses that they lack, for a caller that wants only their text. The Seq of a page that
// cannot be read, as from store.Survivors, becomes 0.
func ReadTexts(ctx context.Context, from store.Records, records []*store.Record) error {
	lacking := slices.DeleteFunc(slices.Clone(records), func(r *store.Record) bool { return r.Response.Status != 0 })
	var pages []store.Page
	for _, r := range lacking {
		pages = append(pages, r.Page)
	}
	next := 0
	for batch := range Batches(Values(pages), len(lacking)) {
		whole, err := from.Pages(ctx, batch.IDs(), store.WithResponse)
		if err != nil {
			return err
		}
		for i := range whole {
			lacking[next].Page.Seq = whole[i].Page.Seq
			lacking[next].Response = TextOnly(whole[i].Response)
			next++
		}
	}
	return nil
}

// TextOnly lets go of the body of a document that is read from its rendering, but for the start that tells its type.
func TextOnly(r store.Response) store.Response {
	if r.Rendered != nil {
		r.Body = bytes.Clone(r.Body[:min(len(r.Body), readers.HeadBytes)])
		r.Rendered = bytes.Clone(r.Rendered)
	}
	return r
}
