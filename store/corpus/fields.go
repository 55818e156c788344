package corpus

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/extract/content"
)

// Fields says what is written of each page.
type Fields struct {
	Names      []string `json:"fields"` // the plain fields, in order
	Components bool     // adds in_links, out_links and components
	Content    string   // ContentMain or ContentMarkdown adds content
	NoLinks    bool     // leaves link targets and images out of Markdown
	Chunk      int      // above 0, a row is a piece of content of at most so many characters, and adds chunk and headings
}

// The forms of a page's content.
const (
	ContentMain     = "main"
	ContentMarkdown = "markdown"
)

// ExportFields are the plain fields that are not only written on request.
func ExportFields() Fields {
	return Fields{Names: columnNames(plainColumns())}
}

// ClassifyFields are a page's URL and its verdict.
func ClassifyFields() Fields {
	return Fields{Names: []string{"url", "label", "score", "scores", "relevance"}}
}

// ExtractFields are those of an export that need no model.
func ExtractFields() Fields {
	return Fields{Names: []string{"url", "title", "text", "depth", "fetched_at", "language", "duplicate_of"}}
}

// Has reports whether any of the plain fields is asked for.
func (f Fields) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Names, name) })
}

func (f Fields) form() content.Form {
	switch {
	case f.Content == ContentMain:
		return content.Plain
	case f.NoLinks:
		return content.BareMarkdown
	}
	return content.Markdown
}

// Validate names a field or a form of content that does not exist, with the choices.
func (f Fields) Validate() error {
	_, err := f.columns()
	return err
}

func (f Fields) columns() ([]column[Row], error) {
	var columns []column[Row]
	plain := append(plainColumns(), documentColumns()...)
	choices := columnNames(plain)
	for n, name := range f.Names {
		i := slices.Index(choices, name)
		switch {
		case name == "content":
			return nil, errors.New("content is added by --content main or --content markdown")
		case name == "chunk" && f.Chunk > 0: // A sync has it only on request.
		case name == "chunk" || name == "headings":
			return nil, fmt.Errorf("%s is added by --chunk", name)
		case slices.Contains(columnNames(componentColumns()), name):
			return nil, fmt.Errorf("%s is added by --components", name)
		case i < 0:
			return nil, fmt.Errorf("there is no field %s; the fields are %s", quote(name), strings.Join(choices, ", "))
		case !slices.Contains(f.Names[:n], name):
			columns = append(columns, plain[i])
		}
	}
	switch f.Content {
	case "":
	case ContentMain, ContentMarkdown:
		columns = append(columns, column[Row]{"content", kindText, func(r *Row) any { return r.Content }})
	default:
		return nil, fmt.Errorf("there is no content %s; choose %s or %s", quote(f.Content), ContentMain, ContentMarkdown)
	}
	if f.Chunk > 0 {
		columns = append(columns, chunkColumns()...)
	}
	if f.Components {
		columns = append(columns, componentColumns()...)
	}
	return columns, nil
}

// column is one field of a row, as every format sees it. Its value has the Go type of its kind, or is nil if unknown.
type column[R any] struct {
	name  string
	kind  kind
	value func(*R) any
}

type kind uint8

const (
	kindText       kind = iota // string
	kindNumber                 // float64
	kindInteger                // int
	kindTime                   // time.Time
	kindList                   // []string
	kindScores                 // map[string]float64
	kindComponents             // extract.Components
)

func columnNames[R any](columns []column[R]) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func plainColumns() []column[Row] {
	return []column[Row]{
		{"url", kindText, func(r *Row) any { return r.URL }},
		{"title", kindText, func(r *Row) any { return r.Title }},
		{"text", kindText, func(r *Row) any { return r.Text }},
		{"label", kindText, func(r *Row) any { return r.Label }},
		{"score", kindNumber, func(r *Row) any { return round(r.Score) }},
		{"scores", kindScores, func(r *Row) any { return roundAll(r.Scores) }},
		{"relevance", kindNumber, func(r *Row) any {
			if !r.Rated {
				return nil
			}
			return round(r.Relevance)
		}},
		{"label_source", kindText, func(r *Row) any { return r.Source() }},
		{"depth", kindInteger, func(r *Row) any {
			if r.Depth == nil {
				return nil
			}
			return *r.Depth
		}},
		{"fetched_at", kindTime, func(r *Row) any {
			if r.FetchedAt.IsZero() {
				return nil
			}
			return r.FetchedAt.UTC().Truncate(time.Millisecond)
		}},
		{"language", kindText, func(r *Row) any { return r.Language }},
		{"duplicate_of", kindText, func(r *Row) any { return ifKnown(r.DuplicateOf) }},
	}
}

// documentColumns are written only on request, since each costs another pass over the page.
func documentColumns() []column[Row] {
	return []column[Row]{
		{"published", kindText, func(r *Row) any { return ifKnown(r.Published) }},
		{"author", kindText, func(r *Row) any { return ifKnown(r.Author) }},
		{"description", kindText, func(r *Row) any { return ifKnown(r.Description) }},
		{"media_type", kindText, func(r *Row) any { return ifKnown(r.MediaType) }},
		{"html", kindText, func(r *Row) any { return ifKnown(r.HTML) }},
	}
}

func chunkColumns() []column[Row] {
	return []column[Row]{
		{"chunk", kindInteger, func(r *Row) any { return r.chunk }},
		{"headings", kindList, func(r *Row) any { return r.Chunks[r.chunk].Headings }},
	}
}

func ifKnown(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func componentColumns() []column[Row] {
	return []column[Row]{
		{"in_links", kindList, func(r *Row) any { return append([]string{}, r.InLinks...) }},
		{"out_links", kindList, func(r *Row) any { return append([]string{}, r.OutLinks...) }},
		{"components", kindComponents, func(r *Row) any { return r.Components }},
	}
}

func linkColumns(withReason bool) []column[LinkRow] {
	columns := []column[LinkRow]{
		{"url", kindText, func(r *LinkRow) any { return r.URL }},
		{"from", kindText, func(r *LinkRow) any { return r.From }},
		{"anchor", kindText, func(r *LinkRow) any { return r.Anchor }},
		{"relevance", kindNumber, func(r *LinkRow) any { return round(r.Relevance) }},
	}
	if withReason {
		columns = append(columns,
			column[LinkRow]{"reason", kindText, func(r *LinkRow) any { return r.Reason }},
			column[LinkRow]{"detail", kindText, func(r *LinkRow) any { return r.Detail }})
	}
	return columns
}

func roundAll(scores map[string]float64) map[string]float64 {
	rounded := make(map[string]float64, len(scores))
	for label, p := range scores {
		rounded[label] = round(p)
	}
	return rounded
}
