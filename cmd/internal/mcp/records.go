package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"math"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/extract/markup"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

type recordsInput struct {
	crawlName
	Type   string   `json:"type" jsonschema:"a schema.org type, such as Recipe, Product, Event or JobPosting; its subtypes count too"`
	Fields []string `json:"fields,omitempty" jsonschema:"the properties to give, such as url, name and offers.price; all by default"`
	Words  string   `json:"words,omitempty" jsonschema:"each must be in the page's title or text, in some form"`
	Label  string   `json:"label,omitempty" jsonschema:"only pages with this label, such as relevant"`
	Site   string   `json:"site,omitempty" jsonschema:"only pages of this site or host"`
	Cursor int      `json:"cursor,omitempty" jsonschema:"the next_cursor of the last call, for more"`
}

type records struct {
	Records    []map[string]any `json:"records"`
	TooLarge   int              `json:"too_large,omitempty" jsonschema:"records that did not fit in an answer; ask for fewer fields"`
	OtherTypes map[string]int   `json:"other_types,omitempty" jsonschema:"the types on the pages that had none of this one"`
	NextCursor int              `json:"next_cursor,omitempty" jsonschema:"absent once every page has been read"`

	size int // of the records, in bytes of JSON
}

// listRecords goes a page at a time until it has a piece's worth. The last page may add up to the largest piece.
func (s *server) listRecords(ctx context.Context, in recordsInput) (records, error) {
	schemaType, err := markup.ParseType(in.Type)
	if err != nil {
		return records{}, err
	}
	if _, err := bounded("cursor", in.Cursor, 0, math.MaxInt32); err != nil {
		return records{}, err
	}
	table := tabular.Table{Format: tabular.JSONL, Fields: tabular.RecordFields(schemaType)}
	if len(in.Fields) > 0 {
		table.Fields.Names = in.Fields
	}
	var lines bytes.Buffer
	writer, err := table.NewWriter(&lines)
	if err != nil {
		return records{}, err
	}
	selection := inspect.Selection{Words: in.Words, Site: in.Site}
	if in.Label != "" {
		selection.Labels = []string{in.Label}
	}
	return query(ctx, s, in.Crawl, func(crawl *inspect.Service) (records, error) {
		out := records{Records: []map[string]any{}, OtherTypes: writer.OtherTypes, NextCursor: in.Cursor}
		view, err := crawl.View(ctx)
		if err != nil {
			return out, err
		}
		start := time.Now()
		for next, err := range rowsBefore(ctx, view, selection, table, in.Cursor) {
			if err == nil {
				err = out.add(writer, &lines, next.row)
			}
			out.NextCursor = next.cursor
			if err != nil || out.size >= defaultPiece || time.Since(start) > searchTime {
				return out, err
			}
		}
		return out, nil
	})
}

// pageStep is a step of a walk over the chosen pages, newest first. One with no page only moves the cursor.
type pageStep struct {
	url    string
	row    *tabular.Row
	cursor int // where to go on after it, or 0 at the end
}

// rowsBefore gives the rows of the chosen pages before a cursor, and makes them on every core.
func rowsBefore(ctx context.Context, view *inspect.View, selection inspect.Selection, table tabular.Table, cursor int) iter.Seq2[pageStep, error] {
	const pagesPerBrowse = 256
	steps := func(yield func(pageStep, error) bool) {
		for {
			listing, err := view.Browse(ctx, selection, cursor, pagesPerBrowse)
			for _, page := range listing.Pages {
				if !yield(pageStep{url: page.URL}, nil) {
					return
				}
			}
			cursor = listing.Before
			if !yield(pageStep{cursor: cursor}, err) || cursor == 0 {
				return
			}
		}
	}
	return corpus.Map(ctx, steps, func(step pageStep) (pageStep, error) {
		if step.url == "" {
			return step, nil
		}
		record, doc, err := view.Open(ctx, store.IDOf(step.url))
		if err != nil {
			return step, err
		}
		page := corpus.StoredPage(&record.Page, record.Response)
		page.Doc = doc
		step.row = table.Row(&page, nil, view.Verdict(record))
		if record.Page.Seq > 1 {
			step.cursor = int(record.Page.Seq)
		}
		return step, nil
	})
}

// add takes a page's records as an export writes them.
func (r *records) add(writer *tabular.PageWriter, lines *bytes.Buffer, row *tabular.Row) error {
	defer lines.Reset()
	if err := writer.Write(row); err != nil {
		return err
	}
	if err := writer.Close(); err != nil { // JSON Lines has no ending, so this only flushes it.
		return err
	}
	for line := range bytes.Lines(lines.Bytes()) {
		if r.size+len(line) > maxPiece {
			r.TooLarge++
			continue
		}
		var record map[string]any
		if err := json.Unmarshal(line, &record); err != nil {
			return err
		}
		r.Records = append(r.Records, record)
		r.size += len(line)
	}
	return nil
}
