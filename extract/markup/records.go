package markup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/extract/markup/internal/vocabulary"
)

// Record is a schema.org item as a flat row.
type Record struct {
	Type   string
	Fields []Field // in the page's order

	syntax syntax
}

// Field is a property of a record, or of an item in it, as in "offers.price".
type Field struct {
	Name   string
	Kind   Kind
	IsList bool
	// Values has one text unless IsList. The fields of a list of items run in step, so a value there may be empty.
	Values []string
}

// Kind says how a field's values are spelt.
type Kind uint8

// The kinds.
const (
	Text    Kind = iota
	Number       // as in JSON
	Boolean      // true or false
)

// itemURL is the name of the field for a record's own url property, since url is that of its page.
const itemURL = "item_url"

// ParseType gives the schema.org type that a user has named. Its error suggests the nearest.
func ParseType(typed string) (string, error) {
	name := strings.ReplaceAll(lastName(typed), " ", "")
	if known := vocabulary.Type(name); known != "" {
		return known, nil
	}
	return "", fmt.Errorf("schema.org has no type %.60q; the nearest is %s", typed, vocabulary.NearestType(name))
}

// ParseField spells the name of a record's field as schema.org does. Its error suggests the nearest.
func ParseField(typed string) (string, error) {
	if strings.EqualFold(typed, itemURL) {
		return itemURL, nil
	}
	parts := strings.Split(typed, ".")
	for i, part := range parts {
		if parts[i], _ = vocabulary.Property(part); parts[i] == "" {
			return "", fmt.Errorf("schema.org has no property %.60q; the nearest is %s", part, vocabulary.NearestProperty(part))
		}
	}
	return strings.Join(parts, "."), nil
}

// Records gives the page's items of a type and its subtypes, those at the top first. An item that the page describes
// twice comes once. It also counts the items, of any type, that were too broken or too large to read.
func (p *Page) Records(schemaType string) (records []Record, broken int) {
	g := p.itemsFor(schemaType)
	f := flattener{page: p, budget: pageBudget}
	byName := map[string][]int{}
	for _, it := range g.items {
		record := Record{Type: it.typeWithin(schemaType), syntax: it.syntax}
		if record.Type == "" {
			continue
		}
		record.Fields = f.record(it)
		if f.budget < 0 {
			broken++
			continue
		}
		name := strings.ToLower(record.first("name"))
		rivals := byName[name]
		if name == "" && len(records) == 1 { // The wrapper of a page is often marked up as the item that it shows.
			rivals = []int{0}
		}
		i := slices.IndexFunc(rivals, func(i int) bool { return records[i].isRepeatedBy(&record) })
		switch {
		case i >= 0:
			records[rivals[i]].fillFrom(&record)
		case len(record.Fields) > 0:
			if len(byName[name]) < maxRivals {
				byName[name] = append(byName[name], len(records))
			}
			records = append(records, record)
		}
	}
	if g.budget < 0 {
		broken++
	}
	return records, broken + g.broken
}

// maxRivals is the most records of one name that another is compared with.
const maxRivals = 50

// Field gives the field of a name, or nil.
func (r *Record) Field(name string) *Field {
	for i := range r.Fields {
		if r.Fields[i].Name == name {
			return &r.Fields[i]
		}
	}
	return nil
}

func (r *Record) first(name string) string {
	if f := r.Field(name); f != nil {
		return f.Values[0]
	}
	return ""
}

// isRepeatedBy compares two records of one name. In one syntax, one must say nothing against the other. Across two
// syntaxes, the wording often differs, so they need only agree on what identifies them.
func (r *Record) isRepeatedBy(other *Record) bool {
	if r.syntax != other.syntax {
		const dateLength = len("2006-01-02")
		startOf := func(r *Record) string { return fmt.Sprintf("%.*s", dateLength, r.first("startDate")) }
		return !differ(startOf(r), startOf(other)) && !differ(r.first("sku"), other.first("sku"))
	}
	shared := 0
	for _, f := range other.Fields {
		if own := r.Field(f.Name); own != nil {
			if !slices.Equal(own.Values, f.Values) {
				return false
			}
			shared++
		}
	}
	return shared > 0
}

// fillFrom takes the properties that r lacks.
func (r *Record) fillFrom(other *Record) {
	has := map[string]bool{}
	for _, f := range r.Fields {
		has[f.property()] = true
	}
	for _, f := range other.Fields {
		if !has[f.property()] && len(r.Fields) < maxFields {
			r.Fields = append(r.Fields, f)
		}
	}
}

// property is the first part of the field's name.
func (f *Field) property() string {
	name, _, _ := strings.Cut(f.Name, ".")
	return name
}

// frames are the types that describe a site or the frame of a page, and not what the page is about.
var frames = []string{"WebSite", "WebPage", "WebPageElement", "BreadcrumbList", "ImageObject", "Action", "PropertyValueSpecification", "Rating", "ListItem"}

// subjects gives the items at the top of the graph that may be what the page is about. A site's owner and an article's
// author stand beside these on most pages, so people and plain organisations count only where nothing else does.
func (g *graph) subjects() []*item {
	var things, parties []*item
	for _, it := range g.items {
		switch {
		case it.isNested || len(it.types) == 0:
		case it.typeWithin(frames...) != "" && it.typeWithin("FAQPage", "QAPage") == "":
		case it.typeWithin("Person", "Organization") != "" && it.typeWithin("LocalBusiness") == "":
			parties = append(parties, it)
		default:
			things = append(things, it)
		}
	}
	if len(things) == 0 {
		return parties
	}
	return things
}

// Types gives the schema.org types of what the page is about, each once.
func (p *Page) Types() (types []string) {
	for _, it := range p.items().subjects() {
		for _, name := range it.types {
			if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return types
}
