package tabular

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/extract/markup"
)

// Fields says what is written of each page.
type Fields struct {
	Names      []string `json:"fields"` // the plain fields, in order
	Components bool     // adds in_links, out_links and components
	Content    string   // ContentMain or ContentMarkdown adds content
	NoLinks    bool     // leaves link targets and images out of Markdown
	Chunk      int      // above 0, a row is a piece of content of at most so many characters, and adds the chunkColumns
	Overlap    int      // how many characters of a piece the next one of its section may repeat

	Records    string            // if not empty, a row is a schema.org item of this type, and Names may have its properties
	Columns    []Column          // more fields, each of which takes the place of any other of its name
	Keep, Drop []markup.Selector // what is always, and never, in the main text
}

// Column is a field that a selector picks.
type Column struct {
	Name     string
	Selector markup.Selector
}

// plainName is compiled on first use, since that takes several milliseconds.
var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pM\pN_. -]{0,59}$`) })

// ParseColumn reads NAME=CSS or NAME=CSS@ATTRIBUTE.
func ParseColumn(typed string) (Column, error) {
	name, css, named := strings.Cut(typed, "=")
	name = strings.TrimSpace(name)
	if !named || !plainName().MatchString(name) {
		return Column{}, fmt.Errorf("%.120q does not start with a plain name and =, as price=.price does", typed)
	}
	if slices.Contains([]string{"url", "reserved", "content", "chunk", "headings", allProperties}, name) {
		return Column{}, fmt.Errorf("%s is a field of Forage's own; choose another name", name)
	}
	selector, err := markup.ParseValueSelector(css)
	return Column{name, selector}, err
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
	return Fields{Names: []string{"url", "title", "text", "depth", "fetched_at", "language", "duplicate_of", "reserved"}}
}

// RecordFields are those of a table of the schema.org items of a type.
func RecordFields(schemaType string) Fields {
	return Fields{Names: []string{"url", "type", allProperties, "reserved"}, Records: schemaType}
}

// Has reports whether any of the plain fields is asked for.
func (f Fields) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Names, name) })
}

// ForPieces drops the whole text, which would be repeated beside each chunk or above the Markdown of a file. A file's
// front matter gains what the page says of itself.
func (f *Fields) ForPieces(format Format) {
	f.Names = slices.DeleteFunc(slices.Clone(f.Names), func(name string) bool { return name == "text" })
	if format == Files && f.Records == "" {
		f.Names = append(f.Names, "published", "author", "description")
	}
}

// AreOpen reports whether only the rows can tell the table's columns, so that CSV and Parquet are written at the end.
func (f Fields) AreOpen() bool { return f.Records != "" || len(f.Columns) > 0 }

func (f Fields) form() content.Form {
	switch {
	case f.Content != ContentMarkdown:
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
	if f.Content != "" && f.Content != ContentMain && f.Content != ContentMarkdown {
		return nil, fmt.Errorf("there is no content %.120q; choose %s or %s", f.Content, ContentMain, ContentMarkdown)
	}
	added, err := f.addedColumns()
	if err != nil {
		return nil, err
	}
	var columns []column[Row]
	for _, name := range f.Names {
		c, err := f.column(name, added)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	// A name may be asked for twice, or be inside another, as offers.price is in offers.
	var kept []column[Row]
	for _, c := range slices.Concat(columns, added) {
		isInside := slices.ContainsFunc(columns, func(outer column[Row]) bool { return f.Records != "" && strings.HasPrefix(c.name, outer.name+".") })
		if !isInside && !slices.Contains(columnNames(kept), c.name) {
			kept = append(kept, c)
		}
	}
	if i := slices.Index(columnNames(kept), allProperties); i >= 0 {
		kept[i] = propertiesColumn(append(columnNames(kept), "op", "id", "reserved"))
	}
	return kept, nil
}

// addedColumns are those that follow the named ones, unless they are named too.
func (f Fields) addedColumns() (added []column[Row], err error) {
	for i, c := range f.Columns {
		if slices.Contains(columnNames(added), c.Name) {
			return nil, fmt.Errorf("two columns have the name %s", c.Name)
		}
		added = append(added, selectedColumn(c.Name, i))
	}
	if f.Content != "" {
		added = append(added, column[Row]{"content", kindText, func(r *Row) any { return r.Content }})
	}
	if f.Chunk > 0 {
		added = append(added, chunkColumns()...)
	}
	if f.Components {
		added = append(added, componentColumns()...)
	}
	return added, nil
}

// column finds the field of a name, in any letter case.
func (f Fields) column(name string, added []column[Row]) (column[Row], error) {
	isNamed := func(c column[Row]) bool { return strings.EqualFold(c.name, name) }
	if i := slices.IndexFunc(added, isNamed); i >= 0 {
		return added[i], nil
	}
	plain := append(plainColumns(), documentColumns()...)
	if f.Records != "" {
		plain = append(plain, column[Row]{"type", kindText, func(r *Row) any { return r.record.Type }}, column[Row]{name: allProperties})
	}
	own := slices.IndexFunc(plain, isNamed)
	property, unknown := markup.ParseField(name)
	isProperty := f.Records != "" && unknown == nil && property != "url"
	switch {
	case isProperty && own >= 0:
		return recordColumn(property, plain[own].value), nil
	case isProperty:
		return recordColumn(property, func(*Row) any { return nil }), nil
	case own >= 0:
		return plain[own], nil
	case name == "content":
		return column[Row]{}, errors.New("content is added by --content main or --content markdown")
	case slices.ContainsFunc(chunkColumns(), isNamed):
		return column[Row]{}, fmt.Errorf("%s is added by --chunk", name)
	case slices.ContainsFunc(componentColumns(), isNamed):
		return column[Row]{}, fmt.Errorf("%s is added by --components", name)
	case f.Records != "":
		return column[Row]{}, unknown
	}
	return column[Row]{}, fmt.Errorf("there is no field %.120q; the fields are %s", name, strings.Join(columnNames(plain), ", "))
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
	kindBoolean                // bool
	kindNumbers                // numbers
	kindCells                  // []cell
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
		{"reserved", kindList, func(r *Row) any {
			if r.Reserved == 0 {
				return nil
			}
			return r.Reserved.Names()
		}},
	}
}

// documentColumns are written only on request, since each costs another pass over the page.
func documentColumns() []column[Row] {
	return []column[Row]{
		{"published", kindText, func(r *Row) any { return ifKnown(r.Published) }},
		{"author", kindText, func(r *Row) any { return ifKnown(r.Author) }},
		{"description", kindText, func(r *Row) any { return ifKnown(r.Description) }},
		{"license", kindText, func(r *Row) any { return ifKnown(r.License) }},
		{"words", kindInteger, func(r *Row) any { return r.Words }},
		{"listing", kindBoolean, func(r *Row) any { return r.Listing }},
		{"media_type", kindText, func(r *Row) any { return ifKnown(r.MediaType) }},
		{"html", kindText, func(r *Row) any { return ifKnown(r.HTML) }},
	}
}

// hashDigits are 128 bits, so that no two texts share a hash by chance.
const hashDigits = 32

func chunkColumns() []column[Row] {
	return []column[Row]{
		{"chunk", kindInteger, func(r *Row) any { return r.chunk }},
		{"headings", kindList, func(r *Row) any { return r.Chunks[r.chunk].Headings }},
		{"section_url", kindText, func(r *Row) any { return ifKnown(content.SectionURL(r.URL, r.Chunks[r.chunk].Anchor)) }},
		{"hash", kindText, func(r *Row) any { return fmt.Sprintf("%x", sha256.Sum256([]byte(r.Content)))[:hashDigits] }},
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
