package crawler

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/partial"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// The backlog is the visits that have ended and are not yet committed. A crash repeats them, and they fill memory, so
// no request begins while it is past one of these limits.
const (
	backlogPerWorker = 2 // requests
	backlogLeast     = 16
	backlogVisits    = 512 // those that needed no request too

	// One commit takes no more visits once they have this many links. More would seldom fit one of Badger's transactions.
	commitLinks = 1200
)

// committer stores the visits that have ended, behind the fetches, and reads the hosts' queues ahead of them.
//
// It makes one trip to the store at a time: a commit of all that has ended since the last, and then the reads. So a
// queue that it brings back never holds a link that the scheduler has seen committed.
type committer struct {
	background[*trip]
	store    store.Store
	worker   string
	options  *Options
	reporter *reporter

	// Only the trips touch these.
	recent  policy.Recent
	partial partial.Keeper

	waiting []*flight
	paces   []store.Pace
	again   []store.ID
	losses  []partial.Loss

	// Of the trip under way:
	flights []*flight
	scope   *scope.Scope
	reading bool // it will bring queues
}

// trip is one commit and one read, either of which may be empty.
type trip struct {
	policy   *policy.Policy
	flights  []*flight
	paces    []store.Pace
	again    []store.ID
	losses   []partial.Loss
	want     frontier.Want
	wrote    bool
	maxPages int
	choosy   bool

	receipt store.Receipt
	queues  [][]store.Link
	widened bool // a seed's redirect has changed the policy's scope
}

// hasRoom reports whether the backlog, of which so many visits took a request, is within its limits.
func (c *committer) hasRoom(requests int) bool {
	most := max(backlogPerWorker*c.options.Workers, backlogLeast)
	return requests < most && len(c.waiting)+len(c.flights) < max(backlogVisits, most)
}

// add has a flight's visit committed.
func (c *committer) add(f *flight) {
	c.waiting = append(c.waiting, f)
	if f.outcome != nil && (f.visit.Page != nil || f.visit.State == store.Read) {
		c.addReading(f.visit.URL, f.outcome.Loss)
	}
}

// addPace has a host's pace committed.
func (c *committer) addPace(pace store.Pace) { c.paces = append(c.paces, pace) }

// addReading has it recorded, with the next commit, whether a document was read whole.
func (c *committer) addReading(url, loss string) {
	c.losses = append(c.losses, partial.Loss{URL: url, Detail: loss})
}

// queueAgain has settled links queued once more.
func (c *committer) queueAgain(ids []store.ID) { c.again = append(c.again, ids...) }

// returned ends the trip under way.
func (c *committer) returned() { c.flights, c.reading = nil, false }

func (c *committer) hasWork() bool { return c.busy() || len(c.waiting) > 0 || len(c.again) > 0 }

// lags reports whether a link may yet be committed as an older scope had it.
func (c *committer) lags(p *policy.Policy) bool {
	turnedDown := func(f *flight) bool { return f.outcome == nil && f.job.Policy.Scope != p.Scope }
	return c.busy() && c.scope != p.Scope || slices.ContainsFunc(c.flights, turnedDown) || slices.ContainsFunc(c.waiting, turnedDown)
}

// begin loads a trip and starts it, if there is anything to write or read. Mail is what other workers have found for
// this one.
func (c *committer) begin(ctx context.Context, t *trip, mail bool) {
	n := 0
	for links := 0; n < len(c.waiting) && links < commitLinks; n++ {
		links += len(c.waiting[n].visit.Found)
	}
	t.wrote = n > 0 || len(c.paces) > 0 || len(c.again) > 0 || mail
	if !t.wrote && len(t.want.Hosts) == 0 {
		return
	}
	t.flights, t.paces, t.again, t.losses = c.waiting[:n], c.paces, c.again, c.losses
	c.waiting = slices.Clone(c.waiting[n:])
	c.paces, c.again, c.losses = nil, nil, nil
	c.flights = t.flights
	c.scope = t.policy.Scope
	c.reading = len(t.want.Hosts) > 0
	c.start(ctx, func(ctx context.Context) (*trip, error) {
		if err := c.write(ctx, t); err != nil {
			return nil, err
		}
		return t, c.read(ctx, t)
	})
}

