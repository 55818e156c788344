// Package markup reads what a page's tags say beyond its text: its schema.org records, its metadata, and whatever a
// CSS selector picks. All of them, and the main text of package content, share one tree, which is built on first use.
//
// That costs several times what extract.Parse does, so it runs at export and never in a crawl.
package markup

import (
	"bytes"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/hydrate"
	"github.com/forage/forage/extract/internal/scan"
)

// Page is a page's HTML, with what has been read of it so far. It is not safe for concurrent use.
type Page struct {
	URL    string
	Source []byte // in UTF-8 (see extract.UTF8)

	// Whole keeps every attribute, script and drawing in the tree. Set it before any use if a Selector will be applied.
	Whole bool

	tags  *tags
	root  *html.Node
	graph *graph
}

// tags is what a page says in single tags, which can be read without a tree.
type tags struct {
	linkedData [][]byte            // the text of each JSON-LD script
	meta       map[string][]string // the values of meta elements, by their names in lower case
	licenses   []string            // the targets of links with rel=license, as written
	base       string
	typed      item // has every type that microdata or RDFa names
	hasTimes   bool
}

// maxMetaValues is the most values that are kept under one name.
const maxMetaValues = 100

func (p *Page) readTags() *tags {
	if p.tags == nil {
		p.scan(nil)
	}
	return p.tags
}

// scan reads the tags, and gives each token to a slimmer if there is one.
func (p *Page) scan(s *slimmer) {
	p.tags = &tags{meta: map[string][]string{}}
	z, isLinkedData := scan.New(hydrate.HTML(p.Source)), false
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		if kind == scan.Text && isLinkedData {
			p.tags.linkedData = append(p.tags.linkedData, z.Raw)
		}
		isLinkedData = false
		if kind == scan.StartTag {
			if z.Atom == atom.Noscript || z.SelfClosing {
				z.NextIsMarkup()
			}
			isLinkedData = z.Atom == atom.Script && strings.Contains(strings.ToLower(z.Attribute("type")), "ld+json")
			p.tags.note(z)
		}
		if s != nil {
			s.add(kind, z)
		}
	}
}

func (t *tags) note(z *scan.Scanner) {
	for i := range z.Attributes {
		switch a := &z.Attributes[i]; string(a.Name) {
		case "itemtype", "typeof":
			for name := range strings.FieldsSeq(string(a.Value())) {
				t.typed.addType(name)
			}
		case "rel":
			if hasWord(string(a.RawValue), "license") && len(t.licenses) < maxMetaValues {
				t.licenses = append(t.licenses, z.Attribute("href"))
			}
		}
	}
	switch z.Atom {
	case atom.Meta:
		t.noteMeta(z)
	case atom.Time:
		t.hasTimes = true
	case atom.Base:
		if t.base == "" {
			t.base = z.Attribute("href")
		}
	default:
	}
}

func (t *tags) noteMeta(z *scan.Scanner) {
	value := oneLine(z.Attribute("content"))
	if value == "" {
		return
	}
	names := z.Attribute("name") + " " + z.Attribute("property")
	if len(t.typed.types) == 0 { // Otherwise it is that of an item, which may be a comment.
		names += " " + z.Attribute("itemprop")
	}
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		if len(t.meta[name]) < maxMetaValues {
			t.meta[name] = append(t.meta[name], value)
		}
	}
}

func hasWord(list, word string) bool {
	for w := range strings.FieldsSeq(list) {
		if strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// idleBuffers hold slimmed pages, which are needed only until their trees are built.
var idleBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Root gives the page's tree, which must not be changed. It is nil if the page is nested too deep for one.
func (p *Page) Root() *html.Node {
	if p.root == nil {
		buffer := idleBuffers.Get().(*[]byte)
		s := slimmer{out: (*buffer)[:0], whole: p.Whole}
		p.scan(&s)
		p.root, _ = html.ParseWithOptions(bytes.NewReader(s.out), html.ParseOptionEnableScripting(false)) // It fails only by depth.
		*buffer = s.out
		idleBuffers.Put(buffer)
	}
	return p.root
}

// TakeRoot gives the tree to a caller that will change it. Whoever asks for it later gets a new one.
func (p *Page) TakeRoot() *html.Node {
	root := p.Root()
	p.root = nil
	return root
}

// resolve makes a link absolute. Unlike a link that is to be fetched, it keeps its fragment and all its parameters.
// One that cannot be resolved stays as it is written.
func (p *Page) resolve(link string) string {
	if link == "" || strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://") {
		return link
	}
	resolved, err := url.Parse(p.URL)
	for _, step := range []string{p.readTags().base, link} {
		if err == nil {
			resolved, err = resolved.Parse(strings.TrimSpace(step))
		}
	}
	if err != nil || resolved.Scheme != "http" && resolved.Scheme != "https" {
		return link
	}
	return resolved.String()
}

func attribute(n *html.Node, key string) (value string, ok bool) {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}
