package store

import (
	"net/http"
	"time"

	"github.com/forage/forage/extract"
)

// Page is the small record of a stored page: enough to list and filter it.
type Page struct {
	ID        ID
	Seq       uint64 // 1, 2, ... in the order of commit, up to Totals.LastPage, with rare gaps; set by the store
	URL       string
	Title     string
	Language  string
	Depth     int
	Size      int // of its body and its rendering, in bytes; set by the store, and 0 if a release before 0.3.0 stored it
	FetchedAt time.Time
	ChangedAt time.Time // when a fetch last brought new content, or found the page gone or back
	FirstAt   time.Time // when it was first stored; zero until it changes, and set by the store

	Gone    Reason // why a revisit found it withdrawn, or zero; set by the store
	MovedTo string // where its URL now redirects, if that is why

	Print       extract.Fingerprint
	Repeat      Repeat // set by the store, as is DuplicateOf, unless it finds no repeat and the visit names one
	DuplicateOf string

	Verdict Verdict

	Reserved extract.Uses // by the page itself and by its site
	Site     SiteRights   // as they stood when it was last fetched whole
}

// SiteRights is what a site's own files say of the uses of one URL.
type SiteRights struct {
	Reserved extract.Uses // by its robots.txt
	Mining   bool         // its tdmrep.json reserves the URL, unless the page says otherwise

	// Whether those files were looked at. Releases before 0.3.0 looked at neither.
	ReadRobots, ReadMining bool
}

// Repeat says how a page repeats an earlier one.
type Repeat uint8

// The kinds of repeat.
const (
	Original Repeat = iota
	NearDuplicate
	ExactDuplicate
)

// Verdict is a page's label.
type Verdict struct {
	Label     string  // empty before the first model
	Score     float32 // the label's probability
	Relevance float32 // the probability of any target
	Wanted    bool    // the label is a target
	ByUser    bool
	ByJudge   bool
	Model     int // the version that gave it
}

// Source names who gave the label: user, judge or model.
func (v Verdict) Source() string {
	switch {
	case v.ByUser:
		return FromUser.String()
	case v.ByJudge:
		return FromJudge.String()
	}
	return "model"
}

// Features is what training reads, so that it need not parse a page again.
type Features struct {
	Terms    extract.Terms // without the in-link blocks, which come from the page's Link
	Stamp    uint64        // identifies the rules and the site template that made Terms
	Segments []uint32      // hashes of the page's segments, from which its site's template is learned
	Out      []ID          // the links on the page, each once
	Listing  float32       // the chance that it mainly lists other pages
	Sense    []byte        // its vector by a sentence encoder, as the learner packs it; nil until it has been encoded
}

// Response is a page as it was served, after content decoding. It holds no cookies and no credentials.
type Response struct {
	Status   int
	Header   http.Header
	Body     []byte
	Rendered []byte // the HTML, in UTF-8, after a browser ran the page's scripts; nil if none did
}

// Doc reads the page that was served at url, from its Rendered form if it has one.
func (r Response) Doc(url string) *extract.Doc {
	if r.Rendered == nil {
		return extract.Parse(url, r.Header, r.Body)
	}
	return extract.ParseConverted(url, r.Header, r.Rendered)
}

// Parts selects what a read brings with each Page.
type Parts uint8

// The parts of a Record.
const (
	WithLink Parts = 1 << iota
	WithFeatures
	WithResponse
)

// Record is a stored page with the parts that were asked for. The others are zero.
type Record struct {
	Page     Page
	Link     Link
	Features Features
	Response Response
}

// Revision brings a stored page up to date with a newer model.
type Revision struct {
	ID       ID
	Verdict  Verdict
	Features *Features // nil keeps the stored ones
}

// Label is the word of the user, or of the judge, on a URL. The page need not be stored.
type Label struct {
	URL    string
	Label  string // empty takes the label back
	At     time.Time
	Source Source
	Reason string // the judge's
}

// Source says who gave a label.
type Source uint8

// The sources of labels. The judge is a language model: it never replaces or takes back a label of the user's.
const (
	FromUser Source = iota
	FromJudge
)

// String gives the name that output shows.
func (s Source) String() string {
	if s == FromJudge {
		return "judge"
	}
	return "user"
}

// Example is a page that serves only to learn from. It is neither counted nor exported.
type Example struct {
	URL      string
	Response Response
	InLinks  []extract.InLink
}
