// Package configs owns Forage's settings: their names, defaults and checks, and how they are read and saved.
//
// A setting is declared once, as a flag. The command line, a YAML file and a crawl's saved settings all set it by that
// name and through the same parser, in that order of precedence. No secret is ever saved or printed.
package configs

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/forage/forage/classify"
)

// Crawl is the settings of forage crawl.
type Crawl struct {
	Location
	Config string
	UI     string // the dashboard's address, or empty

	SeedsFile string
	Seeds     []string // as typed: the command's arguments, or a list in the YAML file
	Topic     string
	Labels    string
	Examples  []string
	Model     string
	Targets   []string

	Scope                  string
	Allow, Deny, AlsoHosts []string
	Sitemaps               bool

	MaxPages, MaxRelevant, MaxSitePages int
	MaxDepth                            *int
	MaxTime                             time.Duration
	MinLinkScore, StopBelow             float64

	Order            string
	Delay            time.Duration
	Workers, PerHost int
	Revisit          *time.Duration

	Proxy           string
	Replay          []string
	AllowPrivate    bool
	UserAgent       string
	Headers         []string
	Cookies         string
	Render, Browser string

	Method classify.Options

	settings []setting
	kept     []string
}

// Section is the flags that help shows under one title.
type Section struct {
	Title string
	Flags *pflag.FlagSet
}

// setting is a flag, and what a crawl remembers of it.
type setting struct {
	*pflag.Flag
	section string
	keep    keeping
}

// keeping gives the form in which a value is saved. It is nil for a setting that is not saved.
type keeping func(value string) string

func saved(value string) string { return value }

// NewCrawl returns the default settings.
func NewCrawl() *Crawl {
	c := &Crawl{MaxPages: 1000, Delay: time.Second, Workers: 32, PerHost: 1}
	var section string
	add := func(name string, value pflag.Value, keep keeping, help string) {
		flag := &pflag.Flag{Name: name, Value: value, DefValue: value.String(), Usage: help}
		flag.NoOptDefVal = map[string]string{"bool": "true", "address": DefaultUI}[value.Type()]
		c.settings = append(c.settings, setting{flag, section, keep})
	}
	addAll := func(flags *pflag.FlagSet, keep keeping) {
		flags.VisitAll(func(flag *pflag.Flag) { add(flag.Name, flag.Value, keep, flag.Usage) })
	}

	// What the files of this section hold goes into the crawl, so their names need no saving.
	section = "What to look for"
	add("seeds", path(&c.SeedsFile), nil, "start from the URLs in `FILE`, one a line; - is standard input")
	add("topic", words(&c.Topic), saved, "look for pages about these `WORDS`; the seeds are then only where to start")
	add("labels", path(&c.Labels), nil, "learn from a CSV or TSV `FILE` with url and label columns")
	add("examples", paths(&c.Examples), nil, "take the labelled pages from `INPUT` instead of fetching them (repeatable)")
	add("model", path(&c.Model), nil, "label pages with the model in `FILE`, from forage train")
	add("target", list(&c.Targets, parseText), saved, "steer toward `LABEL` (repeatable; default all but other)")

	section = "Where to go"
	add("scope", firstOf(&c.Scope, "web", "domain", "host"), saved, "anywhere, the seeds' domains, or their hosts")
	add("allow", list(&c.Allow, parseRegexp), saved, "follow only URLs that match `REGEX` (repeatable)")
	add("deny", list(&c.Deny, parseRegexp), saved, "never follow URLs that match `REGEX` (repeatable)")
	add("also-host", list(&c.AlsoHosts, parseText), saved, "widen the scope to hosts that match `PATTERN`, such as *.example.org (repeatable)")
	add("sitemaps", toggle(&c.Sitemaps), saved, "also queue what the sites' sitemaps list")
	add("order", firstOf(&c.Order, "best", "breadth"), saved, "breadth is the same crawl with no steering")
	add("revisit", optional(&c.Revisit, "never", ParseDuration, formatDuration), saved, "fetch stored pages again that are older than `AGE`, such as 7d")

	section = "When to stop"
	add("max-pages", count(&c.MaxPages, 0, unbounded), saved, "at `N` stored pages, over all runs; 0 is no limit, as is the default with --max-relevant or --max-time")
	add("max-relevant", count(&c.MaxRelevant, 0, unbounded), saved, "at `N` wanted pages")
	add("max-time", duration(&c.MaxTime), saved, "when a run has lasted `TIME`, such as 30m")
	add("max-depth", optional(&c.MaxDepth, "none", parseDepth, formatCount), saved, "go no more than `N` links from a seed")
	add("max-pages-per-site", count(&c.MaxSitePages, 0, unbounded), saved, "store no more than `N` pages of one site")
	add("min-link-score", fraction(&c.MinLinkScore), saved, "when no queued link has this `SCORE`, from 0 to 1")
	add("stop-below", fraction(&c.StopBelow), saved, "when the recent share of wanted pages falls under `RATE`, such as 0.05")

	section = "How to fetch"
	add("delay", duration(&c.Delay), saved, "the least `PAUSE` between requests to a host; 0 by default with --replay")
	add("workers", count(&c.Workers, 1, maxWorkers), saved, "`N` requests in flight in this process")
	add("per-host", count(&c.PerHost, 1, maxWorkers), saved, "`N` requests in flight to one host")
	add("proxy", text(&c.Proxy), maskProxy, "send all requests through `URL` (default from the environment)")
	add("replay", paths(&c.Replay), absolute, "answer every request from the archive `WARC`, with no network (repeatable)")
	add("allow-private", toggle(&c.AllowPrivate), saved, "follow links to loopback, private and link-local addresses")
	add("user-agent", text(&c.UserAgent), saved, "the User-Agent `TEXT` (default Forage/VERSION)")
	add("header", list(&c.Headers, parseText), maskAll, "send `HEADER` to one host: \"Name: value\" for the seeds', else \"HOST=Name: value\" (repeatable)")
	add("cookies", path(&c.Cookies), maskAll, "log in with the cookies.txt `FILE` that a browser exported")
	add("render", firstOf(&c.Render, "never", "auto", "always"), saved, "run pages in headless Chromium; auto runs only empty shells")
	add("browser", text(&c.Browser), program, "the Chromium or Chrome `PROGRAM` (default found on PATH)")

	section = "How to learn"
	addAll(MethodFlags(&c.Method), saved)

	section = "Where the crawl lives"
	addAll(c.Location.Flags(), nil)
	add("config", path(&c.Config), nil, "read settings from a YAML `FILE` with the flags' names as keys; flags win")
	add("ui", address(&c.UI), nil, "serve the dashboard, on "+DefaultUI+" unless `ADDR` says otherwise")
	return c
}

