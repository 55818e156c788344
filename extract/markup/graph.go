package markup

import (
	"slices"
	"strings"

	"github.com/forage/forage/extract/markup/internal/vocabulary"
)

// graph holds the items of a page, in whichever syntax they are written.
type graph struct {
	page   *Page
	items  []*item          // those at the top first, and otherwise in the page's order
	byID   map[string]*item // the first that says something under each id
	strays item             // has the microdata properties that stand outside any item
	broken int              // items that could not be read
	budget budget
}

// maxItems is the most that are read from a page. A long catalogue has a few thousand.
const maxItems = 50_000

type syntax uint8

const (
	jsonLD syntax = iota
	microdata
	rdfa
)

// item is a thing that a page describes.
type item struct {
	id         string
	types      []string
	properties []property // a name repeats for each of its values
	syntax     syntax
	isNested   bool // it is written as the value of another's property, and not as its mainEntity
}

// property has a text or an item as its value.
type property struct {
	name string
	text string
	item *item
}

// items gives all of the page's.
func (p *Page) items() *graph {
	if p.graph == nil {
		p.graph = p.readGraph(len(p.readTags().typed.types) > 0)
	}
	return p.graph
}

// itemsFor gives a graph that has all the items of a type. Most pages use attributes only for their menus and comments,
// if at all, and then it needs no tree.
func (p *Page) itemsFor(schemaType string) *graph {
	if typed := &p.readTags().typed; len(typed.types) > 0 && typed.typeWithin(schemaType) == "" {
		return p.readGraph(false)
	}
	return p.items()
}

func (p *Page) readGraph(withAttributes bool) *graph {
	g := &graph{page: p, byID: map[string]*item{}, budget: pageBudget}
	for _, script := range p.readTags().linkedData {
		g.readLinkedData(script)
	}
	if withAttributes && p.Root() != nil {
		g.readAttributes(p.Root())
	} else if withAttributes {
		g.broken++
	}
	g.link()
	g.adoptStrays()
	return g
}

// add reports whether there was room for an item.
func (g *graph) add(it *item) bool {
	if len(g.items) == maxItems {
		g.broken++
		return false
	}
	g.items = append(g.items, it)
	return true
}

// link joins the parts of an item that stand apart under one id, and replaces each reference with what it refers to.
func (g *graph) link() {
	g.items = slices.DeleteFunc(g.items, func(it *item) bool { return !g.define(it) })
	for _, it := range g.items {
		for i := range it.properties {
			p := &it.properties[i]
			if p.item != nil && len(p.item.properties) == 0 && g.byID[p.item.id] != nil {
				p.item = g.byID[p.item.id]
			}
			if p.item == nil && isReference(p) && g.byID[g.page.resolve(p.text)] != nil {
				p.item = g.byID[g.page.resolve(p.text)]
			}
		}
	}
	var top, nested []*item
	for _, it := range g.items {
		if it.isNested {
			nested = append(nested, it)
		} else {
			top = append(top, it)
		}
	}
	g.items = slices.Concat(top, nested)
}

// define notes an item under its id, and reports whether it is one of its own: neither a reference nor a further part
// of an earlier one. Sites also give one id to different things, which are told apart by type and name.
func (g *graph) define(it *item) bool {
	if len(it.properties) == 0 {
		return false
	}
	if it.id == "" {
		return true
	}
	first := g.byID[it.id]
	if first == nil {
		g.byID[it.id] = it
		return true
	}
	if !g.budget.spend(len(first.properties) * len(it.properties)) {
		return true
	}
	isOtherType := len(first.types) > 0 && len(it.types) > 0 && first.types[0] != it.types[0]
	if isOtherType || slices.ContainsFunc(identifying, func(name string) bool { return differ(first.text(name), it.text(name)) }) {
		return true
	}
	known := first.properties
	for _, p := range it.properties {
		if !slices.ContainsFunc(known, func(q property) bool { return q.name == p.name }) {
			first.properties = append(first.properties, p)
		}
	}
	if len(first.types) == 0 {
		first.types = it.types
	}
	first.isNested = first.isNested && it.isNested
	it.properties = nil // It is now a reference to the first.
	return false
}

