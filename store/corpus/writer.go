package corpus

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// Format is a kind of output file.
type Format string

// The formats.
const (
	JSONL   Format = "jsonl"
	CSV     Format = "csv"
	Parquet Format = "parquet"
	WARC    Format = "warc"
)

// ChooseFormat gives the format that is named, else the one that the path's name suggests, else the usual one.
func ChooseFormat(name, path string, usual Format) (Format, error) {
	named := name != ""
	if !named {
		name = strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
	}
	switch format := Format(strings.ToLower(name)); format {
	case JSONL, CSV, Parquet, WARC:
		return format, nil
	case "json", "ndjson":
		if !named {
			return JSONL, nil
		}
	case "tsv", "xls", "xlsx", "ods", "zip": // another format under such a name would only puzzle the next program
	default:
		if !named {
			return usual, nil
		}
	}
	return "", unknownFormat(name)
}

func unknownFormat(name string) error {
	return fmt.Errorf("there is no format %s; the formats are jsonl, csv, parquet and warc", quote(name))
}

// Writer writes rows in one format. Close finishes the format, and leaves the underlying writer open.
type Writer[R any] interface {
	Write(row *R) error
	Close() error
}

// NewWriter writes pages. WARC ignores the fields: it holds each Row's response and verdict.
func NewWriter(format Format, w io.Writer, fields Fields) (Writer[Row], error) {
	columns, err := fields.columns()
	if err != nil {
		return nil, err
	}
	if format == WARC {
		return newWARCWriter(w)
	}
	return newTableWriter(format, w, columns)
}

// NewLinkWriter writes links; withReason adds the fields reason and detail.
func NewLinkWriter(format Format, w io.Writer, withReason bool) (Writer[LinkRow], error) {
	if format == WARC {
		return nil, errors.New("a WARC file holds pages, not links; choose jsonl, csv or parquet")
	}
	return newTableWriter(format, w, linkColumns(withReason))
}

func newTableWriter[R any](format Format, w io.Writer, columns []column[R]) (Writer[R], error) {
	switch format {
	case JSONL:
		return newJSONWriter(w, columns), nil
	case CSV:
		return newCSVWriter(w, columns)
	case Parquet:
		return newParquetWriter(w, columns), nil
	}
	return nil, unknownFormat(string(format))
}
