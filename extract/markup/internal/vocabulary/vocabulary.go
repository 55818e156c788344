// Package vocabulary knows the types and properties of schema.org. Names are looked up in any letter case.
package vocabulary

import (
	_ "embed" // for the table
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/forage/forage/extract"
)

// Range is what a property is meant to hold.
type Range string

// The ranges.
const (
	Text    Range = "text" // or an item, or anything else
	Number  Range = "number"
	Boolean Range = "boolean"
	Date    Range = "date"
	URL     Range = "url"
	Named   Range = "named" // a person, an organisation, a place or a brand
)

//go:embed vocabulary.txt
var source string

// entry is a type with its parents, or a property with its range.
type entry struct {
	name string
	rest []string
}

// table holds entries by their names in lower case.
type table map[string]entry

var tables = sync.OnceValues(func() (types, properties table) {
	types, properties = table{}, table{}
	for line := range strings.Lines(source) {
		words := strings.Fields(line)
		e := entry{name: words[0], rest: words[1:]}
		switch {
		case line[0] == '#':
		case unicode.IsLower(rune(line[0])):
			properties[strings.ToLower(e.name)] = e
		default:
			types[strings.ToLower(e.name)] = e
		}
	}
	return types, properties
})

// Type gives a type's name as schema.org spells it, or "" if it has no such type.
func Type(name string) string {
	types, _ := tables()
	return types[strings.ToLower(name)].name
}

// Property gives a property's name as schema.org spells it, and its range. Both are empty for an unknown one.
func Property(name string) (string, Range) {
	_, properties := tables()
	e, known := properties[strings.ToLower(name)]
	if !known {
		return "", ""
	}
	return e.name, Range(e.rest[0])
}

// IsA reports whether a type is the ancestor or one of its subtypes.
func IsA(name, ancestor string) bool {
	if name == ancestor {
		return true
	}
	types, _ := tables()
	return slices.ContainsFunc(types[strings.ToLower(name)].rest, func(parent string) bool { return IsA(parent, ancestor) })
}

// NearestType gives the type that a mistyped name most likely meant.
func NearestType(typed string) string {
	types, _ := tables()
	return types.nearest(typed)
}

// NearestProperty gives the property that a mistyped name most likely meant.
func NearestProperty(typed string) string {
	_, properties := tables()
	return properties.nearest(typed)
}

// nearest counts a name that starts with what was typed, as JobPosting does with "job", as one edit away.
func (t table) nearest(typed string) string {
	const longestName = 60
	typed = strings.ToLower(typed[:min(len(typed), longestName)])
	best, least := "", 2*longestName
	for key := range t {
		edits := extract.EditDistance(typed, key)
		if len(typed) >= 3 && strings.HasPrefix(key, typed) {
			edits = 1
		}
		isShorter := len(key) < len(best) || len(key) == len(best) && key < best
		if edits < least || edits == least && isShorter {
			best, least = key, edits
		}
	}
	return t[best].name
}
