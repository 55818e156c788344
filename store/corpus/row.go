package corpus

import (
	"strings"
	"sync"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/extract/listing"
	"github.com/forage/forage/extract/markup"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// Page is a page at rest, with all that is known of it apart from a model's verdict.
type Page struct {
	Doc      *extract.Doc
	Response store.Response   // zero for a record, which has only text
	InLinks  []extract.InLink // one for each page that links to it
	OutLinks []string         // each once, after known redirects; nil leaves it to the row

	RedirectedFrom []string // the URLs whose redirects end here

	Label   string            // the label that it came with, if any
	Columns map[string]string // the row of the label file, or else of the record, by lower-case column name

	FetchedAt   time.Time // zero if unknown
	ChangedAt   time.Time // when a fetch last brought new content; zero if unknown
	Depth       *int      // nil outside a crawl
	DuplicateOf string
	Reserved    extract.Uses // as its crawl found, which also read the site's files

	Templates *content.Templates // what its site repeats on every page, which is no main text; may be nil

	site    store.SiteRights
	seq     uint64                  // its number in its crawl
	given   string                  // the URL as the input spells it, if it does
	resolve func(url string) string // follows an Input's redirects, for OutLinks that are left until a Row needs them
}

// StoredPage is a crawl's page. The caller gives it its Doc.
func StoredPage(p *store.Page, response store.Response) Page {
	return Page{
		Response: response, FetchedAt: p.FetchedAt, ChangedAt: p.ChangedAt, Depth: new(p.Depth), DuplicateOf: p.DuplicateOf,
		Reserved: p.Reserved, site: p.Site, seq: p.Seq,
	}
}

// Terms is the page's tensor, in-links included.
func (p *Page) Terms(analyzer *extract.Analyzer) extract.Terms {
	return analyzer.Terms(p.Doc).Join(analyzer.InLinkTerms(p.Doc.URL, p.InLinks, p.Doc.Language))
}

// shownURL keeps the input's spelling, tracking parameters and all, so that rows can be joined back to the input.
// It does not keep a password.
func (p *Page) shownURL() string {
	if p.given == "" || strings.Contains(extract.Host(p.given), "@") {
		return p.Doc.URL
	}
	return p.given
}

// Row is a page as it is written out.
type Row struct {
	URL, Title, Text, Language string
	Verdict
	Depth       *int
	FetchedAt   time.Time
	DuplicateOf string
	Reserved    extract.Uses

	InLinks, OutLinks []string
	Components        extract.Components
	Content           string          // empty where the page shows no text
	Chunks            []content.Chunk // the pieces of Content, if they were asked for
	chunk             int             // which of them a Writer is at
	seq               uint64

	markup.Metadata
	License, MediaType, HTML string
	Words                    int  // in the main text
	Listing                  bool // it mainly lists other pages

	Selected    [][]string // the values of each of Fields.Columns
	Records     []markup.Record
	Types       []string      // of the items that the page has, if none is of the type that was asked for
	record      markup.Record // the one that a Writer is at
	brokenItems int

	site       store.SiteRights
	isWithheld bool // the page is reserved against the purpose, and the row is only to be counted

	// For WARC alone.
	Response       store.Response
	RedirectedFrom []string
}

// reserved adds what the page itself says, which is all that is known of one that no crawl has judged.
func (p *Page) reserved() extract.Uses { return p.Reserved | p.Doc.Rights.Reserved(false) }

// newRow works out what the table asks for. The analyzer is needed for components only.
func (t Table) newRow(p *Page, v Verdict, analyzer *extract.Analyzer) *Row {
	fields := t.Fields
	row := &Row{
		URL: p.shownURL(), Title: p.Doc.Title, Text: p.Doc.Text, Language: p.Doc.Language, Verdict: v, seq: p.seq,
		Depth: p.Depth, FetchedAt: p.FetchedAt, DuplicateOf: p.DuplicateOf, Response: p.Response, RedirectedFrom: p.RedirectedFrom,
		Reserved: p.reserved(), site: p.site,
	}
	if fields.Components {
		for _, in := range p.InLinks {
			row.InLinks = append(row.InLinks, in.URL)
		}
		if row.OutLinks = p.OutLinks; row.OutLinks == nil {
			row.OutLinks = p.listOutLinks()
		}
		row.Components = analyzer.Components(p.Doc, p.InLinks)
	}
	source := sync.OnceValue(func() *markup.Page { return p.markup(len(fields.Columns)+len(fields.Keep)+len(fields.Drop) > 0) })
	for _, c := range fields.Columns {
		row.Selected = append(row.Selected, source().Values(c.Selector))
	}
	if fields.Records != "" {
		row.Records, row.brokenItems = source().Records(fields.Records)
		if len(row.Records) == 0 {
			row.Types = source().Types()
			return row
		}
	}
	if t.NeedsMainText() {
		text := p.mainText(source(), content.Options{Form: fields.form(), Keep: fields.Keep, Drop: fields.Drop})
		if t.countsWords() {
			row.Words = text.Words()
		}
		if fields.Content != "" {
			row.Content = text.String()
		}
		if fields.Chunk > 0 {
			row.Chunks = text.Chunks(fields.Chunk, fields.Overlap)
		}
	}
	if fields.Has("published", "author", "description") {
		row.Metadata = source().Metadata()
	}
	if fields.Has("license") {
		row.License = source().License(p.Doc)
	}
	if fields.Has("listing") {
		row.Listing = listing.Chance(p.Doc) > 0.5
	}
	if fields.Has("html") {
		row.HTML = strings.ToValidUTF8(string(source().Source), "\ufffd")
	}
	if fields.Has("media_type") && p.Response.Status != 0 {
		row.MediaType, _ = readers.Identify(p.Response.Header.Get("Content-Type"), p.Response.Body)
	}
	return row
}

// Content is the main text, as ContentMain or ContentMarkdown.
func (p *Page) Content(form string) string {
	return p.mainText(p.markup(false), content.Options{Form: Fields{Content: form}.form()}).String()
}

func (p *Page) mainText(source *markup.Page, o content.Options) content.Text {
	if source.Source == nil {
		return content.Whole(p.Doc, o.Form)
	}
	return p.Templates.Main(source, o)
}

// markup starts the one reading of the page's HTML that all the fields of a row share.
func (p *Page) markup(forSelectors bool) *markup.Page {
	return &markup.Page{URL: p.Doc.URL, Source: p.html(), Whole: forSelectors}
}

// TypesOf gives the schema.org types of what the page that was served at url is about.
func TypesOf(url string, response store.Response) []string {
	page := Page{Response: response}
	return (&markup.Page{URL: url, Source: page.html()}).Types()
}

// html is the page in UTF-8, or nil if it has no markup.
func (p *Page) html() []byte {
	if p.Response.Rendered != nil || p.Response.Status == 0 {
		return p.Response.Rendered
	}
	html := extract.UTF8(p.Response.Header, p.Response.Body)
	if extract.IsPlainText(p.Response.Header.Get("Content-Type"), html) {
		return nil
	}
	return html
}

// listOutLinks gives where the page's links lead, each place once.
func (p *Page) listOutLinks() []string {
	urls := make([]string, 0, len(p.Doc.Links))
	seen := make(map[string]bool, len(p.Doc.Links))
	for _, link := range p.Doc.Links {
		url := link.URL
		if p.resolve != nil {
			url = p.resolve(url)
		}
		if key := extract.Key(url); !seen[key] {
			seen[key] = true
			urls = append(urls, url)
		}
	}
	return urls
}

// LinkRow is a link as it is written out: an edge, a queue entry, a file or a failure.
type LinkRow struct {
	URL       string
	From      string // the page that it is on; empty for a seed
	Anchor    string
	Relevance float64

	Reason, Detail string // why it failed, or what kind of file it is
}