func (c *committer) write(ctx context.Context, t *trip) (err error) {
	if !t.wrote {
		return nil
	}
	batch := store.Batch{
		Worker:       c.worker,
		Paces:        t.paces,
		Again:        t.again,
		Refresh:      c.options.Refresh,
		MaxPages:     t.maxPages,
		MaxSitePages: c.options.Scope.MaxSitePages,
		ExactDepth:   c.options.Scope.MaxDepth != nil,
	}
	promises := map[store.ID]float32{}
	for _, f := range t.flights {
		batch.Visits = append(batch.Visits, f.visit)
		if f.outcome != nil && f.job.Policy.Model == t.policy.Model {
			maps.Copy(promises, f.outcome.Promises)
		}
		if err := c.followSeed(ctx, t, f); err != nil {
			return err
		}
	}
	// First, so that a kill leaves no loss unrecorded.
	if err := c.partial.Note(ctx, c.store, t.losses); err != nil {
		return err
	}
	if t.receipt, err = c.store.Commit(ctx, batch, t.policy.Ranker(promises)); err != nil {
		return err
	}
	c.scoreMerged(t, promises)
	for _, f := range t.flights {
		if !slices.Contains(t.receipt.Refused, f.visit.ID) {
			c.reporter.visited(f, storedPage(f, &t.receipt), t.policy)
		}
	}
	return nil
}

// scoreMerged scores the committed links whose evidence is more than their promise went by. Where harvest does not
// come first, a link that has gained little keeps its last score.
func (c *committer) scoreMerged(t *trip, promises map[store.ID]float32) {
	var due []*store.Link
	for i := range t.receipt.Queued {
		link := &t.receipt.Queued[i]
		promise, ok := promises[link.ID]
		kept := ok && promise == link.Score && link.InLinks == 1
		if !kept && (t.choosy || !c.recent.Reuse(link, t.policy)) {
			due = append(due, link)
		}
	}
	scoreAll(due, t.policy)
	for _, link := range due {
		c.recent.Note(link, t.policy)
	}
}

// followSeed fits the scope to where a seed redirects inside its own domain.
func (c *committer) followSeed(ctx context.Context, t *trip, f *flight) error {
	if !f.task.Link.Seed || f.visit.State != store.Redirected {
		return nil
	}
	target := f.visit.Target
	if !t.policy.Scope.Lands(f.visit.URL, target) || t.policy.Refuses(target) {
		return nil
	}
	err := scope.Edit(ctx, c.store, func(edits *scope.Edits) { edits.Landings = append(edits.Landings, target) })
	if err != nil {
		return err
	}
	widened := *t.policy
	widened.Scope, err = scope.Load(ctx, c.store)
	t.policy = &widened
	t.widened = true
	return err
}

func (c *committer) read(ctx context.Context, t *trip) (err error) {
	if len(t.want.Hosts) == 0 {
		return nil
	}
	t.queues, err = c.store.Queues(ctx, t.want.Hosts, t.want.Limit)
	scoreAll(each(t.queues...), t.policy)
	return err
}

// rescore is for a trip that a new policy has overtaken.
func (t *trip) rescore(p *policy.Policy) {
	scoreAll(append(each(t.queues...), each(t.receipt.Queued)...), p)
}

func each(lists ...[]store.Link) (links []*store.Link) {
	for _, list := range lists {
		for i := range list {
			links = append(links, &list[i])
		}
	}
	return links
}

// scoreAll spreads the work over the cores, where there is enough of it.
func scoreAll(links []*store.Link, p *policy.Policy) {
	const least = 64
	var parts sync.WaitGroup
	for part := range slices.Chunk(links, max(least, len(links)/runtime.GOMAXPROCS(0)+1)) {
		parts.Go(func() {
			for _, link := range part {
				p.Score(link)
			}
		})
	}
	parts.Wait()
}
