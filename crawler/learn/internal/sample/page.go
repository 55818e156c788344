package sample

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// FeaturesVersion is part of the stamp of a page's features. It goes up when they gain a part, so that stored ones are made again.
const FeaturesVersion = 1

// Page is a page of the sample.
type Page struct {
	ID       store.ID
	Seq      uint64 // 0 for an example
	URL      string
	Title    string
	Language string
	Host     uint32 // see HostKey
	Size     int    // of its stored response, in bytes
	Repeat   bool   // a duplicate, or nearly
	Features store.Features
	Link     store.Link
	Out      []uint32       // the low halves of the ids that it links to, in the page's order
	Words    *Words         // nil until CountWords
	Keywords []string       // of its title; nil until they are needed
	Meaning  vectors.Vector // of its title; nil without word vectors
	Sense    vectors.Vector // of its opening; nil until the encoder has read it
	Opening  string         // for the encoder, if the page is in no store to be read from

	Label     Label
	Relevance float32   // the chance that it is wanted, as last judged
	OnSubject float32   // the same, were it no listing
	Mentions  float32   // how much it uses the topic's words, from 0 to 1
	Class     string    // its likeliest label then
	Predicted []float64 // by a classifier
	JudgedBy  int       // that classifier, counted from 1
}

// Label is the word of the user, or of the judge, on a page.
type Label struct {
	ID      store.ID
	Label   string
	ByJudge bool
}

// How much of a very long page the sample holds. A block's terms come in the order of the text.
const (
	maxOutLinks   = 600
	maxBlockTerms = 5000
)

// PageOf makes a Page of a record that has its link and features.
func PageOf(r *store.Record) *Page {
	p := &Page{
		ID: r.Page.ID, Seq: r.Page.Seq, URL: r.Page.URL, Title: r.Page.Title, Language: r.Page.Language,
		Host: HostKey(r.Page.URL), Size: r.Page.Size, Repeat: r.Page.Repeat != store.Original, Link: r.Link, Relevance: r.Page.Verdict.Relevance,
	}
	p.Out = make([]uint32, min(len(r.Features.Out), maxOutLinks))
	for i := range p.Out {
		p.Out[i] = uint32(r.Features.Out[i])
	}
	p.SetFeatures(r.Features)
	return p
}

// SetFeatures gives a page other features, and forgets what came of the old ones.
func (p *Page) SetFeatures(f store.Features) {
	f.Out, f.Terms = nil, bounded(f.Terms)
	p.Features, p.Words, p.JudgedBy = f, nil, 0
}

func bounded(terms extract.Terms) extract.Terms {
	if len(terms.IDs) <= 2*maxBlockTerms {
		return terms
	}
	var few extract.Terms
	var sizes [extract.NumBlocks]int
	for i, term := range terms.IDs {
		if b := term.Block(); int(b) < len(sizes) && sizes[b] < maxBlockTerms {
			sizes[b]++
			few.IDs, few.Counts = append(few.IDs, term), append(few.Counts, terms.Counts[i])
		}
	}
	return few
}

// HostKey identifies a URL's host in tables.
func HostKey(url string) uint32 { return table.Hash(extract.Host(url)) }

// FolderKey identifies the folder that a URL's page stands in.
func FolderKey(url string) uint32 { return table.Hash(Folder(strings.TrimSuffix(url, "/"))) }

// Folder is a URL up to the last slash of its path.
func Folder(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return url[:strings.LastIndexByte(url, '/')+1]
}

// Path is what follows the host in a URL, less a file name such as index.html or index.php, which names nothing.
func Path(url string) string {
	_, rest, _ := strings.Cut(url, "//")
	start := strings.IndexAny(rest, "/?")
	if start < 0 {
		return ""
	}
	file, _, _ := strings.Cut(rest[start:], "?")
	folder, name := path.Split(file)
	if strings.TrimSuffix(name, path.Ext(name)) != "index" {
		return rest[start:]
	}
	return folder + rest[start+len(file):]
}

// PathText is a URL's Path as its words are read: "%E6%97%85" is a letter.
func PathText(address string) string {
	path := Path(address)
	if text, err := url.PathUnescape(path); err == nil {
		return text
	}
	return path
}

// Marks on the words of a referral's Context. Terms of the text block leave these bits free.
const (
	InAnchor = 1 << 31 // it is the anchor's; these come first
	InProse  = 1 << 30 // its link stands in running text, and not alone or in a list
)

// Unmarked is a word of a Context without its marks.
func Unmarked(word uint32) extract.Term { return extract.Term(word &^ (InAnchor | InProse)) }

// SplitContext parts a referral's Context into the words of its anchor, still marked, and those of a feed's summary.
func SplitContext(context []uint32) (anchor, summary []uint32) {
	n := slices.IndexFunc(context, func(word uint32) bool { return word&InAnchor == 0 })
	if n < 0 {
		return context, nil
	}
	return context[:n], context[n:]
}

// ProseShare is how much of the linking to some pages is done in running text. With few links it stays near a prior share.
func ProseShare(pages []*Page, prior float32) float32 {
	var prose table.Tally
	for _, p := range pages {
		for i := range p.Link.Referrals {
			context := p.Link.Referrals[i].Context
			prose.Add(num.One(len(context) > 0 && context[len(context)-1]&InProse != 0), 1)
		}
	}
	return prose.Rate(prior, 3)
}
