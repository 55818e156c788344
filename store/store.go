// Package store keeps a crawl: its links, queue, pages, labels and models.
//
// Its promise is the commit: a page, its response, its features, its edges and its queue entries are stored together
// or not at all. A crash may repeat a fetch, but never loses a page's links. It knows no classifier: a model is bytes.
package store

import (
	"context"
	"time"
)

// Store is a crawl, as the process that runs it sees it. Every method is safe for concurrent use.
type Store interface {
	Records

	// Heartbeat renews, releases and leases hosts, and elects the leader.
	Heartbeat(ctx context.Context, beat Heartbeat) (Grant, error)

	// Commit applies visits. Each open link that they find, or redirect to, is merged with its new evidence and ranked;
	// a new link reaches the Ranker as Unknown.
	Commit(ctx context.Context, batch Batch, rank Ranker) (Receipt, error)

	// Queues is Queue for many hosts in one call: up to limit links of each.
	Queues(ctx context.Context, hosts []string, limit int) ([][]Link, error)

	// Sweep judges the links of a scan again, and writes those whose state changed or whose score moved enough to matter.
	// It returns where to go on, or 0 at the end.
	Sweep(ctx context.Context, scan LinkScan, rank Ranker) (ID, error)

	// Revisit queues the pages that were fetched before a time, wanted ones first, and returns how many.
	Revisit(ctx context.Context, before time.Time) (int, error)

	// Refresh queues the links whose Schedule is due, and returns how many. It passes over those that were checked less
	// than rest ago, unless they are lists or listings, or there is a sign of change.
	Refresh(ctx context.Context, now time.Time, rest time.Duration) (int, error)

	// rules lets Copy see through a Store that embeds another.
	rules() *crawl
}

// Records is the part of a Store that commands need. Its arguments and results are plain data and no call holds
// state, so it can be served to another process.
type Records interface {
	Counts(ctx context.Context) (Counts, error)
	// Sites lists the sites with the most wanted pages, then the most pages.
	Sites(ctx context.Context, limit int) ([]Site, error)
	Workers(ctx context.Context) ([]Worker, error)
	// Paces gives the pace of each host named; with no name, of the hosts that are failing.
	Paces(ctx context.Context, hosts []string) ([]Pace, error)

	// Links gives one link for each id, in order; an Unknown one where there is none.
	Links(ctx context.Context, ids []ID) ([]Link, error)
	// ScanLinks gives links in the order of their ids, and where to go on, or 0 at the end.
	ScanLinks(ctx context.Context, scan LinkScan) ([]Link, ID, error)
	// Queue gives the best queued links of a host, or of all hosts if host is empty, best first; ties go to the shallower.
	Queue(ctx context.Context, host string, limit int) ([]Link, error)
	// InLinks gives, for each id, every page that links to it, directly or through redirects, each once.
	InLinks(ctx context.Context, ids []ID) ([][]ID, error)
	// Add queues URLs, and is durable when it returns.
	Add(ctx context.Context, additions []Addition) ([]Added, error)

	// Pages gives one record for each id, in order; one with Page.Seq 0 where there is none.
	Pages(ctx context.Context, ids []ID, parts Parts) ([]Record, error)
	// ScanPages gives up to limit pages whose Seq is above after, in order. It passes over unused numbers, so a
	// caller that wants a range of numbers must drop those past its end.
	ScanPages(ctx context.Context, after uint64, limit int, parts Parts) ([]Record, error)
	// Revise stores newer verdicts and features, and keeps the counts true.
	Revise(ctx context.Context, revisions []Revision) error

	// Labels gives the labels of the user and of the judge, oldest first. A URL has at most one.
	Labels(ctx context.Context) ([]Label, error)
	// LabelsOf gives one label for each id, in order; a zero one where there is none.
	LabelsOf(ctx context.Context, ids []ID) ([]Label, error)
	// PutLabels is durable when it returns. It passes over the judge's word on a URL that the user has labelled.
	PutLabels(ctx context.Context, labels []Label) error
	// Examples gives up to limit examples whose id is above after, in the order of their ids.
	Examples(ctx context.Context, after ID, limit int) ([]Example, error)
	PutExamples(ctx context.Context, examples []Example) error

	// Model gives the newest model, or version 0. PutModel fails with ErrStaleModel unless version is newer.
	Model(ctx context.Context) (version int, data []byte, err error)
	PutModel(ctx context.Context, version int, data []byte) error

	// Note gives a named value, such as the settings or why the crawl stopped, or nil. PutNote is durable when it returns.
	Note(ctx context.Context, name string) ([]byte, error)
	PutNote(ctx context.Context, name string, value []byte) error
	// SwapNote is PutNote if the note still has its old value, and reports whether it had.
	SwapNote(ctx context.Context, swap NoteSwap) (bool, error)

	Close() error
}

// LinkScan is one step of a walk over links.
type LinkScan struct {
	States []State // none means all
	After  ID
	Limit  int // the most links to look at, so a step may match fewer, or none, and still not be the last
}

// The notes that more than one package reads.
const (
	NoteStop   = "stop"   // why the crawl last stopped, in a sentence; empty while it runs
	NotePaused = "paused" // not empty while the user wants no fetches
)
