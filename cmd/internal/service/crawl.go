package service

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
)

// maxNotices is how many notices a crawl remembers.
const maxNotices = 10

// ErrEnded is the answer to a change that comes too late.
var ErrEnded = errors.New("the crawl has ended")

// Crawl is an open crawl. It runs until the engine's stop rule holds, and then ends, or idles until there is more to
// do. Its Session is for the goroutine that runs it, and for its events. Its own methods are safe for concurrent use.
type Crawl struct {
	*session.Session
	events Events
	passes passes

	woken chan struct{} // tells a crawl that idles to look at asked
	done  chan struct{} // closed once it is released

	// These may be read after that.
	result crawler.Result
	err    error

	mu      sync.Mutex
	asked   request
	last    crawler.Stop // why it rests, if it does
	ended   bool
	cancel  context.CancelFunc // ends what Start began
	notices []string
}

// request is what the user has asked for since the last run began. A later one includes the earlier.
type request uint8

const (
	nothing   request = iota
	moreLinks         // there are more, which matters to a crawl that ran out of them
	goOn
)

func newCrawl(events Events) *Crawl {
	return &Crawl{events: events, woken: make(chan struct{}, 1), done: make(chan struct{})}
}

// Run crawls until the crawl comes to rest. With stay, or with Options.Every, it then idles until the user asks for
// more or a pass is due, and only ctx ends it.
func (c *Crawl) Run(ctx context.Context, stay bool) error {
	defer c.end()
	stay = stay || c.Options.Every > 0
	if err := c.passes.resume(ctx, c.Session); err != nil {
		return err
	}
	for {
		c.passes.prepare(&c.Options)
		result, err := c.runToRest(ctx, stay)
		c.result = result
		if err == nil && ctx.Err() == nil {
			err = c.passes.ended(ctx, c.Store, result)
		}
		if err == nil && c.events.Stopped != nil {
			err = c.events.Stopped(result)
		}
		if err != nil || !stay || !c.idle(ctx) {
			return err
		}
	}
}

// NextPass is when a crawl with Options.Every is next refreshed. It is for Events.Stopped.
func (c *Crawl) NextPass() time.Time { return c.passes.next }

// runToRest runs again if the user has asked for more meanwhile, since that may have come just too late for the run.
func (c *Crawl) runToRest(ctx context.Context, stay bool) (crawler.Result, error) {
	result, err := c.Session.Run(ctx)
	for err == nil && ctx.Err() == nil && !c.rest(result.Stop, stay) {
		before := result
		c.Options.Revisit = 0 // or all would be fetched once more
		result, err = c.Session.Run(ctx)
		result.Began = before.Began
		result.Fetched += before.Fetched
		result.Shells += before.Shells
		result.Revisits = before.Revisits
	}
	return result, err
}

// rest notes why a run has stopped, and reports whether that stands. A crawl that does not stay has then ended.
func (c *Crawl) rest(stop crawler.Stop, stay bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = stop
	if c.takeRequest() && stop != crawler.StopMaxTime {
		c.last = crawler.StopInterrupted
		return false
	}
	c.ended = !stay
	return true
}

// takeRequest reports whether the user has asked for something that may undo the last stop. It needs the lock.
func (c *Crawl) takeRequest() bool {
	asked := c.asked
	c.asked = nothing
	return asked == goOn || asked == moreLinks && (c.last == crawler.StopExhausted || c.last == crawler.StopHostsFailing)
}

// idle waits, with no work at all, and reports whether there is more to do.
func (c *Crawl) idle(ctx context.Context) bool {
	var due <-chan time.Time
	if next := c.passes.next; !next.IsZero() {
		due = time.After(time.Until(next))
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-due:
			c.passes.fallDue()
			c.wakes()
			return ctx.Err() == nil
		case <-c.woken:
			if c.wakes() {
				return ctx.Err() == nil
			}
		}
	}
	return false
}

func (c *Crawl) wakes() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.takeRequest() && !c.passes.due {
		return false
	}
	c.last = crawler.StopInterrupted
	return true
}

// ask needs the lock.
func (c *Crawl) ask(r request) {
	c.asked = max(c.asked, r)
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// Wake says that links were queued or allowed. A crawl that had run out of them goes on.
func (c *Crawl) Wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ask(moreLinks)
}

// Limits are a change of budget. A nil one stays as it is, and 0 is no limit.
type Limits struct {
	MaxPages    *int `json:"max_pages"`
	MaxRelevant *int `json:"max_relevant"`
}

// GoOn changes the budget, which a running crawl follows without stopping. One that idles goes on, and is rid of a
// rule that stopped it and would do so again at once.
func (c *Crawl) GoOn(ctx context.Context, limits Limits) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return ErrEnded
	}
	budget, err := crawler.LoadBudget(ctx, c.Store)
	if err != nil {
		return err
	}
	before := budget
	if limits.MaxPages != nil {
		budget.MaxPages = *limits.MaxPages
	}
	if limits.MaxRelevant != nil {
		budget.MaxRelevant = *limits.MaxRelevant
	}
	if c.last == crawler.StopBelow {
		budget.StopBelow = 0
	}
	if c.last == crawler.StopMinLinkScore {
		budget.MinLinkScore = 0
	}
	if budget != before {
		if err := crawler.SetBudget(ctx, c.Store, budget); err != nil {
			return err
		}
		if c.events.Budget != nil {
			c.events.Budget(budget)
		}
	}
	c.ask(goOn)
	return nil
}

// Start is Run in the background, with no staying. The crawl is closed when it ends.
func (c *Crawl) Start(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		c.err = errors.Join(c.Run(ctx, false), c.Session.Close())
		c.cancel()
		close(c.done)
	}()
}

// Stop ends a crawl that Start began, cleanly, and waits for it.
func (c *Crawl) Stop() {
	c.mu.Lock()
	cancel := c.cancel
	c.mu.Unlock()
	if cancel != nil {
		cancel()
		<-c.done
	}
}

func (c *Crawl) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
}

// Close releases a crawl that Start did not begin.
func (c *Crawl) Close() error {
	defer close(c.done)
	return c.Session.Close()
}

// Done is closed once the crawl has been released.
func (c *Crawl) Done() <-chan struct{} { return c.done }

// IsLive reports whether the crawl has yet to be released. It is false of nil.
func (c *Crawl) IsLive() bool {
	if c == nil {
		return false
	}
	select {
	case <-c.done:
		return false
	default:
		return true
	}
}

// Result waits for a crawl that Start began, and gives what its last run came to.
func (c *Crawl) Result() (crawler.Result, error) {
	<-c.done
	return c.result, c.err
}

func (c *Crawl) notice(line string) {
	if c.events.Notice != nil {
		c.events.Notice(line)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notices = append(c.notices[max(0, len(c.notices)+1-maxNotices):], line)
}

// LastNotices gives the last few notices of its runs.
func (c *Crawl) LastNotices() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notices)
}
