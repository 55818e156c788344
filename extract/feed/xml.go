package feed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/extract/internal/scan"
)

// xmlReader knows only which entry and which of its fields it is in, so a tag that is never closed does no harm.
type xmlReader struct {
	*listReader
	tokens

	format  Format
	root    string   // its name, until it is closed
	prefix  string   // of the list's own elements, with its colon
	bases   []string // of the root and the channel
	channel draft    // what the list says outside its entries
	entry   *draft   // that is open, or nil
	aside   string   // the open element that describes something else, such as the feed's logo

	language string
	field    string  // the name of the open element whose text is wanted
	into     *string // where that goes
	value    []byte
}

func (l *listReader) readXML(text []byte) error {
	r := xmlReader{listReader: l, tokens: tokens{rest: text}}
	err := r.read()
	l.Title = titleOf(r.channel.title)
	l.Language = languageOf(r.language)
	return err
}

func (r *xmlReader) read() error {
	if err := r.openRoot(); err != nil {
		return err
	}
	for kind := r.next(); kind != scan.End; kind = r.next() {
		var err error
		switch kind {
		case scan.StartTag:
			err = r.start()
		case scan.EndTag:
			err = r.end()
		case scan.Text:
			r.gather()
		default:
		}
		if err != nil {
			return err
		}
	}
	if r.root != "" {
		// The open field may be half an address, but those before it are whole.
		r.field = ""
		return cmp.Or(r.closeEntry(), errors.New("it breaks off before its end"))
	}
	return nil
}

// openRoot reads past what a server may print before the list, such as a script's warnings.
func (r *xmlReader) openRoot() error {
	for kind := r.next(); kind != scan.End; kind = r.next() {
		if kind != scan.StartTag {
			continue
		}
		prefix, local := r.name()
		if local == "html" {
			return fmt.Errorf("%w, but a web page", ErrNoList)
		}
		r.format = roots[local]
		if r.format == Unknown {
			continue
		}
		if !r.tag.SelfClosing {
			r.root = prefix + local
		}
		r.prefix = prefix
		r.bases = r.withBase(nil)
		r.language = r.tag.Attribute("xml:lang")
		return nil
	}
	return ErrNoList
}

// ownName is the tag's name, less the prefix if that is the list's own.
func (r *xmlReader) ownName() string { return strings.TrimPrefix(string(r.tag.Name), r.prefix) }

func (r *xmlReader) isEntry() bool {
	prefix, local := r.name()
	switch r.format {
	case Sitemap:
		return (prefix == r.prefix || prefix == "") && (local == "url" || local == "sitemap")
	case Atom:
		return (prefix == r.prefix || prefix == "") && local == "entry"
	default:
		return (prefix == "rss:" || prefix == "") && local == "item"
	}
}

func (r *xmlReader) start() error {
	name := strings.TrimPrefix(r.ownName(), "rss:")
	switch {
	case r.isEntry():
		err := r.closeEntry()
		r.entry = &draft{bases: r.withBase(r.bases), isSitemap: name == "sitemap"}
		return err
	case r.aside != "":
	case name == "channel":
		r.bases = r.withBase(r.bases[:min(len(r.bases), 1)])
	case r.field == "" && !r.tag.SelfClosing && slices.Contains(asides, name):
		r.aside = string(r.tag.Name)
	default:
		r.startField(name)
	}
	return nil
}

// asides have a title or an address that is not their parent's.
var asides = []string{"image", "textinput", "source", "video"}

func (r *xmlReader) startField(name string) {
	d := cmp.Or(r.entry, &r.channel)
	var into *string
	switch name {
	case "link", "atom:link":
		into = r.startLink(d)
	case "loc":
		into = &d.link
	case "guid", "id":
		if !strings.EqualFold(r.tag.Attribute("ispermalink"), "false") {
			into = &d.permalink
		}
	case "title", "news:title", "dc:title":
		into = &d.title
	case "description", "summary":
		into = &d.summary
	case "content", "content:encoded", "media:description", "itunes:summary", "dc:description":
		into = &d.content
	case "lastmod", "updated", "modified", "atom:updated", "dcterms:modified":
		into = &d.updated
	case "pubdate", "published", "issued", "dc:date", "news:publication_date":
		into = &d.published
	case "category", "dc:subject", "news:keywords":
		r.closeField()
		if len(d.categories) < maxCategories {
			d.categories = append(d.categories, cmp.Or(r.tag.Attribute("label"), r.tag.Attribute("term")))
			into = &d.categories[len(d.categories)-1]
		}
	case "language", "dc:language":
		into = &r.language
	default:
		r.write(r.tag.Raw) // markup in a text
	}
	if into != nil && !r.tag.SelfClosing {
		r.closeField()
		r.field = string(r.tag.Name)
		r.into = into
	}
}

// startLink takes a link that is all in its attributes, as Atom's is. For any other it returns where the text goes.
func (r *xmlReader) startLink(d *draft) *string {
	href := r.tag.Attribute("href")
	if href == "" {
		return &d.link
	}
	r.closeField()
	if rel := r.tag.Attribute("rel"); d.link == "" && (rel == "" || rel == "alternate") {
		d.link = href
		d.bases = r.withBase(d.bases)
	}
	return nil
}

func (r *xmlReader) withBase(bases []string) []string {
	if base := r.tag.Attribute("xml:base"); base != "" {
		return append(slices.Clip(bases), base)
	}
	return bases
}

func (r *xmlReader) end() error {
	switch name := string(r.tag.Name); {
	case name == r.root:
		r.root = ""
		return r.closeEntry()
	case r.isEntry():
		return r.closeEntry()
	case name == r.aside:
		r.aside = ""
	case name == r.field:
		r.closeField()
	default:
		r.write(r.tag.Raw)
	}
	return nil
}

func (r *xmlReader) gather() {
	if r.field == "" {
		return
	}
	text := r.text[:min(len(r.text), maxField-len(r.value))]
	if !r.cdata {
		text = unescape(text)
	}
	r.write(text)
}

func (r *xmlReader) write(text []byte) {
	if r.field != "" {
		r.value = append(r.value, text[:min(len(text), maxField-len(r.value))]...)
	}
}

// closeField keeps the first text that was given for a field.
func (r *xmlReader) closeField() {
	if r.field != "" && *r.into == "" {
		*r.into = strings.TrimSpace(string(r.value))
	}
	r.field = ""
	r.value = r.value[:0]
}

func (r *xmlReader) closeEntry() error {
	r.closeField()
	r.aside = ""
	entry := r.entry
	r.entry = nil
	if entry == nil {
		return nil
	}
	return r.add(entry)
}
