package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/dashboard"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func crawlCommand() *cobra.Command {
	settings := configs.NewCrawl()
	cmd := &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Crawl from seeds toward the pages you want, or resume a crawl",
		Long: `Crawl from the seed URLs, learn what you are looking for on the way, and steer toward it.

Seeds alone ask for more pages like them. With --topic, --labels or --model, the seeds are
only where to start. robots.txt is obeyed and each host is paced.

Ctrl-C stops the crawl, and crawl on the same folder resumes it. Flags that you give replace
the saved ones, and the rest stay. Secrets (--header, --cookies, passwords in URLs) are never
saved, so give them each time.`,
		Example: `  forage crawl a.example/bees b.example/hives       # more pages like these
  forage crawl a.example --topic "bees beekeeping"  # pages about this
  forage crawl --seeds sites.txt --labels examples.csv --target course --scope domain
  forage crawl --max-pages 5000                     # resume, with a larger budget`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings.Seeds = args
			return runCrawl(cmd.Context(), settings, cmd.InOrStdin(), cmd.ErrOrStderr())
		},
	}
	addSections(cmd, settings.Sections())
	return cmd
}

func runCrawl(ctx context.Context, settings *configs.Crawl, stdin io.Reader, stderr io.Writer) (err error) {
	progress := terminal.NewProgress(stderr)
	defer progress.Clear()

	request, err := readRequest(settings, stdin)
	if err != nil {
		return usage(err)
	}
	request.input.Progress = func(_ corpus.Pass, pages int) {
		progress.Update("reading --examples: " + terminal.Count(pages, "page"))
	}
	var ui *dashboard.Server
	if settings.UI != "" {
		if ui, err = listenUI(settings.UI); err != nil {
			return err
		}
		defer ui.Close()
	}
	s, plan, err := openCrawl(ctx, request)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plan.Close(), s.Close()) }()
	if err := plan.save(ctx, s); err != nil {
		return err
	}

	for _, line := range plan.opening() {
		progress.Say(line)
	}
	if ui != nil {
		progress.Say("Dashboard: " + ui.URL())
		stop := serveBeside(ctx, ui, control.New(s))
		defer func() { err = errors.Join(err, stop()) }()
	}
	plan.options.OnNotice = progress.Say
	lean := leanHeap()
	plan.options.OnProgress = func(p crawler.Progress) {
		lean()
		progress.Update(progressLine(p))
	}
	result, err := crawler.Run(ctx, s, plan.options)
	if err != nil {
		return err
	}
	progress.Clear()
	if ctx.Err() != nil {
		// The report is due after Ctrl-C too, but is not worth waiting for a database that is down.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
	}
	return reportCrawl(ctx, stderr, s, plan, result)
}

// openCrawl opens the crawl and plans the run. A new crawl is created only once its plan is known to be sound.
func openCrawl(ctx context.Context, r *crawlRequest) (store.Store, *crawlPlan, error) {
	at := control.Location(r.Location)
	var plan *crawlPlan
	s, err := control.Own(ctx, at, false)
	if errors.Is(err, store.ErrNoCrawl) {
		if plan, err = planCrawl(ctx, r, crawlHistory{}); err != nil {
			return nil, nil, err
		}
		s, err = control.Own(ctx, at, true)
	}
	if errors.Is(err, store.ErrInUse) {
		err = fmt.Errorf("the folder %w; watch it with forage status%s, or give this crawl another --dir", err, locationArgument(r.Location))
	}
	if err != nil {
		return nil, nil, errors.Join(err, plan.Close())
	}

	// Even a crawl that was just created may have a history: another process may have got there first.
	history, err := loadHistory(ctx, s)
	if err == nil && at.URL == "" && history.barren() && history.admits(r) != nil {
		return startOver(ctx, r, s)
	}
	if err == nil && (plan == nil || history.begun()) {
		if err = plan.Close(); err == nil {
			plan, err = planCrawl(ctx, r, history)
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, plan.Close(), s.Close())
	}
	return s, plan, nil
}

// startOver replaces a crawl that has nothing to lose, so that a mistyped seed does not spoil its folder.
func startOver(ctx context.Context, r *crawlRequest, barren store.Store) (store.Store, *crawlPlan, error) {
	plan, err := planCrawl(ctx, r, crawlHistory{})
	if err = errors.Join(err, barren.Close()); err != nil {
		return nil, nil, errors.Join(err, plan.Close())
	}
	s, err := ownErased(ctx, r.Dir)
	if err != nil {
		return nil, nil, errors.Join(err, plan.Close())
	}
	plan.notices = append(plan.notices, "it replaces an earlier crawl there, which had stored no page")
	return s, plan, nil
}

func ownErased(ctx context.Context, dir string) (store.Store, error) {
	if err := store.Erase(dir); err != nil {
		return nil, err
	}
	return control.Own(ctx, control.Location{Dir: dir}, true)
}
