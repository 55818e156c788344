package markup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
)

// Metadata is what a page says of itself in its schema.org items, meta tags and time elements. Nothing is guessed from its text.
type Metadata struct {
	Published   string // RFC 3339, as far as the page gives it: "2024-05-01T08:00:00+02:00", "2024-05-01" or "2024"
	Author      string // several are joined by "; "
	Description string
}

// The names of meta tags and of microdata's properties, in lower case and the most trusted first.
var (
	publishedNames = []string{
		"article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued",
		"og:published_time", "parsely-pub-date", "pubdate", "publishdate", "publish_date", "dcterms.created", "dcterms.date", "dc.date", "date",
	}
	authorNames      = []string{"citation_author", "author", "dc.creator", "dcterms.creator", "article:author", "parsely-author"}
	descriptionNames = []string{"description", "og:description", "dc.description", "dcterms.description", "twitter:description"}
	licenseNames     = []string{"dcterms.license", "dc.license", "dc.rights.license", "license"}
)

// maxMetadataBytes bounds each field.
const maxMetadataBytes = 5000

// Metadata reads the page's date, authors and description.
func (p *Page) Metadata() (m Metadata) {
	for _, it := range p.items().works() {
		m.Published = cmp.Or(m.Published, dateOf(it.text("datePublished")))
		m.Author = cmp.Or(m.Author, authorsOf(it))
		m.Description = cmp.Or(m.Description, oneLine(it.text("description")))
	}
	meta := p.readTags().meta
	for _, name := range publishedNames {
		m.Published = cmp.Or(m.Published, dateOf(cmp.Or(meta[name]...)))
	}
	if m.Published == "" {
		m.Published = p.shownDate()
	}
	for _, name := range authorNames {
		m.Author = cmp.Or(m.Author, joinAuthors(meta[name]))
	}
	// A meta description is written as one, where that of an item is often the start of the text.
	for _, name := range slices.Backward(descriptionNames) {
		m.Description = cmp.Or(cmp.Or(meta[name]...), m.Description)
	}
	m.Author, m.Description = shorten(m.Author), shorten(m.Description)
	return m
}

func shorten(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxMetadataBytes)], "")
}

// works gives the items that may speak for the page, articles first: not its site, its pictures or its comments.
func (g *graph) works() []*item {
	var articles, others []*item
	for _, it := range g.items {
		switch {
		case it.isNested:
		case it.typeWithin("Article") != "":
			articles = append(articles, it)
		case it.typeWithin("WebSite", "Organization", "Person", "ImageObject", "Review", "Comment") == "" && !slices.Contains(it.types, "ListItem"):
			others = append(others, it)
		}
	}
	return append(articles, others...)
}

func authorsOf(it *item) string {
	var names []string
	for _, p := range it.properties {
		switch {
		case p.name != "author" || len(names) == maxMetaValues:
		case p.item != nil:
			names = append(names, p.item.text("name"))
		default:
			names = append(names, p.text)
		}
	}
	return joinAuthors(names)
}

func joinAuthors(names []string) string {
	var kept []string
	for _, name := range names {
		name = oneLine(shorten(name))
		if name != "" && !strings.Contains(name, "://") && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, "; ")
}

// License gives the licence that the page names for itself, mostly as a URL, or "". It takes the first of a schema.org
// license, a link with rel=license, a meta tag, and a link to a Creative Commons licence in the footer of d, which is
// the same page. Such a link elsewhere is mostly the credit of a picture.
func (p *Page) License(d *extract.Doc) string {
	var named []string
	for _, it := range p.items().works() {
		for _, property := range it.properties {
			if property.name == "license" && property.item != nil {
				named = append(named, cmp.Or(addressOf(property.item), property.item.text("name")))
			} else if property.name == "license" {
				named = append(named, property.text)
			}
		}
	}
	for _, link := range p.readTags().licenses {
		named = append(named, p.resolve(oneLine(link)))
	}
	for _, name := range licenseNames {
		named = append(named, p.readTags().meta[name]...)
	}
	for _, link := range d.Links {
		isDeed := strings.Contains(link.URL, "creativecommons.org/licenses/") || strings.Contains(link.URL, "creativecommons.org/publicdomain/")
		if isDeed && link.Region == extract.RegionFooter {
			named = append(named, link.URL)
		}
	}
	license, _ := p.clean("license", oneLine(shorten(cmp.Or(named...))))
	return license
}
