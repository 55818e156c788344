package markup

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// dialect names the attributes of microdata or of RDFa Lite, which describe items in the same way.
type dialect struct {
	syntax          syntax
	scope           []string // any of them starts an item
	types, property string
	id              []string
}

var dialects = []dialect{
	{syntax: microdata, scope: []string{"itemscope", "itemtype"}, types: "itemtype", property: "itemprop", id: []string{"itemid"}},
	{syntax: rdfa, scope: []string{"typeof"}, types: "typeof", property: "property", id: []string{"resource", "about"}},
}

// attributeReader reads the items of one dialect.
type attributeReader struct {
	*graph
	dialect
	prefixes []string // that stand for schema.org
	elements map[string]*html.Node
	items    map[*html.Node]*item
	refs     []*html.Node // the elements with an itemref
}

func (g *graph) readAttributes(root *html.Node) {
	for _, d := range dialects {
		r := attributeReader{graph: g, dialect: d, prefixes: []string{"schema"}, elements: map[string]*html.Node{}, items: map[*html.Node]*item{}}
		r.read(root, nil)
		for i := 0; i < len(r.refs) && r.budget > 0; i++ {
			ids, _ := attribute(r.refs[i], "itemref")
			for id := range strings.FieldsSeq(ids) {
				if n := r.elements[id]; n != nil {
					r.read(n, r.items[r.refs[i]])
				}
			}
		}
	}
}

// read gives the properties in and under an element to their owner, which is nil outside any item.
func (r *attributeReader) read(n *html.Node, owner *item) {
	if !r.budget.spend(0) {
		return
	}
	own, isKnown := r.items[n]
	if len(n.Attr) > 0 {
		if !isKnown {
			own = r.open(n)
		}
		r.readProperty(n, owner, own)
	}
	if isKnown { // An itemref leads to it again.
		return
	}
	if own != nil {
		owner = own
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode {
			r.read(child, owner)
		}
	}
}

// open notes an element, and gives the item that it starts, or nil.
func (r *attributeReader) open(n *html.Node) *item {
	if id, _ := attribute(n, "id"); id != "" && r.elements[id] == nil {
		r.elements[id] = n
	}
	if declared, ok := attribute(n, "prefix"); ok {
		r.declare(declared)
	}
	if _, isScope := firstAttribute(n, r.scope...); !isScope {
		return nil
	}
	id, _ := firstAttribute(n, r.id...)
	it := &item{syntax: r.syntax, id: r.page.resolve(id)}
	types, _ := attribute(n, r.types)
	for name := range strings.FieldsSeq(types) {
		if r.isOurs(name) {
			it.addType(name)
		}
	}
	r.items[n] = it
	if _, ok := attribute(n, "itemref"); r.add(it) && ok {
		r.refs = append(r.refs, n)
	}
	return it
}

// declare reads a list such as "s: https://schema.org/ og: https://ogp.me/ns#".
func (r *attributeReader) declare(list string) {
	const maxPrefixes = 10
	words := strings.Fields(list)
	for i := 1; i < len(words) && len(r.prefixes) < maxPrefixes; i++ {
		if strings.Contains(words[i], "schema.org") {
			r.prefixes = append(r.prefixes, strings.TrimSuffix(words[i-1], ":"))
		}
	}
}

// isOurs rules out the names of other vocabularies, such as og:title.
func (r *attributeReader) isOurs(name string) bool {
	prefix, _, hasPrefix := strings.Cut(name, ":")
	return !hasPrefix || slices.Contains(r.prefixes, prefix) || strings.Contains(name, "schema.org/") || strings.Contains(name, "data-vocabulary.org/")
}

func (r *attributeReader) readProperty(n *html.Node, owner, own *item) {
	names, _ := attribute(n, r.property)
	if owner == nil && own == nil && r.syntax == microdata {
		owner = &r.strays
	}
	if owner == nil || owner == own {
		return
	}
	for name := range strings.FieldsSeq(names) {
		switch {
		case !r.isOurs(name):
		case own != nil && (own.id != "" || holdsProperties(n, r.property, &r.budget)):
			owner.set(name, "", own)
		default: // Sites also mark a mere text as an item.
			owner.set(name, r.valueOf(n, propertyName(name)), nil)
		}
	}
}

func holdsProperties(n *html.Node, key string, b *budget) bool {
	if _, ok := attribute(n, "itemref"); ok {
		return true
	}
	for inner := range n.Descendants() {
		if _, ok := attribute(inner, key); ok || !b.spend(0) {
			return true
		}
	}
	return false
}

// valueOf follows the HTML Standard, except where sites mean something else: any element may have a content attribute,
// and a link that is marked as a name stands for its text.
func (r *attributeReader) valueOf(n *html.Node, name string) string {
	if text, _ := firstAttribute(n, "content", "datetime"); text != "" && r.budget.spend(len(text)) {
		return plain(text)
	}
	var link string
	switch n.DataAtom {
	case atom.Data, atom.Meter, atom.Input:
		text, _ := attribute(n, "value")
		return tidy(text)
	case atom.Img, atom.Audio, atom.Video, atom.Source, atom.Track, atom.Embed, atom.Iframe, atom.Object:
		link, _ = firstAttribute(n, "data-src", "data-lazy-src", "src", "data")
	case atom.A, atom.Area, atom.Link:
		link, _ = attribute(n, "href")
	default:
		link, _ = attribute(n, "resource")
	}
	if link == "" || n.DataAtom == atom.A && !holdsLinks(name) {
		if text := textIn(n, &r.budget); text != "" {
			return text
		}
	}
	return r.page.resolve(oneLine(link))
}

// firstAttribute gives the value of the first of the attributes that an element has.
func firstAttribute(n *html.Node, keys ...string) (value string, ok bool) {
	for _, key := range keys {
		if value, ok = attribute(n, key); ok {
			break
		}
	}
	return value, ok
}
