// Package visit does the work of one link that needs no shared state: it fetches, reads, labels, scores and compresses.
//
// A Job goes in and an Outcome comes out. Neither is changed afterwards, so any number of visits run side by side.
// Nothing here writes to the store, or decides what a failure means for a host.
package visit

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Kind says what a job's request is for.
type Kind uint8

// The kinds of job.
const (
	None    Kind = iota // the link is settled without a request
	Page                // the link's page
	Example             // the same, only to learn from
	Sitemap
	Robots // the robots.txt, or then the tdmrep.json, that must be read before the link
	Lookup // the address of its host, by which hosts on one server share a pace
)

// KindNoIndex is the Reason.Kind of a page that asks not to be indexed.
const KindNoIndex = "noindex"

// Job is one request to make.
type Job struct {
	Kind     Kind
	Link     *store.Link
	Policy   *policy.Policy
	Permit   *Permit          // for Robots: where to ask
	Site     store.SiteRights // for a page: what its site's files reserve
	Sitemaps []string         // that the host's robots.txt names, to be queued with this visit
}

// MayAddPage reports whether the job counts against a budget of pages.
func (j *Job) MayAddPage() bool { return j.Kind == Page && j.Link.Seq == 0 }

// Outcome is what came of a Job.
type Outcome struct {
	Visit store.Visit // packed for its commit; its State stays Queued unless the response settles the link

	Err      error          // why no response came
	Response fetch.Response // without its body
	EndedAt  time.Time
	Refusal  store.Reason // how the site turned the request away, if it did

	Loss string // what was left unread of a document that was read in part

	Address  netip.Addr // for Lookup
	Doc      *extract.Doc
	Hash     uint64               // of a page that the store will not compare with others, or 0
	Promises map[store.ID]float32 // the scores of the links found, as far as they look new
	Permit   *Permit              // for Robots: what is known now; nil if the origin is closed for the moment

	// Of a stored page:
	WasGone     bool
	Replacement *Replacement // nil unless most of its text has given way to another

	reserved      int64 // room for its links
	reservedBytes int64 // and for a large body
}

// Options are the settings that bear on a visit.
type Options struct {
	RenderShells bool // run the pages that arrive as empty shells in a browser
	RenderAll    bool
	KeepNoIndex  bool
	Purpose      extract.Uses // withhold the pages that are reserved against any of these
	LoggedIn     bool
	DatesOnly    bool // take no links from a sitemap that the user did not name
}

// Visitor makes visits. It is safe for concurrent use.
type Visitor struct {
	options Options
	client  *fetch.Client
	records store.Records
	permits *Permits
	reading singleflight.Group // robots.txt for rendered pages, by origin
	scored  policy.Scored
	room    room
}

// New returns a Visitor. It reads records for the validators of a revisit, and to look up a rel=canonical.
func New(client *fetch.Client, records store.Records, permits *Permits, options Options) *Visitor {
	return &Visitor{options: options, client: client, records: records, permits: permits, room: newRoom()}
}

// attempt is an Outcome in the making.
type attempt struct {
	*Visitor
	Job
	out     Outcome
	hasCore bool
}

// Do makes a job's request, and reads what comes back. Release the outcome when it is no longer needed.
func (v *Visitor) Do(ctx context.Context, job Job) (outcome *Outcome) {
	a := &attempt{Visitor: v, Job: job}
	a.out.Visit = store.Visit{ID: job.Link.ID, URL: job.Link.URL, State: store.Queued, Sitemaps: job.Sitemaps}
	defer a.leaveCore()
	defer func() { // pages are the web's input to many parsers, and one page must not end a crawl of days
		if fault := recover(); fault != nil {
			v.Release(&a.out)
			reason := store.Reason{Kind: "internal error", Detail: fmt.Sprint(fault)}
			outcome = &Outcome{EndedAt: time.Now(), Visit: store.Visit{ID: job.Link.ID, URL: job.Link.URL, State: store.Failed, Reason: reason}}
		}
	}()
	switch job.Kind {
	case Lookup:
		a.out.Address = v.client.Address(ctx, job.Link.URL)
	case Robots:
		a.out.Permit, a.out.Response, a.out.Err = v.readRobots(ctx, job.Permit)
		a.out.EndedAt = time.Now()
	case Sitemap:
		a.readSitemap(ctx)
	default:
		a.readPage(ctx)
	}
	a.out.Response.Body = nil
	a.out.Refusal = a.refusal()
	a.out.Promises = job.Policy.Promises(job.Link, a.out.Visit.Found, &v.scored)
	a.out.Visit.Pack()
	a.reserve(ctx)
	return &a.out
}

// get makes the job's request, and reports whether an answer came.
func (a *attempt) get(ctx context.Context, request fetch.Request) bool {
	request.Room = a.reserveBytes
	a.out.Response, a.out.Err = a.client.Get(ctx, request)
	a.out.EndedAt = time.Now()
	if a.out.Response.Status/100 == 2 {
		a.takeCore(ctx)
	}
	return a.out.Err == nil
}

func (a *attempt) settle(state store.State, reason store.Reason) {
	a.out.Visit.State = state
	a.out.Visit.Reason = reason
}

func (a *attempt) redirect(target string, temporary bool) {
	a.out.Visit.State = store.Redirected
	a.out.Visit.Target = target
	a.out.Visit.Temporary = temporary
}
