package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/search"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Plan is what a session's next run will do, and how that differs from the last.
type Plan struct {
	Spec    Spec            // as described, with all the crawl's seeds
	Options crawler.Options // what the engine gets: the Spec, with its files read and its defaults filled in

	Resumed             bool
	Before              Spec // as it was saved; the default one for a new crawl
	PagesBefore         int
	NewSeeds, NewLabels int
	Notices             []string // what else the user should hear before the run
	NoVectors           error    // why the run does without the word vectors that it would use, if it does
}

// plan is a Plan in the making. Nothing is written until all of it is known to be sound.
type plan struct {
	Plan
	history history

	logins   []fetch.Header // the credentials that the seeds came with
	imported imported
	labels   []store.Label // new since the last run, as are the examples
	examples []store.Example
	archive  *replay.Archive
	judge    *judge.Judge
}

// newPlan lays a description over a crawl's history, and checks it.
func newPlan(ctx context.Context, h history, describe Describe) (*plan, error) {
	p := &plan{history: h, imported: h.Imported}
	p.Resumed = h.Begun()
	p.Before = h.Spec.WithDefaults().Stored()
	p.PagesBefore = h.pages
	p.Spec = h.Spec.WithDefaults()
	p.Spec.Seeds = nil
	if err := describe(&p.Spec); err != nil {
		return nil, &InvalidError{err}
	}
	// The slow steps come last, so that a slip in a setting is reported at once.
	steps := []func(context.Context) error{
		p.readModel, p.checkGoal, p.readSeeds, p.checkSecrets, p.fillOptions, p.readHeaders, p.readCookies, p.checkNetwork, p.checkSearch,
		p.readLabels, p.decideGoal, p.openArchive, p.openVectors, p.openJudge,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			_ = p.close() // archives are only read
			return nil, &InvalidError{err}
		}
	}
	return p, nil
}

// close releases the judge and the archives. A nil plan has neither.
func (p *plan) close() error {
	if p != nil && p.judge != nil {
		p.judge.Close()
	}
	if p == nil || p.archive == nil {
		return nil
	}
	return p.archive.Close()
}

func (p *plan) note(format string, args ...any) {
	p.Notices = append(p.Notices, fmt.Sprintf(format, args...))
}

// readSeeds normalises the new seeds, which takes their credentials out, and joins them to the crawl's.
func (p *plan) readSeeds(context.Context) error {
	if len(p.Spec.Seeds) == 0 {
		p.Spec.Seeds = p.history.added
	}
	var seeds []string
	var faults []error
	for _, typed := range p.Spec.Seeds {
		seed, err := extract.ParseSeed(typed)
		if err != nil {
			faults = append(faults, fmt.Errorf("seed %q: %w", typed, err))
			continue
		}
		if p.Spec.Render == crawler.RenderNever {
			seed = extract.WithoutRoute(seed)
		}
		seeds = append(seeds, seed)
		if login := basicLogin(typed); login != "" {
			p.logins = append(p.logins, fetch.Header{Host: extract.Host(seed), Name: "Authorization", Value: login})
		}
	}
	if len(faults) > 0 {
		return errors.Join(faults...)
	}
	seeds = joinURLs(nil, seeds)
	before := p.history.Seeds
	p.Spec.Seeds = joinURLs(before, seeds)
	p.Spec.Scope.Seeds = joinURLs(p.Spec.Scope.Seeds, seeds)
	p.NewSeeds = len(p.Spec.Seeds) - len(before)
	switch {
	case len(p.Spec.Seeds) == 0 && !p.Resumed && p.Spec.Search == "":
		return ErrNoSeeds
	case len(before) > 0 && len(seeds) > 0 && p.NewSeeds == len(seeds) && !slices.Contains(before, extract.WithoutRoute(seeds[0])):
		return &MismatchError{"began from other seeds, such as " + before[0]}
	}
	return nil
}

// joinURLs gives a list with those of more that it lacks, each once.
func joinURLs(list, more []string) []string {
	joined := slices.Clip(list)
	if len(more) == 0 {
		return joined
	}
	seen := make(map[store.ID]bool, len(list)+len(more))
	for _, url := range list {
		seen[store.IDOf(url)] = true
	}
	for _, url := range more {
		if id := store.IDOf(url); !seen[id] {
			seen[id] = true
			joined = append(joined, url)
		}
	}
	return joined
}

// fillOptions applies the defaults that depend on other settings.
func (p *plan) fillOptions(context.Context) error {
	o := &p.Options
	*o = p.Spec.Options
	o.DefaultBudget = o.MaxPages == 0 && o.MaxRelevant == 0 && o.MaxTime == 0
	if o.DefaultBudget {
		o.MaxPages = crawler.DefaultMaxPages
	}
	o.MaxPages = max(o.MaxPages, 0)
	if o.Delay == 0 && len(p.Spec.Replay) > 0 {
		o.Delay = crawler.NoDelay
	}
	_, err := scope.New(o.Scope)
	return err
}

// checkNetwork tries the proxy's address, the headers and the browser, with no request.
func (p *plan) checkNetwork(ctx context.Context) error {
	client, err := fetch.New(p.Options.Fetch)
	if err != nil {
		return err
	}
	defer client.Close()
	if p.Options.Render != crawler.RenderNever {
		return client.StartBrowser(ctx)
	}
	return nil
}

// checkSearch tries the search server's address, with no request, and makes sure that a crawl with no seeds can begin.
func (p *plan) checkSearch(context.Context) error {
	o := &p.Options
	if o.Search == "" {
		return nil
	}
	server, err := search.New(o.Search, o.Fetch)
	if err != nil {
		return &SettingError{"search", err}
	}
	server.Close()
	switch mode := o.Scope.Mode; {
	case len(o.Seeds) > 0 || p.Resumed:
	case o.Goal.Topic == "":
		return &SettingError{"search", errors.New("there is nothing to search for; give a topic, or seeds")}
	case mode != "" && mode != scope.Web && len(o.Scope.AlsoHosts) == 0:
		return &SettingError{"scope " + mode, errors.New("with no seeds it admits nothing; name the hosts to keep to, or leave it out")}
	}
	return nil
}

// DemoWeb is the web of a Spec with Demo set. It is the same every time, so that such a crawl can be resumed.
func DemoWeb() *replay.Web { return replay.Generate(replay.WebOptions{Pages: 3000}) }

func (p *plan) openArchive(context.Context) (err error) {
	if p.Spec.Demo {
		p.Options.Fetch.Transport = DemoWeb()
	}
	if len(p.Spec.Replay) == 0 {
		return nil
	}
	if p.archive, err = replay.Open(p.Spec.Replay...); err != nil {
		return &SettingError{"replay", err}
	}
	p.Options.Fetch.Transport = p.archive
	p.Notices = append(p.Notices, p.archive.Notices()...)
	return nil
}