// adoptStrays mends a page whose item ends too soon, as after an end tag too many. If the page is about one thing, that
// gets the stray properties that it lacks, but for those that anything may have.
func (g *graph) adoptStrays() {
	subjects := slices.DeleteFunc(g.subjects(), func(it *item) bool { return it.typeWithin("Article", "Intangible") != "" })
	if len(subjects) != 1 {
		return
	}
	taken := map[string]bool{"name": true, "url": true, "image": true, "description": true, "item": true, "position": true}
	for _, p := range subjects[0].properties {
		taken[p.name] = true
	}
	for _, p := range g.strays.properties {
		if !taken[p.name] {
			subjects[0].properties = append(subjects[0].properties, p)
		}
	}
}

// identifying are the properties by which two items of one type are known to be different things.
var identifying = []string{"name", "headline", "sku", "startDate", "price"}

func differ(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }

// isReference reports whether a text may be the id of an item, as in "offers": "#offer".
func isReference(p *property) bool {
	isID := strings.Contains(p.text, "#") || strings.HasPrefix(p.text, "_:")
	return isID && !strings.ContainsAny(p.text, " \n") && p.name != "url" && p.name != "name" && p.name != "sameAs"
}

func (it *item) addType(written string) {
	name := lastName(written)
	if known := vocabulary.Type(name); known != "" && !slices.Contains(it.types, known) {
		it.types = append(it.types, known)
	}
}

// typeWithin gives the item's first type that is the ancestor or one of its subtypes, or "".
func (it *item) typeWithin(ancestors ...string) string {
	for _, name := range it.types {
		if slices.ContainsFunc(ancestors, func(ancestor string) bool { return vocabulary.IsA(name, ancestor) }) {
			return name
		}
	}
	return ""
}

// text gives the first text under the first of the names that has one.
func (it *item) text(names ...string) string {
	for _, name := range names {
		for _, p := range it.properties {
			if p.name == name && p.item == nil {
				return p.text
			}
		}
	}
	return ""
}

// set adds a value, unless it is empty or its name is none that a column could have.
func (it *item) set(written, text string, nested *item) {
	name := propertyName(written)
	if name == "" || text == "" && nested == nil {
		return
	}
	if nested != nil && name != "mainEntity" {
		nested.isNested = true
	}
	it.properties = append(it.properties, property{name: name, text: text, item: nested})
}

// lastName reads "Recipe" out of "https://schema.org/Recipe" and "schema:Recipe".
func lastName(written string) string {
	written = strings.TrimRight(strings.TrimSpace(written), "/")
	return written[strings.LastIndexAny(written, "/#:")+1:]
}

// superseded maps the names that schema.org has retired, or that sites mistake, to the present ones.
var superseded = map[string]string{
	"ingredients": "recipeIngredient", "ingredient": "recipeIngredient", "recipeingredients": "recipeIngredient",
	"instructions": "recipeInstructions", "steps": "step", "reviews": "review", "actors": "actor", "directors": "director",
	"performers": "performer", "awards": "award", "employees": "employee", "founders": "founder", "events": "event",
	"episodes": "episode", "tracks": "track", "photos": "photo", "subevents": "subEvent", "contactpoints": "contactPoint",
}

// propertyName spells a property as schema.org does. One that it does not know is kept if it is a plain word.
func propertyName(written string) string {
	const maxLength = 60
	name := lastName(written)
	if present := superseded[strings.ToLower(name)]; present != "" {
		return present
	}
	if known, _ := vocabulary.Property(name); known != "" {
		return known
	}
	if name == "" || len(name) > maxLength || !isLetter(rune(name[0])) {
		return ""
	}
	if strings.ContainsFunc(name, func(c rune) bool { return !isLetter(c) && !isDigit(c) && c != '_' }) {
		return ""
	}
	return strings.ToLower(name[:1]) + name[1:]
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c rune) bool  { return '0' <= c && c <= '9' }
