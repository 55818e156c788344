// Package partial is a crawl's record of the documents that it could read only in part.
package partial

import (
	"context"
	"slices"

	"github.com/forage/forage/store"
)

const (
	note = "partial"
	// mostNamed bounds the record, which is one value.
	mostNamed = 500
)

// A Loss is what was left unread of one document.
type Loss struct {
	URL    string `json:"url"`
	Detail string `json:"detail"` // empty says that the document has now been read whole
}

// A Record names the first documents with a loss, and counts the rest.
type Record struct {
	Named   []Loss
	Unnamed int // one that is read again counts again
}

// Count is how many documents were read in part.
func (r Record) Count() int { return len(r.Named) + r.Unnamed }

// Load reads a crawl's record.
func Load(ctx context.Context, records store.Records) (Record, error) {
	return store.ReadNote[Record](ctx, records, note)
}

// A Keeper keeps a crawl's record up to date. Its zero value is ready, and is for one goroutine at a time.
type Keeper struct {
	named map[string]bool // as the record last had them; nil until it has been read
}

// Note records how some documents were read. It writes nothing for those that were whole, and were so before.
func (k *Keeper) Note(ctx context.Context, records store.Records, read []Loss) error {
	if k.named == nil {
		record, err := Load(ctx, records)
		if err != nil {
			return err
		}
		k.remember(record)
	}
	if !slices.ContainsFunc(read, func(l Loss) bool { return l.Detail != "" || k.named[l.URL] }) {
		return nil
	}
	record, err := store.EditNote(ctx, records, note, func(r *Record) {
		for _, loss := range read {
			r.put(loss)
		}
	})
	if err == nil {
		k.remember(record)
	}
	return err
}

func (k *Keeper) remember(record Record) {
	k.named = map[string]bool{}
	for _, loss := range record.Named {
		k.named[loss.URL] = true
	}
}

func (r *Record) put(loss Loss) {
	r.Named = slices.DeleteFunc(r.Named, func(old Loss) bool { return old.URL == loss.URL })
	switch {
	case loss.Detail == "":
	case len(r.Named) < mostNamed:
		r.Named = append(r.Named, loss)
	default:
		r.Unnamed++
	}
}
