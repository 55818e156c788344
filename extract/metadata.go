package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract/internal/scan"
)

// Metadata is what a page says of itself in its JSON-LD, meta tags and microdata. Nothing is guessed from its text.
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
)

const (
	maxAuthors       = 100
	maxMetadataBytes = 5000
)

// ReadMetadata reads HTML in UTF-8. It is a pass of its own, since a crawl has no use for it.
func ReadMetadata(source []byte) Metadata {
	tags, graph := map[string][]string{}, linkedGraph{named: map[string]string{}}
	z := scan.New(source)
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		if kind != scan.StartTag || z.Atom != atom.Meta && z.Atom != atom.Time && z.Atom != atom.Script {
			continue
		}
		if z.Atom == atom.Script {
			if strings.Contains(strings.ToLower(z.Attribute("type")), "ld+json") && z.Next() == scan.Text {
				graph.add(z.Raw)
			}
			continue
		}
		value := oneLine([]byte(cmp.Or(z.Attribute("content"), z.Attribute("datetime"))), maxMetadataBytes)
		for name := range strings.FieldsSeq(z.Attribute("name") + " " + z.Attribute("property") + " " + z.Attribute("itemprop")) {
			if name = strings.ToLower(name); value != "" && len(tags[name]) < maxAuthors {
				tags[name] = append(tags[name], value)
			}
		}
	}
	m := graph.metadata()
	for _, name := range publishedNames {
		m.Published = cmp.Or(m.Published, dateOf(cmp.Or(tags[name]...)))
	}
	for _, name := range authorNames {
		m.Author = cmp.Or(m.Author, joinAuthors(tags[name]))
	}
	// A meta description is written as one, where that of JSON-LD is often the start of the text.
	for _, name := range slices.Backward(descriptionNames) {
		m.Description = cmp.Or(cmp.Or(tags[name]...), m.Description)
	}
	return m
}

func joinAuthors(names []string) string {
	var kept []string
	for _, name := range names[:min(len(names), maxAuthors)] {
		if name != "" && !strings.Contains(name, "://") && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, "; ")
}

// dateOf rewrites a date in one of the forms that cannot be misread. It gives "" for any other, such as 01/05/2024.
func dateOf(text string) string {
	const local = "2006-01-02T15:04:05"
	iso := strings.Replace(strings.ReplaceAll(text, "/", "-"), " ", "T", 1)
	for _, form := range []struct {
		text, out string
		layouts   []string
	}{
		{iso, time.RFC3339, []string{local + "Z07:00", local + "Z0700", local + " Z0700", local + " Z07:00", "2006-01-02T15:04Z07:00"}},
		{text, time.RFC3339, []string{time.RFC1123Z}},
		{iso, local, []string{local, "2006-01-02T15:04"}},
		{text, time.DateOnly, []string{"20060102", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", time.RFC1123}},
		{strings.SplitN(iso, "T", 2)[0], time.DateOnly, []string{"2006-1-2"}},
		{iso, "2006-01", []string{"2006-1"}},
		{iso, "2006", []string{"2006"}},
	} {
		for _, layout := range form.layouts {
			if t, err := time.Parse(layout, form.text); err == nil && t.Year() > 1 && t.Unix() != 0 {
				return t.Format(form.out)
			}
		}
	}
	return ""
}

// linkedGraph holds the things that a page's JSON-LD describes at its top: not their reviews, comments or parts.
type linkedGraph struct {
	things []map[string]any
	named  map[string]string // names by @id
}

func (g *linkedGraph) add(source []byte) {
	// Sites leave line breaks inside strings, and wrap the whole in comments.
	source = bytes.Map(func(c rune) rune { return max(c, ' ') }, source)
	var value any
	if start := bytes.IndexAny(source, "{["); start >= 0 {
		source = bytes.TrimLeft(bytes.TrimPrefix(source[start:], []byte("[CDATA[")), " */")
		_ = json.NewDecoder(bytes.NewReader(source)).Decode(&value) // What is no JSON says nothing.
	}
	g.gather(value)
}

func (g *linkedGraph) gather(value any) {
	for _, item := range listOf(value) {
		if thing, ok := item.(map[string]any); ok {
			g.named[textOf(thing["@id"])] = textOf(thing["name"])
			g.things = append(g.things, thing)
			g.gather(thing["@graph"])
			g.gather(thing["mainEntity"])
		}
	}
}

// metadata prefers an article to the page that it is on.
func (g *linkedGraph) metadata() (m Metadata) {
	for _, isWanted := range []func(kind string) bool{
		func(kind string) bool {
			return strings.HasSuffix(kind, "Article") || strings.HasSuffix(kind, "Posting")
		},
		func(kind string) bool {
			return !slices.Contains([]string{"WebSite", "Organization", "Person", "ImageObject", "Review", "Comment", "ListItem"}, kind)
		},
	} {
		for _, thing := range g.things {
			if isWanted(textOf(thing["@type"])) {
				m.Published = cmp.Or(m.Published, dateOf(textOf(thing["datePublished"])))
				m.Author = cmp.Or(m.Author, g.namesOf(thing["author"]))
				m.Description = cmp.Or(m.Description, textOf(thing["description"]))
			}
		}
	}
	return m
}

func (g *linkedGraph) namesOf(authors any) string {
	var names []string
	for _, author := range listOf(authors) {
		name := textOf(author)
		if person, ok := author.(map[string]any); ok {
			if name = textOf(person["name"]); name == "" && textOf(person["@id"]) != "" {
				name = g.named[textOf(person["@id"])]
			}
		}
		names = append(names, name)
	}
	return joinAuthors(names)
}

// listOf reads a value of JSON-LD, in which any may be one or a list.
func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func textOf(value any) string {
	for _, item := range listOf(value) {
		if text, ok := item.(string); ok {
			return oneLine([]byte(html.UnescapeString(text)), maxMetadataBytes)
		}
	}
	return ""
}
