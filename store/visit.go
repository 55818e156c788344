package store

import "time"

// Visit is the outcome of taking one link from the queue. It commits whole or not at all.
type Visit struct {
	ID  ID
	URL string

	// State is the link's new state. Queued means a passing error: Tries grows and the link stays.
	// A link that already has a page keeps it, and goes back to Stored, unless Page replaces it.
	State  State
	Reason Reason

	// Gone says that the page which the link has is withdrawn, at At, for Reason or because it now leads to Target.
	Gone bool
	// Doubted says that the site answered as one that is failing may. The link keeps its page, and is due again.
	Doubted bool
	// Change says how Page compares with the one that it replaces.
	Change Change

	// Target is where a Redirected link leads. The target inherits the link's depth, flags, evidence and in-links,
	// with one more hop, and is ranked. Links found later to the old URL count for the target too.
	Target string
	// Temporary queues the target again if it has itself redirected before, which is how a site that sends a visitor
	// round for a cookie gets its second request. A permanent redirect follows the stored chain, and fails if that loops.
	Temporary bool

	// Page and its parts are set when State is Stored. Page is nil if a revisit found the page unchanged,
	// which only moves its FetchedAt to At.
	Page     *Page
	Features Features
	Response Response
	At       time.Time

	// Example is set when the fetch was for an example alone. It clears Link.Example.
	Example *Example

	// Found are the links on the page, each once, or the entries of a sitemap, whose referrals make no edges.
	// They are one deeper than the link visited. Finding a link again on the same page adds no evidence.
	Found []Found

	// Sitemaps are further sitemaps to read: those that robots.txt or a sitemap index names.
	Sitemaps []string

	Dates Dates // of a sitemap or a feed

	packed *packedVisit
}

// Change says whether a reader would find a page changed.
type Change uint8

// The kinds of Change.
const (
	Uncompared Change = iota // the fingerprints decide
	Same
	Edited
)

// Batch is the visits that share a commit.
type Batch struct {
	Worker string // empty needs no lease, for a program that has the crawl to itself
	Visits []Visit
	Paces  []Pace // of the hosts visited, or only asked for robots.txt

	// A visit whose host the worker no longer holds, or whose new page would pass a limit, is refused and its link
	// stays queued. Zero is no limit.
	MaxPages     int
	MaxSitePages int

	// Again are settled links to queue once more, after the visits.
	Again []ID
	// Refresh marks as Fresh what has appeared on a page or in a list, and queues what a list's dates say has changed.
	Refresh bool

	// ExactDepth carries a shorter way to a stored page on to all that hangs from it, as a depth limit needs.
	ExactDepth bool
}

// Receipt says what a commit did.
type Receipt struct {
	Refused []ID   // visits that were not applied
	Pages   []Page // pages stored, with Seq and Repeat set
	Queued  []Link // links that joined the queue or changed in it
	Sites   []Site // sites that gained pages; their Queued is not filled in
	Totals  Totals
}

// Addition asks for a URL to be queued, at depth 0. An example keeps its depth, or is Unreached.
type Addition struct {
	URL     string
	Score   float32 // a queued link with a higher score keeps it
	Given   float32 // raises Link.Given
	Seed    bool
	Example bool
	Sitemap bool

	// Referral is evidence for a link that a search found. Only a link that is open is queued by it.
	Referral *Referral

	Again bool // queues this very link, at its own depth, if it is Failed, Withheld, Redirected or Read, and nothing else

	// Withdraw queues nothing. A link that waits as an example goes back to Score, or leaves the queue if Unreached.
	// With Seed, it is the seed that is withdrawn.
	Withdraw bool
}

// Added is what became of an Addition.
type Added struct {
	Before State // open and Failed links are queued, as are Withheld and gone ones that the user names; Queued ones are raised; redirects are followed
	Gone   bool  // it was Stored, and its page gone
	Raised int   // for a Stored page and a Given above 0: the queued links on it that were raised to Given
}
