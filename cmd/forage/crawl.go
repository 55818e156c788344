package main

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/dashboard"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store/corpus"
)

func crawlCommand() *cobra.Command {
	settings := configs.NewCrawl()
	var out output
	settings.Sections = append(settings.Sections, configs.Section{Title: "What to write", Flags: out.crawlFlags()})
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
			err := readSettings(settings)
			run := crawlRun{cmd: cmd, settings: settings, narrator: newNarrator(settings)}
			if err == nil {
				err = run.crawl(&out)
			}
			return run.end(run.result, advise(err, settings.Location))
		},
	}
	addSections(cmd, settings)
	return cmd
}

// crawlRun is one run of the crawl command.
type crawlRun struct {
	*narrator
	*session.Session // once it is open

	cmd      *cobra.Command
	settings *configs.Crawl
	output   *crawlOutput // nil without -o
	result   crawler.Result
}

func (r *crawlRun) crawl(flags *output) (err error) {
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
	if r.Session, err = session.Open(ctx, r.settings.Location, r.describe); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if r.output != nil {
		if err := r.output.attach(ctx, r.Session, stop); err != nil {
			return err
		}
	}

	r.announce()
	if ui != nil {
		r.Say("Dashboard: " + ui.URL())
		return r.host(ctx, ui)
	}
	if r.result, err = r.Run(ctx); err != nil {
		return err
	}
	if err := r.finishOutput(ctx); err != nil {
		return err
	}
	return r.report(ctx)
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
	fit := fitHeap()
	var early sync.Once
	spec.OnProgress = func(p crawler.Progress) {
		fit()
		if p.Model == 0 && p.Pages > len(r.Spec.Seeds) {
			early.Do(func() { r.warnOfNoExamples(r.cmd.Context()) })
		}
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

// host runs the crawl with a dashboard, which stays until Ctrl-C. The output is completed then, with all that the user taught.
func (r *crawlRun) host(ctx context.Context, ui *dashboard.Server) error {
	err := ui.Host(ctx, r.Session, func(result crawler.Result) error {
		r.result = result
		err := r.report(ctx)
		if err == nil && ctx.Err() == nil {
			r.Say("The dashboard stays up until Ctrl-C. Teach there, or raise the budget and go on: " + ui.URL())
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.finishOutput(ctx)
}

func (r *crawlRun) finishOutput(ctx context.Context) error {
	if r.output == nil {
		return nil
	}
	wrote, err := r.output.finish(context.WithoutCancel(ctx), r.Store, r.Progress)
	if err == nil && wrote != "" {
		r.Say(wrote)
	}
	return err
}
