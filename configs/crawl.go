// Package configs owns Forage's settings: their names, defaults and checks, and how they become a session's Spec.
//
// A setting is declared once, as a flag. The command line and a YAML file set it by that name and through the same
// parser, and are laid over what the crawl has saved, in that order of precedence.
package configs

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/session"
)

// Crawl is the settings of forage crawl: those of a session, and those that only the command has.
type Crawl struct {
	session.Spec
	control.Location
	Config    string
	UI        string // the dashboard's address, or empty
	SeedsFile string

	Progress       string // text or json
	Quiet, Verbose bool

	// Sections hold the flags that set all these. A command may add one, for help to list and the YAML file to set.
	Sections []Section
}

// Section is the flags that help shows under one title.
type Section struct {
	Title string
	Flags *pflag.FlagSet
}

// NewCrawl returns the default settings. A new setting is a field of session.Spec, or of a part of it, and one line
// here. It is then a flag and a YAML key, and is saved and resumed unless its field is tagged json:"-".
func NewCrawl() *Crawl {
	c := &Crawl{Spec: session.Spec{}.WithDefaults()}
	var section *pflag.FlagSet
	begin := func(title string) {
		section = newFlagSet()
		c.Sections = append(c.Sections, Section{title, section})
	}
	add := func(name string, value pflag.Value, help string) {
		flag := section.VarPF(value, name, "", help)
		flag.NoOptDefVal = map[string]string{"bool": "true", "address": DefaultUI}[value.Type()]
	}

	begin("What to look for")
	add("seeds", path(&c.SeedsFile), "start from the URLs in `FILE`, one a line; - is standard input")
	add("topic", words(&c.Goal.Topic), "look for pages about these `WORDS`; the seeds are then only where to start")
	add("not", list(&c.Goal.Not, parseText), "rule out pages about these `WORDS`, in any language (repeatable)")
	add("describe", list(&c.Goal.Describe, parseDescription), "a label and what it means, as `LABEL=TEXT`, so that it needs no examples (repeatable)")
	add("all", Toggle(&c.Goal.All), "keep every page, breadth first, and learn nothing")
	add("search", text(&c.Search), "find pages by asking the SearXNG server at `URL`; --topic then needs no seeds")
	add("labels", path(&c.Labels), "learn from a CSV or TSV `FILE` with url and label columns")
	add("examples", paths(&c.Examples), "take the labelled pages from `INPUT` instead of fetching them (repeatable)")
	add("model", path(&c.Model), "label pages with the model in `FILE`, from forage train")
	add("target", list(&c.Goal.Targets, parseText), "steer toward `LABEL` (repeatable; default all but other)")

	begin("Where to go")
	add("scope", firstOf(&c.Scope.Mode, "web", "domain", "host", "path"), "anywhere, or the seeds' domains, hosts or folders")
	add("allow", list(&c.Scope.Allow, parseRegexp), "follow only URLs that match `REGEX` (repeatable)")
	add("deny", list(&c.Scope.Deny, parseRegexp), "never follow URLs that match `REGEX` (repeatable)")
	add("also-host", list(&c.Scope.AlsoHosts, parseText), "widen the scope to hosts that match `PATTERN`, such as *.example.org (repeatable)")
	add("sitemaps", sitemapsToggle{&c.Options}, "read every site's sitemaps, whole; a crawl that steers reads the sitemaps and feeds of its good sites, unless this is false")
	add("purpose", uses(&c.Purpose), "do not store pages that their sites reserve against this `USE`: ai-train, ai-input or search, with commas between")
	add("no-pdf", Toggle(&c.Scope.NoPDF), "list PDFs as files, and do not read them")
	add("order", enum(&c.Breadth, []string{"best", "breadth"}, false, true), "breadth is the same crawl with no steering")

	begin("How to keep it fresh")
	add("refresh", Toggle(&c.Refresh), "bring the crawl up to date: ask for what has probably changed, and take what is new under a budget of its own")
	add("every", duration(&c.Every), "stay up after the crawl, and refresh it each `TIME`, such as 6h or 1d")
	add("revisit", age(&c.Revisit), "fetch again every stored page that is older than `AGE`, such as 7d")
	add("accept", list(&c.Accept, control.ParseSite), "refresh, and take what a failing `SITE` now answers as final (repeatable)")

	begin("When to stop")
	add("max-pages", pageBudget(&c.MaxPages), "at `N` stored pages, over all runs; 0 is no limit, as is the default with --max-relevant or --max-time")
	add("max-relevant", Count(&c.MaxRelevant, 0, unbounded), "at `N` wanted pages")
	add("max-time", duration(&c.MaxTime), "when a run has lasted `TIME`, such as 30m")
	add("max-depth", depth(&c.Scope.MaxDepth), "go no more than `N` links from a seed")
	add("max-pages-per-site", Count(&c.Scope.MaxSitePages, 0, unbounded), "store no more than `N` pages of one site")
	add("min-link-score", Fraction(&c.MinLinkScore), "when no queued link has this `SCORE`, from 0 to 1")
	add("stop-below", Fraction(&c.StopBelow), "when the recent share of wanted pages falls under `RATE`, such as 0.05")

	begin("How to fetch")
	add("delay", pause(&c.Delay), "the least `PAUSE` between requests to a host; 0 by default with --replay")
	add("workers", Count(&c.Workers, 1, maxWorkers), "`N` requests in flight in this process")
	add("per-host", Count(&c.PerHost, 1, maxWorkers), "`N` requests in flight to one host")
	add("proxy", text(&c.Fetch.Proxy), "send all requests through `URL` (default from the environment)")
	add("replay", paths(&c.Replay), "answer every request from the archive `WARC`, with no network (repeatable)")
	add("allow-private", Toggle(&c.Fetch.AllowPrivate), "follow links to loopback, private and link-local addresses")
	add("user-agent", text(&c.Fetch.UserAgent), "the User-Agent `TEXT` (default Forage, its version and its address)")
	add("contact", text(&c.Fetch.Contact), "add your email address or URL to the User-Agent as `TEXT`, so that sites can reach you")
	add("header", list(&c.Headers, parseText), "send `HEADER` to one host: \"Name: value\" for the seeds', else \"HOST=Name: value\" (repeatable)")
	add("cookies", path(&c.Cookies), "log in to the seeds' sites, and those of --also-host, with the cookies.txt `FILE` that a browser exported")
	add("render", enum(&c.Render, []string{"never", "auto", "always"}, crawler.RenderNever, crawler.RenderAuto, crawler.RenderAlways), "run pages in headless Chromium; auto runs only empty shells")
	add("browser", text(&c.Fetch.Browser), "the Chromium or Chrome `PROGRAM` (default found on PATH)")

	begin("How to learn")
	add("embedding", vectorsName(&c.Embedding), "the pretrained `MODEL` that knows what words mean: multilingual, one on the Hugging Face hub, a folder, or none (default "+embedding.Default+", for English)")
	add("judge", text(&c.Judge.Model), "have the language `MODEL` label the pages that teach the most; \"\" goes on without it")
	add("judge-url", text(&c.Judge.URL), "the judge's OpenAI-compatible API, as a `URL` (default OPENAI_BASE_URL; the key is OPENAI_API_KEY)")
	add("judge-budget", Count(&c.Judge.Budget, 1, judge.MaxBudget), "the judge reads at most `N` pages, over all runs")
	section.AddFlagSet(MethodFlags(&c.Goal.Method))

	begin("Where the crawl lives")
	section.AddFlagSet(LocationFlags(&c.Location))
	add("config", path(&c.Config), "read settings from a YAML `FILE` with the flags' names as keys; flags win")
	add("ui", address(&c.UI), "serve the dashboard until Ctrl-C, on "+DefaultUI+" unless `ADDR` says otherwise")

	begin("What to report")
	add("progress", firstOf(&c.Progress, "text", "json"), "json puts one JSON event a line on standard error, and nothing else")
	add("quiet", Toggle(&c.Quiet), "report only errors")
	add("verbose", Toggle(&c.Verbose), "log each request and decision")
	section.Lookup("verbose").Shorthand = "v"
	return c
}

