package tabular

import (
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/forage/forage/extract/markup"
)

// cell is a named value of one row. A column of kindCells has any number, since only the pages know which properties
// their records have, and how many elements a selector matches.
type cell struct {
	Name  string
	Kind  kind
	Value any
}

// cellsOf gives the known values of a row.
func cellsOf[R any](columns []column[R], row *R) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for _, c := range columns {
			for _, one := range c.cells(row) {
				if !yield(one) {
					return
				}
			}
		}
	}
}

func (c column[R]) cells(row *R) []cell {
	switch value := c.value(row).(type) {
	case nil:
		return nil
	case []cell:
		return value
	default:
		return []cell{{c.name, c.kind, value}}
	}
}

// numbers is a list in which NaN stands for a gap.
type numbers []float64

func (list numbers) pointers() []*float64 {
	pointers := make([]*float64, len(list))
	for i := range list {
		if !math.IsNaN(list[i]) {
			pointers[i] = &list[i]
		}
	}
	return pointers
}

func (list numbers) MarshalJSON() ([]byte, error) { return json.Marshal(list.pointers()) }

func cellOf(f markup.Field) cell {
	var list numbers
	if f.Kind == markup.Number {
		for _, text := range f.Values {
			number, err := strconv.ParseFloat(text, 64)
			if err != nil {
				number = math.NaN()
			}
			list = append(list, number)
		}
	}
	switch {
	case f.IsList && list != nil:
		return cell{f.Name, kindNumbers, list}
	case f.IsList:
		return cell{f.Name, kindList, f.Values}
	case list != nil:
		return cell{f.Name, kindNumber, list[0]}
	case f.Kind == markup.Boolean:
		return cell{f.Name, kindBoolean, f.Values[0] == "true"}
	}
	return cell{f.Name, kindText, f.Values[0]}
}

// wider gives the kind that holds the values of two: a list if either is one, and text unless both are numbers.
func (k kind) wider(other kind) kind {
	isNumeric := func(k kind) bool { return k == kindNumber || k == kindNumbers }
	isList := func(k kind) bool { return k == kindList || k == kindNumbers }
	switch {
	case k == other:
		return k
	case isNumeric(k) && isNumeric(other):
		return kindNumbers
	case isList(k) || isList(other):
		return kindList
	}
	return kindText
}

// as gives the cell's value in a kind that is as wide as its own, or wider.
func (c cell) as(k kind) any {
	if c.Value == nil || c.Kind == k {
		return c.Value
	}
	var texts []string
	switch value := c.Value.(type) {
	case string:
		texts = []string{value}
	case bool:
		texts = []string{strconv.FormatBool(value)}
	case float64:
		if k == kindNumbers {
			return numbers{value}
		}
		texts = []string{strconv.FormatFloat(value, 'f', -1, 64)}
	case numbers:
		for _, number := range value {
			texts = append(texts, strings.TrimSuffix(strconv.FormatFloat(number, 'f', -1, 64), "NaN"))
		}
	}
	if k == kindList {
		return texts
	}
	return texts[0]
}

// allProperties is the name that stands for every property of a record that no other field takes.
const allProperties = "properties"

// recordColumn gives the fields of a row's record that are named so or are inside what is. Where it has none, the
// page's own field of that name speaks, if there is one.
func recordColumn(name string, ofPage func(*Row) any) column[Row] {
	return column[Row]{name, kindCells, func(r *Row) any {
		cells := r.recordCells(func(field string) bool { return field == name || strings.HasPrefix(field, name+".") })
		if text, _ := ofPage(r).(string); cells == nil && text != "" {
			return []cell{{name, kindText, text}}
		}
		return cells
	}}
}

// propertiesColumn leaves out the properties that other columns have the names of, so that no page can stand in for those.
func propertiesColumn(taken []string) column[Row] {
	return column[Row]{allProperties, kindCells, func(r *Row) any {
		return r.recordCells(func(field string) bool {
			return !slices.ContainsFunc(taken, func(name string) bool { return field == name || strings.HasPrefix(field, name+".") })
		})
	}}
}

func (r *Row) recordCells(wanted func(field string) bool) (cells []cell) {
	for _, f := range r.record.Fields {
		if wanted(f.Name) {
			cells = append(cells, cellOf(f))
		}
	}
	return cells
}

// selectedColumn gives what the ith of Fields.Columns picked: a text, or a list of several.
func selectedColumn(name string, i int) column[Row] {
	return column[Row]{name, kindCells, func(r *Row) any {
		if i >= len(r.Selected) || len(r.Selected[i]) == 0 {
			return nil
		}
		return []cell{cellOf(markup.Field{Name: name, Values: r.Selected[i], IsList: len(r.Selected[i]) > 1})}
	}}
}
