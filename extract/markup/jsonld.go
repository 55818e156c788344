package markup

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
)

// readLinkedData adds the items of a JSON-LD script. Contexts are not fetched: a name is taken for that of schema.org.
func (g *graph) readLinkedData(script []byte) {
	if !bytes.Contains(script, []byte(`"`)) { // A template has escaped the whole of it.
		script = []byte(html.UnescapeString(string(script)))
	}
	values := readJSON(script)
	if len(values) == 0 && len(bytes.TrimSpace(script)) > len("null") {
		g.broken++
	}
	for _, v := range values {
		g.addValue(new(item), "", v)
	}
}

// addValue gives an item a value, or each one of an array, under a name. With no name, objects only join the graph.
func (g *graph) addValue(to *item, name string, v value) {
	if v.isObject {
		g.addObject(to, name, v)
		return
	}
	to.set(name, plain(v.text), nil)
	for _, m := range v.members {
		g.addValue(to, name, m.value)
	}
}

func (g *graph) addObject(to *item, name string, object value) {
	it := &item{syntax: jsonLD}
	if !g.add(it) {
		return
	}
	brokenBefore := g.broken
	for _, m := range object.members {
		switch m.name {
		case "@context":
		case "@id", "id":
			it.id = g.page.resolve(strings.TrimSpace(m.text))
		case "@type", "type":
			it.addTypes(m.value)
		case "@value", "@list", "@set":
			g.addValue(to, name, m.value)
		default: // Under @graph and its like, which are no names of properties, items stand on their own.
			g.addValue(it, m.name, m.value)
		}
	}
	if object.isBroken {
		it.properties = nil
		g.broken = max(g.broken, brokenBefore+1) // A script that is cut off breaks all that is open, and counts once.
		return
	}
	if len(it.properties) > 0 || it.id != "" {
		to.set(name, "", it)
	}
}

func (it *item) addTypes(v value) {
	for written := range strings.SplitSeq(v.text, ",") {
		it.addType(written)
	}
	for _, m := range v.members {
		it.addType(m.text)
	}
}
