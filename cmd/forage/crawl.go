package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/dashboard"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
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
	defer func() { err = advise(err, settings.Location) }()
	progress := terminal.NewProgress(stderr)
	defer progress.Clear()
	if err := readSettings(settings, stdin); err != nil {
		return err
	}
	var ui *dashboard.Server
	if settings.UI != "" {
		if ui, err = listenUI(settings.UI); err != nil {
			return err
		}
		defer ui.Close()
	}
	lean := leanHeap()
	crawl, err := session.Open(ctx, control.Location(settings.Location), func(spec *session.Spec) error {
		spec.Input = corpus.Options{OpenCrawl: openCrawlInput, Stdin: stdin, Progress: func(_ corpus.Pass, pages int) {
			progress.Update("reading --examples: " + terminal.Count(pages, "page"))
		}}
		spec.OnNotice = progress.Say
		spec.Download = true
		spec.OnDownload = showDownload(progress.Update)
		spec.OnProgress = func(p crawler.Progress) {
			lean()
			progress.Update(progressLine(p))
		}
		spec.OnJudging = func(read, budget int) { progress.Update(judgingLine(read, budget)) }
		if err := settings.Apply(spec); err != nil {
			return err
		}
		return completeJudge(&spec.Judge, settings)
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, crawl.Close()) }()

	report := crawlReport{crawl, settings}
	for _, line := range report.opening() {
		progress.Say(line)
	}
	if ui != nil {
		progress.Say("Dashboard: " + ui.URL())
		stop := serveBeside(ctx, ui, control.New(crawl.Store))
		defer func() { err = errors.Join(err, stop()) }()
	}
	result, err := crawl.Run(ctx)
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
	return report.closing(ctx, stderr, result)
}