// DefaultUI is where the dashboard is served unless the user says otherwise.
const DefaultUI = "127.0.0.1:7330"

// maxWorkers is far above what one process can keep busy, and under what would run it out of memory.
const maxWorkers = 10_000

// Flags gives those of every section.
func (c *Crawl) Flags() *pflag.FlagSet {
	flags := newFlagSet()
	for _, section := range c.Sections {
		flags.AddFlagSet(section.Flags)
	}
	return flags
}

// Given tells whether the user set a flag in this run.
func (c *Crawl) Given(name string) bool { return c.Flags().Changed(name) }

// Validate checks the settings against each other. Each alone was checked when it was set.
func (c *Crawl) Validate() error {
	switch {
	case c.Given("dir") && c.Given("store"):
		return errors.New("--dir and --store both say where the crawl lives; give one")
	case c.Quiet && (c.Verbose || c.Progress == "json"):
		return errors.New("--quiet reports only errors; give it without -v and --progress json")
	case c.Goal.All && c.learns() != "":
		return fmt.Errorf("--all keeps every page and learns nothing, so --%s has no use; give one", c.learns())
	case c.Goal.Topic != "" && c.Model != "":
		return errors.New("--topic and --model both say what to look for; give one")
	case len(c.Goal.Not) > 0 && (c.Model != "" || c.Goal.All):
		return errors.New("--not goes with --topic, --describe or seeds, and not with --model or --all")
	case c.Given("every") && c.Every < time.Second:
		return errors.New("--every takes a second or more, such as 6h or 1d")
	case c.Given("topic") && c.Goal.Topic == "":
		return errors.New(`--topic is empty; give a few words, such as --topic "bees beekeeping"`)
	}
	return nil
}

// learns names a given setting that only a crawl which learns can use, if there is one.
func (c *Crawl) learns() string {
	for _, name := range []string{"topic", "not", "describe", "labels", "examples", "model", "target", "judge", "stop-below", "min-link-score"} {
		if c.Given(name) {
			return name
		}
	}
	return ""
}
