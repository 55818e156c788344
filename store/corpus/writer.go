package corpus

import (
	"fmt"
	"io"
)

// Writer writes rows in one format. Close finishes the format, and leaves the underlying writer open.
type Writer[R any] interface {
	Write(row *R) error
	Close() error
}

// NewWriter writes pages. WARC ignores the fields: it holds each Row's response and verdict. Files need a w from CreateFolder.
func NewWriter(format Format, w io.Writer, fields Fields) (Writer[Row], error) {
	row, err := format.row()
	if err != nil {
		return nil, err
	}
	columns, err := fields.columns()
	if err != nil {
		return nil, err
	}
	writer, err := row.pages(w, columns)
	if err != nil || fields.Chunk == 0 {
		return writer, err
	}
	return chunkWriter{writer}, nil
}

// NewLinkWriter writes links; withReason adds the fields reason and detail.
func NewLinkWriter(format Format, w io.Writer, withReason bool) (Writer[LinkRow], error) {
	row, err := format.row()
	if err != nil {
		return nil, err
	}
	if row.links == nil {
		return nil, fmt.Errorf("the format %s holds pages, not links; choose jsonl, csv or parquet", format)
	}
	return row.links(w, linkColumns(withReason))
}

// chunkWriter writes one row for each chunk of a page.
type chunkWriter struct{ Writer[Row] }

func (w chunkWriter) Write(page *Row) error {
	for i, chunk := range page.Chunks {
		row := *page
		row.Content, row.chunk = chunk.Text, i
		if err := w.Writer.Write(&row); err != nil {
			return err
		}
	}
	return nil
}
