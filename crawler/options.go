package crawler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/search"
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

// The MaxPages of a session that was given no budget, and of one that wants no limit.
const (
	DefaultMaxPages = 1000
	NoLimit         = -1
)

const (
	// NoDelay is the Options.Delay for no pause between requests to a host. Crawl-delay and Retry-After still hold.
	NoDelay time.Duration = -1
	// RevisitAll is the Options.Revisit that fetches every stored page again.
	RevisitAll = time.Nanosecond
)

// Options say what a crawl looks for and how. Seeds alone are enough.
//
// Each run saves its Options in the crawl, as JSON, after Redacted has taken the secrets out.
type Options struct {
	Seeds []string    `json:",omitempty"` // they also serve as Scope.Seeds, and as Goal.Seeds if nothing else says what is wanted
	Scope scope.Rules `json:"-"`          // where the crawl may go; saved by its own package, as is Goal
	Goal  learn.Goal  `json:"-"`          // what it wants; labels and examples are read from the store
	Fetch fetch.Options

	// Search is the address of a SearXNG server, which is asked for links at the start and when the queue runs poor.
	// With it, a Goal.Topic needs no Seeds.
	Search string `json:",omitempty"`

	// The budgets. Zero is no limit.
	MaxPages     int           // stored, over all runs
	MaxRelevant  int           // stored and labelled as a target, over all runs
	MaxTime      time.Duration // for this run
	MinLinkScore float64       // links that score less stay queued
	StopBelow    float64       // the share of wanted pages, among the last hundred, under which the crawl stops
	// DefaultBudget says that the user gave no budget, and MaxPages is only the program's default.
	DefaultBudget bool `json:",omitempty"`

	Breadth bool                      // fetch in the order of depth, with no steering
	Steer   func(*store.Link) float32 `json:"-"` // scores links in the link model's place; must be safe for concurrent use

	Delay   time.Duration // the least pause between requests to a host
	Workers int           // requests under way
	PerHost int           // requests under way to one host; 0 means 1
	Render  Render
	Revisit time.Duration // fetch stored pages again if they are older than this

	// Purpose is what the pages are for. Those that are reserved against any of its uses are not stored.
	Purpose extract.Uses `json:",omitempty"`

	// Refresh makes the run one pass that brings the crawl up to date. It asks for what has probably changed, and takes
	// the links that have appeared. For those, MaxPages and MaxRelevant count from the start of the run.
	Refresh bool `json:"-"`
	// Every is how often the caller refreshes, if it does so by the clock. A page then rests no longer than that.
	Every time.Duration `json:"-"`
	// Accept names sites that seem to be failing, and have really closed, moved or changed.
	Accept []string `json:"-"`

	// A crawl that steers reads the sitemaps and declared feeds of its seeds' sites, and of the sites that give a wanted
	// page. Sitemaps has any crawl read all the sitemaps of every site, and NoSitemaps has it look for none.
	Sitemaps   bool
	NoSitemaps bool `json:",omitempty"`

	KeepNoIndex bool `json:"-"` // store pages that ask not to be indexed: for looking at named pages, not for building a corpus

	// Saved says that the caller has saved the options that these were derived from, and the run leaves those as they are.
	Saved bool `json:"-"`

	// Shared is what the run has in common with others of this process. With nil it keeps its own pace.
	Shared *Shared `json:"-"`

	// Log gets a line for each request and decision, at the debug level and with no secret. It may be nil.
	Log *slog.Logger `json:"-"`

	// The callbacks are called one at a time, and the crawl waits for them.
	OnPage     func(Page)     `json:"-"` // for each page, once it is stored and labelled
	OnProgress func(Progress) `json:"-"` // several times a second
	OnNotice   func(string)   `json:"-"` // for what the user should know now; may hold text from the web
}

// Render says which pages are run in a browser.
type Render uint8

// The choices of Render.
const (
	RenderNever Render = iota
	RenderAuto         // pages that arrive as empty shells
	RenderAlways
)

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
	if len(seeds) == 0 && o.Search != "" {
		o.Scope.Mode = cmp.Or(o.Scope.Mode, scope.Web) // or the saved scope would look like none
	}
	if o.Delay == 0 {
		o.Delay = DefaultDelay
	}
	if o.Workers <= 0 {
		o.Workers = DefaultWorkers
	}
	o.Shared = cmp.Or(o.Shared, NewShared())
	o.Breadth = o.Breadth || o.Goal.All
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Fetch.Log = cmp.Or(o.Fetch.Log, o.Log)
	o.PerHost = max(o.PerHost, 1)
	o.Fetch.Workers, o.Fetch.PerHost = o.Workers, o.PerHost
	_, err := scope.New(o.Scope)
	return o, errors.Join(append(problems, err)...)
}

