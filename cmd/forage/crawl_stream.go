package main

import (
	"context"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// A stream cannot be written again with the final labels, as a file is. So the crawl remembers which pages its streams
// have had, and each run ends by writing the others that are chosen by then. A run that is killed may repeat some.
const noteStreamed = "streamed"

// seqSet has a bit for each Seq.
type seqSet []byte

func (s seqSet) has(seq uint64) bool { return seq/8 < uint64(len(s)) && s[seq/8]&(1<<(seq%8)) != 0 }

func (s *seqSet) add(seq uint64) {
	*s = append(*s, make([]byte, max(int(seq/8)+1-len(*s), 0))...)
	(*s)[seq/8] |= 1 << (seq % 8)
}

// resumeStream takes up where the last stream ended. A crawl's first one leaves out what is chosen already.
func (o *crawlOutput) resumeStream(ctx context.Context, view *inspect.View) (err error) {
	o.sent, err = view.Records.Note(ctx, noteStreamed)
	if err != nil || len(o.sent) > 0 {
		return err
	}
	o.sent = seqSet{0} // an empty note would be none
	return o.overUnsent(ctx, view, func(store.ID) error { return nil })
}

// catchUp writes to a stream the chosen pages that it has not had.
func (o *crawlOutput) catchUp(ctx context.Context, records store.Records) error {
	view, err := inspect.New(records).View(ctx)
	if err != nil {
		return err
	}
	return o.overUnsent(ctx, view, func(id store.ID) error {
		record, doc, err := view.Open(ctx, id)
		if err != nil {
			return err
		}
		page := corpus.StoredPage(&record.Page, record.Response)
		page.Doc, page.InLinks = doc, record.Link.Sources()
		row := o.Row(&page, view.Model.Analyzer(), func(*corpus.Page) corpus.Verdict { return view.Verdict(record) })
		if row == nil {
			return nil
		}
		return o.write(row)
	})
}

// overUnsent calls send for each chosen page that no stream has had, and then saves that they all have been sent.
func (o *crawlOutput) overUnsent(ctx context.Context, view *inspect.View, send func(store.ID) error) error {
	const atOnce = 1000
	selection := inspect.Selection{Filter: o.Filter}
	if len(selection.Labels) == 0 {
		selection.Labels = view.Targets
	}
	for before := view.Counts.LastPage + 1; before > 1; {
		listing, err := view.Browse(ctx, selection, before, atOnce)
		if err != nil {
			return err
		}
		before = listing.Before
		var ids []store.ID
		for _, page := range listing.Pages {
			ids = append(ids, store.IDOf(page.URL))
		}
		links, err := view.Records.Links(ctx, ids)
		if err != nil {
			return err
		}
		for _, link := range links {
			if o.sent.has(link.Seq) {
				continue
			}
			if err := send(link.ID); err != nil {
				return err
			}
			o.sent.add(link.Seq)
		}
	}
	return view.Records.PutNote(ctx, noteStreamed, o.sent)
}
