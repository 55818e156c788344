package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// crawlPlan is a request joined with the crawl's history and checked: all that a run needs, with nothing written yet.
type crawlPlan struct {
	request *crawlRequest
	history crawlHistory
	notices []string // changed settings, and whatever else the user should hear before the run

	saved    savedCrawl
	labels   []store.Label // new since the last run, as are the examples
	examples []store.Example
	options  crawler.Options
	archive  *replay.Archive
}

func planCrawl(ctx context.Context, r *crawlRequest, history crawlHistory) (*crawlPlan, error) {
	p := &crawlPlan{request: r, history: history, saved: history.savedCrawl}
	// The slow steps come last, so that a slip in a flag is reported at once.
	for _, step := range []func(context.Context) error{p.resume, p.planEngine, p.planFetch, p.planLabels, p.planGoal, p.openArchive} {
		if err := step(ctx); err != nil {
			return nil, usage(err)
		}
	}
	return p, nil
}

// Close releases the archives. A nil plan has none.
func (p *crawlPlan) Close() error {
	if p == nil || p.archive == nil {
		return nil
	}
	return p.archive.Close()
}

// save writes the settings last. Until they are there the crawl counts as new, so a start that is cut short is
// simply made again.
func (p *crawlPlan) save(ctx context.Context, records store.Records) error {
	if len(p.examples) > 0 {
		if err := records.PutExamples(ctx, p.examples); err != nil {
			return err
		}
		p.examples = nil
	}
	if len(p.labels) > 0 {
		if err := records.PutLabels(ctx, p.labels); err != nil {
			return err
		}
	}
	if !p.history.begun() {
		if err := learn.SaveGoal(ctx, records, p.options.Goal); err != nil {
			return err
		}
	}
	return saveSettings(ctx, records, p.saved)
}

func (p *crawlPlan) resume(context.Context) (err error) {
	r := p.request
	if err := p.history.admits(r); err != nil {
		return err
	}
	switch {
	case p.history.begun():
		p.notices, err = r.Resume(p.history.Flags)
	case p.history.pages > 0:
		return fmt.Errorf("the crawl %s was made with Forage as a library, so its settings are unknown; resume it with the program that made it, or give another --dir", describePlace(r.Location))
	case len(r.seeds) == 0:
		return fmt.Errorf("there is nothing to resume %s; give a URL to start from, or try forage demo", describePlace(r.Location))
	}
	p.saved.Flags = r.Save()
	p.saved.Seeds = distinctURLs(slices.Concat(p.history.Seeds, r.seeds))
	return err
}

func (p *crawlPlan) planEngine(context.Context) error {
	r := p.request
	p.options = crawler.Options{
		Seeds: p.saved.Seeds,
		Scope: scope.Rules{
			Mode: r.Scope, Seeds: p.saved.Seeds, Allow: r.Allow, Deny: r.Deny, AlsoHosts: r.AlsoHosts,
			MaxDepth: r.MaxDepth, MaxSitePages: r.MaxSitePages,
		},
		MaxPages: r.PageBudget(), MaxRelevant: r.MaxRelevant, MaxTime: r.MaxTime,
		MinLinkScore: r.MinLinkScore, StopBelow: r.StopBelow,
		Breadth: r.Order == "breadth", Sitemaps: r.Sitemaps,
		Delay: cmp.Or(r.Pause(), crawler.NoDelay), Workers: r.Workers, PerHost: r.PerHost,
	}
	switch r.Render {
	case "auto":
		p.options.Render = crawler.RenderAuto
	case "always":
		p.options.Render = crawler.RenderAlways
	}
	if r.Revisit != nil {
		p.options.Revisit = max(*r.Revisit, time.Nanosecond) // the engine takes 0 for never, the user for every page
	}
	_, err := scope.New(p.options.Scope)
	return err
}

func (p *crawlPlan) planFetch(ctx context.Context) error {
	r := p.request
	headers, err := p.headers()
	if err != nil {
		return err
	}
	p.options.Fetch = fetch.Options{
		UserAgent: cmp.Or(r.UserAgent, "Forage/"+version), Proxy: r.Proxy, AllowPrivate: r.AllowPrivate,
		Headers: headers, Cookies: r.cookies, Workers: r.Workers, PerHost: r.PerHost, Browser: r.Browser,
	}
	p.options.Scope.LoggedIn = r.Cookies != "" || slices.ContainsFunc(headers, func(h fetch.Header) bool {
		return h.Name == "Cookie" || h.Name == "Authorization"
	})

	client, err := fetch.New(p.options.Fetch)
	if err != nil {
		return err
	}
	defer client.Close()
	if p.options.Render != crawler.RenderNever {
		return client.StartBrowser(ctx)
	}
	return nil
}

// headers gives each header its host, and makes sure that no login of an earlier run is missing.
func (p *crawlPlan) headers() ([]fetch.Header, error) {
	r := p.request
	headers := slices.Concat(r.logins, r.headers)
	first := extract.Host(p.saved.Seeds[0])
	oneHost := !slices.ContainsFunc(p.saved.Seeds, func(seed string) bool { return extract.Host(seed) != first })
	authorized := map[string]bool{}
	for i, header := range headers {
		if header.Host == "" && !oneHost {
			return nil, fmt.Errorf(`--header %s: the seeds span several hosts; name the one that gets it, as in "%s=%[1]s: value"`, header.Name, first)
		}
		headers[i].Host = cmp.Or(header.Host, first)
		if header.Name == "Authorization" {
			authorized[headers[i].Host] = true
		}
	}

	if r.dropsHeaders {
		p.saved.Logins = nil
	}
	var missing []error
	for _, host := range p.saved.Logins {
		if !authorized[host] {
			missing = append(missing, fmt.Errorf(`this crawl logged in to %s, and secrets are not saved; give its seed again with the user name and password, or --header "" to go on without them`, host))
		}
	}
	for _, login := range r.logins {
		p.saved.Logins = append(p.saved.Logins, login.Host)
	}
	p.saved.Logins = slices.Compact(slices.Sorted(slices.Values(p.saved.Logins)))
	return headers, errors.Join(missing...)
}

func (p *crawlPlan) openArchive(context.Context) (err error) {
	if p.saved.Demo {
		p.options.Fetch.Transport = demoWeb()
	}
	if len(p.request.Replay) == 0 {
		return nil
	}
	if p.archive, err = replay.Open(p.request.Replay...); err != nil {
		return fmt.Errorf("--replay: %w", err)
	}
	p.options.Fetch.Transport = p.archive
	p.notices = append(p.notices, p.archive.Notices()...)
	return nil
}

// describePlace never shows a database's URL, which may hold a password in several places.
func describePlace(at configs.Location) string {
	if at.URL != "" {
		return "in the database"
	}
	return fmt.Sprintf("in the folder %q", at.Dir)
}