// DecideGoal makes the seeds the examples, unless the goal says in another way what is wanted, or the crawl had labels
// when it began.
func (o *Options) DecideGoal(saved learn.Goal, hasLabels bool) {
	stated := o.Goal.All || len(o.Goal.Seeds) > 0 || o.Goal.NamesSubject() || o.Goal.Fixed != nil
	if !stated && (len(saved.Seeds) > 0 || !hasLabels) {
		o.Goal.Seeds = o.Seeds
	}
}

// Begun reports whether options that LoadOptions gave are those of a crawl. One that began by search has no seeds.
func (o *Options) Begun() bool { return len(o.Seeds) > 0 || o.Goal.Topic != "" }

// readsSitemaps reports whether the run looks for the sites' sitemaps. A refresh needs their dates.
func (o *Options) readsSitemaps() bool { return o.Sitemaps || o.Refresh && !o.NoSitemaps }

// steered reports whether links are scored by the model.
func (o *Options) steered() bool { return !o.Breadth && o.Steer == nil }

// Redaction stands where a secret was.
const Redaction = "***"

// Redacted gives the options with a mark in place of each secret. A Transport is marked as a secret proxy, so that a
// crawl which had its own way out is not resumed over the open network by mistake.
func (o Options) Redacted() Options {
	if len(o.Fetch.Headers) > 0 {
		o.Fetch.Headers = []fetch.Header{{Value: Redaction}}
	}
	if len(o.Fetch.Cookies) > 0 {
		o.Fetch.Cookies = make([]fetch.Cookie, 1)
	}
	if at := strings.LastIndexByte(o.Fetch.Proxy, '@'); at >= 0 {
		o.Fetch.Proxy = Redaction + o.Fetch.Proxy[at:]
	}
	if rest, hasSecret := search.WithoutSecrets(o.Search); hasSecret {
		o.Search = Redaction + "@" + rest
	}
	if o.Fetch.Transport != nil {
		o.Fetch.Transport = nil
		o.Fetch.Proxy = Redaction
	}
	return o
}

const noteOptions = "options"

// Save records the options in a crawl. The scope comes last, so a crawl that has one has all the rest.
func (o Options) Save(ctx context.Context, records store.Records) error {
	if err := embedding.SaveRecord(ctx, records, o.Goal.Vectors); err != nil {
		return err
	}
	if err := o.saveNote(ctx, records); err != nil {
		return err
	}
	if err := learn.SaveGoal(ctx, records, o.Goal); err != nil {
		return err
	}
	return scope.Save(ctx, records, o.Scope)
}

func (o Options) saveNote(ctx context.Context, records store.Records) error {
	if o.Saved {
		return nil
	}
	if slices.Equal(o.Seeds, o.Scope.Seeds) {
		o.Seeds = nil
	}
	note, err := json.Marshal(o.Redacted())
	if err != nil {
		return fmt.Errorf("saving the crawl's options: %w", err)
	}
	return records.PutNote(ctx, noteOptions, note)
}

// LoadOptions gives the Redacted options that a crawl last saved, or zero ones if it has not begun.
func LoadOptions(ctx context.Context, records store.Records) (Options, error) {
	saved, err := scope.Load(ctx, records)
	if err != nil || len(saved.Rules().Seeds) == 0 && saved.Rules().Mode == "" {
		return Options{}, err
	}
	o := Options{Scope: saved.Rules(), Seeds: slices.Clone(saved.Rules().Seeds)}
	if o.Goal, err = learn.LoadGoal(ctx, records); err != nil {
		return Options{}, err
	}
	note, err := records.Note(ctx, noteOptions)
	if err == nil && len(note) > 0 {
		err = json.Unmarshal(note, &o)
	}
	if err != nil {
		return Options{}, fmt.Errorf("reading the crawl's options: %w", err)
	}
	return o, nil
}
