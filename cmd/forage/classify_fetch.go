package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// addFetchFlags adds those of a crawl's flags that say how to fetch.
func addFetchFlags(cmd *cobra.Command) *configs.Crawl {
	settings := configs.NewCrawl()
	for _, section := range settings.Sections() {
		addFlags(cmd, section.Flags, "delay", "workers", "per-host", "proxy", "replay", "allow-private",
			"user-agent", "header", "cookies", "render", "browser")
	}
	return settings
}

// fetchURLs runs a crawl in memory that follows no link, so that robots.txt, pacing and the address guard are a crawl's.
func fetchURLs(ctx context.Context, settings *configs.Crawl, urls []string, progress *terminal.Progress) (store.Records, error) {
	settings.Seeds, settings.MaxDepth, settings.MaxPages, settings.Order = urls, new(0), 0, "breadth"
	request, err := readRequest(settings, nil)
	if err != nil {
		return nil, usage(err)
	}
	plan := &crawlPlan{request: request, saved: savedCrawl{Seeds: request.seeds}}
	for _, step := range []func(context.Context) error{plan.planEngine, plan.planFetch, plan.openArchive} {
		if err := step(ctx); err != nil {
			return nil, usage(err)
		}
	}
	defer plan.Close()

	plan.options.KeepNoIndex = true
	plan.options.OnProgress = func(p crawler.Progress) {
		progress.Update(fmt.Sprintf("fetching: %s, %s to go", terminal.Count(p.Pages, "page"), terminal.Number(p.Queued)))
	}
	s := store.Memory()
	_, err = crawler.Run(ctx, s, plan.options)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
