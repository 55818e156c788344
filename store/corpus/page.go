package corpus

import (
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/extract/markup"
	"github.com/forage/forage/store"
)

// Page is a page at rest, with all that is known of it apart from a model's verdict.
type Page struct {
	Doc      *extract.Doc
	Response store.Response   // zero for a record, which has only text
	InLinks  []extract.InLink // one for each page that links to it
	OutLinks []string         // each once, after known redirects; nil leaves it to Links

	RedirectedFrom []string // the URLs whose redirects end here

	Label   string            // the label that it came with, if any
	Columns map[string]string // the row of the label file, or else of the record, by lower-case column name

	FetchedAt   time.Time // zero if unknown
	ChangedAt   time.Time // when a fetch last brought new content; zero if unknown
	Depth       *int      // nil outside a crawl
	DuplicateOf string
	Reserved    extract.Uses // as its crawl found, which also read the site's files

	Templates *content.Templates // what its site repeats on every page, which is no main text; may be nil

	Site store.SiteRights
	Seq  uint64 // its number in its crawl

	given   string                  // the URL as the input spells it, if it does
	resolve func(url string) string // follows an Input's redirects, for OutLinks that are left until Links
}

// StoredPage is a crawl's page. The caller gives it its Doc.
func StoredPage(p *store.Page, response store.Response) Page {
	return Page{
		Response: response, FetchedAt: p.FetchedAt, ChangedAt: p.ChangedAt, Depth: new(p.Depth), DuplicateOf: p.DuplicateOf,
		Reserved: p.Reserved, Site: p.Site, Seq: p.Seq,
	}
}

// Terms is the page's tensor, in-links included.
func (p *Page) Terms(analyzer *extract.Analyzer) extract.Terms {
	return analyzer.Terms(p.Doc).Join(analyzer.InLinkTerms(p.Doc.URL, p.InLinks, p.Doc.Language))
}

// ShownURL keeps the input's spelling, tracking parameters and all, so that rows can be joined back to the input.
// It does not keep a password.
func (p *Page) ShownURL() string {
	if p.given == "" || strings.Contains(extract.Host(p.given), "@") {
		return p.Doc.URL
	}
	return p.given
}

// Main is the page's main text.
func (p *Page) Main(form content.Form) content.Text {
	return p.MainOf(p.Markup(false), content.Options{Form: form})
}

// MainOf is Main, for a caller that has the page's Markup already.
func (p *Page) MainOf(source *markup.Page, o content.Options) content.Text {
	if source.Source == nil {
		return content.Whole(p.Doc, o.Form)
	}
	return p.Templates.Main(source, o)
}

// Markup starts the one reading of the page's HTML that all the fields of a row share.
func (p *Page) Markup(forSelectors bool) *markup.Page {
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

// Links gives where the page's links lead, each place once.
func (p *Page) Links() []string {
	if p.OutLinks != nil {
		return p.OutLinks
	}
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

// Verdict is a page's verdict with what a row shows beside it. The zero value says nothing.
type Verdict struct {
	store.Verdict
	Scores map[string]float64 // of all labels
	Rated  bool               // the targets are known, so Relevance is
}

// NewVerdict picks the likeliest label. The probabilities are in the order of labels, and targets may be empty.
func NewVerdict(labels []string, probabilities []float64, targets []string) Verdict {
	v := Verdict{Scores: make(map[string]float64, len(labels)), Rated: len(targets) > 0}
	for i, label := range labels {
		p := probabilities[i]
		v.Scores[label] = p
		if i == 0 || float32(p) > v.Score {
			v.Label, v.Score = label, float32(p)
		}
		if slices.Contains(targets, label) {
			v.Relevance = min(v.Relevance+float32(p), 1)
		}
	}
	v.Wanted = slices.Contains(targets, v.Label)
	return v
}