// DefaultUI is where the dashboard is served unless the user says otherwise.
const DefaultUI = "127.0.0.1:7330"

// maxWorkers is far above what one process can keep busy, and under what would run it out of memory.
const maxWorkers = 10_000

// Sections returns the flags that set c.
func (c *Crawl) Sections() []Section {
	var sections []Section
	for i, s := range c.settings {
		if i == 0 || s.section != c.settings[i-1].section {
			sections = append(sections, Section{s.section, newFlagSet()})
		}
		sections[len(sections)-1].Flags.AddFlag(s.Flag)
	}
	return sections
}

func (c *Crawl) flags() *pflag.FlagSet {
	flags := newFlagSet()
	for _, s := range c.settings {
		flags.AddFlag(s.Flag)
	}
	return flags
}

// Given tells whether the user set a flag, in this run or, after Resume, in an earlier one.
func (c *Crawl) Given(name string) bool {
	for _, s := range c.settings {
		if s.Name == name {
			return s.Changed
		}
	}
	return false
}

// PageBudget is --max-pages, whose default gives way to any other budget.
func (c *Crawl) PageBudget() int {
	if !c.Given("max-pages") && (c.MaxRelevant > 0 || c.MaxTime > 0) {
		return 0
	}
	return c.MaxPages
}

// Pause is --delay, whose default is for real servers and not for archives.
func (c *Crawl) Pause() time.Duration {
	if !c.Given("delay") && len(c.Replay) > 0 {
		return 0
	}
	return c.Delay
}

// Validate checks the settings against each other. Each alone was checked when it was set.
func (c *Crawl) Validate() error {
	switch {
	case c.Given("dir") && c.Given("store"):
		return errors.New("--dir and --store both say where the crawl lives; give one")
	case c.Topic != "" && c.Model != "":
		return errors.New("--topic and --model both say what to look for; give one")
	case c.Given("topic") && c.Topic == "":
		return errors.New(`--topic is empty; give a few words, such as --topic "bees beekeeping"`)
	}
	return nil
}
