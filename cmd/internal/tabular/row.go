package tabular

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
	"github.com/forage/forage/store/corpus"
)

// Row is a page as it is written out.
type Row struct {
	URL, Title, Text, Language string
	corpus.Verdict
	Depth       *int
	FetchedAt   time.Time
	DuplicateOf string
	Reserved    extract.Uses

	InLinks, OutLinks []string
	Components        extract.Components
	Content           string          // empty where the page shows no text
	Chunks            []content.Chunk // the pieces of Content, if they were asked for
	chunk             int             // which of them a Writer is at
	Seq               uint64          // its page's number in its crawl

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

// reservedOf adds what the page itself says, which is all that is known of one that no crawl has judged.
func reservedOf(p *corpus.Page) extract.Uses { return p.Reserved | p.Doc.Rights.Reserved(false) }

// newRow works out what the table asks for. The analyzer is needed for components only.
func (t Table) newRow(p *corpus.Page, v corpus.Verdict, analyzer *extract.Analyzer) *Row {
	fields := t.Fields
	row := &Row{
		URL: p.ShownURL(), Title: p.Doc.Title, Text: p.Doc.Text, Language: p.Doc.Language, Verdict: v, Seq: p.Seq,
		Depth: p.Depth, FetchedAt: p.FetchedAt, DuplicateOf: p.DuplicateOf,
		Reserved: reservedOf(p), site: p.Site,
	}
	if t.Format == WARC { // Rows wait their turn to be written, so no other holds on to a body.
		row.Response = p.Response
		row.RedirectedFrom = p.RedirectedFrom
	}
	if fields.Components {
		for _, in := range p.InLinks {
			row.InLinks = append(row.InLinks, in.URL)
		}
		row.OutLinks = p.Links()
		row.Components = analyzer.Components(p.Doc, p.InLinks)
	}
	source := sync.OnceValue(func() *markup.Page { return p.Markup(len(fields.Columns)+len(fields.Keep)+len(fields.Drop) > 0) })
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
		text := p.MainOf(source(), content.Options{Form: fields.form(), Keep: fields.Keep, Drop: fields.Drop})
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

// LinkRow is a link as it is written out: an edge, a queue entry, a file or a failure.
type LinkRow struct {
	URL       string
	From      string // the page that it is on; empty for a seed
	Anchor    string
	Relevance float64

	Reason, Detail string // why it failed, or what kind of file it is
}
