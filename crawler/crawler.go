// Package crawler runs a focused crawl: it leases hosts, fetches their best links politely, labels the pages, commits
// each visit whole, and keeps the model that steers it up to date.
//
// A scheduler owns the frontier and decides what comes next. Its stages own their state and run beside it: the workers,
// the committer, the leaser, the watcher, the trainer and the sweeper. It learns of the user's labels, added links and
// other workers through the store alone.
package crawler

import (
	"context"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/store"
)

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
	Stop     Stop
	Reason   string // Stop, in a sentence
	Began    time.Time
	Totals   store.Totals
	Fetched  int // pages stored by this run
	Shells   int // of those, empty shells that scripts would have filled
	Reserved int // of those fetched, pages that are reserved against some use

	Revisits Revisits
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
	return run(ctx, crawl, client, &options)
}
