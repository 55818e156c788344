package content

import (
	"slices"

	"golang.org/x/net/html"

	"github.com/forage/forage/extract/markup"
)

// overrule notes the elements that the user keeps, and takes out of the tree those that the user drops.
func (r *pageReader) overrule(source *markup.Page, o Options) {
	var dropped []*html.Node
	for _, s := range o.Drop {
		dropped = append(dropped, source.Elements(s)...)
	}
	if len(o.Keep) > 0 {
		r.kept = map[*html.Node]bool{}
	}
	for _, s := range o.Keep {
		for _, n := range source.Elements(s) {
			r.kept[n] = true
			for outer := range n.Ancestors() {
				if _, known := r.kept[outer]; known {
					break
				}
				r.kept[outer] = false
			}
		}
	}
	for _, n := range dropped {
		r.empty(n)
	}
}

// empty takes an element out of the tree, or all of it but what is kept inside.
func (r *pageReader) empty(n *html.Node) {
	if isKept, holdsKept := r.kept[n]; isKept || !holdsKept {
		if n.Parent != nil {
			n.Parent.RemoveChild(n)
		}
		return
	}
	for _, child := range slices.Collect(n.ChildNodes()) {
		if !r.kept[child] {
			r.empty(child)
		}
	}
}

// restoreKept brings back what the user keeps.
func (p *page) restoreKept() {
	for i := range p.segments {
		if s := &p.segments[i]; s.hasKept {
			s.dropped = false
		}
	}
}
