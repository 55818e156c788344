package tabular

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a kind of output.
type Format string

// The formats that other code names.
const (
	JSONL   Format = "jsonl"
	CSV     Format = "csv"
	Parquet Format = "parquet"
	WARC    Format = "warc"
	Files   Format = "files" // one Markdown file a page, in a folder
)

// formats is the one list of them. A new one is a row here, and a case in newWriter.
var formats = []formatRow{
	{JSONL, []string{".jsonl", ".json", ".ndjson"}},
	{CSV, []string{".csv"}},
	{Parquet, []string{".parquet"}},
	{WARC, []string{".warc"}},
	{Files, nil},
}

type formatRow struct {
	name       Format
	extensions []string
}

// newWriter writes rows of any kind, which what names, in a format that has columns.
func newWriter[R any](format Format, w io.Writer, columns []column[R], what string) (Writer[R], error) {
	switch format {
	case JSONL:
		return newJSONWriter(w, columns), nil
	case CSV:
		return newCSVWriter(w, columns)
	case Parquet:
		return newParquetWriter(w, columns), nil
	case WARC, Files:
		return nil, fmt.Errorf("the format %s holds pages, not %s; choose jsonl, csv or parquet", format, what)
	}
	return nil, unknownFormat(string(format))
}

// foreignExtensions promise formats that Forage does not write. Another under such a name would only puzzle the next program.
var foreignExtensions = []string{
	".tsv", ".xls", ".xlsx", ".ods", ".html", ".htm", ".xml", ".yaml", ".yml", ".pdf", ".docx", ".sqlite", ".db", ".arrow", ".avro",
	".wet", ".wacz", ".arc", ".zip", ".tar", ".tgz", ".zst", ".bz2", ".xz", ".br", ".7z",
}

// FormatNames lists the formats.
func FormatNames() (names []string) {
	for _, f := range formats {
		names = append(names, string(f.name))
	}
	return names
}

// IsBinary reports whether the format is no text for a terminal.
func (f Format) IsBinary() bool { return f == Parquet || f == WARC }

// ErrMarkdownFile refuses an output that is named as one Markdown file.
var ErrMarkdownFile = errors.New("pages are not written into one Markdown file")

// ChooseFormat gives the format that is named, else the one that the path suggests, else the usual one. It refuses a
// path whose name promises another format.
func ChooseFormat(name, path string, usual Format) (Format, error) {
	named := Format(strings.ToLower(name))
	if name != "" && !slices.Contains(FormatNames(), string(named)) {
		return "", unknownFormat(string(named))
	}
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	i := slices.IndexFunc(formats, func(row formatRow) bool { return slices.Contains(row.extensions, extension) })
	switch {
	case extension == ".md" || extension == ".markdown":
		return "", ErrMarkdownFile
	case slices.Contains(foreignExtensions, extension):
		return "", unknownFormat(extension[1:])
	case i >= 0 && name != "" && named != formats[i].name:
		return "", fmt.Errorf("that name says %s, and the format is %s; change one", formats[i].name, named)
	case i >= 0:
		return formats[i].name, nil
	case name != "":
		return named, nil
	case path != "" && os.IsPathSeparator(path[len(path)-1]):
		return Files, nil
	}
	return usual, nil
}

func unknownFormat(name string) error {
	names := FormatNames()
	return fmt.Errorf("there is no format %.120q; the formats are %s and %s", name, strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
}
