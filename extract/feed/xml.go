package feed

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/forage/forage/extract"
)

// entry is an open element, with what its children have said of the page that it may stand for.
type entry struct {
	name      xml.Name // its local part is in lower case
	base      string   // what its references are relative to
	link      string
	permalink string // an RSS guid, which serves where there is no link
	title     string
	isSitemap bool
	opaque    bool // a guid that is said to be no address
}

func (l *listReader) readXML(r io.Reader) error {
	// The decoder holds a whole tag, at many times its size if it is all attributes.
	item := &io.LimitedReader{R: r}
	d := newDecoder(item)
	open := []entry{{base: l.base}}
	var text []byte
	for {
		item.N = maxItem
		token, err := d.Token()
		switch {
		case item.N == 0:
			return fmt.Errorf("a tag or a text in it is over %d MiB", maxItem>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, start(t, &open[len(open)-1]))
			text = text[:0]
			if open[1].name.Local == "html" {
				return errors.New("it is a web page")
			}
			if len(open) > maxDepth {
				return fmt.Errorf("it is nested over %d deep", maxDepth)
			}
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			e := open[len(open)-1]
			open = open[:len(open)-1]
			if err := l.end(e, &open[len(open)-1], text); err != nil {
				return err
			}
		}
	}
}

func newDecoder(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(r)
	d.Strict = false // Many lists leave "&" bare.
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return r, nil // Its byte-order mark has been heeded.
		}
		return charset.NewReaderLabel(label, r)
	}
	return d
}

// start opens an element. Atom's link is all in its attributes, so that is given to the parent here.
func start(t xml.StartElement, parent *entry) entry {
	e := entry{name: xml.Name{Space: t.Name.Space, Local: strings.ToLower(t.Name.Local)}, base: parent.base}
	var href, rel string
	for _, a := range t.Attr {
		switch a.Name.Local {
		case "base":
			if base, err := extract.Resolve(e.base, a.Value); err == nil {
				e.base = base
			}
		case "href":
			href = a.Value
		case "rel":
			rel = a.Value
		case "isPermaLink":
			e.opaque = a.Value == "false"
		}
	}
	if e.name.Local == "link" && href != "" && parent.link == "" && (rel == "" || rel == "alternate") {
		parent.link, parent.base = href, e.base
	}
	return e
}

// end closes an element. What counts must be a child of the entry, in its name space: a loc elsewhere is an image's,
// and a title elsewhere a video's.
func (l *listReader) end(e entry, parent *entry, text []byte) error {
	own := e.name.Space == parent.name.Space
	switch name, within := e.name.Local, parent.name.Local; {
	case name == "loc" && (within == "url" || within == "sitemap"):
		return l.add(entry{base: e.base, link: string(text), isSitemap: within == "sitemap"})
	case name == "item" || name == "entry":
		e.link = cmp.Or(e.link, e.permalink)
		return l.add(e)
	case !own:
	case name == "title" && (within == "channel" || within == "feed"):
		l.Title = titleOf(text)
	case name == "title":
		parent.title = titleOf(text)
	case name == "link" && parent.link == "":
		parent.link = strings.TrimSpace(string(text))
	case name == "guid" && !e.opaque && isWebAddress(string(text)):
		parent.permalink = string(text)
	}
	return nil
}

// titleOf decodes HTML's entities, which feeds use freely, and often twice over.
func titleOf(text []byte) string { return extract.AnchorText(html.UnescapeString(string(text))) }
