package postgres

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/kv"
)

// typed is the columns that a table has beside its packed values, for the views to show. Forage never reads them.
type typed struct {
	columns []column
	values  func(kv.Row) []any
}

type column struct{ name, sqlType string }

var typedTables = map[kv.Table]typed{
	kv.Pages: {
		[]column{
			{"id", "bigint"}, {"url", "text"}, {"site", "text"}, {"title", "text"}, {"language", "text"}, {"depth", "integer"},
			{"label", "text"}, {"label_source", "text"}, {"score", "real"}, {"relevance", "real"}, {"wanted", "boolean"},
			{"duplicate_of", "text"}, {"exact_duplicate", "boolean"}, {"fetched_at", "timestamptz"}, {"changed_at", "timestamptz"},
			{"gone", "boolean"},
		},
		func(row kv.Row) []any {
			p := store.Rows{}.Page(row)
			v := p.Verdict
			return []any{
				int64(p.ID), text(p.URL), text(extract.Site(extract.Host(p.URL))), text(p.Title), text(p.Language), p.Depth,
				text(v.Label), text(sourceOf(v)), v.Score, v.Relevance, v.Wanted,
				text(p.DuplicateOf), p.Repeat == store.ExactDuplicate, p.FetchedAt, p.ChangedAt, p.IsGone(),
			}
		},
	},
	kv.Links: {
		[]column{{"score", "real"}, {"depth", "integer"}, {"in_links", "integer"}, {"state", "smallint"}, {"url", "text"}, {"reason", "text"}, {"target", "text"}},
		func(row kv.Row) []any {
			l := store.Rows{}.Link(row)
			return []any{l.Score, l.Depth, l.InLinks, int16(l.State), text(l.URL), text(l.Reason.Kind), text(l.Target)}
		},
	},
	kv.Labels: {
		[]column{{"url", "text"}, {"label", "text"}, {"source", "text"}, {"labelled_at", "timestamptz"}},
		func(row kv.Row) []any {
			l := store.Rows{}.Label(row)
			return []any{text(l.URL), text(l.Label), l.Source.String(), l.At}
		},
	},
	kv.Features: {
		[]column{{"links_to", "bigint[]"}},
		func(row kv.Row) []any { return []any{arrayOf(store.Rows{}.Out(row))} },
	},
}

// text is a string as PostgreSQL can hold it, or NULL for an empty one.
func text(s string) any {
	if s == "" {
		return nil
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func sourceOf(v store.Verdict) string {
	if v.Label == "" {
		return ""
	}
	return v.Source()
}

func arrayOf(ids []store.ID) string {
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(int64(id), 10)
	}
	return "{" + strings.Join(numbers, ",") + "}"
}

// fitting puts a question mark for each character that a database which is not in UTF-8 cannot hold, and would refuse.
// Only the views show it.
func fitting(value, serverEncoding string) string {
	if serverEncoding == "UTF8" || serverEncoding == "SQL_ASCII" {
		return value
	}
	known, _ := ianaindex.IANA.Encoding(strings.Replace(serverEncoding, "WIN", "windows-", 1)) // nil leaves only ASCII
	table, _ := known.(*charmap.Charmap)
	return strings.Map(func(c rune) rune {
		fits := c < utf8.RuneSelf
		if table != nil {
			_, fits = table.EncodeRune(c)
		}
		if !fits {
			return '?'
		}
		return c
	}, value)
}

// arrays gives the values of rows, an array for each column.
func (t typed) arrays(conn *pgx.Conn, rows []kv.Row) []any {
	if t.values == nil {
		return nil
	}
	encoding := conn.PgConn().ParameterStatus("server_encoding")
	byColumn := make([][]any, len(t.columns))
	for _, row := range rows {
		for i, value := range t.values(row) {
			if s, ok := value.(string); ok {
				value = fitting(s, encoding)
			}
			byColumn[i] = append(byColumn[i], value)
		}
	}
	arrays := make([]any, len(byColumn))
	for i := range byColumn {
		arrays[i] = byColumn[i]
	}
	return arrays
}

// each joins a phrase for each column, a comma before it. In the phrase, NAME and TYPE are the column's, and ARRAY is
// its parameter, counted on from after. A column of arrays travels as text, since unnest would flatten it.
func (t typed) each(phrase string, after int) string {
	var sql strings.Builder
	for i, c := range t.columns {
		travels := c.sqlType
		if strings.HasSuffix(travels, "[]") {
			travels = "text"
		}
		array := "$" + strconv.Itoa(after+1+i) + "::" + travels + "[]"
		sql.WriteString(", " + strings.NewReplacer("NAME", c.name, "TYPE", c.sqlType, "ARRAY", array).Replace(phrase))
	}
	return sql.String()
}
