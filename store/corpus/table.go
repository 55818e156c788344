package corpus

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// entry is a row of a table or a line of JSON: its values by lower-case name. Nested JSON stays JSON.
type entry map[string]string

// entries yields the rows of JSON Lines, or of a table with the required columns, by line number.
func (f *textFile) entries(required ...string) (iter.Seq2[int, entry], error) {
	if f.isJSON() {
		if bytes.HasPrefix(bytes.TrimSpace(f.head), []byte("[")) {
			return nil, fmt.Errorf("%s is a JSON array; write one object a line, as `jq -c '.[]'` does", f.name)
		}
		return f.jsonEntries, nil
	}
	t, ok := findTable(f.head, required)
	if !ok {
		first, _, _ := strings.Cut(strings.TrimSpace(string(f.head)), "\n")
		if first == "" {
			return nil, fmt.Errorf("%s is empty", f.name)
		}
		return nil, fmt.Errorf("%s has no header that names %s: it starts with %s; add a first line such as %q",
			f.name, strings.Join(required, " and "), quote(strings.TrimSpace(first)), strings.Join(required, ","))
	}
	for _, name := range []string{"url", "label", "text"} {
		if i := slices.Index(t.columns, name); i >= 0 && slices.Contains(t.columns[i+1:], name) {
			return nil, fmt.Errorf("%s, line %d: two columns are named %s; rename one", f.name, t.line, name)
		}
	}
	return f.tableEntries(t), nil
}

func (f *textFile) jsonEntries(yield func(int, entry) bool) {
	for n, line := range f.lines {
		e, err := parseJSONEntry(line)
		if err != nil {
			f.fault(n, err)
		} else if !yield(n, e) {
			return
		}
	}
}

func parseJSONEntry(line string) (entry, error) {
	var object map[string]jsonValue
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not a whole JSON object (%w); each must be on one line", err)
		}
		return nil, errors.New("not a JSON object")
	}
	e := make(entry, len(object))
	for key, value := range object {
		name := columnName(key)
		if _, exact := object[name]; name == key || !exact {
			e[name] = string(value)
		}
	}
	return e, nil
}

// jsonValue is a string's text, nothing for null, and the JSON of anything else.
type jsonValue string

func (v *jsonValue) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = jsonValue(data)
	return nil
}

func columnName(cell string) string { return strings.ToLower(strings.TrimSpace(cell)) }

// table is the layout of a CSV or TSV file.
type table struct {
	separator rune
	columns   []string
	line      int // of the header
	end       int // the offset after the header
}

// findTable finds the first line that names the required columns, and with it the separator.
// Whatever stands above it is a title.
func findTable(head []byte, required []string) (table, bool) {
	var t table
	for line := range bytes.Lines(head) {
		t.line++
		t.end += len(line)
		for _, separator := range ",;\t|" {
			r := csv.NewReader(bytes.NewReader(line))
			r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
			cells, _ := r.Read() // a line that is no CSV is no header
			for i := range cells {
				cells[i] = columnName(cells[i])
			}
			lacks := func(name string) bool { return !slices.Contains(cells, name) }
			for _, name := range urlColumns {
				if len(cells) > 1 && slices.Contains(required, "url") && lacks("url") && !lacks(name) && !bytes.Contains(line, []byte("://")) {
					cells[slices.Index(cells, name)] = "url"
				}
			}
			if len(cells) > len(t.columns) && !slices.ContainsFunc(required, lacks) && !strings.HasPrefix(cells[0], "# ") {
				t.separator, t.columns = separator, cells
			}
		}
		if t.columns != nil {
			return t, true
		}
	}
	return table{}, false
}

func (f *textFile) tableEntries(t table) iter.Seq2[int, entry] {
	return func(yield func(int, entry) bool) {
		_, _ = f.r.Discard(t.end) // these bytes were peeked, so they are there
		limited := &io.LimitedReader{R: f.r}
		r := csv.NewReader(limited)
		r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = t.separator, -1, t.separator != '\t'
		if t.columns[0] == "url" {
			r.Comment = '#' // a text or a label may start with one, but no URL does
		}
		for line := t.line; ; {
			limited.N = maxBody
			cells, err := r.Read()
			if limited.N == 0 {
				err = fmt.Errorf("a row is larger than %d MiB; is a quote left open?", maxBody>>20)
			}
			if bad, ok := errors.AsType[*csv.ParseError](err); ok {
				f.fault(t.line+bad.StartLine, errors.New(`a quote is out of place or left open; put the cell in quotes, and double each " inside it`))
				continue
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					f.broke(line+1, err)
				}
				return
			}
			line, _ = r.FieldPos(0)
			line += t.line
			if e, err := t.entry(cells); err != nil {
				f.fault(line, err)
			} else if e != nil && !yield(line, e) {
				return
			}
		}
	}
}

// entry gives nil for a row that holds no data: a blank one, a comment, or the header again.
func (t table) entry(cells []string) (entry, error) {
	filled := len(cells)
	for filled > 0 && strings.TrimSpace(cells[filled-1]) == "" {
		filled--
	}
	comment := len(cells) == 1 && len(t.columns) > 1 && strings.HasPrefix(cells[0], "#")
	header := len(cells) > 1 && slices.EqualFunc(cells, t.columns, func(cell, name string) bool {
		return len(cell) < len(name)+8 && columnName(strings.TrimPrefix(cell, "\ufeff")) == name
	})
	if filled == 0 || comment || header {
		return nil, nil
	}
	if filled > len(t.columns) {
		return nil, fmt.Errorf("%d cells under a header of %d; put quotes round a cell that holds %q", filled, len(t.columns), t.separator)
	}
	e := make(entry, len(t.columns))
	for i, cell := range cells[:min(len(cells), len(t.columns))] {
		e[t.columns[i]] = unguardCell(cell)
	}
	// Other columns, such as a user's notes, may be in any encoding.
	for _, name := range []string{"url", "label", "title", "text"} {
		if !utf8.ValidString(e[name]) {
			return nil, errNotUTF8
		}
	}
	return e, nil
}
