package main

import (
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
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
	chosen, err := view.Select(o.wanted(view))
	if err != nil {
		return err
	}
	for numbers, err := range chosen.Numbers(ctx) {
		if err != nil {
			return err
		}
		for _, seq := range numbers {
			o.sent.add(seq)
		}
	}
	return view.Records.PutNote(ctx, noteStreamed, o.sent)
}

// catchUp writes to a stream the chosen pages that it has not had.
func (o *crawlOutput) catchUp(ctx context.Context, records store.Records) error {
	view, err := inspect.New(records).View(ctx)
	if err != nil {
		return err
	}
	unsent, err := view.Select(o.wanted(view))
	if err != nil {
		return err
	}
	unsent.Skip = slices.Clone(o.sent).has
	for rows, err := range export.Rows(ctx, unsent, o.Table) {
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := o.write(row); err != nil {
				return err
			}
		}
	}
	return records.PutNote(ctx, noteStreamed, o.sent)
}
