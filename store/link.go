package store

import (
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/extract"
)

// ID identifies a URL. Spellings that every server treats alike share one. Zero is no URL.
type ID uint64

// IDOf identifies a normalised URL.
func IDOf(url string) ID {
	return max(ID(xxhash.Sum64String(extract.Key(url))), 1)
}

// State is what has become of a link.
type State uint8

// The states of a link. Only Queued, Outside and Trap links are open: a Ranker may still move them.
const (
	Unknown    State = iota // the store has no such link
	Queued                  // waits to be fetched
	Outside                 // beyond the scope, the depth or its site's budget; wider settings queue it
	Stored                  // its page is in the store
	Redirected              // leads to Link.Target
	Failed                  // its fetch failed for good
	Withheld                // closed by robots.txt, noindex, or a not-found page served as found
	File                    // no page, but an image, an archive or the like; not downloaded
	Trap                    // withheld as part of an endless space of URLs; a link from elsewhere may still queue it
	Read                    // a sitemap or a feed that was asked for
)

// Open reports whether a Ranker may still move a link in this state.
func (s State) Open() bool { return s == Unknown || s == Queued || s == Outside || s == Trap }

// Reason says why a link is in its state.
type Reason struct {
	Kind   string // a short fixed name that status counts by, such as "robots.txt", "calendar" or "HTTP 404"
	Detail string // the rule or the error, for explain
}

// ReasonList is the Reason.Kind of a link that was Read, and was a sitemap or a feed.
const ReasonList = "sitemap"

// Unreached is the Depth of a link that was only ever asked for as an example.
const Unreached = math.MaxUint16

// ReasonUnreached is why an Unreached link is Outside.
var ReasonUnreached = Reason{Kind: "example", Detail: "it was only named as an example, and no crawled page links to it"}

// The priorities of what must be fetched first. They lie above 1, where no model's score reaches.
const (
	ScoreFresh   = 1.01 // and up, short of the next
	ScoreSitemap = 1.5
	ScoreSeed    = 2
	ScoreExample = 2.5
	ScoreRevisit = 3 // and up to 4
	ScoreList    = 5 // a sitemap or a feed that a refresh reads again
)

// MaxRedirects is the longest chain of redirects that a crawl fetches.
const MaxRedirects = 10

// MaxReferrals is how many referrals a link keeps.
const MaxReferrals = 12

// Link is all that is known of one URL without its page.
type Link struct {
	ID     ID
	URL    string
	State  State
	Reason Reason
	Depth  int    // the fewest links from a seed
	Target string // where a Redirected link leads
	Hops   int    // redirects that led here
	Tries  int    // fetches that ended in a passing error
	Seq    uint64 // of its page, or 0 if it has none; a link queued for a revisit keeps it

	Seed    bool    // named by the user, or the end of such a link's redirects
	Example bool    // wanted as an example, whether or not it is in scope
	Sitemap bool    // a sitemap to read, not a page
	Fresh   bool    // a refresh has found it new, or is trying it again
	Given   float32 // the first priority that add gave it, or 0

	Score float32 // its priority: 0 to 1, or above 1 for what must be fetched first

	Schedule *Schedule // nil until it is needed

	// The evidence. InLinks grows while the link is open, and is an estimate once it is large; Referrals keeps the most relevant few.
	InLinks   int
	Referrals []Referral
}

// Sources returns the in-links that the link keeps.
func (l *Link) Sources() []extract.InLink {
	sources := make([]extract.InLink, len(l.Referrals))
	for i := range l.Referrals {
		sources[i] = l.Referrals[i].Source
	}
	return sources
}

// Referral is one page's link to another: the evidence for fetching it.
type Referral struct {
	From      ID // set by the store; 0 for a sitemap
	Source    extract.InLink
	Relevance float32  // of the linking page, when it was fetched
	Context   []uint32 // hashed words of the anchor, or of a feed entry's title and summary, as the link model reads them
	Path      uint32   // see extract.Link
	Segment   uint32   // hash of the text that the link stands in, which tells a site's template
	Region    extract.Region
	Siblings  uint16 // how many links on the page share its Path
	NoFollow  bool   // recorded as an edge, but no reason to fetch
}

// Found is a link as it was found on a page.
type Found struct {
	ID       ID
	URL      string
	Referral Referral
}

// Ranker decides about an open link whose evidence changed. It sets State, Reason and Score and nothing
// else. It runs inside a transaction, perhaps more than once, so it must be quick and must not call the store.
type Ranker func(*Link)
