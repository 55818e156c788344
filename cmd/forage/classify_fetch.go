package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// addFetchFlags adds those of a crawl's flags that say how to fetch.
func addFetchFlags(cmd *cobra.Command) *configs.Crawl {
	settings := configs.NewCrawl()
	for _, section := range settings.Sections() {
		addFlags(cmd, section.Flags, "delay", "workers", "per-host", "proxy", "replay", "allow-private",
			"user-agent", "contact", "also-host", "header", "cookies", "render", "browser")
	}
	return settings
}

// fetchURLs fetches the INPUTs that are URLs, as the flags of addFetchFlags say.
func fetchURLs(ctx context.Context, settings *configs.Crawl, urls []string, progress *terminal.Progress) (store.Records, error) {
	spec := settings.Spec
	spec.Seeds = urls
	spec.OnProgress = func(p crawler.Progress) {
		progress.Update(fmt.Sprintf("fetching: %s, %s to go", terminal.Count(p.Pages, "page"), terminal.Number(p.Queued)))
	}
	pages, err := session.Fetch(ctx, spec)
	return pages, advise(err, settings.Location)
}
