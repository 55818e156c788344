package main

import (
	"bytes"
	"context"
	"errors"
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
	var output outputFlags
	settings.Adopt("What to write", output.crawlFlags())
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
  forage crawl a.example --topic bees -o bees.jsonl # and write them as they come
  forage crawl a.example/docs/ --all --scope path   # one section of a site, whole
  forage crawl --seeds sites.txt --labels examples.csv --target course --scope domain
  forage crawl --max-pages 5000                     # resume, with a larger budget`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings.Seeds = args
			err := readSettings(settings, cmd.InOrStdin())
			run := crawlRun{cmd: cmd, settings: settings, narrator: newNarrator(cmd.ErrOrStderr(), settings)}
			if err == nil {
				err = run.crawl(&output)
			}
			return run.end(run.result, advise(err, settings.Location))
		},
	}
	addSections(cmd, settings.Sections())
	return cmd
}

// crawlRun is one run of the crawl command.
type crawlRun struct {
	*narrator
	cmd      *cobra.Command
	settings *configs.Crawl
	output   *crawlOutput // nil without -o
	result   crawler.Result
}

func (r *crawlRun) crawl(flags *outputFlags) (err error) {
	ctx, stop := context.WithCancel(r.cmd.Context())
	defer stop()
	var ui *dashboard.Server
	if r.settings.UI != "" {
		if ui, err = listenUI(r.settings.UI, r.settings.Location); err != nil {
			return err
		}
		defer ui.Close()
	}
	if r.output, err = openCrawlOutput(r.cmd, flags, r.settings); err != nil {
		return err
	}
	if r.output != nil {
		defer func() { err = errors.Join(err, r.output.Close()) }()
	}
	crawl, err := session.Open(ctx, control.Location(r.settings.Location), r.describe)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, crawl.Close()) }()
	if r.output != nil {
		if err := r.output.attach(ctx, crawl, stop); err != nil {
			return err
		}
	}

	for _, line := range (crawlReport{crawl, r.settings}).opening() {
		r.Say(line)
	}
	if ui != nil {
		r.Say("Dashboard: " + ui.URL())
		return r.host(ctx, crawl, ui)
	}
	return r.run(ctx, crawl)
}

// describe is the command's session.Describe.
func (r *crawlRun) describe(spec *session.Spec) error {
	spec.Input = corpus.Options{OpenCrawl: openCrawlInput, Stdin: r.cmd.InOrStdin(), Progress: func(_ corpus.Pass, pages int) {
		r.Update("reading --examples: " + terminal.Count(pages, "page"))
	}}
	spec.Log = r.log
	spec.OnNotice = r.Say
	spec.Download = true
	spec.OnDownload = showDownload(r.Update)
	spec.OnJudging = func(read, budget int) { r.Update(judgingLine(read, budget)) }
	lean := leanHeap()
	spec.OnProgress = func(p crawler.Progress) {
		lean()
		r.progress(p)
	}
	if r.output != nil {
		spec.OnPage = r.output.page
	}
	if err := r.settings.Apply(spec); err != nil {
		return err
	}
	return completeJudge(&spec.Judge, r.settings)
}

// run crawls until a stop, completes the output, and reports.
func (r *crawlRun) run(ctx context.Context, crawl *session.Session) (err error) {
	if r.result, err = crawl.Run(ctx); err != nil {
		return err
	}
	if err := r.finishOutput(ctx, crawl); err != nil {
		return err
	}
	return r.report(ctx, crawl)
}

// host is run with a dashboard, which stays until Ctrl-C. The output is completed then, with all that the user taught.
func (r *crawlRun) host(ctx context.Context, crawl *session.Session, ui *dashboard.Server) error {
	err := ui.Host(ctx, crawl, func(result crawler.Result) error {
		r.result = result
		err := r.report(ctx, crawl)
		if err == nil && ctx.Err() == nil {
			r.Say("The dashboard stays up until Ctrl-C. Teach there, or raise the budget and go on: " + ui.URL())
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.finishOutput(ctx, crawl)
}

func (r *crawlRun) finishOutput(ctx context.Context, crawl *session.Session) error {
	if r.output == nil {
		return nil
	}
	wrote, err := r.output.finish(context.WithoutCancel(ctx), crawl.Store, r.Progress)
	if err == nil && wrote != "" {
		r.Say(wrote)
	}
	return err
}

func (r *crawlRun) report(ctx context.Context, crawl *session.Session) error {
	r.Clear()
	if ctx.Err() != nil {
		// The report is due after Ctrl-C too, but is not worth waiting for a database that is down.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
	}
	var report bytes.Buffer
	err := crawlReport{crawl, r.settings}.closing(ctx, &report, r.result)
	_, _ = report.WriteTo(lineWriter(r.Say)) // a lineWriter never fails
	return err
}
