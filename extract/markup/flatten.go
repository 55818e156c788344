package markup

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxDepth  = 4   // parts of a field's name, as in offers.shippingDetails.shippingRate.value
	maxFields = 300 // of a record
)

// flattener turns items into fields.
type flattener struct {
	page   *Page
	path   []*item // the items that are being read, the outermost first
	budget budget
}

func (f *flattener) record(it *item) []Field {
	fields := f.fields(it)
	for i := range fields {
		if fields[i].Name == "url" {
			fields[i].Name = itemURL
		}
	}
	return fields
}

// enter reports whether an item may be read: it is not inside itself, and neither depth nor budget has run out.
func (f *flattener) enter(it *item) bool {
	if len(f.path) == maxDepth || slices.Contains(f.path, it) || !f.budget.spend(stepCost*len(it.properties)) {
		return false
	}
	f.path = append(f.path, it)
	return true
}

func (f *flattener) leave() { f.path = f.path[:len(f.path)-1] }

func (f *flattener) fields(it *item) (fields []Field) {
	if !f.enter(it) {
		return nil
	}
	defer f.leave()
	var names []string
	values := map[string][]property{}
	for _, p := range it.properties {
		if values[p.name] == nil {
			names = append(names, p.name)
		}
		values[p.name] = append(values[p.name], p)
	}
	for _, name := range names {
		if len(fields) < maxFields {
			fields = append(fields, f.property(name, values[name])...)
		}
	}
	return fields[:min(len(fields), maxFields)]
}

// property gives the field of a property's texts, and those of the items in it.
func (f *flattener) property(name string, values []property) (fields []Field) {
	shape := shapeOf(name)
	var texts []string
	var parts [][]Field
	for _, v := range values {
		switch {
		case shape == skipped:
		case shape == steps:
			texts = f.appendSteps(texts, v, len(values) == 1)
		case v.item == nil:
			texts = append(texts, v.text)
			if standsForName(name, v.text) {
				parts = append(parts, []Field{{Name: "name", Values: []string{oneLine(v.text)}}})
			}
		case shape == pictures || shape == pointer || len(v.item.properties) == 0:
			texts = append(texts, addressOf(v.item))
		default:
			parts = append(parts, f.fields(v.item))
		}
	}
	if field, ok := f.field(name, shape, texts); ok {
		fields = append(fields, field)
	}
	for _, field := range f.join(parts) {
		field.Name = name + "." + field.Name
		fields = append(fields, field)
	}
	return fields
}

// addressOf is an item's URL, or else its id if that is one.
func addressOf(it *item) string {
	url := it.text("contentUrl", "url")
	if url == "" && isAbsolute(it.id) && !strings.Contains(it.id, "#") {
		return it.id
	}
	return url
}

// appendSteps reads a list of texts, however it is nested in sections and lists. A text that is alone may hold them
// all, one a line.
func (f *flattener) appendSteps(texts []string, v property, isAlone bool) []string {
	if v.item == nil && isAlone {
		return append(texts, strings.Split(v.text, "\n")...)
	}
	if v.item == nil {
		return append(texts, oneLine(v.text))
	}
	if !f.enter(v.item) {
		return texts
	}
	defer f.leave()
	before := len(texts)
	for _, p := range v.item.properties {
		if p.name == "itemListElement" || p.name == "item" || p.name == "step" {
			texts = f.appendSteps(texts, p, false)
		}
	}
	if len(texts) > before {
		return texts
	}
	amount := v.item.text("value", "requiredQuantity") + " " + v.item.text("unitText")
	text := cmp.Or(v.item.text("text", "description"), amount+" "+v.item.text("name"))
	return append(texts, oneLine(text))
}

// field cleans the texts of a property. It reports whether any is left.
func (f *flattener) field(name string, shape shape, texts []string) (Field, bool) {
	field := Field{Name: name}
	if shape == keywords && len(texts) == 1 {
		texts = strings.Split(texts[0], ",")
	}
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if !f.budget.spend(len(text)) {
			break
		}
		text, kind := f.page.clean(name, text)
		if seen[text] {
			continue
		}
		seen[text] = shape != steps // A recipe may well call for salt twice.
		field.add(kind, text)
		if shape == single || shape == pointer {
			break
		}
	}
	field.IsList = len(field.Values) > 1 || shape.isList()
	return field, len(field.Values) > 0
}

// add appends values. A field whose values are of several kinds is text.
func (f *Field) add(kind Kind, values ...string) {
	if len(f.Values) > 0 && kind != f.Kind {
		kind = Text
	}
	f.Kind = kind
	f.Values = append(f.Values, values...)
}

// join makes lists of the fields of several items. Where each has at most one value, the nth belongs to the nth item.
func (f *flattener) join(parts [][]Field) (joined []Field) {
	parts = slices.DeleteFunc(parts, func(part []Field) bool { return len(part) == 0 })
	if len(parts) == 1 {
		return parts[0]
	}
	index := map[string]int{}
	var owners [][]int // for each field, the part of each value, or nil once a part has had a list
	for n, part := range parts {
		for _, field := range part {
			i, known := index[field.Name]
			if !known && len(joined) == maxFields {
				continue
			}
			if !known {
				i = len(joined)
				index[field.Name] = i
				joined = append(joined, Field{Name: field.Name, IsList: true})
				owners = append(owners, []int{})
			}
			joined[i].add(field.Kind, field.Values...)
			if len(field.Values) > 1 {
				owners[i] = nil
			} else if owners[i] != nil {
				owners[i] = append(owners[i], n)
			}
		}
	}
	for i := range joined {
		if owners[i] != nil && f.budget.spend(stepCost*len(parts)) {
			inStep := make([]string, len(parts))
			for j, n := range owners[i] {
				inStep[n] = joined[i].Values[j]
			}
			joined[i].Values = inStep
		}
	}
	return joined
}
