// Package crawler runs a focused crawl: it leases hosts, fetches their best links politely, labels the pages, commits
// each visit whole, and keeps the model that steers it up to date.
//
// One goroutine, the engine, owns the frontier and makes every commit. Fetching, reading pages, training and sweeping
// happen beside it. It learns of the user's labels, added links and other workers through the store alone.
package crawler

import (
	"context"
	"errors"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// The defaults for Options that are left at zero.
const (
	DefaultDelay   = time.Second
	DefaultWorkers = 32
)

// NoDelay is the Options.Delay for no pause between requests to a host. Crawl-delay and Retry-After still hold.
const NoDelay time.Duration = -1

// Options say what a crawl looks for and how. Seeds alone are enough.
type Options struct {
	Seeds []string    // they also serve as Scope.Seeds, and as Goal.Seeds if nothing else says what is wanted
	Scope scope.Rules // where the crawl may go
	Goal  learn.Goal  // what it wants; labels and examples are read from the store
	Fetch fetch.Options

	// The budgets. Zero is no limit.
	MaxPages     int           // stored, over all runs
	MaxRelevant  int           // stored and labelled as a target, over all runs
	MaxTime      time.Duration // for this run
	MinLinkScore float64       // links that score less stay queued
	StopBelow    float64       // the share of wanted pages, among the last hundred, under which the crawl stops

	Breadth bool                      // fetch in the order of depth, with no steering
	Steer   func(*store.Link) float32 // scores links in the link model's place; must be safe for concurrent use

	Delay    time.Duration // the least pause between requests to a host
	Workers  int           // requests under way
	PerHost  int           // requests under way to one host; 0 means 1
	Sitemaps bool
	Render   Render
	Revisit  time.Duration // fetch stored pages again if they are older than this

	KeepNoIndex bool // store pages that ask not to be indexed: for looking at named pages, not for building a corpus

	// The callbacks are called one at a time, and the crawl waits for them.
	OnPage     func(Page)     // for each page, once it is stored and labelled
	OnProgress func(Progress) // several times a second
	OnNotice   func(string)   // for what the user should know now; may hold text from the web
}

// Render says which pages are run in a browser.
type Render uint8

// The choices of Render.
const (
	RenderNever Render = iota
	RenderAuto         // pages that arrive as empty shells
	RenderAlways
)

// Page is a stored page, with the label that the model of the moment gave it.
type Page struct {
	store.Page
	Doc *extract.Doc
}

// Progress is a running crawl's state.
type Progress struct {
	store.Totals
	Rate    float64 // pages a second, lately
	Recent  float64 // the share of wanted pages, among the last hundred of this run
	Waiting string  // why nothing is being fetched, if it is anything but the hosts' delay
	Elapsed time.Duration
}

// Result says how a run ended.
type Result struct {
	Stop    Stop
	Reason  string // Stop, in a sentence
	Totals  store.Totals
	Fetched int // pages stored by this run
	Shells  int // of those, empty shells that scripts would have filled
}

// Run crawls until a budget is reached, nothing is left to fetch, or ctx is cancelled, which is a clean stop and no
// error. Running again on the same store goes on from there. Several processes may run on one shared store.
func Run(ctx context.Context, crawl store.Store, options Options) (Result, error) {
	options, err := options.complete()
	if err != nil {
		return Result{}, err
	}
	client, err := fetch.New(options.Fetch)
	if err != nil {
		return Result{}, err
	}
	defer client.Close()
	if options.Render != RenderNever {
		if err := client.StartBrowser(ctx); err != nil {
			return Result{}, err
		}
	}
	return newEngine(crawl, client, options).run(ctx)
}

// complete checks the options and fills in their defaults.
func (o Options) complete() (Options, error) {
	seeds := make([]string, len(o.Seeds))
	var problems []error
	for i, typed := range o.Seeds {
		var err error
		seeds[i], err = extract.ParseSeed(typed)
		problems = append(problems, err)
	}
	o.Seeds = seeds
	if len(o.Scope.Seeds) == 0 {
		o.Scope.Seeds = seeds
	}
	if o.Delay == 0 {
		o.Delay = DefaultDelay
	}
	if o.Workers <= 0 {
		o.Workers = DefaultWorkers
	}
	o.Delay, o.PerHost = max(o.Delay, 0), max(o.PerHost, 1)
	o.Fetch.Workers, o.Fetch.PerHost = o.Workers, o.PerHost
	_, err := scope.New(o.Scope)
	return o, errors.Join(append(problems, err)...)
}

// steered reports whether links are scored by the model.
func (o *Options) steered() bool { return !o.Breadth && o.Steer == nil }

// choosy reports whether a poor fetch costs the user something. Then harvest comes first, and workers may idle.
func (o *Options) choosy() bool {
	return !o.Breadth && (o.MaxPages > 0 || o.MaxRelevant > 0 || o.StopBelow > 0)
}
