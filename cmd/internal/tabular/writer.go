// Package tabular turns pages and links into rows, and writes them as JSON Lines, CSV, Parquet, WARC or Markdown files.
//
// Nothing that it writes lets a page's text become a formula or a terminal escape, and no half-written file takes its
// final name.
package tabular

import (
	"io"
	"slices"
	"unicode/utf8"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// Table says which pages become rows, what the rows hold and how they are written. Every command that writes pages
// takes each through Table.Row to a PageWriter.
type Table struct {
	Format Format
	Fields Fields
	Filter Filter
	Sync   *Sync // if not nil, only the rows that differ from its last are written; the pages must be a crawl's, in order
}

// Row gives a page's row, or nil if the filter leaves the page out.
// It does the costly work, so call it inside corpus.Map or corpus.Each.
func (t Table) Row(p *corpus.Page, analyzer *extract.Analyzer, verdict corpus.Verdict) *Row {
	if !t.Filter.AdmitsPage(p) || !t.Filter.Keep(verdict) {
		return nil
	}
	if reservedOf(p)&t.Filter.Purpose != 0 {
		return &Row{Seq: p.Seq, isWithheld: true}
	}
	row := t.newRow(p, verdict, analyzer)
	if row.lacksRecords(t.Fields) {
		return row
	}
	if row.Words < t.Filter.MinWords || t.Filter.MaxWords > 0 && row.Words > t.Filter.MaxWords {
		return nil
	}
	return row
}

func (r *Row) lacksRecords(f Fields) bool { return f.Records != "" && len(r.Records) == 0 }

// NeedsMainText reports whether rows depend on the pages' main text, and so on what their sites repeat.
func (t Table) NeedsMainText() bool { return t.Fields.Content != "" || t.countsWords() }

func (t Table) countsWords() bool { return t.Fields.Has("words") || t.Filter.BoundsWords() }

// Writer writes rows in one format. Close finishes the format, and leaves the underlying writer open.
type Writer[R any] interface {
	Write(row *R) error
	Close() error
}

// PageWriter writes pages, whole or as one row for each chunk or record, and counts them.
type PageWriter struct {
	Tally
	OnPage func(*Row) // is told of each page that is counted; may be nil

	rows   Writer[Row]
	fields Fields
	format Format
}

// Tally is what a user should be told of the pages that were written.
type Tally struct {
	Pages, Chunks int
	Filtered      int // pages that the filter left out
	NoContent     int // pages whose main text was asked for and not found
	LongCells     int // pages with a field that is longer than MaxCell

	Reserved map[string]int // pages that were written, by each use that they are reserved against
	Withheld int            // pages that were left out for the filter's purpose
	// Pages that were written although their site's robots.txt, or its tdmrep.json, was not read for reservations.
	UnreadRobots, UnreadMining int

	Records        int
	NoRecords      int            // pages that have none of the type, and so no row
	OtherTypes     map[string]int // those pages, by the types that they have
	BrokenItems    int
	OmittedColumns int      // see MaxColumns
	Matched        []string // the names of the Fields.Columns that found something
}

// MaxCell is the most characters that Excel holds in one cell.
const MaxCell = 32_767

// NewWriter starts the table. WARC ignores the fields: it holds each page's response and verdict. Files need a w from
// CreateFolder.
func (t Table) NewWriter(w io.Writer) (*PageWriter, error) {
	columns, err := t.Fields.columns()
	if err != nil {
		return nil, err
	}
	pages := &PageWriter{fields: t.Fields, format: t.Format, Tally: Tally{Reserved: map[string]int{}, OtherTypes: map[string]int{}}}
	open := func(columns []column[Row]) (Writer[Row], error) {
		if t.Fields.AreOpen() && (t.Format == CSV || t.Format == Parquet) {
			return newSpoolWriter(columns, &pages.OmittedColumns, func(found []column[spooledRow]) (Writer[spooledRow], error) {
				return newWriter(t.Format, w, found, "single rows")
			})
		}
		return newWriter(t.Format, w, columns, "single rows")
	}
	switch {
	case t.Sync != nil:
		pages.rows, err = t.Sync.newWriter(t.Fields, columns, open)
	case t.Format == WARC:
		pages.rows, err = newWARCWriter(w)
	case t.Format == Files:
		pages.rows, err = newFilesWriter(w, columns)
	default:
		pages.rows, err = open(columns)
	}
	return pages, err
}

// Write takes a result of Table.Row.
func (w *PageWriter) Write(page *Row) error {
	if page == nil {
		w.Filtered++
		return nil
	}
	if page.isWithheld {
		w.Withheld++
		return nil
	}
	w.BrokenItems += page.brokenItems
	if page.lacksRecords(w.fields) {
		w.NoRecords++
		for _, name := range page.Types {
			w.OtherTypes[name]++
		}
		return nil
	}
	w.count(page)
	if w.fields.Records != "" && w.format != WARC {
		return w.writeRecords(page)
	}
	if w.fields.Chunk == 0 {
		return w.rows.Write(page)
	}
	for i, chunk := range page.Chunks {
		row := *page
		row.Content, row.chunk = chunk.Text, i
		if err := w.rows.Write(&row); err != nil {
			return err
		}
	}
	return nil
}

func (w *PageWriter) writeRecords(page *Row) error {
	for _, record := range page.Records {
		row := *page
		row.record = record
		if err := w.rows.Write(&row); err != nil {
			return err
		}
	}
	return nil
}

func (w *PageWriter) count(page *Row) {
	if w.OnPage != nil {
		w.OnPage(page)
	}
	w.Pages++
	w.Records += len(page.Records)
	for _, use := range page.Reserved.Names() {
		w.Reserved[use]++
	}
	if !page.site.ReadRobots {
		w.UnreadRobots++
	}
	if !page.site.ReadMining {
		w.UnreadMining++
	}
	for i, values := range page.Selected {
		if name := w.fields.Columns[i].Name; len(values) > 0 && !slices.Contains(w.Matched, name) {
			w.Matched = append(w.Matched, name)
		}
	}
	w.Chunks += len(page.Chunks)
	if w.fields.Content != "" && page.Content == "" {
		w.NoContent++
	}
	isLong := func(text string) bool { return len(text) > MaxCell && utf8.RuneCountInString(text) > MaxCell }
	longText := w.fields.Has("text") && isLong(page.Text)
	longContent := (w.fields.Chunk == 0 || w.fields.Chunk > MaxCell) && isLong(page.Content)
	if longText || longContent || isLong(page.HTML) {
		w.LongCells++
	}
}

// Close finishes the format.
func (w *PageWriter) Close() error { return w.rows.Close() }

// Flush sends on the rows that a writer to the file holds back, for a reader that takes them as they come.
// Parquet has no such way: it can be read only once it is whole.
func (f *File) Flush(w *PageWriter) (err error) {
	switch rows := w.rows.(type) {
	case *jsonWriter[Row], *csvWriter[Row]: // They have no ending, so to close one is only to flush it.
		err = rows.Close()
	case *warcWriter:
		err = rows.w.Flush()
	}
	if err == nil && f.zip != nil {
		return f.failure(f.zip.Flush())
	}
	return err
}

// NewLinkWriter writes links; withReason adds the fields reason and detail.
func NewLinkWriter(format Format, w io.Writer, withReason bool) (Writer[LinkRow], error) {
	return newWriter(format, w, linkColumns(withReason), "links")
}
